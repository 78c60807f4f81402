"""The `nonanswer` command."""

import sys

import typer

from nonanswer.errors import NonanswerError
from nonanswer.text import printable

app = typer.Typer(
    help="Did they answer the question? Finds each question in a transcript and labels the reply.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def _commands() -> None:
    pass


def main() -> None:
    try:
        app()
    except NonanswerError as error:
        sys.exit(f"nonanswer: {printable(str(error))}")
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        sys.exit(f"nonanswer: {printable(cause)}")
