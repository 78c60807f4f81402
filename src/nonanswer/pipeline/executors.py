"""Work runs here or on a Dask cluster, through the same `concurrent.futures` interface."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from typing import Any, TypeVar

from nonanswer.errors import NonanswerError, require

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10
_IN_FLIGHT = 512


class Inline(Executor):
    """Does each task as it is submitted, in the caller's thread, so that Ctrl-C stops it."""

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


@contextmanager
def open_executor(scheduler: str | None, say: Callable[[str], None] = lambda _: None) -> Iterator[Executor]:
    """This process, or the Dask cluster at an address. Dask redoes the tasks of a worker that dies."""
    if not scheduler:
        yield Inline()
        return
    require("cluster", "distributed")
    from distributed import Client, KilledWorker
    from distributed.client import ClosedClientError

    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NonanswerError(
            f"{scheduler}: no Dask scheduler answers there. Give the address that `dask scheduler` printed."
        ) from error
    with client:
        if not client.nthreads():
            say(f"Waiting for a worker to join {scheduler}.")
        try:
            yield client.get_executor(pure=False)
        except KilledWorker as error:
            raise NonanswerError(
                f"{scheduler}: one task killed several workers in turn. Give the workers more memory."
            ) from error
        except (CancelledError, ClosedClientError) as error:
            raise NonanswerError(
                f"{scheduler}: the cluster stopped. Run the command again to resume."
            ) from error


def in_order(executor: Executor, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `Executor.map`, but takes the items only as it needs them."""
    waiting: deque[Future[R]] = deque()
    try:
        for item in items:
            waiting.append(executor.submit(work, item))
            while waiting and (waiting[0].done() or len(waiting) >= _IN_FLIGHT):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
