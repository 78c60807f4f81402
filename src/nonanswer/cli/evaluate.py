"""`nonanswer evaluate`."""

from typing import Annotated

import typer


def evaluate(
    predictions: Annotated[
        str,
        typer.Argument(
            metavar="PREDICTIONS",
            help="Results, a table with a clarity or evasion column, or one label a line.",
        ),
    ],
    gold: Annotated[
        str, typer.Option(metavar="FILE", help="Reference labels, a coded sample or corrected results.")
    ],
    against: Annotated[
        str | None, typer.Option(metavar="FILE", help="Other predictions, for a paired test.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    seed: Annotated[int, typer.Option(min=0, metavar="S", help="The seed of the resampling.")] = 12345,
    resamples: Annotated[
        int, typer.Option(min=100, max=100_000, metavar="N", help="How many resamples to draw.")
    ] = 2000,
) -> None:
    """Score predictions against gold labels, or one coder against another."""
    from nonanswer import api
    from nonanswer.reporting.console.evaluation import print_differences, print_evaluation
    from nonanswer.reporting.console.screen import print_json

    scores = api.evaluate(predictions, gold, against=against, seed=seed, resamples=resamples)
    if as_json:
        print_json(scores.to_dict())
        return
    print_evaluation(scores)
    if against and scores.against:
        print_differences(scores.against, against)
