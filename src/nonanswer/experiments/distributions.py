"""How the data's labels and speakers are distributed, and how far its annotators agree."""

from collections import Counter
from collections.abc import Sequence

from nonanswer.experiments.data import Data
from nonanswer.experiments.scores import Scores, over_runs
from nonanswer.records import Labelled
from nonanswer.scoring.agreement import agreement
from nonanswer.taxonomy import CLARITY, EVASION, slug


def describe(data: Data) -> Scores:
    found = label_shares("train", data.train) | label_shares("test", data.test)
    speakers = Counter(row.exchange.speaker for row in data.train)
    for rank, (_, count) in enumerate(speakers.most_common(), 1):
        found |= _share(f"speakers/{rank}", count, len(data.train))
    if agreed := agreement([row.annotators for row in data.test]):
        found |= _share("agreement/majority", agreed.majority_rows, agreed.rows)
        found |= _share("agreement/no_majority", agreed.rows - agreed.majority_rows, agreed.rows)
        kappas = {"clarity": agreed.clarity_kappa, "evasion": agreed.evasion_kappa}
        found |= {f"agreement/{level}_kappa": kappa for level, kappa in kappas.items() if kappa is not None}
    return over_runs("data", [found])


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
