"""The cognitive-distortion detector of a model folder, whose verdict on an answer is one more input token."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from nonanswer.classifiers.encoder.graphs import Graphs

DETECTOR = "distortion.onnx"
DETECTOR_TOKENIZER = "distortion-tokenizer.json"


class Detector:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / DETECTOR_TOKENIZER))
        self._graphs = Graphs([folder / DETECTOR], threads=1)

    def __call__(self, answer: str) -> bool:
        """Whether the answer scores above the median of the answers that the model was trained on."""
        ids = np.array([self._tokenizer.encode(answer).ids], dtype=np.int64)
        return bool(self._graphs.run({"ids": ids})["margin"].item() > 0)
