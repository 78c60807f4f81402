"""What the grids hold, and the studies, without training anything."""

import re
from pathlib import Path

import huggingface_hub.constants
import numpy as np
import pyarrow.parquet
import pytest
from sklearn.metrics import f1_score
from toy import REPLIES, toy_rows, write_rows
from typer.testing import CliRunner

from nonanswer.cli.main import app
from nonanswer.errors import NonanswerError
from nonanswer.experiments import post_hoc, report
from nonanswer.experiments.baselines import score_baselines
from nonanswer.experiments.data import Dataset, DataSource, describe_data
from nonanswer.experiments.figures import size_curve
from nonanswer.experiments.paper import RECIPES, read_paper
from nonanswer.experiments.post_hoc import cross_validate_adjustment, paired_gains
from nonanswer.experiments.report import write_recipes
from nonanswer.experiments.reproduce import Reproduction, Request
from nonanswer.experiments.runs import SystemRuns
from nonanswer.experiments.scores import Score
from nonanswer.experiments.stand_ins import generated_rows
from nonanswer.experiments.tables import fill_table
from nonanswer.records import Labelled
from nonanswer.taxonomy import EVASION
from nonanswer.training.fit.runs import Run
from nonanswer.training.model.tiny import write_tiny_backbone
from nonanswer.training.recipe import read_recipe

ROOT = Path(__file__).parents[2]
ALL_INPUTS = dict.fromkeys(("recogniser", "intermediate", "distortions"), ROOT)


def grid(paper, scale, folder):
    return Reproduction(Request(paper, scale, folder, inputs=ALL_INPUTS), print).grid


def test_the_paper_scale_has_the_published_settings(tmp_path):
    systems = grid("kclarity", "paper", tmp_path).systems
    large = systems["large"]
    assert (large.backbone.name, large.ensemble.seeds) == ("FacebookAI/roberta-large", (13, 21, 42))
    assert (large.input.max_tokens, large.optimiser.epochs, large.optimiser.patience) == (512, 20, 5)
    assert [name for name, system in systems.items() if system.intermediate] == ["intermediate"]
    assert (large.optimiser.learning_rate, large.optimiser.batch_size) == (2e-5, 32)

    pfw = grid("pfw", "paper", tmp_path)
    assert len(pfw.runs) == 3 * 50 + 2 * 5
    settings = {(run.input.max_tokens, run.optimiser.learning_rate, run.optimiser.epochs) for run in pfw.runs}
    assert settings == {(512, 2e-5, 3)}


def test_each_system_is_written_as_a_recipe_that_train_takes(tmp_path):
    systems = grid("kclarity", "paper", tmp_path).systems
    write_recipes(systems, tmp_path)
    for name, system in systems.items():
        assert read_recipe(tmp_path / f"recipes/{name}.toml") == system.model_copy(update={"name": name})


def test_another_recipe_has_a_report_of_its_own(tmp_path):
    requests = [Request("pfw", "small", tmp_path, recipe=name) for name in (None, "pfw-code")]
    assert [Reproduction(each, print).folder.name for each in requests] == ["pfw-small", "pfw-code-small"]


def test_a_dry_run_needs_no_data_writes_nothing_and_lists_what_it_skips(cli, tmp_path):
    result = cli("reproduce", "kclarity", "--scale", "paper", "--dry-run", "-o", "out")
    assert "roberta-large  seed 13, fold 0, for large, large-five" in result.stdout, result.stderr
    assert "Skipped intermediate: give `--intermediate FILE`." in result.stdout
    assert not any(tmp_path.iterdir())


def test_only_the_chosen_systems_are_listed_to_train(tmp_path):
    lines = Reproduction(Request("kclarity", "paper", tmp_path, only=["base", "sqrt"]), print).dry_run()
    assert {line.rpartition(", for ")[2] for line in lines if ", for " in line} == {"base", "sqrt"}
    assert lines[-2].startswith("6 runs, 6 to train")


