"""The templates that the report and the app share, and the shape in which they take verdicts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from itertools import groupby

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined

from nonanswer import taxonomy
from nonanswer._util.text import count
from nonanswer.rates.grouping import distinguish_speakers
from nonanswer.rates.tallies import METHODS
from nonanswer.records import Exchange, Verdict
from nonanswer.reporting import quotes, wording
from nonanswer.reporting.html.private_paths import without_folders

_SHORT_REPLY = 400
"""In characters. A reply up to this long stands whole under its question."""


@dataclass(frozen=True, slots=True)
class RowView:
    number: int
    verdict: Verdict
    passage: range
    """Where the evidence stands in the turn's reply."""

    @property
    def label(self) -> str:
        return wording.label_of(self.verdict)


@dataclass(frozen=True, slots=True)
class TurnView:
    """The questions that share one reply."""

    exchange: Exchange
    source: str
    answerer: str
    """The name under which the turn counts in the rates."""
    reply: str
    rows: list[RowView]

    @property
    def is_inline(self) -> bool:
        """Whether the whole reply stands under its one question, and not in a fold of its own."""
        return len(self.rows) == 1 and len(self.reply) <= _SHORT_REPLY

    @property
    def is_open(self) -> bool:
        """Whether the fold starts open, as it does where a label would have no words beside it."""
        return not all(map(self.is_excerpted, self.rows))

    def is_excerpted(self, row: RowView) -> bool:
        return 0 < len(row.passage) < len(self.reply)

    def locate_quote(self, row: RowView) -> str:
        """Give the place of the words shown for a row: its passage, or else the whole reply."""
        return quotes.locate(row.verdict, whole=self.is_inline or not self.is_excerpted(row))

    @property
    def pieces(self) -> list[tuple[str, bool, list[int]]]:
        return quotes.pieces(self.reply, {row.number: row.passage for row in self.rows})


def group_turns(verdicts: Iterable[Verdict], names: Mapping[str, str] | None = None) -> list[TurnView]:
    """Group neighbouring rows that share a reply, numbering the rows from 1.

    `names` has the name to show for each source that is not to appear under its own.
    """
    turns = []
    for _, group in groupby(enumerate(verdicts, 1), lambda pair: wording.turn_of(pair[1].exchange)):
        numbered = list(group)
        exchange = numbered[0][1].exchange
        reply = quotes.shown(exchange.answer)
        rows = [
            RowView(number, verdict, quotes.find(reply, verdict.evidence)) for number, verdict in numbered
        ]
        person = wording.answerer(exchange), (names or {}).get(exchange.source, exchange.source)
        turns.append((exchange, person, reply, rows))
    people = distinguish_speakers(person for _, person, _, _ in turns)
    return [
        TurnView(exchange, person[1], wording.name(people[person]), reply, rows)
        for exchange, person, reply, rows in turns
    ]


def make_environment(*loaders: BaseLoader, names: Mapping[str, str] | None = None) -> Environment:
    """Return a Jinja environment that looks in `loaders`, and then among the report's templates.

    `names` is as for `group_turns`.
    """
    environment = Environment(
        loader=ChoiceLoader([*loaders, PackageLoader(__package__, "assets")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "quotes": quotes,
        "count": count,
        "wording": wording,
        "taxonomy": taxonomy,
        "METHODS": METHODS,
    }
    environment.filters |= {
        "text": wording.name,
        "public": partial(without_folders, names=names or {}),
        "source": lambda source: (names or {}).get(source, source),
    }
    return environment


def read_asset(name: str) -> str:
    """Read one of the report's style sheets or scripts. `shared.css` styles the shared templates."""
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
