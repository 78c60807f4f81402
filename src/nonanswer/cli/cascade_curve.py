"""`nonanswer cascade-curve`: what each share sent to an LLM would buy."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer


def cascade_curve(
    local: Annotated[Path, typer.Argument(metavar="LOCAL", help="The local model's results.")],
    llm: Annotated[Path, typer.Argument(metavar="LLM", help="The LLM's results for the same rows.")],
    gold: Annotated[str, typer.Option("--gold", metavar="GOLD", help="The reference labels.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="PLOT", help="A .svg, .png or .pdf file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the points as JSON.")] = False,
) -> None:
    """Plot a cascade's accuracy against the share of rows sent to the LLM."""
    from nonanswer._util.files import refuse_overwrite
    from nonanswer.reading.labelled import read_labels, read_predictions
    from nonanswer.reporting.files.cascade import plot_curve, show_curve
    from nonanswer.scoring.cascade import score_cascade

    points = score_cascade(read_predictions(local), read_predictions(llm), read_labels(gold))
    if output:
        refuse_overwrite([output], [local, llm, Path(gold)])
        plot_curve(points, output)
    if as_json:
        typer.echo(json.dumps([asdict(point) for point in points], indent=2))
    else:
        show_curve(points)
