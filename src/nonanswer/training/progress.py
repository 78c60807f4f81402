"""Progress as plain log lines, since long runs are mostly read from a file."""

import logging
import time

log = logging.getLogger("nonanswer")

_SECONDS_BETWEEN_LINES = 20


class Progress:
    def __init__(self, what: str, total: int, done: int = 0) -> None:
        self._what, self._total, self._done, self._first = what, total, done, done
        self._started = self._shown = time.monotonic()
        log.info("%s: %d/%d", what, done, total)

    def advance(self, count: int = 1, note: str = "") -> None:
        self._done += count
        now = time.monotonic()
        if now - self._shown > _SECONDS_BETWEEN_LINES:
            self._shown = now
            left = (now - self._started) / (self._done - self._first) * (self._total - self._done)
            log.info("%s: %d/%d%s, about %.0f min left", self._what, self._done, self._total, note, left / 60)
