"""Rates, refusals, threads and topics."""

import base64
from dataclasses import asdict, dataclass
from sqlite3 import Connection

from starlette.responses import Response

from nonanswer.app.store import rows, samples, sources
from nonanswer.app.store.decisions import find_latest, record_decision
from nonanswer.app.store.project import transaction
from nonanswer.app.web import Visit, choose, route, saved
from nonanswer.errors import NonanswerError
from nonanswer.estimation import Comparison, compare
from nonanswer.findings.summary import summarize
from nonanswer.findings.topic_files import parse_topics
from nonanswer.reporting import comparison
from nonanswer.results import Results

GROUPS = {
    "speaker": "Answerer",
    "asker": "Asker",
    "topic": "Topic",
    "source": "File",
    "month": "Month",
    "all": "Nothing",
}
LEVELS = {"clarity": "Three clarity labels", "evasion": "Nine kinds of reply"}
UNITS = {"questions": "Questions", "threads": "Threads"}

_FINDINGS_SHOWN = 10
_LONGEST_TOPICS = 20_000  # characters


@dataclass(frozen=True, slots=True)
class RateChoice:
    """Which rates a person asked for."""

    by: str
    then: str
    level: str
    count: str
    sample: int
    """The id of the sample that adjusts them, or 0."""

    @classmethod
    def of(cls, visit: Visit) -> "RateChoice":
        count = choose(visit.text("count") or "questions", UNITS)
        sample = visit.number("sample", next(iter(list_coded_samples(visit.db)), 0))
        return cls(
            choose(visit.text("by") or "speaker", GROUPS),
            choose(visit.text("then") or "all", GROUPS),
            choose(visit.text("level") or "clarity", LEVELS),
            count,
            sample if count == "questions" else 0,  # A sample of questions cannot adjust threads.
        )

    def compare(self, db: Connection, results: Results) -> Comparison:
        by = [column for column in dict.fromkeys((self.by, self.then)) if column != "all"]
        if "topic" in by and not any(verdict.exchange.topic for verdict in results):
            raise NonanswerError(
                "There are no topics yet. Sort the questions into topics, at the top of Findings."
            )
        if not self.sample:
            return compare(results, by, level=self.level, count=self.count)
        codes = samples.load_codes(db, samples.load_sample(db, self.sample).id)
        return compare(
            Results(samples.load_population(db, self.sample), measurements=results.measurements),
            by,
            level=self.level,
            count=self.count,
            coded={
                name: samples.fill_sheet(db, self.sample, theirs) for name, theirs in codes.by_coder.items()
            },
            settled=samples.fill_sheet(db, self.sample, codes.settled) if codes.settled else None,
        )


def list_coded_samples(db: Connection) -> list[int]:
    """Return the ids of the samples that somebody has begun to code, newest first."""
    query = """SELECT id FROM samples WHERE EXISTS
               (SELECT 1 FROM standing_decisions WHERE sample_id = samples.id AND kind = 'code')
               ORDER BY id DESC"""
    return [sample_id for [sample_id] in db.execute(query)]


def show_findings(visit: Visit) -> Response:
    choice = RateChoice.of(visit)
    key, is_busy = (visit.person, choice), visit.app.queue.is_busy
    body, is_fresh = visit.app.cache.get(key, lambda db: _render_findings(visit, db, choice))
    return visit.show(
        "findings_page.html",
        choice=choice,
        body=body,
        is_fresh=is_fresh,
        is_busy=is_busy,
        adjustments=[
            *((each, f"Adjusted by sample {each}") for each in list_coded_samples(visit.db)),
            (0, "The model’s, as checked"),
        ],
        topics=find_latest(visit.db, kind="topics"),
        GROUPS=GROUPS,
        LEVELS=LEVELS,
        UNITS=UNITS,
    )


def set_topics(visit: Visit) -> Response:
    text = "" if visit.text("auto") else visit.text("topics").strip()
    if not visit.text("auto"):
        if not 0 < len(text) <= _LONGEST_TOPICS:
            raise NonanswerError(f"Type your topics, one a line, in at most {_LONGEST_TOPICS:,} characters.")
        parse_topics(text)
    with transaction(visit.db):
        record_decision(visit.db, visit.require_person(), "topics", text)
    visit.app.queue.wake()
    return saved("Saved. Each question is being given its topic.")


def _render_findings(visit: Visit, db: Connection, choice: RateChoice) -> str:
    found = rows.load_included_rows(db)
    results = sources.collect_results(db, [row.verdict for row in found])
    table, problem = None, ""
    try:
        table = choice.compare(db, results) if found else None
    except NonanswerError as error:
        problem = str(error)
    panels = table.to_panels() if table else {}
    return visit.render(
        "findings_body.html",
        results=results,
        table=table,
        problem=problem,
        panels={label: base64.b64encode(svg.encode()).decode() for label, svg in panels.items()},
        words=comparison,
        choice=asdict(choice),
        found=summarize(results, _FINDINGS_SHOWN),
        link=lambda number: visit.url("/check", row=found[number - 1].id),
    )


ROUTES = [route("/findings", show_findings, named=True), route("/topics", set_topics, "POST")]
