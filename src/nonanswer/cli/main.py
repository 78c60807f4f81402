"""The `nonanswer` command."""

import sys
from collections import Counter
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from nonanswer import __version__
from nonanswer._util.text import printable
from nonanswer.cli import ask
from nonanswer.cli.analyze import analyze
from nonanswer.cli.app import open_app
from nonanswer.cli.cascade_curve import cascade_curve
from nonanswer.cli.compare import compare
from nonanswer.cli.evaluate import evaluate
from nonanswer.cli.parse import parse
from nonanswer.cli.prompts import prompts
from nonanswer.cli.reproduce import reproduce
from nonanswer.cli.sample import sample
from nonanswer.cli.submit import submit
from nonanswer.cli.train import train
from nonanswer.errors import NonanswerError

app = typer.Typer(
    help="Did they answer the question? Finds each question in a transcript and labels the reply.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


class _Command(TyperCommand):
    """Refuses an option that takes one value and is given twice. Click would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                ctx.fail(f"{option.opts[0]} is given {times} times. Give it once.")
        return super().parse_args(ctx, args)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"nonanswer {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None: ...


app.command()(analyze)
app.command("app")(open_app)
app.command(context_settings=ask.SETTINGS)(ask.ask)
app.command()(parse)
app.command()(sample)
app.command()(compare)
app.command()(evaluate)
app.command()(submit)
app.command()(train)
app.command()(reproduce)
app.command()(cascade_curve)
app.command()(prompts)
for _command in app.registered_commands:
    _command.cls = _Command


def main() -> None:
    try:
        app()
    except NonanswerError as error:
        sys.exit(f"nonanswer: {printable(str(error))}")
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        sys.exit(f"nonanswer: {printable(cause)}")
