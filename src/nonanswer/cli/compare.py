"""`nonanswer compare`."""

from pathlib import Path
from typing import Annotated

import typer


def compare(
    results: Annotated[list[str], typer.Argument(help="Tables that `analyze` wrote.")],
    by: Annotated[
        str,
        typer.Option(
            metavar="COLUMN", help="speaker, asker, source, date, month, year, or a column of yours."
        ),
    ],
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A table (.csv, .jsonl, .xlsx, .parquet) or a plot (.svg, .html). May be repeated.",
        ),
    ] = None,
    event: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column that tells a table's events apart.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Compare rates by speaker, asker, source, date or any column."""
    from nonanswer._util.files import refuse_overwrite
    from nonanswer._util.text import printable
    from nonanswer.pipeline.protection import refuse_loss
    from nonanswer.rates import comparison
    from nonanswer.reading.results import read_results
    from nonanswer.reporting.console.comparison import print_comparison, warnings
    from nonanswer.reporting.console.screen import print_json
    from nonanswer.reporting.files.comparison import SUFFIXES, write_comparison
    from nonanswer.reporting.outputs import check_outputs

    check_outputs(outputs or [], SUFFIXES)
    refuse_overwrite(outputs or [], map(Path, results))
    refuse_loss(outputs or [])
    found = comparison.compare(((file, read_results(file)) for file in results), by, event=event)
    write_comparison(found, outputs or [])
    if as_json:
        print_json(found)
    else:
        print_comparison(found)
    for warning in warnings(found):
        typer.echo(f"Warning: {printable(warning)}", err=True)
