"""What counts as a question, and which words quote it."""

import pytest
from transcript_files import pairs, read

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
        ("Will you sign? If not, why not?", ["Will you sign? If not, why not?"]),
        ("Why not publish the audit? Why not?", ["Why not publish the audit? Why not?"]),
        ("Is she unwell? Is the mayor unwell?", ["Is she unwell? Is the mayor unwell?"]),
        (
            "Will you close it, and who will pay for the move?",
            ["Will you close it", "who will pay for the move?"],
        ),
        ("When did you hear and why did you not act?", ["When did you hear", "why did you not act?"]),
        ("Did you meet the owner and the tenant?", ["Did you meet the owner and the tenant?"]),
        ("You signed it, right?", ["You signed it, right?"]),
        ("Tenants ask me, “Who cares?” Will you meet tenants?", ["Will you meet tenants?"]),
        ("Can I ask a follow-up? Can we continue to fund the depot?", ["Can we continue to fund the depot?"]),
        ("Will my right hon. Friend meet Sec. Vane?", ["Will my right hon. Friend meet Sec. Vane?"]),
        ("Did you raise any objection?", ["Did you raise any objection?"]),
        ("7. What steps he is taking on fares.", ["What steps he is taking on fares."]),
        ("Good morning, how are you? Can you hear me?", []),
    ],
)
def test_split_questions(turn, questions):
    assert split_questions(turn) == questions


def test_a_follow_up_does_not_repeat_the_question_before_it():
    turn = "Do guests have to be vaccinated? Will you check that at the gate?"
    assert split_questions(turn) == ["Do guests have to be vaccinated?", "Will you check that at the gate?"]


def test_thanks_are_no_question():
    transcript = read("Q: Thank you.\nA: Thanks, everyone.")
    assert len(transcript.turns) == 2
    assert not transcript.exchanges
    assert "no questions" in transcript.warnings[0]


def test_a_roll_call_is_no_question():
    transcript = read("CLERK: Ms. Ross?\nROSS: Here.\nCLERK: Council Member Lee?\nLEE: Present.")
    assert not transcript.exchanges


def test_sub_questions_share_the_turn_and_the_whole_reply():
    reply = "There is much to say about it. " * 100 + "So yes, I will sign."
    first, second = read(f"Q: Thanks. Will you sign the bill? Who drafted the bill?\nA: {reply}").exchanges
    assert (first.question, second.question) == ("Will you sign the bill?", "Who drafted the bill?")
    assert first.answer == second.answer == reply
    assert first.context == "Thanks. Will you sign the bill? Who drafted the bill?"


@pytest.mark.parametrize("follow_up", ["Why not?", "Ms. Ross, same question to you."])
def test_a_bare_follow_up_keeps_the_earlier_question(follow_up):
    _, second = read(
        f"HOST: Will you sign the bill?\nLEE: No.\nHOST: {follow_up}\nROSS: It is flawed."
    ).exchanges
    assert (second.question, second.context) == (follow_up, f"Will you sign the bill?\n\n{follow_up}")


def test_a_follow_up_does_not_borrow_another_askers_words():
    _, second = read("BRAY: Will you sign the bill?\nLEE: No.\nROSS: Why not?\nLEE: It is flawed.").exchanges
    assert second.context == "Why not?"


@pytest.mark.parametrize(
    "ask", ["The talks are dead. Your reaction.", "Maybe just some color on the margin."]
)
def test_an_invitation_to_comment_is_a_question(ask):
    assert pairs(read(f"BRAY: {ask}\nLEE: We are hopeful.")) == [(ask, "LEE", "We are hopeful.")]


def test_trailers_and_clips_hold_no_questions():
    transcript = read("""
        HOST: Is the depot doomed? Joining me now is Tom Lee.
        LEE: Good to be here.
        HOST: Listen to this.
        [START TAPE]
        VANE: Would you sign that?
        [END TAPE]
        HOST: Will you sign the bill?
        LEE: No.
        HOST: Can the town cope? Stay with us.
        (COMMERCIAL BREAK)
        HOST: Ms. Ross, will you raise the levy?
        ROSS: I might.
    """)
    assert [question for question, _, _ in pairs(transcript)] == [
        "Will you sign the bill?",
        "Ms. Ross, will you raise the levy?",
    ]


@pytest.mark.parametrize(
    ("asked", "reply", "counts"),
    [
        ("Could I ask you to release the audit?", "Yes.", True),
        ("Did you speak up?", "No.", True),
        ("Can we expect a refund?", "Yes. Go ahead.", True),
        ("Can I ask about the ferry?", "Sure.", False),
        ("May I turn to the ferry?", "Please.", False),
        ("Can we stay with the lease?", "Yeah, go ahead.", False),
        ("Can you hear me?", "I can hear you well.", False),
    ],
)
def test_procedure_is_told_from_questions_that_sound_like_it(asked, reply, counts):
    transcript = read(f"Q: Who signed the lease?\nVANE: I did.\nQ: {asked}\nVANE: {reply}")
    assert pairs(transcript)[1:] == ([(asked, "VANE", reply)] if counts else [])


def test_the_end_of_a_question_that_was_answered_early_gets_no_label():
    transcript = read("""
        Q: Does the mayor plan to give a speech this week on what she hopes —
        VANE: No.
        Q: — to achieve with it?
        VANE: She has no speech planned.
    """)
    assert [e.answer for e in transcript.exchanges if not e.cut_off] == ["No."]
