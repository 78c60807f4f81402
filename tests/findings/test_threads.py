from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from keywords import Keywords

import nonanswer
from nonanswer.findings import threads
from nonanswer.findings.links import Pair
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


PRESSED = [
    ("Will you resign?", "I am focused on my job.", "So you're staying?"),
    ("How many staff will lose their jobs?", "We are talking to the unions.", "Can you give us a number?"),
    ("Has the Mayor spoken to the chief?", "I have no calls to read out.", "Have the two talked at all?"),
    ("Did you know before March?", "I always act on advice.", "That's not an answer. Yes or no?"),
    ("When did you learn of the payments?", "I acted as soon as I could.", "Was it before the election?"),
    ("Who paid for the flight?", "All my travel is declared.", "I'll try again. Who picked up the bill?"),
]
NEW = [
    ("Will the bridge open in May?", "Yes, on the third.", "But who pays for the painting of the bridge?"),
    ("How many nurses has it lost?", "About forty this year.", "And how many doctors has it hired?"),
    ("Did you see the report?", "I did.", "So what did you do next?"),
    ("Will you sign the ferry bill?", "Yes, on Monday.", "When did you last visit the ferry terminal?"),
]


def is_linked(first, reply, second):
    rows = [Exchange(first, reply, first, "Q", "M"), Exchange(second, "We will see.", second, "Q", "M")]
    return starts(rows) == [0, 0]


def test_a_point_that_is_pressed_in_other_words_is_linked():
    assert [words for words in PRESSED if not is_linked(*words)] == []


def test_a_follow_up_that_asks_something_new_starts_a_thread():
    assert [words for words in NEW if is_linked(*words)] == []


def test_the_model_reads_a_few_pairs_a_question_however_alike_they_are():
    steps = []
    list(
        add_threads([Exchange("Will you resign?", "No comment.")] * 8, progress=lambda *at: steps.append(at))
    )
    assert (steps[0], steps[-1]) == ((0, 18), (18, 18))


def test_a_long_table_needs_no_model_but_a_long_transcript_gets_it(briefing, monkeypatch):
    def refuse():
        raise LookupError

    monkeypatch.setattr(threads, "_SHORT_TABLE", 8)
    rows = list(add_threads(briefing, refuse))
    assert rows[0].thread == rows[1].thread != rows[2].thread
    with pytest.raises(LookupError):
        list(add_threads([replace(row, turns=(2 * n, 2 * n + 1)) for n, row in enumerate(briefing)], refuse))


def test_one_wrong_link_does_not_join_a_question_to_a_long_thread():
    odds = {Pair(i, j): 3.0 if j < 4 else -5.0 for j in range(5) for i in range(j)}
    assert threads.join_threads(odds | {Pair(3, 4): -0.5}, 5) == [0, 0, 0, 0, 4]
    assert threads.join_threads({Pair(3, 4): -0.5}, 5) == [0, 1, 2, 3, 3]


@pytest.mark.parametrize("short_table", [0, 500])
def test_a_question_that_is_said_again_much_later_joins_its_thread(briefing, monkeypatch, short_table):
    monkeypatch.setattr(threads, "_SHORT_TABLE", short_table)
    first = Exchange("How many homes are still without power?", "About nine hundred, in the north.")
    again = Exchange("Mayor, how many homes are still without power?", "I have nothing more on that.")
    assert starts([replace(row, source="") for row in (first, *briefing, again)])[-1] == 0


def test_words_alone_do_not_link_a_stock_question_to_a_distant_one(briefing, monkeypatch):
    monkeypatch.setattr(threads, "_SHORT_TABLE", 0)
    first, again = (Exchange("Could you elaborate?", answer) for answer in ("Not today.", "It takes a week."))
    assert starts([replace(row, source="") for row in (first, *briefing, again)])[-1] != 0


def test_a_distant_link_must_be_likelier_than_not():
    assert [threads.join_threads({Pair(0, 20): odds}, 21)[-1] for odds in (-0.5, 0.5)] == [20, 0]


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
