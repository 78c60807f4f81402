"""The zip that the CLARITY task's Codabench page takes."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from nonanswer._util.files import whole_file
from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled
from nonanswer.scoring.alignment import describe_file, describe_place
from nonanswer.scoring.levels import clarity_of

TASKS = {1: "clarity", 2: "evasion"}


def write_submission(predicted: Sequence[Labelled], task: int, path: Path) -> None:
    """One file, `prediction`, with a label a line. The same labels give the same bytes."""
    level = TASKS[task]
    labels = [clarity_of(row) if level == "clarity" else row.evasion for row in predicted]
    if not any(labels):
        name = describe_file(predicted, "The predictions")
        raise NonanswerError(f"{name}: no {level} labels. Task {task} needs one for every row.")
    gaps = [row for row, label in zip(predicted, labels, strict=True) if not label]
    if gaps:
        raise NonanswerError(
            f"{describe_place(gaps[0])}: no {level} label ({len(gaps)} of {len(labels)} rows have none). "
            "A submission is matched by position, so label every row."
        )
    entry = zipfile.ZipInfo("prediction")
    entry.external_attr = 0o644 << 16
    with whole_file(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(entry, "".join(f"{label}\n" for label in labels), zipfile.ZIP_DEFLATED)
