"""`nonanswer train`"""

import logging
from pathlib import Path
from typing import Annotated

import typer

from nonanswer.errors import require


def train(
    recipe: Annotated[Path, typer.Argument(help="A TOML recipe.")],
    data: Annotated[str, typer.Option(help="A labelled table, or ailsntua/QEvasion.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The new model folder.")],
    test: Annotated[str | None, typer.Option(help="A labelled table to score for the model's card.")] = None,
    device: Annotated[
        str | None, typer.Option(help="cpu or cuda. The default is a GPU if there is one.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Estimate the time, and train nothing.")] = False,
) -> None:
    """Fine-tune an encoder from a recipe. Run it again to resume."""
    if dry_run:
        from nonanswer.training.fit.estimate import describe_run

        typer.echo(describe_run(recipe, data, test))
        return
    require("train", "torch", "transformers", "onnx", "onnxscript", "sklearn")
    from nonanswer.training import run

    logging.basicConfig(format="%(message)s")
    logging.getLogger("nonanswer").setLevel(logging.INFO)
    run.train(recipe, data, output, test, device)
    typer.echo(f"Wrote {output}. Its scores are in {output / 'README.md'}.")
