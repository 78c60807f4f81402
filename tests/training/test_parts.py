import json
import math
import re
from collections import Counter
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import torch
from toy import REPLIES, toy_rows, write_rows, write_task

from nonanswer.classifiers.encoder.inputs import Tokeniser
from nonanswer.classifiers.encoder.weights import round_rows
from nonanswer.errors import NonanswerError
from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Exchange
from nonanswer.taxonomy import EVASION, SOUNDNESS
from nonanswer.training.data.augmentation import build_examples
from nonanswer.training.data.examples import Example, answers_digest
from nonanswer.training.data.splits import split_rows
from nonanswer.training.export.folder import round_stochastically
from nonanswer.training.fit.loss import TaskLoss, class_weights, evidence_loss
from nonanswer.training.model.backbone import load_backbone, run_backbone, split_backbone
from nonanswer.training.model.linear_models import fit_lexicon
from nonanswer.training.model.tiny import ARCHITECTURES
from nonanswer.training.recipe import Backbone, Data, DecisionSettings, Loss, Recipe, Split, read_recipe


@pytest.fixture
def rows(tmp_path):
    return read_labelled(write_rows(tmp_path / "data.jsonl", toy_rows()))


def folds(rows, kind):
    return [split_rows(rows, list(range(len(rows))), Split(kind=kind, fold=fold)) for fold in range(5)]


def test_folds_keep_interviews_whole_and_hold_out_each_row_once(rows):
    parts = folds(rows, "interview")
    for train, validation in parts:
        assert not {rows[i].group for i in train} & {rows[i].group for i in validation}
    assert sorted(i for _, validation in parts for i in validation) == list(range(len(rows)))


def test_stratified_folds_share_each_label_evenly(rows):
    for _, validation in folds(rows, "stratified"):
        assert Counter(rows[i].evasion for i in validation) == dict.fromkeys(EVASION, 4)


def test_the_speaker_split_of_qevasion_is_kclaritys(shared):
    rows = read_labelled(shared / "data/qevasion/train.parquet")
    _, validation = split_rows(rows, list(range(len(rows))), Split(kind="speaker"))
    assert Counter(rows[i].exchange.speaker for i in validation) == {"George W. Bush": 714}


def test_additions_follow_their_row_into_its_fold(rows, tmp_path):
    additions = [
        {"row": 0, "evasion_label": "Implicit", "evidence_start": 0},
        {"row": 0, "question": "Is it sunny?", "evasion_label": "Dodging"},
        {"row": 1, "question": "Is it raining?", "evasion_label": "Dodging"},
    ]
    (tmp_path / "more.jsonl").write_text("\n".join(map(json.dumps, additions)))
    data = Data(additions=("more.jsonl",), additions_for=answers_digest(rows), second_opinion=0.25)
    recipe = Recipe(name="r", backbone=Backbone(name="b"), data=data)
    assert [(e.exchange.question, e.target) for e in build_examples(recipe, tmp_path, rows, [0])] == [
        (rows[0].exchange.question, {"Explicit": 0.75, "Implicit": 0.25}),
        ("Is it sunny?", {"Dodging": 1.0}),
    ]
    with pytest.raises(NonanswerError, match="rows of another file"):
        build_examples(recipe, tmp_path, rows[::-1], [0])


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_trunk_and_its_top_are_the_whole_backbone(tmp_path, architecture):
    model = load_backbone(read_recipe(write_task(tmp_path, architecture) / "recipe.toml"), tmp_path).model
    trunk, top = split_backbone(model, -1)
    for weights in top.parameters():  # As training does. The whole backbone must follow.
        weights.data += 0.01 * torch.randn_like(weights) * weights.requires_grad
    ids = torch.tensor([[2, 9, 8, 7, 12, 3]])
    types = torch.zeros_like(ids)
    joined = run_backbone(top, types, inputs_embeds=trunk(ids, types))
    assert torch.allclose(joined, run_backbone(model, types, input_ids=ids), atol=1e-5)


