"""`nonanswer sample`."""

from pathlib import Path
from typing import Annotated

import typer

from nonanswer._util.text import printable
from nonanswer.errors import NonanswerError


def sample(
    results: Annotated[list[str], typer.Argument(metavar="RESULTS", help="Tables that `analyze` wrote.")],
    n: Annotated[
        int | None, typer.Option("-n", "--rows", min=1, metavar="N", help="How many rows to draw.")
    ] = None,
    margin: Annotated[
        float | None,
        typer.Option(
            metavar="M",
            help="The margin wanted, such as 0.05, in place of -n. Without -o, say how many rows it needs.",
        ),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="Draw the same number of rows for each value of this column. May be repeated.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="S", help="The same seed draws the same rows.")] = 0,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "--output", "-o", metavar="SHEET", help="An .xlsx or .csv file. Repeat it for each coder."
        ),
    ] = None,
) -> None:
    """Draw a random sample for people to code, so that rates can allow for the model's mistakes."""
    from nonanswer import estimation
    from nonanswer.reporting.files.comparison import codebook_path

    if n and not outputs:
        raise NonanswerError("Name the sheet to write, such as -o sample.xlsx.")
    drawn = estimation.sample(results, n, by=by, seed=seed, margin=margin)
    if not outputs:
        typer.echo(printable(f"That margin needs {drawn.summary} Add -o sample.xlsx to write the sheet."))
        return
    drawn.save(*outputs)
    typer.echo(printable(f"Drew {drawn.summary}"))
    for output in outputs:
        codebook = codebook_path(output) or "its second worksheet"
        typer.echo(printable(f"Wrote {output}. The codebook is in {codebook}."), err=True)
    typer.echo(
        printable(f"Fill in coded_evasion, then add --coded {outputs[0]} to nonanswer compare."), err=True
    )
