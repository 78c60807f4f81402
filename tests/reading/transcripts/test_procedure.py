"""Questions that sound like procedure, which the reply settles."""

import pytest
from transcript_files import pairs, read

FIRST = ("Who signed the lease?", "The clerk did.")
LAST = ("What does the depot cost?", "We have no figure.")


def between_two_others(asker, answerer, question, reply):
    rounds = [FIRST, (question, reply), LAST]
    transcript = read("".join(f"{asker}: {q}\n{answerer}: {a}\n" for q, a in rounds))
    return transcript, [(q, a) for q, _, a in pairs(transcript)]


@pytest.mark.parametrize("people", [("Q", "A"), ("QUESTION", "MS VANE"), ("BRAY", "VANE")])
@pytest.mark.parametrize(
    "asked",
    [
        ("Can I ask about the ferry?", "I have nothing on that."),
        ("Could I ask you to release the audit?", "Yes."),
        ("Anybody else?", "Tom Lee."),
        ("Did you speak up?", "No."),
        ("Can we expect a refund?", "Yes. Go ahead."),
    ],
)
def test_a_reply_in_earnest_makes_it_a_question(people, asked):
    assert between_two_others(*people, *asked)[1] == [FIRST, asked, LAST]


@pytest.mark.parametrize("people", [("Q", "A"), ("QUESTION", "MS VANE"), ("BRAY", "VANE")])
@pytest.mark.parametrize(
    "asked",
    [
        ("Can I ask about the ferry?", "Sure."),
        ("May I turn to the ferry?", "Please."),
        ("Can we stay with the lease?", "Yeah, go ahead."),
        ("Could you speak up?", "Of course."),
    ],
)
def test_leave_to_ask_is_no_exchange(people, asked):
    assert between_two_others(*people, *asked)[1] == [FIRST, LAST]


def test_a_question_that_is_taken_for_procedure_is_listed():
    transcript, _ = between_two_others("Q", "A", "Can you hear me?", "I can hear you well.")
    assert [entry[1:] for entry in transcript.skipped] == [("Can you hear me?", "no question found")]


def test_a_topic_that_is_raised_after_a_nod():
    transcript = read("Q: One more.\nVANE: Sure.\nQ: Can I ask about the ferry?\nVANE: It is not for sale.")
    assert pairs(transcript) == [("Can I ask about the ferry?", "VANE", "It is not for sale.")]
