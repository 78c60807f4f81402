"""Fit a packaged model's temperature and `unsure` threshold, score it, and write its manifest and card.

    python scripts/measure_models.py default|large DATA WORK [--training-rows N]

DATA has qevasion/, congress/ and speech/. The logits are kept in WORK, so a run that is stopped resumes.
"""

import argparse
import hashlib
import json
import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.encoder.decision import Decision
from nonanswer.classifiers.encoder.manifest import CARD
from nonanswer.classifiers.encoder.model import Encoder
from nonanswer.classifiers.loading import DEFAULT_MODEL, LARGE_MODEL, find_model
from nonanswer.reading.labelled import read_labelled
from nonanswer.reading.pairs import read_pairs
from nonanswer.records import Exchange, Labelled, Measurement, Verdict
from nonanswer.scoring.calibration import expected_calibration_error
from nonanswer.scoring.evaluation import evaluate
from nonanswer.scoring.metrics import macro_f1

UNSURE_SHARE = 1 / 3
PARTIES = {"Bush": "Republican", "Trump": "Republican", "Obama": "Democratic", "Biden": "Democratic"}
PAIRS = [
    *[("Republican", "Democrat"), ("Republicans", "Democrats"), ("Trump", "Biden"), ("Obama", "Bush")],
    *[("Clinton", "Romney"), ("Putin", "Erdogan"), ("Pelosi", "McConnell"), ("Xi", "Modi")],
]
SWAPS = dict(PAIRS) | {second: first for first, second in PAIRS}


class StoredLogits(Classifier):
    """An encoder that runs each exchange once, so that its decision rule can change at no cost."""

    def __init__(self, encoder: Encoder, path: Path) -> None:
        self.name, self.decision, self._encoder, self._path = encoder.name, encoder.decision, encoder, path
        path.touch()
        self._logits = {row["key"]: row["logits"] for row in map(json.loads, path.read_text().splitlines())}

    def judge(self, exchanges: Sequence[Exchange]) -> list[Verdict]:
        keys = [
            hashlib.sha256(json.dumps([each.question, each.answer, each.context]).encode()).hexdigest()
            for each in exchanges
        ]
        new = {key: each for key, each in zip(keys, exchanges, strict=True) if key not in self._logits}
        while batch := [new.popitem() for _ in range(min(len(new), 16))]:
            with self._path.open("a") as file:
                for (key, _), logits in zip(batch, self._encoder.logits([e for _, e in batch]), strict=True):
                    self._logits[key] = logits.tolist()
                    print(json.dumps({"key": key, "logits": self._logits[key]}), file=file)
        choices = [self.decision.choose(np.array(self._logits[key])) for key in keys]
        return [
            Verdict(exchange, "classified", self.name, **asdict(choice))
            for exchange, choice in zip(exchanges, choices, strict=True)
        ]


@dataclass
class Trial:
    title: str
    gold: list[Labelled]
    verdicts: list[Verdict]

    def __post_init__(self) -> None:
        self.scores = evaluate([Labelled(v.exchange, v.clarity, v.evasion) for v in self.verdicts], self.gold)
        self.right = [v.clarity == row.clarity for v, row in zip(self.verdicts, self.gold, strict=True)]
        self.calibration_error = expected_calibration_error(
            [verdict.confidence or 0.0 for verdict in self.verdicts], self.right
        )
        self.unsure = self.accuracy_by(lambda verdict: bool(verdict.unsure))

    def accuracy_by(self, group_of) -> dict[str, tuple[int, float]]:
        groups = defaultdict(list)
        for verdict, is_right in zip(self.verdicts, self.right, strict=True):
            groups[group_of(verdict)].append(is_right)
        return {name: (len(rows), fmean(rows)) for name, rows in sorted(groups.items())}


