"""What the two checkpoints give in torch, in fp32, for some invented exchanges."""

import json
from pathlib import Path

import numpy as np

from nonanswer.records import Exchange


def expected_cases(name):
    lines = Path(__file__).with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
    return [case for case in map(json.loads, lines) if case["model"] == name]


def check_against_checkpoint(model, case, tolerance):
    exchange = Exchange(case["question"], case["answer"], case["context"])
    tokens = model.tokeniser(exchange)
    assert (tokens.ids.tolist(), tokens.parts.tolist()) == ([case["ids"]], [case["parts"]])
    [(verdict, logits)] = model.opinions([exchange])
    assert verdict.evidence == case["evidence"]
    np.testing.assert_allclose(logits, case["logits"], atol=tolerance)
