"""Several encoders as one classifier."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean

import numpy as np

from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.encoder.decision import Choice, Decision, Floats
from nonanswer.classifiers.encoder.manifest import Combine, EnsembleManifest, Panel, read_members
from nonanswer.classifiers.encoder.model import Encoder
from nonanswer.records import Exchange, Verdict
from nonanswer.taxonomy import CLARITY, CLARITY_OF, EVASION


def combine(decision: Decision, logits: Floats, rule: Combine) -> Choice:
    """One choice from the logits that each member gave one exchange."""
    if rule == "mean":
        return decision.choose(logits.mean(0))
    choices = [decision.choose(each) for each in logits]
    mean = {label: fmean(each.probabilities[label] for each in choices) for label in choices[0].probabilities}
    votes = Counter(choice.evasion or choice.clarity for choice in choices)
    winner = max(votes, key=lambda label: (votes[label], mean[label]))
    clarity = CLARITY_OF.get(winner, winner)
    unsure = mean[clarity] < max(decision.sure_from, *(mean[label] for label in CLARITY))
    rounded = {label: round(p, 4) for label, p in mean.items()}
    return Choice(clarity, winner if winner in EVASION else None, rounded[clarity], unsure, rounded)


def decide(manifest: EnsembleManifest, logits: Sequence[Floats]) -> Choice:
    """From each panel's logits. A second panel decides clarity by itself, so the levels may disagree."""
    first, *others = (
        combine(panel.decision, each, manifest.combine)
        for panel, each in zip(manifest.panels, logits, strict=True)
    )
    if not others:
        return first
    probabilities = first.probabilities | others[0].probabilities
    return replace(others[0], evasion=first.evasion, probabilities=probabilities)


class Ensemble(Classifier):
    """Members are opened one at a time, since a hundred large ones do not fit in memory together."""

    rows_at_once = 256

    def __init__(self, folder: Path, manifest: EnsembleManifest, threads: int | None = None) -> None:
        self.name, self.fingerprint = manifest.identify()
        self.measurements = manifest.measurements
        self._folder, self._manifest, self._threads = folder, manifest, threads
        self._members = read_members(folder, manifest)

    def judge(self, exchanges: Sequence[Exchange]) -> list[Verdict]:
        if not exchanges:
            return []
        panels = [self._ask(panel, exchanges) for panel in self._manifest.panels]
        return [self._verdict(row) for row in zip(*panels, strict=True)]

    def _ask(self, panel: Panel, exchanges: Sequence[Exchange]) -> list[Sequence[tuple[Verdict, Floats]]]:
        """For each exchange, what each member made of it."""
        opinions = [
            Encoder(self._folder / name, self._members[name], self._threads).opinions(exchanges)
            for name in panel.members
        ]
        return list(zip(*opinions, strict=True))

    def _verdict(self, panels: Sequence[Sequence[tuple[Verdict, Floats]]]) -> Verdict:
        verdicts = [verdict for panel in panels for verdict, _ in panel]
        if failed := next((verdict for verdict in verdicts if verdict.status == "failed"), None):
            return replace(failed, model=self.name)
        choice = decide(self._manifest, [np.array([logits for _, logits in panel]) for panel in panels])
        nearest = max(verdicts, key=lambda v: (v.evasion == choice.evasion, v.clarity == choice.clarity))
        truncated = any(verdict.truncated for verdict in verdicts)
        return replace(nearest, model=self.name, truncated=truncated, **asdict(choice))
