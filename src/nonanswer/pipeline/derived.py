"""Counting a transcript once, when the turns or the results that were made from it are an input too."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from nonanswer._util.text import count
from nonanswer.pipeline.spool import Spool
from nonanswer.records import Exchange, cell


class Seen:
    """Knows the exchanges that have been read. Names are no guide, since `parse -o` can be given any."""

    def __init__(self, exchanges: Iterable[Exchange], say: Callable[[str], None]) -> None:
        self._digests = {exchange.digest for exchange in exchanges}
        self._say = say

    def new_among(self, exchanges: Iterable[Exchange], name: str) -> Iterator[Exchange]:
        """The exchanges of a derived file, without each of its sources that has mostly been read already."""
        with closing(Spool[Exchange]()) as spool:
            spool.extend(exchanges)
            tally = Counter((_origin(exchange), exchange.digest in self._digests) for exchange in spool)
            repeated = {origin for origin, _ in tally if tally[origin, True] > tally[origin, False]}
            if left_out := sum(rows for (origin, _), rows in tally.items() if origin in repeated):
                self._say(f"{name}: left out {count(left_out, 'question')} that another input has.")
            yield from (exchange for exchange in spool if _origin(exchange) not in repeated)
            self._digests.update(exchange.digest for exchange in spool)


def _origin(exchange: Exchange) -> str:
    return cell(exchange.extra, "source")