def test_the_reference_names_every_key_of_a_recipe():
    documented = set()
    for line in (Path(__file__).parents[2] / "docs/recipes.md").read_text(encoding="utf-8").splitlines():
        keys = re.findall(r"`([\w.]+)`", line.split("|")[1]) if line.startswith("| `") else []
        documented |= {keys[0].split(".")[0] + key if key.startswith(".") else key for key in keys}
    keys = set()
    for name, field in Recipe.model_fields.items():
        section = getattr((get_args(field.annotation) or [field.annotation])[0], "model_fields", None)
        keys |= {f"{name}.{key}" for key in section} if section else {name}
    assert keys - documented == set()


def test_class_weights():
    counts = torch.tensor([64.0, 32.0, 4.0])
    assert class_weights(counts, "balanced").tolist() == pytest.approx([100 / 192, 100 / 96, 100 / 12])
    capped = [1.25, 0.32**-0.5, 2.5]
    assert class_weights(counts, "sqrt").tolist() == pytest.approx(
        [3 * w / sum(capped) for w in capped], 1e-4
    )


@pytest.mark.parametrize(
    ("label", "settings", "expected"),
    [
        ("Explicit", Loss(), math.log(9)),
        ("Explicit", Loss(focal_gamma=2), (8 / 9) ** 2 * math.log(9)),
        ("Clear Non-Reply", Loss(), math.log(3)),
    ],
)
def test_the_loss_of_a_model_that_knows_nothing(label, settings, expected):
    objective = TaskLoss([Example(Exchange("q", "a"), {label: 1.0}, "")], EVASION, settings)
    assert objective(torch.tensor([0]), torch.zeros(1, 9)).item() == pytest.approx(expected)


def test_an_unsound_row_teaches_only_soundness():
    examples = [
        Example(Exchange("q", "a"), soundness={"not the reply": 1.0}),
        Example(Exchange("q", "a"), {"General": 1.0}),
    ]
    logits = torch.zeros(2, 12, requires_grad=True)
    loss = TaskLoss(examples, EVASION + SOUNDNESS, Loss(soundness_weight=0.5))(torch.tensor([0, 1]), logits)
    assert loss.tolist() == pytest.approx([0.5 * math.log(3), math.log(9) + 0.5 * math.log(3)])
    loss.sum().backward()
    assert not logits.grad[0, :9].any() and logits.grad[:, 9:].argmin(1).tolist() == [2, 0]


def test_the_focus_is_summed_by_passage():
    focus, passages = torch.tensor([[0.0, 0.2, 0.3, 0.5]]), torch.tensor([[-1, 0, 0, 1]])
    assert evidence_loss(focus, passages, torch.tensor([[0.0, 1.0, 0.0]])).item() == pytest.approx(
        math.log(2)
    )


def test_a_change_far_below_a_rounding_step_survives_on_average():
    chance = np.random.default_rng(0)
    steps, scale = round_rows(chance.normal(size=(64, 2000)))
    start = steps * scale
    assert np.array_equal(round_rows(round_stochastically(start, chance))[0], steps)
    moved = start + 0.05 * scale * (abs(steps) < 63)
    assert np.array_equal(round_rows(moved)[0], steps)
    assert (round_rows(round_stochastically(moved, chance))[0] - steps).mean() == pytest.approx(
        0.05, abs=0.005
    )


def test_the_lexicon_learns_labels_from_words_alone(rows, tmp_path):
    recipe = read_recipe(write_task(tmp_path) / "recipe.toml")
    tokeniser = Tokeniser(load_backbone(recipe, tmp_path).tokenizer, recipe.input)
    lexicon = fit_lexicon(
        recipe.model_copy(update={"decision": DecisionSettings(lexical_weight=1)}), rows, tokeniser
    )
    logits = [lexicon.logits(*tokeniser.passages(Exchange("Will you?", reply))) for reply in REPLIES.values()]
    assert [EVASION[each.argmax()] for each in logits] == list(REPLIES)
