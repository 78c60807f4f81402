"""The options that say how to read a transcript."""

from typing import Annotated

import typer

from nonanswer.errors import NonanswerError

Answerers = Annotated[
    list[str] | None,
    typer.Option(
        "--answerer",
        metavar="NAME",
        help="Who answers. May be repeated. [default: inferred from the transcript]",
    ),
]
Aliases = Annotated[
    list[str] | None,
    typer.Option(
        "--alias", metavar="LABEL=NAME", help="Treat the speaker LABEL as the person NAME. May be repeated."
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The encoding of text files, such as cp1252. [default: detected]"),
]


def parse_aliases(given: list[str] | None) -> dict[str, str]:
    aliases = {}
    for alias in given or ():
        label, _, name = (part.strip() for part in alias.partition("="))
        if not (label and name):
            raise NonanswerError(f"--alias {alias!r}: write it as LABEL=NAME, such as 'SPEAKER_00=Ann Ross'.")
        aliases[label] = name
    return aliases
