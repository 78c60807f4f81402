"""`nonanswer ask`: one question and its answer."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from nonanswer.cli.llm_options import DryRun, Model, reporting_usage, show_estimate, with_llm_options
from nonanswer.errors import NonanswerError

if TYPE_CHECKING:
    from nonanswer.classifiers.llm.options import LlmOptions

# Transcribed speech often starts with a dash, as in "-- well, no".
SETTINGS = {"ignore_unknown_options": True}


@with_llm_options
def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION")],
    answer: Annotated[str, typer.Argument(metavar="ANSWER")],
    *,
    context: Annotated[str, typer.Option(metavar="TEXT", help="The asker's whole turn.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the result row as JSON.")] = False,
    model: Model = None,
    dry_run: DryRun = False,
    llm: "LlmOptions",
) -> None:
    """Label one answer to one question."""
    from nonanswer.classifiers.loading import load
    from nonanswer.records import Exchange

    for name, text in {"question": question, "answer": answer}.items():
        if not text.strip():
            raise NonanswerError(f'The {name} is empty. Give both in quotes: nonanswer ask "Will you?" "No."')
    exchange = Exchange(question, answer, context)
    classifier = load(model, llm=llm)
    if dry_run:
        show_estimate(classifier, [exchange])
        return
    with reporting_usage(classifier):
        [verdict] = classifier.classify([exchange])
        if as_json:
            typer.echo(json.dumps(verdict.to_row()))
        elif verdict.status == "classified":
            from nonanswer.reporting.console.results import show_verdict

            show_verdict(verdict)
    if verdict.status != "classified":
        raise NonanswerError(verdict.reason)
