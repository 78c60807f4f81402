"""`nonanswer parse`: how a transcript is read, before any verdict."""

from pathlib import Path
from typing import Annotated

import typer

from nonanswer._util.text import printable
from nonanswer.cli.speakers import Aliases, Answerers, parse_aliases
from nonanswer.errors import NonanswerError


def parse(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A transcript, or - for standard input.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="TURNS.jsonl", help="Also write one turn a line.")
    ] = None,
    answerer: Answerers = None,
    alias: Aliases = None,
    full: Annotated[
        bool, typer.Option("--full", help="Show whole replies and all that was skipped.")
    ] = False,
) -> None:
    """Show a transcript's speakers, roles and exchanges, and what was skipped."""
    from nonanswer._util.files import refuse_overwrite
    from nonanswer.pipeline.corrections import refuse_corrected
    from nonanswer.reading.transcripts import read_transcript
    from nonanswer.reporting.console.transcript import show_transcript, write_turns

    if output:
        refuse_overwrite([output], [source])
        if output.suffix.casefold() not in (".jsonl", ".ndjson"):
            raise NonanswerError(f"{output}: turns are written as JSON Lines. End the name with .jsonl.")
        refuse_corrected([output])
    transcript = read_transcript(source, answerer or (), parse_aliases(alias))
    if output:
        write_turns(transcript.turns, output)
    show_transcript(transcript.turns, transcript.exchanges, transcript.skipped, full=full)
    for warning in transcript.warnings:
        typer.echo(printable(f"Warning: {warning}"), err=True)
