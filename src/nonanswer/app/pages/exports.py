"""Exporting, through the same `save` methods that the commands use. No export replaces an earlier one."""

import json
from datetime import date
from pathlib import Path

from starlette.responses import FileResponse, Response

from nonanswer._util.files import whole_file
from nonanswer.app.pages.findings import RateChoice
from nonanswer.app.store import rows, samples, sources
from nonanswer.app.store.decisions import find_decisions, keep_standing
from nonanswer.app.web import Visit, choose, route, saved
from nonanswer.errors import NonanswerError
from nonanswer.estimation import Sample
from nonanswer.reporting.files.comparison import as_table
from nonanswer.reporting.html.report import MAX_ROWS
from nonanswer.reporting.outputs import write_table
from nonanswer.results import Results
from nonanswer.taxonomy import slug

FOLDER = "exports"

_WORDS = (
    "source",
    "id",
    "location",
    "speaker",
    "question",
    "answer",
    "model",
    "model_label",
    "text",
    "changes",
)


def show_exports(visit: Visit) -> Response:
    folder = visit.app.project.resolve(FOLDER)
    files = [path for path in folder.glob("[!.]*") if path.is_file() and not path.is_symlink()]
    return visit.show(
        "exports.html",
        sources=[(each.id, each.name) for each in sources.list_sources(visit.db) if each.included],
        samples=[(each, samples.load_codes(visit.db, each.id)) for each in samples.list_samples(visit.db)],
        earlier=[path.name for path in sorted(files, key=lambda path: -path.stat().st_mtime)[:20]],
        MAX_ROWS=MAX_ROWS,
    )


def export_results(visit: Visit) -> Response:
    suffix, source_id = choose(visit.text("format"), ("html", "xlsx", "csv")), visit.number("source")
    results = _collect(visit, source_id)
    if suffix == "html" and len(results) > MAX_ROWS:
        raise NonanswerError(
            f"A report holds at most {MAX_ROWS:,} questions. Choose one file, or the spreadsheet."
        )
    results.save(path := _choose_path(visit, "report" if suffix == "html" else "results", suffix))
    return _offer(visit, path)


def export_rates(visit: Visit) -> Response:
    suffix = choose(visit.text("format"), ("svg", "html", "csv", "txt"))
    table = RateChoice.of(visit).compare(visit.db, _collect(visit))
    table.save(path := _choose_path(visit, "methods" if suffix == "txt" else "rates", suffix))
    return _offer(visit, path)


def export_sheet(visit: Visit) -> Response:
    """Write one coder's sheet, the settled labels, or a blank sheet."""
    sample, coder = samples.load_sample(visit.db, visit.number("sample")), visit.text("coder")
    codes = samples.load_codes(visit.db, sample.id)
    name = f"sample-{sample.id}-{slug(coder) or 'blank'}"
    if visit.text("settled"):
        table = RateChoice("all", "all", "clarity", "questions", sample.id).compare(visit.db, Results())
        table.save_disagreements(path := _choose_path(visit, f"sample-{sample.id}-disagreements", "xlsx"))
    else:
        sheet = samples.fill_sheet(visit.db, sample.id, codes.by_coder.get(coder, {}))
        Sample(sheet, sample.summary).save(path := _choose_path(visit, name, "xlsx"))
    return _offer(visit, path)


def export_log(visit: Visit) -> Response:
    log = find_decisions(visit.db, standing=False)
    if not log:
        raise NonanswerError("Nothing has been decided yet.")
    standing = {decision.id for decision in keep_standing(log)}
    names = dict(visit.db.execute("SELECT id, name FROM sources").fetchall())
    lines = []
    for each in log:
        words = {"source": names.get(each.source_id, "")} | json.loads(each.words)
        line = {
            "decision": each.id,
            "at": each.at,
            "person": each.person,
            "kind": each.kind,
            "value": each.value,
        }
        line |= {"undone": each.kind != "undo" and each.id not in standing, "undoes": each.undoes}
        lines.append(
            line | {"sample": each.sample_id} | {f"seen_{name}": words.get(name, "") for name in _WORDS}
        )
    with whole_file(path := _choose_path(visit, "decisions", "csv")) as scratch:
        write_table(as_table(lines), scratch)
    return _offer(visit, path)


def download(visit: Visit) -> Response:
    folder = visit.app.project.resolve(FOLDER)
    path = visit.app.project.resolve(f"{FOLDER}/{visit.text('file').replace(chr(0), '')}")
    if path.parent != folder or not path.is_file():
        raise NonanswerError("There is no such export.")
    return FileResponse(path, filename=path.name)


def _collect(visit: Visit, source_id: int = 0) -> Results:
    found = [row for row in rows.load_included_rows(visit.db) if source_id in (0, row.source_id)]
    if not found:
        raise NonanswerError("There are no questions to export. Add a transcript first.")
    return sources.collect_results(visit.db, [row.verdict for row in found], source_id)


def _choose_path(visit: Visit, stem: str, suffix: str) -> Path:
    folder = visit.app.project.make_folder(FOLDER)
    return sources.find_free_path(folder, f"{stem[:100]}-{date.today()}.{suffix}")


def _offer(visit: Visit, path: Path) -> Response:
    return saved(
        f"Exported to {FOLDER}/{path.name} in the project folder.",
        download=visit.url("/download", file=path.name),
    )


ROUTES = [
    route("/export", show_exports),
    route("/export/results", export_results, "POST"),
    route("/export/rates", export_rates, "POST"),
    route("/export/sheet", export_sheet, "POST"),
    route("/export/log", export_log, "POST"),
    route("/download", download),
]
