"""`nonanswer train`"""

import logging
from pathlib import Path
from typing import Annotated

import typer


def train(
    data: Annotated[
        str, typer.Option(metavar="FILE", help="Labelled or corrected rows, or ailsntua/QEvasion.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The new model folder.")],
    recipe: Annotated[
        Path | None,
        typer.Argument(
            metavar="RECIPE", help="A TOML recipe. Without one, training continues from a trained model."
        ),
    ] = None,
    start_from: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="MODEL", help="The model to continue from: default, large or a folder."
        ),
    ] = None,
    model_labels: Annotated[
        bool,
        typer.Option("--model-labels", help="Also learn from the labels that an LLM gave in a results file."),
    ] = False,
    test: Annotated[
        str | None, typer.Option(metavar="FILE", help="A labelled table to score for the model's card.")
    ] = None,
    device: Annotated[
        str | None, typer.Option(metavar="cpu|cuda", help="Where to train. [default: a GPU if there is one]")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Estimate the time, and train nothing.")] = False,
) -> None:
    """Train the default model further on your labels, or train any recipe. Run it again to resume."""
    if dry_run:
        from nonanswer.training.data.annotations import read_training_rows
        from nonanswer.training.fit.estimate import describe_run
        from nonanswer.training.recipe import choose_recipe

        settings, _ = choose_recipe(recipe, data, output, start_from)
        rows = read_training_rows(data, model_labels=model_labels)
        typer.echo(describe_run(settings, len(rows), len(read_training_rows(test)) if test else 0))
        return
    from nonanswer import api

    logging.basicConfig(format="%(message)s")
    logging.getLogger("nonanswer").setLevel(logging.INFO)
    api.train(
        recipe, data, output, test=test, device=device, start_from=start_from, model_labels=model_labels
    )
    typer.echo(f"Wrote {output}. Its scores are in {output / 'README.md'}.")
