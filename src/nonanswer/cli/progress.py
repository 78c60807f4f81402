"""What `analyze` and `parse` say on standard error while they work."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from nonanswer._util.text import printable
from nonanswer.pipeline.analysis import Listener

_LOG_EVERY_SECONDS = 15


class Messages(Listener):
    """A bar in a terminal; in a log, a line now and then."""

    def __init__(self) -> None:
        console = Console(stderr=True, soft_wrap=True)
        columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        self._bar = Progress(*columns, console=console, transient=True, disable=not console.is_interactive)
        self._task = self._bar.add_task("", visible=False)
        self._logged = time.monotonic()

    @contextmanager
    def showing_progress(self) -> Iterator[None]:
        if self._bar.disable:
            yield
        else:
            with self._bar:
                yield

    def say(self, message: str) -> None:
        print(printable(message), file=sys.stderr)

    def warn(self, message: str) -> None:
        self.say(f"warning: {message}")

    def fail(self, message: str) -> None:
        self.say(f"nonanswer: {message}")

    def progress(self, stage: str, done: int, total: int) -> None:
        if done == 0:
            self._bar.reset(self._task)
        self._bar.update(self._task, description=stage, completed=done, total=total, visible=done < total)
        if self._bar.disable and time.monotonic() - self._logged > _LOG_EVERY_SECONDS:
            self._logged = time.monotonic()
            self.say(f"{stage}: {done:,} of {total:,}")