def test_a_missing_backbone_is_skipped_and_a_changed_one_is_trained_again(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    for split in ("train", "test"):
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(toy_rows(27)), tmp_path / f"{split}.parquet")
    monkeypatch.setattr(report, "draw", lambda *_: None)

    def run_at(commit, *only):
        cached = tmp_path / "hub/models--sentence-transformers--paraphrase-MiniLM-L3-v2"
        write_tiny_backbone(cached / "snapshots" / commit, "bert", REPLIES.values())
        (cached / "refs").mkdir(exist_ok=True)
        (cached / "refs/main").write_text(commit)
        said = []
        skipped = Reproduction(
            Request("pfw", "small", tmp_path / "out", tmp_path, only=only), said.append
        ).run()
        return "\n".join(said + skipped)

    said = run_at("a" * 40, "plain", "xlarge-clarity")
    assert "3 runs, 3 to train" in said
    assert re.search(
        r"table-4 \(Ensemble, T1.*ms-marco-MiniLM-L2-v2: this backbone could not be loaded", said
    )
    assert "table-7 (Focal, gamma 2, Class-weighted): not chosen with `--only`." in said
    assert "3 runs, 0 to train" in run_at("a" * 40, "xlarge-clarity")  # Finished systems stay in the report.
    assert "3 runs, 3 to train" in run_at("b" * 40, "plain")


def test_a_cell_whose_input_was_not_given_is_skipped():
    rows = fill_table(read_paper("kclarity").tables["appendix-g"], {}, {"distortion": "give it"}, {})
    assert [cells[0].ours for cells in rows] == ["", "", "skipped"]


@pytest.mark.parametrize(
    "path", [*RECIPES.iterdir(), *(ROOT / "recipes").glob("*.toml")], ids=lambda p: p.stem
)
def test_train_lists_the_models_of_each_recipe_that_ships(path, tmp_path):
    data = write_rows(tmp_path / "data.jsonl", toy_rows(9))
    result = CliRunner().invoke(app, ["train", str(path), "--data", str(data), "-o", "none", "--dry-run"])
    models = {"kclarity": 5, "pfw": 100, "pfw-code": 100}
    assert result.stdout.count("-seed") == models.get(path.stem, 1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"data": ROOT}, "train.parquet: no such file"),
        ({"models": ["gpt"]}, "--model llm:gpt"),
        ({"only": ["huge"]}, "no such system. Choose from: xlarge-clarity, "),
        ({"llm_options": {"workers": 2}}, "--workers is for an LLM"),
        ({"inputs": {"distortions": Path("gone.csv")}}, "--distortions gone.csv: no such file"),
        ({"recipe": "kclarity"}, "every_fold = true"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(changes, message, tmp_path):
    with pytest.raises(NonanswerError, match=message):
        Reproduction(Request("pfw", "smoke", tmp_path, **changes), print).run()
    assert not any(tmp_path.iterdir())


def test_a_row_without_a_label_is_refused_and_not_dropped(tmp_path):
    rows = toy_rows(9)
    for split in ("train", "test"):
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / f"{split}.parquet")
        rows[3]["evasion_label"] = ""
    with pytest.raises(NonanswerError, match=r"test\.parquet, row 4: this row lacks"):
        DataSource(tmp_path, generated=False).read()


def test_qevasions_statistics_are_the_published_ones(shared):
    scores = describe_data(DataSource(shared / "data/qevasion", generated=False).read())
    tables = [*read_paper("kclarity").tables.values(), *read_paper("pfw").tables.values()]
    cells = [cell for table in tables for row in fill_table(table, scores, {}, {}) for cell in row]
    compared = [cell for cell in cells if cell.score and cell.published]
    assert len(compared) == 45
    # The paper's "4 others" is 100 less five rounded shares.
    assert [(cell.column, cell.ours) for cell in compared if cell.ours != cell.published] == [
        ("4 others", "21.4")
    ]


