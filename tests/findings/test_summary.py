from dataclasses import replace

from sample_verdicts import PRESSED, verdict

from nonanswer.findings.summary import summarize
from nonanswer.records import Review
from nonanswer.reporting.console.findings import show_findings


def numbers(threads):
    return [[attempt.number for attempt in thread.attempts] for thread in threads]


def test_an_explicit_answer_at_any_attempt_answers_the_thread():
    found = summarize(PRESSED)
    assert (numbers(found.unanswered), numbers(found.answered)) == ([[1, 2, 3]], [[4, 5]])
    found = summarize([PRESSED[0], PRESSED[1].reviewed(Review("Explicit")), PRESSED[2]])
    assert (found.unanswered, found.refusals, found.answered[0].answered_at) == ([], [], 2)


def test_only_a_new_turn_with_a_label_is_an_attempt():
    fields = {"context": "Who paid? Was it you?", "extra": {"thread": "a"}}
    parts = [
        verdict(question, "No comment.", "Declining to answer", **fields)
        for question in ("Who paid?", "Was it you?")
    ]
    cut_off = verdict("But who—", "", status="cut_off", extra={"thread": "a"})
    assert summarize([*parts, cut_off]).unanswered == []
    assert numbers(summarize([parts[0], parts[0], cut_off, parts[0]]).unanswered) == [[1, 2, 4]]
    assert len(summarize(parts).refusals) == 1


def test_a_thread_of_the_same_name_in_another_event_is_another_thread():
    elsewhere = replace(PRESSED[1], exchange=replace(PRESSED[1].exchange, source="june.txt"))
    assert summarize([PRESSED[0], elsewhere]).unanswered == []


def test_the_clearest_refusals_come_first_and_not_knowing_is_none():
    rows = [
        verdict(f"Why {n}?", "No comment.", "Declining to answer", confidence=n / 10) for n in (5, 9, 7, 4)
    ]
    rows[3] = rows[3].reviewed(Review("Declining to answer"))
    found = summarize(
        [*rows, verdict("When?", "I don’t know.", "Claims ignorance", confidence=0.99)], limit=3
    )
    assert ([each.number for each in found.refusals], found.totals["refusals"]) == ([4, 2, 3], 4)


def test_topics_and_askers_come_in_the_order_of_refusals():
    found = summarize(PRESSED[::-1])
    assert [(each.name, each.refusals, each.rates.n) for each in found.topics] == [
        ("Money", 1, 3),
        ("Ferry", 0, 2),
    ]
    assert [(each.name, len(each.unanswered)) for each in found.askers] == [
        ("Noor Café", 2),
        ("Kit Varga", 1),
        ("Lu Sato", 1),
    ]
    unnamed = [
        replace(row, exchange=replace(row.exchange, asker=name))
        for row, name in zip(PRESSED, ["Q", "QUESTION"], strict=False)
    ]
    assert summarize(unnamed).askers == []


def test_the_terminal_shows_the_threads_in_order_and_the_topics(capsys):
    show_findings(summarize(PRESSED))
    shown = " ".join(capsys.readouterr().out.split())
    assert "Asked three times, never answered 1. Who paid for the trip? (Deflection;" in shown
    assert "Answered at the second attempt 1. Will the fares rise?" in shown
    assert "Money 3 3 1 Ferry 2 1 0" in shown
