import io
import sys

import pytest
from sample_verdicts import MEASUREMENTS, VERDICTS, verdict

from nonanswer._util.text import squeeze
from nonanswer.reporting.console.results import show_results, show_verdict


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)


def test_rows_then_rates_fit_eighty_columns(capsys):
    show_results(VERDICTS, MEASUREMENTS, rows=True)
    out = capsys.readouterr().out
    assert all(len(line) <= 80 and line == line.rstrip() for line in out.splitlines())
    assert "\x1b" not in out
    assert out.count("line 3") == 1
    for words in [
        "A […] I can’t discuss the price. […] => Clear Non-Reply · Declining to answer (71% confidence)",
        "I signed it— […] —only after the vote. => Ambivalent · Implicit (41% confidence, unsure)",
        "General (corrected by a person) The model said: Ambivalent · Dodging",
        "Cut off: not labelled",
        "Ada Brandt: 4 questions labelled, 1 corrected by a person Clear Reply 1 25% (95% interval",
        "Kit Varga: nothing labelled, so no rates Not counted (cut off: 1)",
        "wrong on 30% of 200 questions in a set of harbour hearings",
    ]:
        assert words in squeeze(out)


def test_the_summary_alone(capsys):
    show_results(VERDICTS, [], rows=False)
    out = capsys.readouterr().out
    assert out.startswith("Ada Brandt: 4 questions")
    assert out.endswith("has not been measured.\n")


def test_no_rows_give_no_rate(capsys):
    show_results([], MEASUREMENTS, rows=True)
    assert capsys.readouterr().out == "No questions were found, so there are no rates.\n"


def test_markup_and_escapes_stay_text(capsys):
    text = "[red]:smile:[/] \x1b[2J\u202e"
    row = verdict(text, text, "Explicit", speaker=text, asker=text, source=text, reason=text)
    show_results([row], [], rows=True)
    assert squeeze(capsys.readouterr().out).count("[red]:smile:[/] \ufffd[2J\ufffd") == 7


def test_an_ascii_terminal_gets_no_invented_question_mark(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    monkeypatch.setattr(sys, "stdout", stream)
    show_verdict(verdict("Who?", "It’s José—\n\nI think.", "Explicit", confidence=1.0))
    assert stream.buffer.getvalue().decode().splitlines() == [
        "  Q  Who?",
        r"  A  It's Jos\xe9-- [...] I think.",
        "  => Clear Reply / Explicit (>99% confidence)",
        "     The reply states what was asked for.",
    ]


def test_one_name_in_two_spellings_has_one_rate(capsys):
    show_results(
        [verdict("Why?", "So.", "General", speaker=name) for name in ("Ann", "ANN.")], [], rows=False
    )
    assert capsys.readouterr().out.startswith("Ann: 2 questions")
