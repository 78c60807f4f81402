"""How a transcript was read, on standard output, and its turns as JSON Lines."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from nonanswer._util.files import whole_file
from nonanswer._util.text import count
from nonanswer.records import Exchange, Missed, Turn
from nonanswer.reporting import quotes, wording
from nonanswer.reporting.console.screen import Screen

_ROLES = {"answerer": "Answerers", "asker": "Askers", "other": "Others"}
_REPLY_LENGTH = 170
_SKIPPED_LENGTH = 60
_SKIPPED_SHOWN = 3


def write_turns(turns: Sequence[Turn], path: Path) -> None:
    with whole_file(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(asdict(turn)) + "\n" for turn in turns)


def show_transcript(
    turns: Sequence[Turn],
    exchanges: Sequence[Exchange],
    skipped: Sequence[tuple[str, str, str]],
    *,
    missed: Sequence[Missed] = (),
    unread: Sequence[tuple[str, str, str]] = (),
    full: bool,
) -> None:
    """Show the exchanges, then what got no row, and last the speakers, which stay in view.

    `skipped` and `unread` hold a location, a text and a reason each. `full` shortens nothing.
    """
    screen = Screen()
    for _, group in groupby(exchanges, key=lambda e: (e.asker, e.speaker, e.context, e.answer)):
        _show_exchanges(screen, list(group), full)
    _show_left_out(screen, "Skipped", skipped, full)
    _show_left_out(screen, "Unread", unread, full)
    _show_left_out(screen, "No row", [(e.location, e.question, why) for e, why in missed], full)
    _show_speakers(screen, turns, exchanges)


def _shorten(text: str, length: int, full: bool) -> str:
    return quotes.shown(text) if full else "".join(quotes.excerpt(quotes.shown(text), range(0), length))


def _show_exchanges(screen: Screen, exchanges: Sequence[Exchange], full: bool) -> None:
    first = exchanges[0]
    people = " to ".join(filter(None, (wording.name(first.asker), wording.name(first.speaker))))
    screen.write((people, "bold"), (f"  ({first.location})", "dim"))
    for exchange in exchanges:
        status = "  (cut off)" if exchange.cut_off else ""
        screen.write((quotes.shown(exchange.question), "cyan"), (status, "yellow"), lead="  Q  ")
    reply = _shorten(first.answer, _REPLY_LENGTH, full)
    screen.write(reply or ("(no reply)", "yellow"), lead="  A  ")
    screen.write()


def _show_left_out(screen: Screen, title: str, parts: Sequence[tuple[str, str, str]], full: bool) -> None:
    by_reason = defaultdict(list)
    for location, text, why in parts:
        by_reason[why].append((location, text))
    for why, entries in by_reason.items():
        screen.write((f"{title}: {why}", "bold"), f" ({len(entries):,})")
        shown = entries if full else entries[:_SKIPPED_SHOWN]
        width = max(len(location) for location, _ in shown)
        for location, text in shown:
            screen.write(_shorten(text, _SKIPPED_LENGTH, full), lead=f"  {location:<{width}}  ")
        if len(entries) > len(shown):
            screen.write((f"and {len(entries) - len(shown):,} more; --full shows them", "dim"), lead="  ")
        screen.write()


def _show_speakers(screen: Screen, turns: Sequence[Turn], exchanges: Sequence[Exchange]) -> None:
    questions = Counter(exchange.speaker for exchange in exchanges)
    for role, title in _ROLES.items():
        counts = Counter(turn.speaker for turn in turns if turn.role == role).most_common()
        if role == "answerer":
            names = [
                f"{wording.name(who)} ({count(n, 'turn')}, {count(questions[who], 'question')})"
                for who, n in counts
            ]
        else:
            names = [f"{wording.name(who)} ({n:,})" for who, n in counts]
        screen.write(("; ".join(names) or "none", "bold" if role == "answerer" else ""), lead=f"{title:<11}")
    cut_off = sum(exchange.cut_off for exchange in exchanges)
    unanswered = sum(not exchange.answer and not exchange.cut_off for exchange in exchanges)
    apart = (
        f", of which {cut_off:,} cut off and {unanswered:,} with no reply" if cut_off or unanswered else ""
    )
    screen.write()
    screen.write(f"{count(len(turns), 'turn')} and {count(len(exchanges), 'question')}{apart}.")
    screen.write(("Wrong roles? Use --answerer NAME. One person twice? Use --alias LABEL=NAME.", "dim"))
