"""Which interruptions a question or a reply is joined across."""

import pytest
from transcript_files import pairs, read


@pytest.mark.parametrize("label", ["Q", "QUESTION"])
@pytest.mark.parametrize("remark", ["So nobody in the building has read the audit at all.", "On the ferry."])
def test_a_short_reply_is_not_joined_to_the_next(label, remark):
    transcript = read(f"""
        {label}: Has the mayor read the audit?
        MS VANE: I have nothing on that.
        {label}: {remark}
        MS VANE: That is a matter that we will take up in the spring.
    """)
    assert transcript.exchanges[0].answer == "I have nothing on that."


@pytest.mark.parametrize("nod", ["Mm-hmm.", "Yeah."])
def test_a_nod_in_a_sentence_that_has_no_dash(nod):
    transcript = read(f"""
        BRAY: Will you sell the depot before
        VANE: {nod}
        BRAY: the election?
        VANE: We have had offers, and
        BRAY: Thank you.
        VANE: we will take the best.
    """)
    assert pairs(transcript) == [
        (
            "Will you sell the depot before\n\nthe election?",
            "VANE",
            "We have had offers, and\n\nwe will take the best.",
        )
    ]


def test_text_with_no_punctuation_does_not_run_on():
    transcript = read("BRAY: did you sign it\nVANE: yes\nBRAY: and the lease did you read it\nVANE: i did")
    assert pairs(transcript)[0] == ("did you sign it", "VANE", "yes")


def test_a_reply_goes_on_once_the_chair_has_restored_order():
    order = "Order. " + "The House will hear the reply, however long that takes. " * 4
    transcript = read(f"""
        Tom Bray: Will she resign?
        Wren Vane: We have built more homes—[Interruption.]
        Mr Speaker: {order}
        Wren Vane: So no, I will not.
    """)
    assert transcript.exchanges[0].answer == "We have built more homes—[Interruption.]\n\nSo no, I will not."
