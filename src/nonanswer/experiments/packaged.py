"""The packaged models, scored on a grid's rows for the papers' main tables."""

import json
from pathlib import Path

from nonanswer._util.files import whole_file
from nonanswer.classifiers.encoder.manifest import MANIFEST, checksum
from nonanswer.classifiers.loading import DEFAULT_MODEL, LARGE_MODEL, load_local
from nonanswer.experiments.scores import Scores, collect_scores, compute_scores
from nonanswer.records import Labelled
from nonanswer.training.fingerprints import digest, rows_digest

PREFIX = "nonanswer-"
"""Before a model's name among the systems, where KCLarity has a `large` of its own."""
PACKAGED = {f"{PREFIX}default": DEFAULT_MODEL, f"{PREFIX}large": LARGE_MODEL}


def find_labels_file(system: str, rows: list[Labelled], folder: Path) -> Path:
    """Return where the model's labels for these rows are kept, once it has given them."""
    return folder / f"{system}-{digest((checksum(PACKAGED[system] / MANIFEST), rows_digest(rows)))[:16]}.json"


def score_packaged(system: str, split: str, rows: list[Labelled], folder: Path) -> Scores:
    path = find_labels_file(system, rows, folder)
    if not path.exists():
        verdicts = load_local(system.removeprefix(PREFIX)).classify(row.exchange for row in rows)
        with whole_file(path) as scratch:
            scratch.write_text(json.dumps([(v.clarity, v.evasion) for v in verdicts]), encoding="utf-8")
    pairs = zip(rows, json.loads(path.read_bytes()), strict=True)
    predicted = [Labelled(row.exchange, clarity, evasion) for row, (clarity, evasion) in pairs]
    return collect_scores(f"{system}/{split}", [compute_scores(predicted, rows)])
