"""The frozen trunk's output for each row, computed once and kept on disk."""

import hashlib
import sqlite3
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor

from nonanswer.classifiers.encoder.graphs import Graphs
from nonanswer.classifiers.encoder.inputs import Tokens
from nonanswer.training.progress import Progress


class Activations:
    """States come from the exported trunk, so the top learns on what it will see, quantised or not."""

    def __init__(self, trunk: Path, store: Path) -> None:
        self._trunk = trunk
        self._store = sqlite3.connect(store)
        self._store.execute("pragma page_size = 65536")
        self._store.execute("create table if not exists states (key blob primary key, value blob)")

    def compute(self, rows: Sequence[Tokens]) -> None:
        known = {key for (key,) in self._store.execute("select key from states")}
        missing = {key: row for row in rows if (key := _key(row)) not in known}
        if not missing:
            return
        graphs = Graphs([self._trunk], torch.get_num_threads())
        progress = Progress("Running the trunk", len(missing))
        waiting = iter(missing.items())
        while chunk := dict(islice(waiting, 64)):
            with self._store:
                for key, output in zip(chunk, graphs.run_all(chunk.values(), "states"), strict=True):
                    # bfloat16, because T5's states overflow float16.
                    value = torch.from_numpy(output["states"]).bfloat16().view(torch.int16).numpy().tobytes()
                    self._store.execute("insert or ignore into states values (?, ?)", (key, value))
            progress.advance(len(chunk))

    def __call__(self, row: Tokens) -> Tensor:
        (value,) = self._store.execute("select value from states where key = ?", (_key(row),)).fetchone()
        return torch.frombuffer(bytearray(value), dtype=torch.bfloat16).view(*row.ids.shape, -1)

    def close(self) -> None:
        self._store.close()


def _key(row: Tokens) -> bytes:
    return hashlib.sha256(row.ids.tobytes() + row.type_ids.tobytes()).digest()