def test_out_of_fold_rows_are_judged_only_by_runs_that_held_them_out():
    data = Dataset(*generated_rows())
    system = read_recipe(RECIPES / "pfw.toml")
    truth = np.eye(9)[[EVASION.index(row.evasion) for row in data.train]]
    noise = np.random.default_rng(0)
    runs = []
    for member in system.panels()[0]:
        held = list(range(member.split.fold, len(truth), 5))
        runs.append(Run(member, held, truth[held] + noise.normal(0, 0.6, (len(held), 9)), np.zeros((60, 9))))
    outcome = SystemRuns(system, runs, data)
    curve, scores = size_curve(outcome).mean(0), outcome.scores("s")
    assert curve[0] == pytest.approx(scores["s/fold/evasion/f1"].mean, abs=0.1) and curve[0] < 0.6
    each_seed = [post_hoc.quick_f1(logits, truth.argmax(1)) for logits in outcome.logits_by_seed]
    assert curve[0] == pytest.approx(np.mean(each_seed))
    assert curve[-1] == pytest.approx(scores["s/oof/evasion/f1"].mean) and curve[-1] > 0.95


def test_the_baselines_find_the_commonest_label_and_the_words_that_give_one_away():
    rows, _ = generated_rows()
    scores = score_baselines([*rows, *(row for row in rows if row.evasion == "Explicit")])
    share = scores["majority/oof/evasion/acc_match"].mean
    assert scores["majority/oof/evasion/explicit/recall"].mean == 1
    assert scores["majority/oof/evasion/f1"].mean == pytest.approx(2 * share / (1 + share) / 9)
    assert scores["tfidf/oof/evasion/f1"].mean > 0.7


def test_a_test_gain_is_paired():
    _, gold = generated_rows()
    half_right = [Labelled(row.exchange, row.clarity if i % 2 else None, None) for i, row in enumerate(gold)]
    assert paired_gains("s", half_right, [half_right], gold)["s/test/f1/gain"] == Score((0,), (0, 0))
    right = [Labelled(row.exchange, row.clarity, None) for row in gold]
    gain = paired_gains("s", right, [right, half_right], gold)["s/test/accuracy/gain"]
    assert gain.mean == pytest.approx(0.25) and 0 < gain.interval[0] <= 0.25 <= gain.interval[1] < 0.5


def test_the_quick_score_is_macro_f1():
    chance = np.random.default_rng(0)
    logits, gold = chance.normal(size=(12, 9)), chance.integers(6, size=12)
    assert post_hoc.quick_f1(logits, gold) == pytest.approx(f1_score(gold, logits.argmax(1), average="macro"))


GOLD = np.arange(90) % 3
RIGHT, WRONG = np.eye(3)[GOLD], np.eye(3)[(GOLD + 1) % 3]


@pytest.mark.parametrize(
    ("adjustment", "inputs"),
    [
        (post_hoc.weight_systems(2, trials=12), np.stack([WRONG, RIGHT], axis=1)),
        (post_hoc.shift_thresholds(3), RIGHT + np.array([1.5, 0, 0])),
        (post_hoc.mask_by_clarity(3, 3), np.hstack([9 * RIGHT, WRONG])),
    ],
)
def test_an_adjustment_finds_a_real_fault(adjustment, inputs):
    assert cross_validate_adjustment(adjustment, inputs, GOLD, np.arange(90) % 2) == 1


def test_cross_validation_takes_away_a_gain_that_was_only_noise():
    chance = np.random.default_rng(0)
    inputs, gold, mask = (
        chance.normal(size=(180, 12)),
        chance.integers(9, size=180),
        post_hoc.mask_by_clarity(3, 9),
    )
    fitted = post_hoc.quick_f1(mask.apply(mask.fit(inputs, gold), inputs), gold)
    assert cross_validate_adjustment(mask, inputs, gold, np.arange(180) % 2) < 0.15 < fitted
