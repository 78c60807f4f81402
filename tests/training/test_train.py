import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from toy import FILLER, RECIPE, REPLIES, toy_rows, write_rows, write_task

from nonanswer.classifiers.loading import load_local
from nonanswer.errors import NonanswerError
from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Exchange
from nonanswer.training.fit import loop
from nonanswer.training.fit.fitting import fit
from nonanswer.training.recipe import read_recipe
from nonanswer.training.run import train

QUESTION = "Will you fund the clinic?"


def labels(model, answers):
    return [verdict.evasion for verdict in model.classify(Exchange(QUESTION, answer) for answer in answers)]


def fit_task(folder, work="work"):
    return fit(
        read_recipe(folder / "recipe.toml"), folder, read_labelled(folder / "data.jsonl"), folder / work
    )


def test_a_trained_folder_runs_and_has_learnt_the_task(toy_model):
    assert labels(load_local(toy_model), REPLIES.values()) == list(REPLIES)
    assert not toy_model.with_name("model.unfinished").exists()


def test_the_card_reports_the_run(toy_model):
    card = (toy_model / "README.md").read_text()
    assert "| Validation rows | 36 | 1.000 (1.00 to 1.00)" in card
    assert "must not be used for" in card
    assert "QEvasion" not in card


def test_a_folder_holds_no_path_of_the_machine_that_trained_it(toy_model):
    for path in toy_model.iterdir():
        assert b"site-packages" not in path.read_bytes()
        assert str(toy_model.parent).encode() not in path.read_bytes()


def test_a_trained_model_is_never_replaced(toy_model):
    with pytest.raises(NonanswerError, match="already exists"):
        train(toy_model.parent / "recipe.toml", toy_model.parent / "data.jsonl", toy_model)


def test_the_default_recipes_path_in_miniature(tmp_path):
    """A quantised T5 trunk, passage selection, evidence and the lexicon."""
    recipe = RECIPE.replace("dropout = 0.05", "dropout = 0.0\nfrozen_blocks = 1").replace(
        "[input]", '[input]\nlong_answers = "select"'
    )
    recipe += """
        [head]
        pooling = "spans"
        [data]
        extra = ["extra.jsonl"]
        buried = 60
        [loss]
        evidence_weight = 0.5
        labeller_bias = true
        [decision]
        lexical_weight = 0.2
        [export]
        int8 = true
    """
    write_task(tmp_path, "t5", recipe)
    write_rows(
        tmp_path / "extra.jsonl", [row | {"answer": f"Well , well , {row['answer']}"} for row in toy_rows()]
    )
    long_rows = [row | {"answer": f"{FILLER} " * 9 + row["answer"]} for row in toy_rows(45)]
    write_rows(tmp_path / "data.jsonl", toy_rows() + long_rows)
    train(tmp_path / "recipe.toml", tmp_path / "data.jsonl", tmp_path / "model")

    answer = f"{FILLER} " * 200 + "No comment."
    (verdict,) = load_local(tmp_path / "model").classify([Exchange(QUESTION, answer)])
    assert (verdict.evasion, verdict.evidence, verdict.truncated) == (
        "Declining to answer",
        "No comment.",
        False,
    )
    assert (tmp_path / "model" / "trunk-1.bin").exists()


def test_windows_and_joint_heads_read_the_end_of_a_long_answer(tmp_path):
    recipe = RECIPE.replace("[input]", '[input]\nlong_answers = "windows"') + '[head]\ntarget = "joint"\n'
    write_task(tmp_path, "roberta", recipe.replace("epochs = 6", "epochs = 10"))
    rows = [row | {"answer": f"{FILLER} " * (i % 11) + row["answer"]} for i, row in enumerate(toy_rows())]
    write_rows(tmp_path / "data.jsonl", rows)
    train(tmp_path / "recipe.toml", tmp_path / "data.jsonl", tmp_path / "model")
    answers = [f"{FILLER} " * 12 + reply for reply in REPLIES.values()]
    assert labels(load_local(tmp_path / "model"), answers) == list(REPLIES)


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path, monkeypatch):
    write_task(tmp_path, recipe=RECIPE.replace("epochs = 6", "epochs = 2"))
    exchanges = [Exchange(QUESTION, reply) for reply in REPLIES.values()]
    whole = fit_task(tmp_path, "whole").logits(exchanges)

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    step, taken = loop.Trainer._step, []

    def step_or_stop(self, batch, optimiser, number):
        taken.append(number)
        if len(taken) == 17:
            raise KeyboardInterrupt
        return step(self, batch, optimiser, number)

    monkeypatch.setattr(loop.Trainer, "_step", step_or_stop)
    with pytest.raises(KeyboardInterrupt):
        fit_task(tmp_path)
    assert np.array_equal(fit_task(tmp_path).logits(exchanges), whole)
    assert taken == [*range(17), *range(16, 24)]


