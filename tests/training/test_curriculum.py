"""Which examples each epoch trains on."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from toy import RECIPE, REPLIES, toy_rows, write_rows, write_task

from nonanswer.errors import NonanswerError
from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Exchange
from nonanswer.training.data.batches import TokenRows, make_batches, plan_epochs
from nonanswer.training.data.examples import Example
from nonanswer.training.fit import loop
from nonanswer.training.fit.fitting import fit
from nonanswer.training.recipe import Recipe, read_recipe

EXAMPLES = [
    Example(Exchange("Will you?", "Yes."), {"Explicit": 1.0}, source=source)
    for source in ["main"] * 10 + ["new_questions"] * 20 + ["extra"] * 30
]


def plan(**shares):
    return plan_epochs(EXAMPLES, Recipe(name="r", backbone={"name": "b"}, data={"shares": shares}))


def test_without_shares_every_epoch_has_every_example():
    assert plan() == [list(range(60))] * 3


def test_each_source_gives_each_epoch_its_share():
    epochs = plan(new_questions=[1, 0.25, 0], extra=[0, 0.5, 1])
    assert [Counter(EXAMPLES[i].source for i in set(epoch)) for epoch in epochs] == [
        {"main": 10, "new_questions": 20},
        {"main": 10, "new_questions": 5, "extra": 15},
        {"main": 10, "extra": 30},
    ]


def test_no_example_repeats_before_the_others_of_its_source_are_used():
    epochs = plan(main=[0, 0, 0], new_questions=[0, 0, 0], extra=[0.5, 0.3, 0.2])
    assert sorted(i for epoch in epochs for i in epoch) == list(range(30, 60))


def test_each_epoch_leaves_out_the_context_of_other_examples():
    recipe = Recipe(name="r", backbone={"name": "b"}, data={"context_dropout": 0.25})
    epochs = plan_epochs(EXAMPLES * 10, recipe)
    assert all([i % 600 for i in epoch] == list(range(600)) for epoch in epochs)
    first, second, _ = ({i for i in epoch if i >= 600} for epoch in epochs)
    assert 120 < len(first) < 180 and len(first & second) < 60


def test_batches_by_length_hold_every_row_once_and_need_little_padding():
    rows = TokenRows([SimpleNamespace(ids=np.zeros((1, length))) for length in range(200)])
    recipe = Recipe(name="r", backbone={"name": "b"}, optimiser={"batch_size": 8, "group_by_length": True})
    batches = make_batches(range(200), rows, recipe, 0)
    assert sorted(batches) == [list(range(start, start + 8)) for start in range(0, 200, 8)] != batches


def test_an_empty_epoch_is_refused():
    with pytest.raises(NonanswerError, match="epoch 2 nothing"):
        plan(main=[1, 0, 1], new_questions=[1, 0, 1], extra=[1, 0, 1])


def test_a_run_with_unequal_epochs_resumes_where_it_stopped(tmp_path, monkeypatch):
    shares = '[data]\nextra = ["extra.jsonl"]\nshares = { main = [0, 1, 1], extra = [1, 0.5, 0] }\n'
    write_task(tmp_path, recipe=RECIPE.replace("epochs = 6", "epochs = 3") + shares)
    write_rows(tmp_path / "extra.jsonl", toy_rows(48))
    recipe, rows = read_recipe(tmp_path / "recipe.toml"), read_labelled(tmp_path / "data.jsonl")
    exchanges = [Exchange("Will you fund the clinic?", reply) for reply in REPLIES.values()]
    step, batches = loop.Trainer.take_step, []

    def step_or_stop(self, batch, optimiser, number):
        if len(batches) == stop_at:
            raise KeyboardInterrupt
        batches.append(batch)
        return step(self, batch, optimiser, number)

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(loop.Trainer, "take_step", step_or_stop)
    stop_at = None
    whole = fit(recipe, tmp_path, rows, tmp_path / "whole")
    unbroken = batches.copy()
    assert sum(map(len, unbroken)) == 48 + 24 + 2 * len(whole.train)

    batches.clear()
    stop_at = len(unbroken) - 3
    with pytest.raises(KeyboardInterrupt):
        fit(recipe, tmp_path, rows, tmp_path / "broken")
    stop_at = None
    resumed = fit(recipe, tmp_path, rows, tmp_path / "broken")
    assert batches == unbroken
    assert np.array_equal(resumed.logits(exchanges), whole.logits(exchanges))
