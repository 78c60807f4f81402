"""A model that is trained on every row, and measured on folds."""

import pytest
from toy import FUSED, RECIPE, REPLIES, toy_rows, write_rows, write_task

from nonanswer.classifiers.loading import load_local
from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange
from nonanswer.training import run
from nonanswer.training.fit.estimate import describe_run
from nonanswer.training.fit.fitting import fit
from nonanswer.training.recipe import read_recipe
from nonanswer.training.run import train

REFIT = RECIPE.replace("dropout = 0.05", "dropout = 0.0\nfrozen_blocks = 1").replace(
    "epochs = 6", "epochs = 10"
) + (FUSED + "[split]\nfolds = 2\nrefit = true\n[decision]\nlexical_weight = 1.0\n")


def test_the_model_learns_from_every_interview_and_is_scored_only_on_rows_left_out(tmp_path, monkeypatch):
    write_task(tmp_path, "t5", REFIT)
    rows = [row for row in toy_rows() if row["evasion_label"] != "Clarification"]
    # One interview alone shows this label, so the fold that leaves it out cannot get it right.
    lone = [row | {"url": "lone"} for row in toy_rows() if row["evasion_label"] == "Clarification"]
    write_rows(tmp_path / "data.jsonl", rows + lone)
    arguments = (tmp_path / "recipe.toml", tmp_path / "data.jsonl", tmp_path / "model")
    begun = []

    def fit_or_stop(recipe, *rest, **options):
        begun.append(recipe.member_name)
        if len(begun) == 2:
            raise KeyboardInterrupt
        return fit(recipe, *rest, **options)

    monkeypatch.setattr(run, "fit", fit_or_stop)
    with pytest.raises(KeyboardInterrupt):
        train(*arguments)
    (tmp_path / "other.toml").write_text(REFIT.replace("3e-3", "1e-3"))
    with pytest.raises(NonanswerError, match="another recipe or other data"):
        train(tmp_path / "other.toml", *arguments[1:])
    train(*arguments)
    assert begun == ["evasion-seed0-" + rows for rows in ("fold0", "fold1", "fold1", "all")]

    exchanges = [Exchange("Will you fund the clinic?", reply) for reply in REPLIES.values()]
    assert [verdict.evasion for verdict in load_local(tmp_path / "model").classify(exchanges)] == list(
        REPLIES
    )
    card = (tmp_path / "model/README.md").read_text()
    assert "| Rows of the main data trained on | 180 |" in card
    assert "| Validation rows | 180 |" in card
    assert "| Clarification | 20 | 0 |" in card


def test_a_dry_run_lists_the_folds_and_the_model(tmp_path):
    (tmp_path / "recipe.toml").write_text(REFIT)
    lines = describe_run(read_recipe(tmp_path / "recipe.toml"), 180, 0).splitlines()
    assert [line.split()[0] for line in lines[:-1]] == [
        f"evasion-seed0-{rows}" for rows in ("fold0", "fold1", "all")
    ]
