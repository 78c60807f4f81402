"""The training and test rows of a grid."""

import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nonanswer.errors import NonanswerError
from nonanswer.experiments.stand_ins import generated_rows
from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Labelled
from nonanswer.scoring.alignment import place_of
from nonanswer.training.identity import digest, rows_digest

QEVASION = "ailsntua/QEvasion"
QEVASION_ROWS = (3448, 308)


@dataclass(frozen=True)
class Data:
    train: list[Labelled]
    test: list[Labelled]

    @cached_property
    def digest(self) -> str:
        return digest((rows_digest(self.train), rows_digest(self.test)))

    def sample(self, most: int | None) -> "Data":
        def drawn(rows: list[Labelled]) -> list[Labelled]:
            count = min(len(rows), most or len(rows))
            return [rows[i] for i in sorted(random.Random(0).sample(range(len(rows)), count))]

        return Data(drawn(self.train), drawn(self.test))


@dataclass(frozen=True)
class Source:
    """Where the rows come from. A cluster's workers are sent this, and read them for themselves."""

    folder: Path | None
    generated: bool
    """Without a folder: stand-ins, and not the hub."""

    @property
    def name(self) -> str:
        if self.folder:
            return f"the folder {self.folder.name}"
        return "generated stand-ins" if self.generated else QEVASION

    def read(self) -> Data:
        if not self.folder and self.generated:
            return Data(*generated_rows())
        train, test = (read_labelled(self._table(split)) for split in ("train", "test"))
        for row in train + test:
            has_text = row.exchange.question.strip() and row.exchange.answer.strip()
            if not (has_text and row.clarity and (row.evasion or row.annotators)):
                raise NonanswerError(
                    f"{place_of(row)}: this row lacks its text or a label. Fill or delete it."
                )
        if unlabelled := next((row for row in train if not row.evasion), None):
            raise NonanswerError(f"{place_of(unlabelled)}: a training row needs its evasion_label.")
        return Data(train, test)

    def _table(self, split: str) -> str | Path:
        if not self.folder:
            return f"{QEVASION}:{split}"
        path = self.folder / f"{split}.parquet"
        if not path.is_file():
            raise NonanswerError(
                f"{path}: no such file. --data names a folder with QEvasion's train.parquet and test.parquet."
            )
        return path
