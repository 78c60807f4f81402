"""`nonanswer submit`."""

from pathlib import Path
from typing import Annotated

import typer

from nonanswer._util.text import printable


def submit(
    predictions: Annotated[
        str,
        typer.Argument(
            metavar="PREDICTIONS",
            help="Results, a table with a clarity or evasion column, or one label a line.",
        ),
    ],
    task: Annotated[int, typer.Option(min=1, max=2, metavar="1|2", help="1 is clarity, 2 is evasion.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="ZIP", help="The zip to write.")],
) -> None:
    """Write a submission for the CLARITY task on Codabench."""
    from nonanswer._util.files import refuse_overwrite
    from nonanswer.reading.labelled import read_predictions
    from nonanswer.reporting.outputs import check_outputs
    from nonanswer.scoring.submission import TASKS, write_submission

    refuse_overwrite([output], [Path(predictions)])
    check_outputs([output], [".zip"])
    rows = read_predictions(predictions)
    write_submission(rows, task, output)
    typer.echo(printable(f"Wrote {len(rows):,} {TASKS[task]} labels to {output}."), err=True)
