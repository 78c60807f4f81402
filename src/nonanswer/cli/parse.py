"""`nonanswer parse`: how a transcript is read, before any verdict."""

from pathlib import Path
from typing import Annotated

import typer

from nonanswer.cli.speakers import Aliases, Answerers, Encoding, parse_aliases
from nonanswer.errors import NonanswerError


def parse(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A transcript, or - for standard input.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="TURNS.jsonl", help="Also write one turn a line.")
    ] = None,
    answerer: Answerers = None,
    alias: Aliases = None,
    encoding: Encoding = None,
    full: Annotated[
        bool, typer.Option("--full", help="Show whole replies and all that was skipped.")
    ] = False,
) -> None:
    """Show a transcript's speakers, roles and exchanges, and what was skipped."""
    from nonanswer import api
    from nonanswer._util.files import mark_unedited, refuse_overwrite
    from nonanswer.cli.progress import Messages
    from nonanswer.pipeline.protection import refuse_edited_turns
    from nonanswer.reporting.console.transcript import show_transcript, write_turns
    from nonanswer.reporting.outputs import check_outputs

    if output:
        refuse_overwrite([output], [source])
        if output.suffix.casefold() not in (".jsonl", ".ndjson"):
            raise NonanswerError(f"{output}: turns are written as JSON Lines. End the name with .jsonl.")
        check_outputs([output], [output.suffix.casefold()])
    messages, aliases = Messages(), parse_aliases(alias)
    with messages.showing_progress():
        transcript = api.parse(
            source, answerers=answerer or (), aliases=aliases, encoding=encoding, progress=messages.progress
        )
    if output:
        refuse_edited_turns(output, transcript.turns)
        write_turns(transcript.turns, output)
        mark_unedited(output)
    show_transcript(
        transcript.turns,
        transcript.exchanges,
        transcript.skipped,
        missed=transcript.missed,
        unread=transcript.unread,
        full=full,
    )
    for warning in transcript.warnings:
        messages.warn(warning)
