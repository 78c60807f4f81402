from hypothesis import given
from hypothesis import strategies as st

from nonanswer.reporting.quotes import GAP, excerpt, find, pieces, shown

WORDS = st.lists(st.text("abc.", min_size=1, max_size=6), min_size=1, max_size=40)


def test_only_a_blank_line_is_a_gap():
    assert shown("\n\nWe\r\nwill\r\n \r\nnot  go.\n\n") == "We will […] not go."


@given(WORDS, WORDS, WORDS, st.integers(0, 300))
def test_an_excerpt_is_verbatim_holds_the_passage_and_shows_its_cuts(before, middle, after, length):
    passage = " ".join(middle).upper() + "!"
    reply = " ".join(["Start", *before, passage, *after, "End"])
    parts = excerpt(reply, find(reply, passage), length)
    text = "".join(parts)
    kept = text.removeprefix(f"{GAP} ").removesuffix(f" {GAP}")
    assert parts[1] == passage
    assert f" {kept} " in f" {reply} "
    assert text.startswith(GAP) != kept.startswith("Start")
    assert text.endswith(GAP) != kept.endswith("End")
    assert len(kept) <= max(length, len(passage))


def test_without_a_passage_an_excerpt_is_the_opening():
    assert "".join(excerpt("We will see about that.", range(0), 12)) == "We will see […]"
    assert "".join(excerpt("x" * 50, range(0), 5)) == "xxxxx […]"


def test_overlapping_passages_are_marked_once():
    assert pieces("One. Two. Three.", {1: range(9), 2: range(5, 9), 3: range(0)}) == [
        ("One. ", True, []),
        ("Two.", True, [1, 2]),
        (" Three.", False, []),
    ]
