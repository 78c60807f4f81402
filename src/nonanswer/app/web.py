"""What every screen uses: the state of the running app, one request to it, and the two kinds of response."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from nonanswer._util.text import printable, squeeze
from nonanswer.app.background import PageCache, ReadingQueue
from nonanswer.app.store.project import ConflictError, Project
from nonanswer.classifiers.base import Classifier
from nonanswer.errors import NonanswerError
from nonanswer.reading.transcripts import MAX_BYTES
from nonanswer.reporting.html.views import group_turns, make_environment

LONGEST_NAME = 100
LONGEST_NOTE = 5_000


class App:
    """One project, open in one process."""

    def __init__(self, project: Project, model: Classifier, token: str) -> None:
        self.project, self.model, self.token = project, model, token
        self.queue = ReadingQueue(project, model)
        self.cache = PageCache(project)
        self.undo_stacks: dict[tuple[str, ...], list[tuple[int, str]]] = defaultdict(list)
        """The decisions of each tab, person and screen, each with the address where it was made."""


@dataclass(frozen=True, slots=True)
class Visit:
    """One request. The token and the person's name travel in every address, so each tab has its own."""

    app: App
    request: Request
    form: FormData
    db: sqlite3.Connection

    @property
    def person(self) -> str:
        return clean_name(self.request.query_params.get("name", ""))

    def require_person(self) -> str:
        if not self.person:
            raise NonanswerError("Give your name first: each decision is saved with who made it.")
        return self.person

    def text(self, name: str) -> str:
        """Return a field of the form, or else a part of the address. One that is missing is empty."""
        value = self.form.get(
            name, self.request.path_params.get(name, self.request.query_params.get(name, ""))
        )
        return str(value) if isinstance(value, str | int) else ""

    def number(self, name: str, default: int = 0) -> int:
        text = self.text(name).strip()
        if text and not (text.isdecimal() and len(text) < 16):
            raise NonanswerError(f"{name.capitalize()}: give a whole number, not {text[:20]!r}.")
        return int(text) if text else default

    def url(self, path: str, **query: object) -> str:
        query = {"token": self.app.token, "name": self.person} | query
        return (
            f"{path}?{urlencode({name: value for name, value in query.items() if value not in ('', None)})}"
        )

    def render(self, template: str, **context: Any) -> str:
        return _make_templates().get_template(template).render(visit=self, url=self.url, **context)

    def show(self, template: str, **context: Any) -> Response:
        return HTMLResponse(self.render(template, **context))

    def remember(self, screen: str, decision_id: int, url: str) -> None:
        """Let Undo, on this screen of this tab, take back a decision and return to `url`."""
        self.get_undo_stack(screen).append((decision_id, url))

    def get_undo_stack(self, screen: str) -> list[tuple[int, str]]:
        return self.app.undo_stacks[self.request.headers.get("x-tab", ""), self.person, screen]


class Pager(NamedTuple):
    """The part of a long list that one page shows."""

    start: int
    total: int
    size: int = 100

    @classmethod
    def of(cls, visit: Visit, total: int) -> "Pager":
        return cls(min(visit.number("start"), max(total - 1, 0)), total)

    @property
    def part(self) -> slice:
        return slice(self.start, self.start + self.size)


def saved(message: str, go: str = "", download: str = "") -> Response:
    """Tell the page that a change is on the disk. It then shows the address `go`, or else itself afresh."""
    return JSONResponse({"message": message, "go": go, "download": download})


def route(
    path: str, handle: Callable[[Visit], Response], method: str = "GET", *, named: bool = False
) -> Route:
    """Serve `path` from a thread with its own connection. A `named` page first asks who the person is."""

    def respond(request: Request, form: FormData) -> Response:
        app: App = request.app.state.app
        with app.project.connect() as db:
            visit = Visit(app, request, form, db)
            try:
                if named and not visit.person:
                    return visit.show("name.html", people=list_people(db))
                return handle(visit)
            except (NonanswerError, OSError, sqlite3.OperationalError) as error:
                status = 409 if isinstance(error, ConflictError) else 400
                if method == "POST":
                    return JSONResponse({"message": printable(str(error))}, status)
                return HTMLResponse(visit.render("error.html", message=str(error)), status)

    async def endpoint(request: Request) -> Response:
        async with request.form(max_part_size=MAX_BYTES) as form:
            return await run_in_threadpool(respond, request, form)

    return Route(path, endpoint, methods=[method])


def list_people(db: sqlite3.Connection) -> list[str]:
    """Return the names under which anything has been decided."""
    return [person for [person] in db.execute("SELECT DISTINCT person FROM decisions ORDER BY person")]


def clean_name(text: str) -> str:
    return printable(squeeze(text))[:LONGEST_NAME]


def choose(value: str, choices: Mapping[str, object] | tuple[str, ...]) -> str:
    if value not in choices:
        raise NonanswerError(f"{value[:40]!r} is not one of the choices. Reload the page.")
    return value


@cache
def _make_templates() -> Environment:
    templates = make_environment(PackageLoader("nonanswer.app"))
    templates.filters |= {"time": _format_time, "parsed": json.loads, "thousands": "{:,}".format}
    templates.globals |= {
        "group_turns": group_turns,
        "MAX_BYTES": MAX_BYTES,
        "LONGEST_NAME": LONGEST_NAME,
        "LONGEST_NOTE": LONGEST_NOTE,
    }
    return templates


def _format_time(moment: str) -> str:
    local = datetime.fromisoformat(moment).astimezone()
    return f"{local.day} {local:%b %Y, %H:%M}"
