"""A comparison as a terminal table, and the notes that go with it."""

from collections import Counter
from collections.abc import Iterator

from nonanswer._util.text import count
from nonanswer.rates.comparison import Comparison
from nonanswer.rates.tallies import METHODS, Share
from nonanswer.reporting.console.screen import Screen
from nonanswer.reporting.wording import interval, percent
from nonanswer.taxonomy import CLARITY


def print_comparison(comparison: Comparison) -> None:
    screen = Screen()
    screen.say(f"Clarity of replies by {comparison.by}, with 95% intervals", style="bold")
    screen.table([comparison.by, "n", "Events", *CLARITY], shown_rows(comparison))
    screen.say("")
    for note in notes(comparison):
        screen.say(note)
    screen.signature(comparison.signature)


def shown_rows(comparison: Comparison) -> Iterator[list[str]]:
    """The group, n, events and each label's share, as they are printed."""
    for group, rates in comparison.groups.items():
        shares = [with_interval(rates.shares[label]) if rates.n else "-" for label in CLARITY]
        yield [group, f"{rates.n:,}", f"{rates.events:,}", *shares]


def with_interval(share: Share) -> str:
    return f"{percent(share.rate)} ({interval(share.low, share.high)})"


def notes(comparison: Comparison) -> list[str]:
    """What a reader needs in order to quote the rates."""
    groups = comparison.groups.values()
    left_out = sum((Counter(rates.left_out) for rates in groups), Counter[str]())
    statuses = ", ".join(f"{rows:,} {status.replace('_', ' ')}" for status, rows in left_out.items())
    found = ["n counts classified questions." + (f" Left out: {statuses}." if left_out else "")]
    found += [text for method, text in METHODS.items() if any(rates.method == method for rates in groups)]
    if len(comparison.models) == 1:
        found.append(f"Labelled by {next(iter(comparison.models))}. The intervals leave out its mistakes.")
    if corrected := sum(rates.corrected for rates in groups):
        found.append(f"A person's correction is used for {count(corrected, 'row')}.")
    return found


def warnings(comparison: Comparison) -> list[str]:
    found = []
    if len(comparison.models) > 1:
        models = ", ".join(f"{name} ({count(rows, 'row')})" for name, rows in comparison.models.items())
        found.append(f"Mixed models: {models}. A difference in rates may come from the models.")
    if comparison.repeats:
        found.append(f"{count(comparison.repeats, 'repeated row')} counted once.")
    if comparison.overruled:
        found.append(f"{count(comparison.overruled, 'correction')} replaced by a later, different one.")
    if comparison.namesake:
        found.append(
            f"The input's own {comparison.by} column is called {comparison.namesake} in the results."
        )
    for sources in comparison.copies:
        found.append(
            f"{' and '.join(sources)} have the same exchanges. If they are one event, give only one."
        )
    return found
