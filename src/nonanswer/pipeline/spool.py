"""A list on disk, so that memory does not grow with the number of rows."""

import pickle
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import Generic, Self, TypeVar

T = TypeVar("T")


class Spool(Generic[T]):
    """Its file has no name, so nobody else can write to it and it is gone even if the process is killed."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._length = self._end = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        position = 0
        for _ in range(self._length):
            self._file.seek(position)
            item = pickle.load(self._file)
            position = self._file.tell()
            yield item

    def extend(self, items: Iterable[T]) -> int:
        """Add all the items or, if getting them raises an error, none. Returns how many there were."""
        self._file.seek(self._end)
        added = 0
        for item in items:
            pickle.dump(item, self._file)
            added += 1
        self._length += added
        self._end = self._file.tell()
        return added
