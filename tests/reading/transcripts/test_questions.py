import pytest

from nonanswer.classifiers.encoder.asking import asks
from nonanswer.reading.transcripts import split_questions


@pytest.mark.parametrize(
    "sentence",
    [
        "You signed it?",
        "and did you sign it",
        "Why should tenants pay for the roof.",
        "Before the vote, was there any deal with the owners --",
        "I’m just wondering about the timing.",
        "I would love to hear your thoughts on rents.",
        "If you could talk about rents, that would help.",
        "Tell us what the audit found.",
        "My question is simply whether the audit exists.",
        "3. asked the Minister for Roads to list the closures.",
        "If she will make a statement on flooding.",
    ],
)
def test_asks(sentence):
    assert asks(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "What we need is a new roof.",
        "When I came here, the roof leaked.",
        "Do the right thing.",
        "Had I known, I would have stayed.",
        "I can tell you that it leaks.",
        "It is no wonder that it leaks.",
        "Please be seated.",
        "Give me a break.",
    ],
)
def test_does_not_ask(sentence):
    assert not asks(sentence)


@pytest.mark.parametrize(
    ("turn", "questions"),
    [
        ("Thanks. Will you sign? Who wrote the bill? Thank you.", ["Will you sign?", "Who wrote the bill?"]),
        ("Will you sign? Or not?", ["Will you sign? Or not?"]),
        ("Thanks. You never visited the site. Why not?", ["You never visited the site. Why not?"]),
        ("The union says pay fell. Is that true?", ["The union says pay fell. Is that true?"]),
        ("He calls it theft. What's your response?", ["He calls it theft. What's your response?"]),
        ("Will you sign? If not, why not?", ["Will you sign?", "Will you sign? If not, why not?"]),
        (
            "Did the board meet, and who chaired the meeting?",
            ["Did the board meet, and who chaired the meeting?"],
        ),
        (
            "Did the board meet, and when will the minutes appear?",
            ["Did the board meet", "when will the minutes appear?"],
        ),
        ("You signed it, right?", ["You signed it, right?"]),
        ("Rents rose, right? They doubled. Will you cap rents?", ["Will you cap rents?"]),
        ("Rents rose. Why? Because of you. Will you cap rents?", ["Will you cap rents?"]),
        ("Tenants ask me, “Who cares?” Will you meet tenants?", ["Will you meet tenants?"]),
        ("Can I ask a follow-up? Can we continue to fund the depot?", ["Can we continue to fund the depot?"]),
        ("Will my right hon. Friend meet Sec. Vane?", ["Will my right hon. Friend meet Sec. Vane?"]),
        ("Did you raise any objection?", ["Did you raise any objection?"]),
        ("What kind of town does that? " + "It is a town that has lost its way. " * 8, []),
        ("Good morning, how are you? Can you hear me? Mr. Lee? Any other questions?", []),
    ],
)
def test_split_questions(turn, questions):
    assert split_questions(turn) == questions


def test_a_run_of_follow_ups_does_not_gather_all_the_questions_before():
    turn = "What will the town give up? Is it the library? Is it the ferry? Is it the lido?"
    assert split_questions(turn)[-1] == "Is it the ferry? Is it the lido?"
