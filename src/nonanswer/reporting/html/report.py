"""The report: one HTML page that needs nothing else."""

import base64
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from nonanswer import taxonomy
from nonanswer._util.cells import guard
from nonanswer._util.files import whole_file
from nonanswer._util.text import count
from nonanswer.errors import NonanswerError
from nonanswer.rates.grouping import Spellings
from nonanswer.rates.tallies import METHODS, rates
from nonanswer.records import Exchange, Measurement, Verdict, event_of
from nonanswer.reporting import quotes, wording
from nonanswer.reporting.html.private_paths import short_names, without_folders

MAX_ROWS = 5_000

_SHORT_REPLY = 400  # characters
_SCRIPTS = ("store.js", "relabel.js", "browse.js")


@dataclass(frozen=True, slots=True)
class _Row:
    number: int
    verdict: Verdict
    passage: range
    """Where the evidence stands in the turn's reply."""

    @property
    def label(self) -> str:
        """The label that counts, a person's before the model's, or else the status."""
        return wording.correction(self.verdict) or wording.outcome(self.verdict)


@dataclass(frozen=True, slots=True)
class _Turn:
    """The sub-questions that share one reply."""

    exchange: Exchange
    source: str
    answerer: str
    """The name under which the turn counts in the rates."""
    reply: str
    rows: list[_Row]

    @property
    def is_inline(self) -> bool:
        """Whether the whole reply stands under its one question, and not in a fold of its own."""
        return len(self.rows) == 1 and len(self.reply) <= _SHORT_REPLY

    @property
    def is_open(self) -> bool:
        """Whether the fold starts open, as it does where a label would have no words beside it."""
        return not all(map(self.is_excerpted, self.rows))

    def is_excerpted(self, row: _Row) -> bool:
        return 0 < len(row.passage) < len(self.reply)

    @property
    def pieces(self) -> list[tuple[str, bool, list[int]]]:
        return quotes.pieces(self.reply, {row.number: row.passage for row in self.rows})


def write_page(
    verdicts: Iterable[Verdict], path: Path, measurements: Sequence[Measurement], warnings: Sequence[str] = ()
) -> None:
    """Write the report on at most `MAX_ROWS` verdicts to `path`."""
    verdicts = list(islice(verdicts, MAX_ROWS + 1))
    check_size(len(verdicts), path)
    names = short_names(verdict.exchange.source for verdict in verdicts)
    turns = _turns(verdicts, names)
    answerers: dict[str, list[Verdict]] = defaultdict(list)
    for turn in turns:
        answerers[turn.answerer] += [row.verdict for row in turn.rows]
    style, script = _asset("report.css"), "\n".join(map(_asset, _SCRIPTS))
    page = _environment(names).get_template("report.html")
    html = page.render(
        turns=turns,
        events=_events(turns),
        sources=list(names.values()),
        answerers={speaker: rates(theirs) for speaker, theirs in answerers.items()},
        total=len(verdicts),
        models=dict.fromkeys(verdict.model for verdict in verdicts),
        measurements=measurements,
        warnings=warnings,
        data=_script_data(turns, path),
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'",
    )
    with whole_file(path) as scratch:
        scratch.write_bytes(html.encode())


def check_size(rows: int, path: Path) -> None:
    """Stop if a page cannot hold this many rows."""
    if rows > MAX_ROWS:
        raise NonanswerError(
            f"{path}: a page holds at most {MAX_ROWS:,} questions. "
            "Write a table instead, such as -o results.csv, or make a page for fewer files."
        )


def _turns(verdicts: Iterable[Verdict], names: Mapping[str, str]) -> list[_Turn]:
    turns, spellings = [], Spellings()
    for _, group in groupby(enumerate(verdicts, 1), lambda pair: wording.turn_of(pair[1].exchange)):
        numbered = list(group)
        exchange = numbered[0][1].exchange
        reply = quotes.shown(exchange.answer)
        rows = [_Row(number, verdict, quotes.find(reply, verdict.evidence)) for number, verdict in numbered]
        answerer = spellings.first(wording.answerer(exchange))
        turns.append(_Turn(exchange, names[exchange.source], answerer, reply, rows))
    return turns


def _events(turns: Iterable[_Turn]) -> list[tuple[str, list[_Turn]]]:
    """Each event's turns, under the place where it starts: the user's own name for it is private."""
    events = defaultdict(list)
    for turn in turns:
        events[turn.source, event_of(turn.rows[0].verdict.to_row())].append(turn)
    in_source = Counter(source for source, _ in events)
    return [
        (source if in_source[source] == 1 else f"{source}, from {theirs[0].exchange.location}", theirs)
        for (source, _), theirs in events.items()
    ]


def _script_data(turns: Iterable[_Turn], path: Path) -> dict[str, Any]:
    """What the scripts cannot read from the page. `cells` are ready for the corrections file."""
    return {
        "filename": f"{path.stem}-corrections.csv",
        "labels": {label: _label_data(label) for label in taxonomy.MEANING},
        "turns": [
            {
                "cells": _cells(turn.exchange, "asker", "speaker", "context", "answer")
                | {"source": guard(turn.source)},
                "rows": [_row_data(row) for row in turn.rows],
            }
            for turn in turns
        ],
    }


def _label_data(label: str) -> dict[str, str]:
    name, meaning = wording.describe(label)
    evasion = label if label in taxonomy.EVASION else ""
    return {"name": name, "meaning": meaning, "clarity": wording.clarity_of(label), "evasion": evasion}


def _row_data(row: _Row) -> dict[str, Any]:
    verdict = row.verdict
    return {
        "cells": _cells(verdict.exchange, "id", "location", "question")
        | _cells(verdict, "clarity", "evasion"),
        "built": verdict.corrected_evasion or verdict.corrected_clarity or "",
        "confidence": verdict.confidence,
        "unsure": bool(verdict.unsure),
    }


def _cells(record: Exchange | Verdict, *columns: str) -> dict[str, str]:
    return {column: guard(getattr(record, column) or "") for column in columns}


def _environment(names: Mapping[str, str]) -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "quotes": quotes,
        "count": count,
        "wording": wording,
        "taxonomy": taxonomy,
        "METHODS": METHODS,
    }
    environment.filters |= {"text": wording.name, "public": partial(without_folders, names=names)}
    return environment


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
