"""`nonanswer app`: check labels in a browser."""

from pathlib import Path
from typing import Annotated

import typer


def open_app(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="The project folder. It is created if it does not exist.")
    ] = Path(),
    port: Annotated[
        int,
        typer.Option(
            min=0,
            max=65535,
            metavar="N",
            show_default=False,
            help="The port to listen on. [default: any free port]",
        ),
    ] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="large, a model folder or a Hugging Face id."),
    ] = None,
) -> None:
    """Open a project in the browser, to add transcripts, check labels and export the results."""
    import webbrowser
    from threading import Thread

    from nonanswer._util.files import local_path
    from nonanswer.app.server import serve
    from nonanswer.classifiers.loading import load_local, names_llm
    from nonanswer.errors import NonanswerError

    if names_llm(model):
        raise NonanswerError("The app sends no text anywhere, so it takes no LLM. Use one with `analyze`.")

    def announce(address: str) -> None:
        typer.echo(address)
        typer.echo(
            f"Work is saved in {local_path(folder).resolve()} as you go. Press Ctrl+C to stop.", err=True
        )
        if not no_browser:  # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(local_path(folder), load_local(model), port, announce)
