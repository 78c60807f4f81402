from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from keywords import Keywords

import nonanswer
from nonanswer.findings import threads
from nonanswer.findings.threads import add_threads
from nonanswer.records import Exchange


def starts(exchanges):
    """For each row, the index of the first row of its thread."""
    names = [exchange.thread for exchange in add_threads(exchanges)]
    return [names.index(name) for name in names]


def test_a_follow_up_and_a_later_repeat_join_the_first_question(briefing):
    assert starts(briefing) == [0, 0, 2, 3, 4, 5, 6, 7, 0]


def test_another_asker_can_take_the_point_up(briefing):
    named = [replace(row, asker=name) for row, name in zip(briefing, "AABBCCDDE", strict=True)]
    assert starts(named)[-1] == 0


def test_the_same_question_is_put_again_however_short():
    rows = [Exchange("Will you resign?", answer) for answer in ("No comment.", "No comment.", "Yes.")]
    assert starts(rows) == [0, 0, 0]


def test_different_questions_on_one_subject_stay_apart(monkeypatch, tmp_path):
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path))
    results = nonanswer.analyze(Path(__file__).parents[2] / "examples/briefing.txt", Keywords())
    assert len({row["thread"] for row in results.to_rows()}) == len(results)


def test_no_thread_crosses_events_even_if_their_rows_are_mixed(briefing):
    rows = [replace(row, extra={"Event": event}) for row in briefing for event in ("may", "june")]
    assert starts(rows)[:4] + starts(rows)[-2:] == [0, 1, 0, 1, 0, 1]
    assert starts([briefing[0], replace(briefing[0], source="june.txt")]) == [0, 1]


def test_a_long_table_is_not_cut_inside_an_event(briefing, monkeypatch):
    rows = [replace(row, extra={"event": event}) for event in range(4) for row in briefing]
    whole = starts(rows)
    monkeypatch.setattr(threads, "_BLOCK", 12)
    assert starts(rows) == whole


@pytest.mark.parametrize("column", ["thread", "Thread"])
def test_a_users_own_threads_stay(monkeypatch, tmp_path, column):
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path))
    rows = [{"question": "Will you resign?", "answer": "No.", column: value} for value in ("a", "", "b")]
    assert [row[column] for row in nonanswer.analyze(rows, Keywords()).to_rows()] == ["a", "", "b"]


@given(st.lists(st.builds(Exchange, st.text(st.characters(), max_size=30), st.text(max_size=30)), max_size=6))
def test_every_row_comes_back_in_order_with_a_thread(exchanges):
    linked = list(add_threads(exchanges))
    assert linked == exchanges
    assert all(exchange.thread for exchange in linked)
