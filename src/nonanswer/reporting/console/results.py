"""Verdicts and their rates on standard output."""

from collections.abc import Iterable, Mapping, Sequence

from nonanswer._util.text import count
from nonanswer.rates.tallies import METHODS, Rates, rates_by_speaker
from nonanswer.records import PERSON, Exchange, Measurement, Verdict
from nonanswer.reporting import quotes, wording
from nonanswer.reporting.console.screen import Screen

_REPLY_LENGTH = 280
_COLOURS = {"Clear Reply": "cyan", "Ambivalent": "yellow", "Clear Non-Reply": "magenta"}


def show_results(verdicts: Iterable[Verdict], measurements: Sequence[Measurement], *, rows: bool) -> None:
    """Print each verdict, if `rows`, and then each answerer's rates. `verdicts` is gone through twice."""
    screen = Screen()
    turn, evidence = None, ""
    for verdict in verdicts if rows else ():
        exchange = verdict.exchange
        if turn != wording.turn_of(exchange):
            _heading(screen, exchange)
            reply = _reply(verdict, _REPLY_LENGTH)
        elif verdict.evidence in ("", evidence):
            reply = [("(the same reply)", "dim")]
        else:
            reply = _reply(verdict, 0)
        _exchange(screen, verdict, reply)
        screen.write()
        turn, evidence = wording.turn_of(exchange), verdict.evidence
    _summary(screen, rates_by_speaker(verdicts), measurements)


def show_verdict(verdict: Verdict) -> None:
    """Print one verdict, with the meaning of its label."""
    screen = Screen()
    _exchange(screen, verdict, _reply(verdict, _REPLY_LENGTH))
    if verdict.status == "classified":
        screen.write(wording.describe(wording.outcome(verdict))[1], lead="     ")


def _heading(screen: Screen, exchange: Exchange) -> None:
    people = " to ".join(filter(None, (wording.name(exchange.asker), wording.name(exchange.speaker))))
    if exchange.asker and not exchange.speaker:
        people += " asks"
    place = wording.name(", ".join(filter(None, (exchange.source, exchange.location))))
    if people or place:
        screen.write((people, "bold"), "  " if people else "", (f"({place})" if place else "", "dim"))


def _reply(verdict: Verdict, length: int) -> list[tuple[str, str]]:
    reply = quotes.shown(verdict.exchange.answer)
    before, passage, after = quotes.excerpt(reply, quotes.find(reply, verdict.evidence), length)
    if not passage or passage == reply:
        return [(before + passage + after, "")]
    return [(before, ""), (passage, "underline"), (after, "")]


def _exchange(screen: Screen, verdict: Verdict, reply: Sequence[tuple[str, str]]) -> None:
    if question := quotes.shown(verdict.exchange.question):
        screen.write((question, "bold"), lead="  Q  ")
    if verdict.exchange.answer.strip():
        screen.write(*reply, lead="  A  ")
    label = wording.outcome(verdict)
    if verdict.status != "classified":
        screen.write((f"{wording.describe(label)[0]}: not labelled, and in no rate", "italic"), lead="  => ")
    else:
        doubts = ", ".join(filter(None, (wording.certainty(verdict), "unsure" if verdict.unsure else "")))
        model = [_label(label), (f" ({doubts})" if doubts else "", "")]
        if corrected := wording.correction(verdict):
            how = (
                "labelled" if verdict.model == PERSON else "corrected" if verdict.is_corrected else "checked"
            )
            screen.write(_label(corrected), f" ({how} by a person)", lead="  => ")
            if how == "corrected":
                screen.write("The model said: ", *model, lead="     ")
        else:
            screen.write(*model, lead="  => ")
    if verdict.reason:
        screen.write((f"Reason: {wording.name(verdict.reason)}", "dim"), lead="     ")
    if verdict.review_note:
        screen.write((f"Note: {wording.name(verdict.review_note)}", "dim"), lead="     ")
    if verdict.truncated:
        screen.write((wording.TRUNCATED, "dim"), lead="     ")


def _label(label: str) -> tuple[str, str]:
    return wording.describe(label)[0], f"bold {_COLOURS[wording.clarity_of(label)]}"


def _summary(screen: Screen, answerers: Mapping[str, Rates], measurements: Sequence[Measurement]) -> None:
    if not answerers:
        screen.write("No questions were found, so there are no rates.")
        return
    for speaker, rates in answerers.items():
        _rates(screen, speaker, rates)
        screen.write()
    for method, note in METHODS.items():
        if any(rates.method == method for rates in answerers.values()):
            screen.write((note, "dim"))
    screen.write(f"These rates are the model's. {wording.DO_BETTER}")
    if measurements:
        wrong = "; ".join(map(wording.error_rate, measurements))
        screen.write(f"The model's clarity label was wrong on {wrong}. {wording.MAY_DIFFER}")
    else:
        screen.write(wording.NOT_MEASURED)


def _rates(screen: Screen, speaker: str, rates: Rates) -> None:
    counted = f"{count(rates.n, 'question')} labelled" if rates.n else "nothing labelled, so no rates"
    checked = f", {rates.checked:,} checked" if rates.checked else ""
    corrected = f", {rates.corrected:,} corrected by a person" if rates.corrected else ""
    screen.write((wording.name(speaker), "bold"), f": {counted}{checked}{corrected}")
    for label, share in rates.shares.items():
        screen.write(
            (f"{label:<16}", _COLOURS[label]),
            f"{share.count:>{len(f'{rates.n:,}') + 1},}",
            (f"{wording.percent(share.rate):>6}", "bold"),
            (f"  (95% interval {wording.interval(share.low, share.high)})", "dim"),
            lead="  ",
        )
    if rates.left_out:
        screen.write((f"Not counted ({wording.left_out(rates)})", "dim"), lead="  ")
