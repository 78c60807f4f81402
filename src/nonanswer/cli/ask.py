"""`nonanswer ask`: one question and its answer."""

import json
import os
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
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="The question, in quotes.")],
    answer: Annotated[str, typer.Argument(metavar="ANSWER", help="The whole reply, in quotes.")],
    *,
    context: Annotated[str, typer.Option(metavar="TEXT", help="The asker's whole turn.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the result row as JSON.")] = False,
    encoding: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The encoding of arguments that are not UTF-8. [default: detected]"
        ),
    ] = None,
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
    question, answer, context = (_decode_argument(text, encoding) for text in (question, answer, context))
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


def _decode_argument(text: str, encoding: str | None) -> str:
    """Decode an argument such as "$(cat reply.txt)", whose bytes the system could not."""
    from nonanswer._util.encoding import decode

    is_undecoded = any("\udc80" <= character <= "\udcff" for character in text)
    return decode(os.fsencode(text), "the command line", encoding) if is_undecoded else text