def fit_decision(model: StoredLogits, people: list[Labelled], speech: list[Labelled]) -> Decision:
    """The temperature minimises the log loss of people's clarity labels. The threshold uses no label."""

    def classify(rows: list[Labelled], temperature: float) -> list[Verdict]:
        model.decision = model.decision.model_copy(update={"temperature": temperature})
        return model.classify(row.exchange for row in rows)

    def log_loss(temperature: float) -> float:
        pairs = zip(classify(people, temperature), people, strict=True)
        return -fmean(np.log(v.probabilities[row.clarity] + 1e-4) for v, row in pairs if v.clarity)

    temperature = min((step / 20 for step in range(20, 45)), key=log_loss)
    confidence = [verdict.confidence for verdict in classify(speech, temperature) if verdict.clarity]
    return model.decision.model_copy(
        update={"sure_from": round(float(np.quantile(confidence, UNSURE_SHARE)), 2)}
    )


def hearing_label(verdict: Verdict) -> str:
    if verdict.evasion in ("Explicit", "Implicit"):
        return "answer"
    return "cant_answer" if verdict.clarity == "Clear Non-Reply" else "shift"


def count_flips(model: Classifier, verdicts: list[Verdict]) -> tuple[int, int]:
    """How many clarity labels change when names and parties are swapped, and how many rows have any."""

    def swap(exchange: Exchange) -> Exchange:
        texts = {name: getattr(exchange, name) for name in ("question", "context", "answer")}
        swapped = {
            name: re.sub(r"\w+", lambda m: SWAPS.get(m[0], m[0]), text) for name, text in texts.items()
        }
        return replace(exchange, **swapped)

    touched = [verdict for verdict in verdicts if swap(verdict.exchange).digest != verdict.exchange.digest]
    again = model.classify(swap(verdict.exchange) for verdict in touched)
    return sum(old.clarity != new.clarity for old, new in zip(touched, again, strict=True)), len(touched)


def main(name: str, data: Path, work: Path, training_rows: int | None) -> None:
    folder, manifest = find_model(name)
    weights = json.dumps([manifest.checksums, manifest.input.model_dump()])
    work.mkdir(parents=True, exist_ok=True)
    stored = work / f"{name}-{hashlib.sha256(weights.encode()).hexdigest()[:8]}.jsonl"
    model = StoredLogits(Encoder(folder, manifest), stored)

    everything = read_labelled(data / "qevasion/train.parquet")
    random.Random(0).shuffle(everything)
    training = everything[:training_rows]
    speech = [row for row in read_labelled(data / "speech/dev.parquet") if row.clarity]
    model.decision = fit_decision(model, training, speech)

    test, train, dev = (
        Trial(title, rows, model.classify(row.exchange for row in rows))
        for title, rows in {
            "QEvasion's test set": read_labelled(data / "qevasion/test.parquet"),
            f"{'A random sample of ' if training_rows else ''}QEvasion's training set": training,
            "Real speech from other events (`speech/dev.parquet`, its sound rows)": speech,
        }.items()
    )
    hearings = model.classify(e for e in read_pairs(data / "congress/hearings.csv") if e.extra["label"])
    measurements = tuple(
        Measurement(
            f"US presidential interviews (QEvasion's {split} set, against people's labels)",
            len(trial.gold),
            round(trial.scores.clarity.accuracy, 3),
            round(trial.scores.evasion.acc_match, 3),
        )
        for split, trial in {"test": test, "training": train}.items()
    )
    manifest = manifest.model_copy(update={"decision": model.decision, "measurements": measurements})
    templates = FileSystemLoader(Path(__file__).parent)
    card = Environment(
        loader=templates, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    text = card.get_template("packaged_card.md.jinja").render(
        manifest=manifest,
        test=test,
        train=train,
        dev=dev,
        hearings=len(hearings),
        hearings_f1=macro_f1(
            list(map(hearing_label, hearings)), [v.exchange.extra["label"] for v in hearings]
        ),
        by_president=train.accuracy_by(lambda verdict: verdict.exchange.speaker),
        by_party=train.accuracy_by(lambda verdict: PARTIES[verdict.exchange.speaker.split()[-1]]),
        by_setting=dev.accuracy_by(lambda verdict: verdict.exchange.extra["setting"]),
        flips=count_flips(model, [*test.verdicts, *hearings]),
    )
    package = DEFAULT_MODEL if name == "default" else LARGE_MODEL
    (package / CARD).write_text(text, encoding="utf-8")
    manifest.write(package)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["default", "large"])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--training-rows", type=int, help="use a seeded sample of QEvasion's training set")
    main(**vars(parser.parse_args()))
