import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from nonanswer.errors import NonanswerError
from nonanswer.rates.intervals import student_t
from nonanswer.rates.tallies import Tally, rates, rates_by_speaker
from nonanswer.records import Exchange, Verdict
from nonanswer.taxonomy import CLARITY

REPLY, AMBIVALENT, NON_REPLY = CLARITY
LONG = "We have looked at the harbour plan from every side and will keep doing so, part"


def event(name, clear, rows, per_reply=1):
    return [
        {"source": name, "answer": f"{LONG} {i // per_reply}.", "clarity": REPLY if i < clear else AMBIVALENT}
        for i in range(rows)
    ]


def width(rows):
    share = rates(rows).shares[REPLY]
    return share.high - share.low


def test_corrections_win_and_other_statuses_enter_no_rate():
    def verdict(answer, status="classified", **labels):
        return Verdict(Exchange("Will the ferry run?", answer), status, "tiny", **labels)

    verdicts = [
        verdict("Yes.", clarity=REPLY),
        verdict("It will.", clarity=AMBIVALENT, corrected_clarity=REPLY),
        verdict("Ask me later.", clarity=REPLY, corrected_evasion="Declining to answer"),
        verdict("", "no_answer", corrected_clarity=REPLY),
        verdict("Well", "cut_off"),
    ]
    found = rates(verdicts)
    assert [share.count for share in found.shares.values()] == [2, 0, 1]
    assert (found.n, found.corrected, found.left_out) == (3, 2, {"cut_off": 1, "no_answer": 1})
    assert rates(verdict.to_row() for verdict in verdicts) == found


def test_no_rate_without_a_classified_row():
    found = rates([{"status": "failed"}, {"clarity": float("nan")}])
    assert (found.n, found.shares, found.method) == (0, {}, None)


def test_an_unknown_label_is_refused():
    with pytest.raises(NonanswerError, match="unknown label 'Maybe'"):
        rates([{"clarity": "Maybe"}])


@pytest.mark.parametrize("clear", [0, 7, 30])
def test_independent_rows_get_wilsons_interval(clear):
    found = rates(event("a", clear, 30))
    expected = stats.binomtest(clear, 30).proportion_ci(method="wilson")
    assert (found.shares[REPLY].low, found.shares[REPLY].high) == pytest.approx(expected, abs=1e-6)
    assert found.method == "replies"


@pytest.mark.parametrize("clear", [0, 10])
def test_questions_that_share_a_reply_and_its_label_count_as_one(clear):
    shared = event("a", 4 * clear, 80, per_reply=4)
    assert width(shared) == width(shared[::2] + shared[1::2]) == pytest.approx(width(event("a", clear, 20)))


@pytest.mark.parametrize("context", ["", "A hearing on the harbour", "Is that right?"])
def test_separate_questions_that_each_got_a_yes_are_not_one_reply(context):
    rows = [{"question": "Is that right?", "context": context, "answer": "Yes.", "clarity": REPLY}] * 30
    assert width(rows) == width(event("a", 30, 30))


def test_the_questions_of_one_turn_share_its_short_reply():
    turn = {"context": "Did you sign? Did you pay?", "answer": "No comment.", "clarity": NON_REPLY}
    assert rates(turn | {"question": asked} for asked in ["Did you sign?", "Did you pay?"] * 2).replies == 2


def test_neighbours_share_a_short_reply_that_gives_a_figure():
    assert (
        rates({"answer": text, "clarity": REPLY} for text in ["About 40.", "About 40.", "No.", "No."]).replies
        == 3
    )


def test_the_nine_labels_follow_a_persons_correction():
    rows = [
        {"evasion": "Claims ignorance"},
        {"evasion": "Claims ignorance", "corrected_evasion": "Declining to answer"},
        {"evasion": "General", "corrected_clarity": AMBIVALENT},
        {"evasion": "General", "corrected_clarity": REPLY},
        {"evasion": "General", "corrected_clarity": NON_REPLY},
    ]
    found = rates(rows, "evasion")
    counted = {label for label, share in found.shares.items() if share.count == 1}
    assert counted == {"Claims ignorance", "Declining to answer", "General", "Explicit"}
    assert (found.corrected, found.checked, found.left_out) == (2, 1, {"unlabelled": 1})


@pytest.mark.parametrize("label", ["THE PRESIDENT", "A", "THE WITNESS", "SPEAKER_00"])
def test_a_label_that_names_nobody_is_one_person_only_within_its_source(label):
    rows = [
        {"speaker": speaker, "source": source, "clarity": REPLY}
        for source in ("a.txt", "b.txt")
        for speaker in (label, "Ada Brandt", "ADA BRANDT.")
    ]
    sizes = {name: found.n for name, found in rates_by_speaker(rows).items()}
    assert sizes == {f"{label} (a.txt)": 1, "Ada Brandt": 4, f"{label} (b.txt)": 1}
    assert list(rates_by_speaker(rows[:3])) == [label, "Ada Brandt"]


def test_events_that_differ_widen_the_interval_and_events_that_agree_do_not_narrow_it():
    differing = [row for name in range(8) for row in event(name, 5 if name % 2 else 45, 50)]
    agreeing = [row for name in range(8) for row in event(name, 25, 50)]
    assert rates(differing).method == "events"
    assert width(differing) > 4 * width(agreeing)
    assert width(agreeing) == pytest.approx(width(event("a", 200, 400)))


@pytest.mark.parametrize("column", ["URL", "Event", "date", "input_source"])
def test_one_table_can_hold_several_events(column):
    assert rates(row | {column: i % 3} for i, row in enumerate(event("a", 4, 9))).events == 3


@pytest.mark.parametrize("events", [2, 4, 12])
def test_intervals_cover_the_true_rate_of_events_that_differ(events):
    random, covered = np.random.default_rng(0), 0
    for _ in range(100):
        sizes = random.integers(10, 50, events)
        clear = random.binomial(sizes, random.beta(2, 3, events))
        share = rates(row for i in range(events) for row in event(i, clear[i], sizes[i])).shares[REPLY]
        covered += share.low <= 0.4 <= share.high
    assert covered >= (85 if events == 2 else 90)


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("xyz"), st.sampled_from(CLARITY)), min_size=1)
)
def test_every_interval_has_width_and_holds_its_rate(cells):
    found = rates({"source": source, "answer": answer, "clarity": label} for source, answer, label in cells)
    assert sum(share.count for share in found.shares.values()) == found.n == len(cells)
    for share in found.shares.values():
        assert 0 <= share.low <= share.rate <= share.high <= 1
        assert share.low < share.high


def test_memory_stops_growing_and_no_reply_is_lost(monkeypatch):
    monkeypatch.setattr("nonanswer.rates.tallies._OPEN_CLUSTERS", 50)
    rows, tally = event("a", 1000, 4000, per_reply=2), Tally()
    tracemalloc.start()
    for row in rows:
        tally.add(row)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    found = tally.rates()
    monkeypatch.undo()
    assert held < 200_000
    assert found == rates(rows)


def test_student_t_matches_scipy():
    freedoms = [*range(1, 12), 30, 1000]
    assert list(map(student_t, freedoms)) == pytest.approx(stats.t.ppf(0.975, freedoms), abs=1e-3)
