"""The join, on transcripts that are edited, renamed, re-read or confused with others."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nonanswer.matching import RowKey, SourceHash, join_rows
from nonanswer.records import Exchange, number_repeats

TOM = ("TOM VANE", "Did you sign it?", "Not as such.")
BEN = ("BEN COLE", "Did you sign it?", "Not as such.")
FILLER = [("TOM VANE", f"Is pier {n} open?", f"Pier {n} opens in week {n}.") for n in range(6)]
OTHER = [("TOM VANE", f"Is ferry {n} late?", f"Ferry {n} left at {n} o'clock.") for n in range(6)]


def read(rows, name="h.txt", *, words=None):
    """The keys of a transcript. `words` has the rows that it really holds, if they are cut otherwise."""
    source_hash = SourceHash.of_transcript(text for row in words or rows for text in row[1:])
    exchanges = (
        Exchange(q, a, q, "ANN ROSS", who, name, f"line {2 * n + 1}", source_hash=source_hash)
        for n, (who, q, a) in enumerate(rows)
    )
    return list(map(RowKey.of, number_repeats(exchanges)))


KINDS = ["whole", "partial", "whole, from 0.1.0", "partial, from 0.1.0"]
# The last kind has only one short row to know its transcript by.
with_content = pytest.mark.parametrize("find", KINDS[:3], indirect=True)


@pytest.fixture(params=KINDS)
def find(request):
    """The new rows that one stored row goes to, from each kind of file that a correction can be in."""

    def run(old, index, new, aliases=None):
        if "0.1.0" in request.param:
            old = [replace(key, source_hash="", occurrence=1) for key in old]
        if "partial" in request.param:
            old, index = old[index : index + 1], 0
        return join_rows(old, new, aliases or {}).get(index, [])

    return run


def test_an_edited_reply_does_not_pass_its_correction_to_another_speaker(find):
    old, new = read([TOM, BEN]), read([(*TOM[:2], "Not as such, no."), BEN])
    assert (find(old, 0, new), find(old, 1, new)) == ([], [1])


def test_a_deleted_reply_does_not_pass_its_correction_to_whoever_moves_up(find):
    assert find(read([TOM, BEN, *OTHER]), 0, read([BEN, *OTHER])) == []
    ann = ("ANN VANE", *TOM[1:])
    assert find(read([TOM, ann, *OTHER]), 0, read([ann, *OTHER])) == []


def test_an_edited_reply_does_not_pass_its_correction_to_its_own_twin(find):
    old, new = read([TOM, *FILLER, TOM]), read([(*TOM[:2], "I did."), *FILLER, TOM])
    assert (find(old, 0, new), find(old, 7, new)) == ([], [7])


@pytest.mark.parametrize("name", ["h.txt", "other.txt"])
def test_a_stranger_gets_no_correction_though_every_word_is_the_same(find, name):
    eve = [("EVE PIKE", *row[1:]) for row in (TOM, *FILLER)]
    assert find(read([TOM, *FILLER]), 0, read(eve, name)) == []


@with_content
def test_the_same_words_of_the_same_speaker_in_another_transcript_are_another_row(find):
    assert find(read([TOM, *FILLER]), 0, read([TOM, *OTHER], "other.txt")) == []
    assert find(read([TOM, *FILLER]), 0, read([*OTHER, TOM])) == []


def test_one_short_exchange_elsewhere_in_another_file_is_another_row(find):
    assert find(read([TOM, *FILLER]), 0, read([*OTHER, TOM], "other.txt")) == []


@with_content
def test_a_correction_outlasts_a_new_name_and_an_edit_above_it(find):
    new = read([OTHER[0], *FILLER[1:], BEN, OTHER[1], TOM], "renamed.txt")
    assert find(read([*FILLER, BEN, TOM]), 7, new) == [8]


@with_content
def test_transcripts_that_swap_names_keep_their_own_corrections(find):
    new = read([TOM, *OTHER], "a.txt") + read([TOM, *FILLER], "b.txt")
    assert find(read([TOM, *FILLER], "a.txt"), 0, new) == [7]


@pytest.mark.parametrize(
    ("before", "after", "aliases"),
    [("SPEAKER_00", "Tom Vane", {}), ("Tom Vane 00", "Tom Vane", {}), ("Tom", "Eli Orr", {"TOM": "Eli Orr"})],
)
def test_a_correction_follows_a_speaker_who_is_named_anew(find, before, after, aliases):
    assert find(read([(before, *TOM[1:]), BEN]), 0, read([(after, *TOM[1:]), BEN]), aliases) == [0]


@pytest.mark.parametrize(
    ("question", "answer", "found"),
    [
        ("Did you sign it?", "No. Ask him. He did.", [0]),
        ("It is a lease. Did you sign it?", "No. […] Ask him. He did. I saw it.", [0]),
        ("It is a lease. Did you sign it?", "No. He did.", [0]),
        ("It is a lease. Did he?", "No. Ask him. He did.", []),
        ("It is a lease. Did you sign it?", "Yes. Ask him. He did.", []),
    ],
)
def test_a_row_that_is_only_cut_differently_is_found_by_speaker_and_place(find, question, answer, found):
    old = [("TOM VANE", "It is a lease. Did you sign it?", "No. Ask him. He did."), BEN]
    assert find(read(old), 0, read([("TOM VANE", question, answer), BEN], words=old)) == found


def test_words_added_to_a_reply_by_an_edit_are_no_new_cut():
    new = read([(*TOM[:2], "Not as such. Well, yes."), *FILLER])
    assert 0 not in join_rows(read([TOM, *FILLER]), new)


ROWS = st.lists(
    st.tuples(st.sampled_from(["TOM", "BEN"]), st.sampled_from("AB"), st.sampled_from("XY")), min_size=1
)


@given(ROWS, st.randoms(use_true_random=False))
def test_any_rows_of_an_unchanged_transcript_find_themselves(rows, random):
    keys = read(rows)
    chosen = random.sample(range(len(keys)), random.randint(1, len(keys)))
    assert join_rows([keys[i] for i in chosen], read(rows, "new.txt")) == {
        n: [i] for n, i in enumerate(chosen)
    }


@given(ROWS, ROWS)
def test_whatever_the_edit_a_row_keeps_its_speaker_and_words_and_has_one_partner(before, after):
    joined = join_rows(read(before), read(after))
    assert all(before[i] == after[j] for i, [j] in joined.items())
    assert len({j for [j] in joined.values()}) == len(joined)
