"""`nonanswer reproduce`"""

import logging
import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from nonanswer._util.text import printable
from nonanswer.errors import NonanswerError, require


class Paper(StrEnum):
    kclarity = "kclarity"
    pfw = "pfw"


class Scale(StrEnum):
    smoke = "smoke"
    small = "small"
    paper = "paper"


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


def reproduce(
    paper: Annotated[
        Paper, typer.Argument(metavar="PAPER", help="Whose experiments to run: kclarity or pfw.")
    ],
    output: Annotated[
        Path | None, _option("DIR", "Where the runs and the report go.", "-o", "--output")
    ] = None,
    scale: Annotated[
        Scale,
        typer.Option(
            metavar="smoke|small|paper",
            help="smoke: tiny models. small: for two cores. paper: as published, for a GPU.",
        ),
    ] = Scale.small,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the runs and estimate the time.")] = False,
    only: Annotated[
        list[str] | None, _option("SYSTEM", "Run only this system. May be repeated. --dry-run lists them.")
    ] = None,
    data: Annotated[
        Path | None, _option("DIR", "QEvasion's train.parquet and test.parquet. [default: from the hub]")
    ] = None,
    recipe: Annotated[str | None, _option("FILE", "A recipe in place of the paper's, or pfw-code.")] = None,
    intermediate: Annotated[Path | None, _option("FILE", "kclarity: question, answer and any label.")] = None,
    distortions: Annotated[Path | None, _option("FILE", "kclarity: text and distorted (1 or 0).")] = None,
    recogniser: Annotated[
        Path | None, _option("DIR", "kclarity: a spaCy pipeline. [default: en_core_web_lg]")
    ] = None,
    models: Annotated[
        list[str] | None,
        _option("MODEL", "large, or llm:NAME for the paper's LLM table. May be repeated.", "--model"),
    ] = None,
    base_url: Annotated[str | None, _option("URL", "LLM: the server's address. [default: OpenAI]")] = None,
    workers: Annotated[int | None, _option("N", "LLM: the most calls in flight at once.")] = None,
    scheduler: Annotated[str | None, _option("ADDRESS", "Train on the Dask cluster at this address.")] = None,
) -> None:
    """Run a paper's experiments and write its tables and figures. Run it again to resume."""
    if not dry_run:
        if output is None:
            raise NonanswerError("Name a folder for the results with -o DIR.")
        require("train", "torch", "transformers", "onnx", "sklearn", "matplotlib", "optuna", "tomli_w")
    from nonanswer.experiments.reproduce import Reproduction, Request

    folder = output or Path(os.devnull)  # A dry run without -o finds no finished runs.
    inputs = _given(intermediate=intermediate, distortions=distortions, recogniser=recogniser)
    llm_options = _given(base_url=base_url, workers=workers)
    request = Request(
        paper, scale, folder, data, recipe, inputs, models or (), llm_options, scheduler, only or ()
    )
    reproduction = Reproduction(request, _say)
    if dry_run:
        typer.echo("\n".join(map(printable, reproduction.dry_run())))
        return
    if scale != Scale.smoke:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("nonanswer").setLevel(logging.INFO)
    for line in reproduction.run():
        _say(f"Skipped {line}")
    typer.echo(f"Wrote {reproduction.folder / 'report.md'}")
    if reproduction.failures:
        raise NonanswerError("\n".join([*reproduction.failures, "Run it again to retry only those rows."]))


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _say(message: str) -> None:
    typer.echo(printable(message), err=True)