def test_the_command_resumes_after_a_kill(tmp_path, cli):
    write_task(tmp_path, recipe=RECIPE.replace("epochs = 6", "epochs = 12"))
    arguments = ["train", "recipe.toml", "--data", "data.jsonl", "-o", "model"]
    with subprocess.Popen([sys.executable, "-m", "nonanswer", *arguments], cwd=tmp_path) as process:
        while process.poll() is None and not (tmp_path / "model.unfinished" / "checkpoint.pt").exists():
            time.sleep(0.02)
        process.kill()
    assert not (tmp_path / "model").exists()

    result = cli(*arguments)
    assert result.returncode == 0, result.stderr
    assert "Resuming from step" in result.stderr
    assert labels(load_local(tmp_path / "model"), REPLIES.values()) == list(REPLIES)


@pytest.mark.parametrize("change", ["recipe", "data"])
def test_a_changed_run_is_not_resumed(tmp_path, change):
    write_task(tmp_path, recipe=RECIPE.replace("epochs = 6", "epochs = 1"))
    fit_task(tmp_path)
    if change == "recipe":
        (tmp_path / "recipe.toml").write_text(RECIPE)
    else:
        write_rows(tmp_path / "data.jsonl", [toy_rows()[0] | {"evasion_label": "General"}, *toy_rows()[1:]])
    with pytest.raises(NonanswerError, match="another recipe or other data"):
        fit_task(tmp_path)


def test_a_run_resumes_after_its_backbone_has_moved(tmp_path):
    short = RECIPE.replace("epochs = 6", "epochs = 1")
    scores = fit_task(write_task(tmp_path, "electra", short)).epoch_scores
    (tmp_path / "backbone").rename(tmp_path / "moved")
    (tmp_path / "recipe.toml").write_text(short.replace('"backbone"', '"moved"'))
    assert fit_task(tmp_path).epoch_scores == scores


def test_early_stopping_ends_a_run_that_no_longer_gains(tmp_path):
    write_task(tmp_path, recipe=RECIPE.replace("epochs = 6", "epochs = 20\npatience = 2"))
    scores = fit_task(tmp_path).epoch_scores
    assert scores.index(max(scores)) == len(scores) - 3


def test_a_loss_that_is_not_a_number_stops_the_run(tmp_path):
    write_task(tmp_path, recipe=RECIPE.replace("3e-3", "1e30"))
    with pytest.raises(NonanswerError, match="stopped being a number"):
        fit_task(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("epochs", "epoch", "optimiser.epoch: Extra inputs"),
        ("max_tokens = 48", 'template = "{question}"', "must hold {answer} once"),
        ("[optimiser]", "[split]\nrefit = true\n[optimiser]\npatience = 2", "split.refit rules out"),
        ("[input]", "[data.shares]\nmain = [1]\n[input]", "one number for each of optimiser.epochs"),
        ("[input]", "[input", "not valid TOML"),
        ("max_tokens = 48", "max_tokens = 4800", "reads at most 520 tokens"),
        ("[input]", '[data]\nextra = ["gone.csv"]\n[input]', "gone.csv: the recipe names this file"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(toy_model, tmp_path, old, new, message):
    shutil.copytree(toy_model.parent, tmp_path, dirs_exist_ok=True)
    (tmp_path / "recipe.toml").write_text(RECIPE.replace(old, new))
    with pytest.raises(NonanswerError, match=message):
        fit_task(tmp_path)
