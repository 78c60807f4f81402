"""KCLarity's cognitive-distortion signal: sentence embeddings, a logistic regression and a threshold."""

from collections.abc import Collection
from pathlib import Path
from statistics import median_low
from typing import Any

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from nonanswer.classifiers.encoder.distortion import DETECTOR, DETECTOR_TOKENIZER
from nonanswer.training.data.side_tables import read_distortions
from nonanswer.training.export.onnx_export import example_inputs, export_graph
from nonanswer.training.model.backbone import load_pretrained
from nonanswer.training.progress import log
from nonanswer.training.recipe import Backbone, Distortion

EMBEDDED_TOKENS = 256


class _Scorer(nn.Module):
    def __init__(self, embedder: Any) -> None:
        super().__init__()
        self.embedder = embedder
        self.margin = nn.Linear(embedder.config.hidden_size, 1)

    def embed(self, ids: Tensor) -> Tensor:
        return nn.functional.normalize(self.embedder(input_ids=ids).last_hidden_state.mean(1))

    def forward(self, ids: Tensor) -> Tensor:
        margin: Tensor = self.margin(self.embed(ids))
        return margin


class TrainedDetector:
    """Says whether an answer scores above the median of `answers`, those of the training rows."""

    def __init__(self, settings: Distortion, base: Path, answers: Collection[str]) -> None:
        texts, distorted = zip(*read_distortions(base / settings.table), strict=True)
        embedder = load_pretrained(Backbone(name=settings.embedder, revision=settings.revision), base)
        self._tokenizer = embedder.tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(EMBEDDED_TOKENS)
        self._scorer = _Scorer(embedder.model).requires_grad_(False).eval()

        log.info("Fitting the distortion detector on %d texts", len(texts))
        model = LogisticRegression(max_iter=1000).fit([self._embed(text) for text in texts], distorted)
        scores = {answer: float(self._embed(answer) @ model.coef_[0]) for answer in set(answers)}
        median = median_low(scores[answer] for answer in answers)
        # Midway to the next score, so that rounding in the export moves no answer across.
        threshold = (median + min((s for s in scores.values() if s > median), default=median + 1)) / 2
        self._known = {answer: score > threshold for answer, score in scores.items()}
        self._scorer.margin.weight.copy_(torch.from_numpy(model.coef_))
        self._scorer.margin.bias.fill_(-threshold)

    def __call__(self, answer: str) -> bool:
        if answer not in self._known:
            self._known[answer] = self._scorer(self._ids(answer)).item() > 0
        return self._known[answer]

    def write(self, folder: Path) -> None:
        self._tokenizer.save(str(folder / DETECTOR_TOKENIZER), pretty=False)
        inputs = {"ids": example_inputs(windows=False)["ids"]}
        export_graph(self._scorer, inputs, ["margin"], folder / DETECTOR, int8=False)

    def _ids(self, text: str) -> Tensor:
        return torch.tensor([self._tokenizer.encode(text).ids])

    def _embed(self, text: str) -> Any:
        return self._scorer.embed(self._ids(text))[0].numpy()
