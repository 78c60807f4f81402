"""Whose reply a question gets, where several people may give one."""

import pytest
from transcript_files import pairs, read


@pytest.mark.parametrize(
    ("second", "speaker"),
    [
        ("And, Prime Minister, will you sell the port?", "PRIME MINISTER VANE"),
        ("And to the Prime Minister: Will you sell the port?", "PRIME MINISTER VANE"),
        ("Will you sell the port, Prime Minister?", "PRIME MINISTER VANE"),
        ("When you wrote to the Prime Minister, did you name a price?", "PRESIDENT LEE"),
    ],
)
def test_a_title_addresses_the_one_who_holds_it(second, speaker):
    transcript = read(f"""
        Q: Mr. President, will you sign the pact? {second}
        PRESIDENT LEE: Yes, I will sign.
        PRIME MINISTER VANE: No, the port is ours.
        Q: Is the talk over?
        PRIME MINISTER VANE: It is.
    """)
    assert [who for _, who, _ in pairs(transcript)[:2]] == ["PRESIDENT LEE", speaker]


@pytest.mark.parametrize(
    ("first", "speaker"),
    [
        ("Yes. Wren, do you want to take that one?", "VANE"),
        ("I'll let Wren answer that.", "VANE"),
        ("No. Wren, do you want to take that one?", "LEE"),
        ("Great question, Amy. Thanks.", "VANE"),
        ("Well, that's a really good question.", "VANE"),
        ("Good question. Yes.", "LEE"),
        ("Good question. We might.", "LEE"),
    ],
)
def test_a_question_that_is_passed_to_a_colleague(first, speaker):
    opening = "Q: How are sales?\nLEE: They are up.\nQ: How are costs?\nVANE: They are flat.\n"
    transcript = read(f"{opening}Q: Will you cut jobs?\nLEE: {first}\nVANE: We plan no cuts.")
    assert pairs(transcript)[-1][1] == speaker


def test_passing_a_question_to_somebody_absent_is_the_reply():
    reply = "I'll let the auditor answer that."
    assert pairs(read(f"Q: Was it legal?\nLEE: {reply}")) == [("Was it legal?", "LEE", reply)]


def test_a_name_repeats_a_question_that_was_put_to_a_panel():
    question = "Will each of you testify again?"
    transcript = read(
        f"""
        BRAY: {question} Ms. Vane?
        VANE: I would have to check.
        BRAY: Mr. Lee?
        LEE: Yes.
        BRAY: Ms. Ross?
        ROSS: I cannot promise that.
        BRAY: Ms. Vane?
        VANE: I have nothing to add.
        """,
        answerers=["Vane", "Lee", "Ross"],
    )
    assert pairs(transcript) == [
        (question, "VANE", "I would have to check."),
        (question, "LEE", "Yes."),
        (question, "ROSS", "I cannot promise that."),
    ]
