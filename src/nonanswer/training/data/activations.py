"""The frozen trunk's output for each row, computed once and kept on disk."""

import hashlib
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from nonanswer.classifiers.encoder.inputs import Tokens
from nonanswer.training.model.backbone import Trunk
from nonanswer.training.progress import Progress

_ROWS_IN_A_COMMIT = 64


class Activations:
    def __init__(self, store: Path) -> None:
        store.parent.mkdir(parents=True, exist_ok=True)
        self._store = sqlite3.connect(store)
        self._store.execute("pragma page_size = 65536")
        self._store.execute("create table if not exists states (key blob primary key, value blob)")

    def compute(self, trunk: Trunk, rows: Sequence[Tokens], device: torch.device) -> None:
        """Store what is missing. Each row runs alone, so that a resumed run stores the same numbers."""
        known = {key for (key,) in self._store.execute("select key from states")}
        missing = {key: row for row in rows if (key := _key(row)) not in known}
        if not missing:
            return
        trunk.to(device)
        progress = Progress("Running the frozen blocks", len(missing))
        for number, (key, row) in enumerate(missing.items(), 1):
            states = trunk(*(torch.from_numpy(each).to(device) for each in (row.ids, row.type_ids)))
            # bfloat16, because T5's states overflow float16.
            value = states.bfloat16().cpu().view(torch.int16).numpy().tobytes()
            self._store.execute("insert into states values (?, ?)", (key, value))
            if number % _ROWS_IN_A_COMMIT == 0:
                self._store.commit()
            progress.advance()
        self._store.commit()

    def __call__(self, row: Tokens) -> Tensor:
        (value,) = self._store.execute("select value from states where key = ?", (_key(row),)).fetchone()
        return torch.frombuffer(bytearray(value), dtype=torch.bfloat16).view(*row.ids.shape, -1)

    def close(self) -> None:
        self._store.close()


def _key(row: Tokens) -> bytes:
    return hashlib.sha256(row.ids.tobytes() + row.type_ids.tobytes()).digest()
