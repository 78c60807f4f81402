"""`nonanswer prompts`: the LLM's templates, for editing."""

from pathlib import Path
from typing import Annotated

import typer


def prompts(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write them to.")],
) -> None:
    """Copy the LLM prompt templates to a folder, to edit and use with --prompts."""
    from nonanswer.classifiers.llm.prompts import export_prompts

    for path in export_prompts(folder):
        typer.echo(path)
