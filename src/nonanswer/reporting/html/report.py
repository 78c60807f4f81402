"""The report: one HTML page that needs nothing else."""

import base64
import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from nonanswer import taxonomy
from nonanswer._util.cells import guard
from nonanswer._util.files import whole_file
from nonanswer.errors import NonanswerError
from nonanswer.findings.summary import Findings, summarize
from nonanswer.rates.tallies import rates
from nonanswer.records import PERSON, REJECTIONS, Exchange, Measurement, Missed, Omitted, Verdict, event_of
from nonanswer.reporting import wording
from nonanswer.reporting.html.private_paths import short_names
from nonanswer.reporting.html.views import RowView, TurnView, group_turns, make_environment, read_asset

MAX_ROWS = 5_000

_FINDINGS_KEPT = 30
_STYLES = ("shared.css", "report.css")
_SCRIPTS = ("rows.js", "store.js", "review.js", "search.js", "browse.js")
_UNKNOWN = "unknown"
"""Stands for the model's label where a person's review has taken its place in the verdict."""


def write_page(
    verdicts: Iterable[Verdict],
    path: Path,
    measurements: Sequence[Measurement],
    warnings: Sequence[str] = (),
    missed: Sequence[Missed] = (),
    unread: Sequence[Omitted] = (),
) -> None:
    """Write the report on at most `MAX_ROWS` verdicts to `path`.

    `measurements` say how often the model errs. `missed` and `unread` are what the reader left out.
    """
    verdicts = list(islice(verdicts, MAX_ROWS + 1))
    check_size(len(verdicts), path)
    exchanges = [verdict.exchange for verdict in verdicts] + [each.exchange for each in missed]
    names = short_names([each.source for each in exchanges] + [part.source for part in unread])
    turns = group_turns(verdicts, names)
    answerers: dict[str, list[Verdict]] = defaultdict(list)
    for turn in turns:
        answerers[turn.answerer] += [row.verdict for row in turn.rows]
    found = summarize(verdicts, _FINDINGS_KEPT)
    style, script = ("\n".join(map(read_asset, assets)) for assets in (_STYLES, _SCRIPTS))
    page = make_environment(names=names).get_template("report.html")
    html = page.render(
        turns=turns,
        found=found,
        events=_group_events(turns),
        sources=list(dict.fromkeys(turn.source for turn in turns)),
        answerers={speaker: rates(theirs) for speaker, theirs in answerers.items()},
        total=len(verdicts),
        models=dict.fromkeys(verdict.model for verdict in verdicts if verdict.model != PERSON),
        measurements=measurements,
        warnings=warnings,
        missed=missed,
        unread=unread,
        data=_describe_page(turns, found, path),
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src 'sha256-{_hash(style)}'; script-src 'sha256-{_hash(script)}'; "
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


def _group_events(turns: Iterable[TurnView]) -> list[tuple[str, list[TurnView]]]:
    """Each event's turns, under the place where it starts: the user's own name for it is private."""
    events = defaultdict(list)
    for turn in turns:
        events[turn.source, event_of(turn.rows[0].verdict.to_row())].append(turn)
    in_source = Counter(source for source, _ in events)
    return [
        (source if in_source[source] == 1 else f"{source}, from {theirs[0].exchange.location}", theirs)
        for (source, _), theirs in events.items()
    ]


def _describe_page(turns: Iterable[TurnView], found: Findings, path: Path) -> dict[str, Any]:
    """What the scripts cannot read from the page. `cells` are ready for the corrections file."""
    groups = {
        kind: {row.number: wording.name(group.name) for group in theirs for row in group.rows}
        for kind, theirs in (("topic", found.topics), ("asker", found.askers))
    }
    data = {
        "filename": f"{path.stem}-corrections.csv",
        "labels": {label: _describe_label(label) for label in (*taxonomy.MEANING, *wording.STATUSES)}
        | {_UNKNOWN: {"name": "Awaits a rerun", "meaning": "A rerun brings back the model’s label."}},
        "rejections": dict(REJECTIONS),
        "turns": [
            {
                "cells": _guard_cells(turn.exchange, "asker", "speaker", "context", "answer", "source_hash")
                | {"source": guard(turn.source)},
                "rows": [
                    _describe_row(row) | {kind: names.get(row.number, "") for kind, names in groups.items()}
                    for row in turn.rows
                ],
            }
            for turn in turns
        ],
    }
    return data | {"build": _hash(json.dumps(data))[:16]}


def _describe_label(label: str) -> dict[str, str]:
    name, meaning = wording.describe(label)
    if label in wording.STATUSES:
        return {"name": name, "meaning": f"{meaning} {wording.IN_NO_RATE}"}
    evasion = label if label in taxonomy.EVASION else ""
    return {"name": name, "meaning": meaning, "clarity": wording.clarity_of(label), "evasion": evasion}


def _describe_row(row: RowView) -> dict[str, Any]:
    verdict = row.verdict
    is_replaced = verdict.model == PERSON or verdict.review_status in REJECTIONS
    return {
        "cells": _guard_cells(verdict.exchange, "id", "location", "question")
        | _guard_cells(verdict, "review_status", "review_note", "reviewed_by", "reviewed_at")
        | ({} if is_replaced else _guard_cells(verdict, "clarity", "evasion")),
        "built": verdict.review.label,
        "model": _UNKNOWN if is_replaced else wording.outcome(verdict),
        "confidence": verdict.confidence,
        "unsure": bool(verdict.unsure),
    }


def _guard_cells(record: Exchange | Verdict, *columns: str) -> dict[str, str]:
    return {column: guard(getattr(record, column) or "") for column in columns}


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
