import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from toy import FILLER, FUSED, RECIPE, REPLIES, fit_task, toy_rows, train_task, write_rows, write_task
from typer.testing import CliRunner

from nonanswer.classifiers.loading import load_local
from nonanswer.cli.main import app
from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange
from nonanswer.training.export import folder
from nonanswer.training.fit import loop
from nonanswer.training.run import train

QUESTION = "Will you fund the clinic?"


def labels(model, answers):
    return [verdict.evasion for verdict in model.classify(Exchange(QUESTION, answer) for answer in answers)]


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


def test_frozen_blocks_passage_selection_and_the_lexicon(tmp_path):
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
        True,
    )


def test_windows_and_joint_heads_read_the_end_of_a_long_answer(tmp_path):
    """Through a T5 that is traced and then quantised."""
    recipe = RECIPE.replace("[input]", '[input]\nlong_answers = "windows"') + FUSED.replace(
        "[head]", '[head]\ntarget = "joint"'
    )
    write_task(tmp_path, "t5", recipe.replace("epochs = 6", "epochs = 10"))
    rows = [row | {"answer": f"{FILLER} " * (i % 11) + row["answer"]} for i, row in enumerate(toy_rows())]
    write_rows(tmp_path / "data.jsonl", rows)
    train(tmp_path / "recipe.toml", tmp_path / "data.jsonl", tmp_path / "model")
    answers = [f"{FILLER} " * 12 + reply for reply in REPLIES.values()]
    assert labels(load_local(tmp_path / "model"), answers) == list(REPLIES)


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path, monkeypatch):
    write_task(tmp_path, recipe=RECIPE.replace("epochs = 6", "epochs = 2\npatience = 2"))
    exchanges = [Exchange(QUESTION, reply) for reply in REPLIES.values()]
    whole = fit_task(tmp_path, "whole").logits(exchanges)

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    step, taken = loop.Trainer.take_step, []

    def step_or_stop(self, batch, optimiser, number):
        taken.append(number)
        if len(taken) == 17:
            raise KeyboardInterrupt
        return step(self, batch, optimiser, number)

    monkeypatch.setattr(loop.Trainer, "take_step", step_or_stop)
    with pytest.raises(KeyboardInterrupt):
        fit_task(tmp_path)
    assert np.array_equal(fit_task(tmp_path).logits(exchanges), whole)
    assert taken == [*range(17), *range(16, 24)]


def test_the_command_resumes_after_a_kill(tmp_path, monkeypatch, caplog):
    write_task(tmp_path, "t5", RECIPE.replace("epochs = 6", "epochs = 4") + FUSED)
    arguments = ["train", "recipe.toml", "--data", "data.jsonl", "-o", "model"]
    with subprocess.Popen([sys.executable, "-m", "nonanswer", *arguments], cwd=tmp_path) as process:
        while process.poll() is None and not any(tmp_path.glob("model.unfinished/*/checkpoint.pt")):
            time.sleep(0.02)
        process.kill()
    assert not (tmp_path / "model").exists()

    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.exception
    assert "Resuming from step" in caplog.text
    assert labels(load_local(tmp_path / "model"), REPLIES.values()) == list(REPLIES)


def test_a_run_whose_export_fails_is_kept_and_not_trained_again(tmp_path, monkeypatch):
    write_task(tmp_path, "t5", RECIPE.replace("epochs = 6", "epochs = 3") + FUSED)

    def fail(*_):
        raise RuntimeError("no room for the graph")

    with (
        monkeypatch.context() as patch,
        pytest.raises(NonanswerError, match=r"kept in .* no room for the graph"),
    ):
        patch.setattr(folder, "write_fused", fail)
        train_task(tmp_path)
    monkeypatch.setattr(loop.Trainer, "take_step", fail)
    with (tmp_path / "recipe.toml").open("a") as recipe:
        recipe.write("min_agreement = 0.9\n")
    assert labels(load_local(train_task(tmp_path)), REPLIES.values()) == list(REPLIES)


def test_a_mistake_before_training_leaves_nothing_behind(tmp_path):
    write_task(tmp_path, recipe=RECIPE.replace("max_tokens = 48", "max_tokens = 4800"))
    with pytest.raises(NonanswerError, match="reads at most 520 tokens"):
        train_task(tmp_path)
    assert not list(tmp_path.glob("model*"))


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
    model = fit_task(tmp_path)
    best = model.epoch_scores.index(max(model.epoch_scores)) + 1
    assert best == len(model.epoch_scores) - 2

    (kept,) = (tmp_path / "work").glob("best-*.pt")
    weights = [torch.load(kept), torch.load(tmp_path / "work/checkpoint.pt")["weights"]]
    is_final = [
        torch.equal(each["network.classify.weight"], model.network.classify.weight) for each in weights
    ]
    assert (kept.name, is_final) == (f"best-{best}.pt", [True, False])


def test_a_loss_that_is_not_a_number_stops_the_run(tmp_path):
    write_task(tmp_path, recipe=RECIPE.replace("3e-3", "1e30"))
    with pytest.raises(NonanswerError, match=r"stopped being a number at step [23]"):
        fit_task(tmp_path)
    assert not (tmp_path / "work/checkpoint.pt").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("epochs", "epoch", "optimiser.epoch: Extra inputs"),
        ("max_tokens = 48", 'template = "{question}"', "must hold {answer} once"),
        ("[optimiser]", "[split]\nrefit = true\n[optimiser]\npatience = 2", "split.refit rules out"),
        ("[input]", "[data.shares]\nmain = [1]\n[input]", "one number for each of optimiser.epochs"),
        ("[input]", "[input", "not valid TOML"),
        ("[input]", "[data]\nvaried = 5\n[input]", r"need a \[teacher\]"),
        ("[input]", '[teacher]\nmodel = "model"\n[input]', "model: this model's weights cannot be read back"),
        ("[input]", '[data]\nextra = ["gone.csv"]\n[input]', "gone.csv: the recipe names this file"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(toy_model, tmp_path, old, new, message):
    shutil.copytree(toy_model.parent, tmp_path, dirs_exist_ok=True)
    (tmp_path / "recipe.toml").write_text(RECIPE.replace(old, new))
    with pytest.raises(NonanswerError, match=message):
        fit_task(tmp_path)
