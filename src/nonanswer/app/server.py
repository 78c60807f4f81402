"""The web server: who may reach it, and how it starts."""

import os
import secrets
import socket
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from nonanswer.app.pages import adding, checking, coding, exports, findings, sources, speakers, undo
from nonanswer.app.store.project import Project
from nonanswer.app.web import App
from nonanswer.classifiers.base import Classifier
from nonanswer.errors import NonanswerError
from nonanswer.reading.transcripts import MAX_BYTES
from nonanswer.reporting.html.views import read_asset

HOST = "127.0.0.1"

_FORM_OVERHEAD = 100_000  # bytes
_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
]


class Guard:
    """Lets through only requests with the token, made to this host by its own pages or by a person.

    There is no cookie: a browser would send one to every other port of this host too.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token
        self._host = HOST if port == 80 else f"{HOST}:{port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._find_refusal(Request(scope))
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send)

    def _find_refusal(self, request: Request) -> str:
        headers, origin = request.headers, f"http://{self._host}"
        if headers.get("host") != self._host:
            return f"nonanswer answers only at {origin}. Open the address that it printed."
        is_own = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if not is_own or headers.get("origin", origin) != origin:
            return "nonanswer refuses requests from other sites. Paste its address into the address bar."
        if not secrets.compare_digest(request.query_params.get("token", "").encode(), self._token.encode()):
            return (
                "The token is missing or out of date. Open the whole address that nonanswer app last printed."
            )
        return ""


class Server(uvicorn.Server):
    """Serves one project. Its `address` can be opened at once, and answers as soon as it runs.

    Args:
        port: 0 for any that is free.
    """

    def __init__(self, project: Project, model: Classifier, port: int = 0) -> None:
        try:
            self.listener = socket.create_server((HOST, port))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise NonanswerError(
                f"Port {port} cannot be used: {cause}. Choose another with --port."
            ) from error
        # Without this, the body of each small response waits 40 ms for its headers to be acknowledged.
        self.listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = self.listener.getsockname()[1], secrets.token_urlsafe(24)
        self.address = f"http://{HOST}:{port}/?token={token}"
        screens = (sources, speakers, checking, adding, coding, findings, exports, undo)
        application = Starlette(
            routes=[*_route_assets(), *(route for screen in screens for route in screen.ROUTES)],
            middleware=[Middleware(Guard, token, port)],
            max_body_size=MAX_BYTES + _FORM_OVERHEAD,
        )
        application.state.app = self.app = App(project, model, token)
        config = uvicorn.Config(
            application,
            headers=_HEADERS,
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)


def serve(folder: Path, model: Classifier, port: int, on_ready: Callable[[str], None]) -> None:
    """Give this process over to the project in `folder`. `on_ready` is called with the address to open."""
    project = Project(folder)
    # Uploads in transit, and the labels of an unfinished reading, stay in the project folder too.
    tempfile.tempdir = os.environ["NONANSWER_CACHE"] = str(project.make_folder(".nonanswer-cache"))
    warnings.filterwarnings("ignore", module="nonanswer.app")  # Each file's page shows them.
    sys.setswitchinterval(0.0005)  # A page gets its turn sooner while a file is being read.
    server = Server(project, model, port)
    on_ready(server.address)
    with suppress(KeyboardInterrupt):
        server.run([server.listener])


def _route_assets() -> list[Route]:
    static = files(__package__) / "static"
    style = read_asset("shared.css") + (static / "app.css").read_text(encoding="utf-8")
    script = (static / "app.js").read_text(encoding="utf-8")
    return [
        Route("/app.css", lambda _: Response(style, media_type="text/css")),
        Route("/app.js", lambda _: Response(script, media_type="text/javascript")),
    ]
