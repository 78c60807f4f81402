"""`nonanswer compare`."""

from pathlib import Path
from typing import Annotated

import typer

from nonanswer._util.text import count as counted
from nonanswer._util.text import printable
from nonanswer.cli.speakers import Aliases, parse_aliases
from nonanswer.errors import NonanswerError


def compare(
    results: Annotated[list[str], typer.Argument(metavar="RESULTS", help="Tables that `analyze` wrote.")],
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="speaker, asker, topic, source, date, month, year, or a column of yours. Up to two.",
        ),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=VALUE", help="Keep only these rows; != drops them. May be repeated."),
    ] = None,
    level: Annotated[
        str, typer.Option(metavar="clarity|evasion", help="The three labels, or the nine.")
    ] = "clarity",
    count: Annotated[
        str, typer.Option(metavar="questions|threads", help="A thread is the questions that press one point.")
    ] = "questions",
    coded: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SHEET", help="A filled sheet from `sample`, to adjust the rates. One for each coder."
        ),
    ] = None,
    disagreements: Annotated[
        Path | None,
        typer.Option(metavar="SHEET", help="Write the rows on which the coders differ, to settle them."),
    ] = None,
    difference: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="GROUP GROUP", help="Give the first group's rates minus the second's."),
    ] = None,
    sort: Annotated[
        str | None,
        typer.Option(metavar="LABEL", help="Put the groups with the highest rate of this label first."),
    ] = None,
    event: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column that tells a table's events apart.")
    ] = None,
    cluster: Annotated[
        str,
        typer.Option(
            metavar="events|replies", help="With replies, the intervals describe only these events."
        ),
    ] = "events",
    aliases: Aliases = None,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A table (.csv, .jsonl, .xlsx, .parquet), a plot (.svg), a page (.html), or the methods "
            "paragraph (.txt, .md). May be repeated.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Compare rates by speaker, topic, date or any column."""
    from nonanswer import estimation
    from nonanswer.reporting.console.comparison import print_comparison
    from nonanswer.reporting.console.screen import print_json

    if disagreements and (len(coded or ()) < 2 or disagreements in (outputs or ())):
        raise NonanswerError(
            "--disagreements needs a file of its own, and two coders' sheets, each with --coded."
        )
    found = estimation.compare(
        results,
        by,
        where=where,
        level=level,
        count=count,
        coded=coded,
        difference=difference,
        sort=sort,
        event=event,
        cluster=cluster,
        aliases=parse_aliases(aliases),
    )
    if disagreements and found.disagreements:
        found.save_disagreements(disagreements)
    if outputs:
        found.save(*outputs)
    if as_json:
        print_json(found.to_dict())
    else:
        print_comparison(found, found.notes, found.methods)
    for warning in found.warnings:
        typer.echo(f"Warning: {printable(warning)}", err=True)
    if disagreements:
        wrote = f"Wrote {counted(len(found.disagreements), 'disagreement')} to {disagreements}."
        typer.echo(
            printable(wrote if found.disagreements else "No disagreements, so none was written."), err=True
        )
