"""The training and test rows of a grid, and their statistics."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nonanswer.errors import NonanswerError
from nonanswer.experiments.scores import Scores, collect_scores
from nonanswer.experiments.stand_ins import generated_rows
from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Labelled
from nonanswer.scoring.agreement import measure_agreement
from nonanswer.scoring.alignment import describe_place
from nonanswer.taxonomy import CLARITY, EVASION, slug
from nonanswer.training.fingerprints import digest, rows_digest

QEVASION = "ailsntua/QEvasion"
QEVASION_ROWS = (3448, 308)


@dataclass(frozen=True)
class Dataset:
    train: list[Labelled]
    test: list[Labelled]

    @cached_property
    def digest(self) -> str:
        return digest((rows_digest(self.train), rows_digest(self.test)))

    def sample(self, most: int | None) -> "Dataset":
        def drawn(rows: list[Labelled]) -> list[Labelled]:
            count = min(len(rows), most or len(rows))
            return [rows[i] for i in sorted(random.Random(0).sample(range(len(rows)), count))]

        return Dataset(drawn(self.train), drawn(self.test))


@dataclass(frozen=True)
class DataSource:
    """Where the rows come from. A cluster's workers are sent this, and read them for themselves."""

    folder: Path | None
    generated: bool
    """Without a folder: stand-ins, and not the hub."""

    @property
    def name(self) -> str:
        if self.folder:
            return f"the folder {self.folder.name}"
        return "generated stand-ins" if self.generated else QEVASION

    def read(self) -> Dataset:
        if not self.folder and self.generated:
            return Dataset(*generated_rows())
        train, test = (read_labelled(self._table(split)) for split in ("train", "test"))
        for row in train + test:
            has_text = row.exchange.question.strip() and row.exchange.answer.strip()
            if not (has_text and row.clarity and (row.evasion or row.annotators)):
                raise NonanswerError(
                    f"{describe_place(row)}: this row lacks its text or a label. Fill or delete it."
                )
        if unlabelled := next((row for row in train if not row.evasion), None):
            raise NonanswerError(f"{describe_place(unlabelled)}: a training row needs its evasion_label.")
        return Dataset(train, test)

    def _table(self, split: str) -> str | Path:
        if not self.folder:
            return f"{QEVASION}:{split}"
        path = self.folder / f"{split}.parquet"
        if not path.is_file():
            raise NonanswerError(
                f"{path}: no such file. --data names a folder with QEvasion's train.parquet and test.parquet."
            )
        return path


def describe_data(data: Dataset) -> Scores:
    found = label_shares("train", data.train) | label_shares("test", data.test)
    speakers = Counter(row.exchange.speaker for row in data.train)
    for rank, (_, count) in enumerate(speakers.most_common(), 1):
        found |= _share(f"speakers/{rank}", count, len(data.train))
    if agreed := measure_agreement([row.annotators for row in data.test]):
        found |= _share("agreement/majority", agreed.majority_rows, agreed.rows)
        found |= _share("agreement/no_majority", agreed.rows - agreed.majority_rows, agreed.rows)
        kappas = {"clarity": agreed.clarity_kappa, "evasion": agreed.evasion_kappa}
        found |= {f"agreement/{level}_kappa": kappa for level, kappa in kappas.items() if kappa is not None}
    return collect_scores("data", [found])


def label_shares(prefix: str, rows: Sequence[Labelled]) -> dict[str, float]:
    given = Counter(label for row in rows for label in (row.clarity, row.evasion))
    tally = {slug(label): given[label] for label in CLARITY + EVASION}
    tally["deflection_or_non_reply"] = given["Deflection"] + given["Clear Non-Reply"]
    shares: dict[str, float] = {}
    for name, count in tally.items():
        shares |= _share(f"{prefix}/{name}", count, len(rows))
    return shares


def _share(name: str, count: int, total: int) -> dict[str, float]:
    return {f"{name}/count": count, f"{name}/percent": 100 * count / total}
