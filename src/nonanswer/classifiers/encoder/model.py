"""A fine-tuned encoder, run from its model folder by ONNX Runtime."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from nonanswer.classifiers.base import Classifier
from nonanswer.classifiers.encoder.decision import Floats
from nonanswer.classifiers.encoder.distortion import Detector
from nonanswer.classifiers.encoder.graphs import Arrays, Graphs
from nonanswer.classifiers.encoder.inputs import Part, Tokeniser, Tokens
from nonanswer.classifiers.encoder.lexicon import Lexicon
from nonanswer.classifiers.encoder.manifest import LEXICON, SELECTOR, TOKENIZER, Manifest
from nonanswer.classifiers.encoder.masking import Masker
from nonanswer.classifiers.encoder.selector import Selector
from nonanswer.records import Exchange, Verdict


class Encoder(Classifier):
    def __init__(self, folder: Path, manifest: Manifest, threads: int | None = None) -> None:
        self.name, self.fingerprint = manifest.identify()
        self.measurements = manifest.measurements
        self.decision = manifest.decision
        selector = None
        if manifest.input.long_answers == "select":
            selector = Selector.model_validate_json((folder / SELECTOR).read_bytes())
        self.tokeniser = Tokeniser(
            Tokenizer.from_file(str(folder / TOKENIZER)),
            manifest.input,
            selector,
            Masker.read(folder, manifest.masking) if manifest.masking else None,
            Detector(folder) if manifest.distortion else None,
        )
        self._lexicon = (
            Lexicon.model_validate_json((folder / LEXICON).read_bytes()) if manifest.lexicon else None
        )
        self._graphs = Graphs([folder / name for name in manifest.graphs], threads)

    def judge(self, exchanges: Sequence[Exchange]) -> list[Verdict]:
        return [verdict for verdict, _ in self.opinions(exchanges)]

    def opinions(self, exchanges: Sequence[Exchange]) -> list[tuple[Verdict, Floats]]:
        """Each verdict with the logits behind it."""
        # The longest go first, so that no thread is left with one at the end.
        order = sorted(range(len(exchanges)), key=lambda i: -len(exchanges[i].answer))
        with ThreadPoolExecutor(self._graphs.threads) as pool:
            found = dict(zip(order, pool.map(self._opinion, (exchanges[i] for i in order)), strict=True))
        return [found[i] for i in range(len(exchanges))]

    def _opinion(self, exchange: Exchange) -> tuple[Verdict, Floats]:
        tokens = self.tokeniser(exchange, lambda window: self._graphs.run(window.feed())["focus"])
        output = self._graphs.run(tokens.feed())
        if self._lexicon:
            output["logits"] += self._lexicon.logits(tokens.question, tokens.passages)
        return self._verdict(exchange, tokens, output), output["logits"]

    def logits(self, exchanges: Sequence[Exchange]) -> Floats:
        """One row for each exchange, in the order of `decision.labels`."""
        return np.array([logits for _, logits in self.opinions(exchanges)])

    def pool(self, rows: Iterable[Sequence[tuple[int, Part]]]) -> Iterator[Floats]:
        """Read rows of tokens, each with its part, and give what a fused model's head sees of each.

        That is the mean state of the template, the question, the answer, its opening and the evidence.
        """

        def read(row: Sequence[tuple[int, Part]]) -> Floats:
            ids, parts = np.array([row], np.int64).transpose(2, 0, 1)
            return self._graphs.run({"ids": ids, "parts": parts})["pooled"]

        with ThreadPoolExecutor(self._graphs.threads) as pool:
            yield from pool.map(read, rows)

    def _verdict(self, exchange: Exchange, tokens: Tokens, output: Arrays) -> Verdict:
        if not np.isfinite(output["logits"]).all():
            return Verdict(exchange, "failed", self.name, reason="The model's output was not a number.")
        return Verdict(
            exchange,
            "classified",
            self.name,
            evidence=_evidence(exchange.answer, tokens, output["focus"]) if "focus" in output else "",
            truncated=tokens.truncated,
            soundness=self.decision.soundness(output["logits"]),
            **asdict(self.decision.choose(output["logits"])),
        )


def _evidence(answer: str, tokens: Tokens, focus: Floats) -> str:
    """The passage that got most of the attention with which the model's head read the answer."""
    read = tokens.passage_numbers >= 0
    if not read.any():
        return ""
    passage = tokens.passages[np.bincount(tokens.passage_numbers[read], focus[read]).argmax()]
    return answer[passage.start : passage.end]
