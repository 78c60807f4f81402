"""`nonanswer analyze`: label every reply in transcripts and tables."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nonanswer.cli.llm_options import DryRun, Model, reporting_usage, show_estimate, with_llm_options
from nonanswer.cli.speakers import Aliases, Answerers, Encoding, parse_aliases

if TYPE_CHECKING:
    from nonanswer.classifiers.llm.options import LlmOptions


def _column(holds: str) -> Any:
    return typer.Option(metavar="NAME", help=f"A table's column for {holds}. [default: by its usual names]")


@with_llm_options
def analyze(
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...",
            help="Transcripts, tables, folders, patterns, - for standard input, or a Hugging Face data set.",
        ),
    ],
    *,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Write .csv, .jsonl, .xlsx, .parquet or .html. May be repeated.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result rows as JSON Lines.")] = False,
    corrections: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Your labels: corrected results, or the file that a report saved. May be repeated.",
        ),
    ] = None,
    answerers: Answerers = None,
    aliases: Aliases = None,
    encoding: Encoding = None,
    topics: Annotated[
        str | None,
        typer.Option(
            metavar="auto|FILE",
            help="Give each question a topic: find them, or read lines of `Name: a few words`. "
            "Downloads a 24 MB model once.",
        ),
    ] = None,
    topics_offline: Annotated[
        bool, typer.Option("--topics-offline", help="Match topics without the download, less accurately.")
    ] = False,
    question_column: Annotated[str | None, _column("the question")] = None,
    answer_column: Annotated[str | None, _column("the reply")] = None,
    context_column: Annotated[str | None, _column("the asker's whole turn")] = None,
    speaker_column: Annotated[str | None, _column("who answers")] = None,
    asker_column: Annotated[str | None, _column("who asks")] = None,
    threads: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Rows to work on at once. [default: one a core]")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Classify on the Dask cluster at this address.")
    ] = None,
    model: Model = None,
    dry_run: DryRun = False,
    llm: "LlmOptions",
) -> None:
    """Find each question and label its reply."""
    from nonanswer.cli.progress import Messages
    from nonanswer.findings.summary import summarize
    from nonanswer.pipeline.analysis import Analysis, Settings
    from nonanswer.reading.columns import Columns
    from nonanswer.reading.inputs import Reader
    from nonanswer.reporting.console.findings import show_findings
    from nonanswer.reporting.console.results import show_results
    from nonanswer.reporting.files.tables import write_jsonl
    from nonanswer.reporting.html.report import MAX_ROWS
    from nonanswer.reporting.outputs import check_outputs, check_room, write_outputs

    outputs = outputs or []
    check_outputs(outputs)
    columns = Columns(question_column, answer_column, context_column, speaker_column, asker_column)
    reader = Reader(columns, answerers or (), parse_aliases(aliases), encoding)
    settings = Settings(
        reader, model, llm, threads, scheduler, corrections or (), outputs, topics, topics_offline
    )
    messages = Messages()
    with Analysis(settings, messages) as run:
        with messages.showing_progress():
            run.read(inputs)
        if not run.inputs_read:
            raise typer.Exit(1)
        check_room(outputs, len(run.exchanges))
        if dry_run:
            show_estimate(run.classifier, run.exchanges)
            raise typer.Exit(bool(run.failures))
        with reporting_usage(run.classifier), messages.showing_progress():
            run.classify()
        measurements = run.classifier.measurements
        write_outputs(run.verdicts, outputs, measurements, run.notices, messages.warn, run.missed, run.unread)
        if as_json:
            write_jsonl(run.verdicts, sys.stdout)
        else:
            show_results(run.verdicts, measurements, rows=not outputs)
            if len(run.verdicts) <= MAX_ROWS:  # Findings hold every row in memory.
                show_findings(summarize(run.verdicts, limit=3))
    for output in outputs:
        messages.say(f"Wrote {output}")
    if run.failures:
        messages.fail("these results are incomplete, for the cause given above.")
        raise typer.Exit(1)
