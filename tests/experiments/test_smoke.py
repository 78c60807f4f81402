"""Both papers' whole grids at the smoke scale. Each is trained once, and later tests work on copies."""

import csv
import json
import os
import re
import shutil
import signal
import threading
from itertools import combinations

import numpy as np
import pytest
from distributed import LocalCluster
from scripted_llm import ScriptedLlm
from sklearn.metrics import f1_score
from typer.testing import CliRunner

from nonanswer.classifiers.loading import load_local
from nonanswer.cli.main import app
from nonanswer.errors import NonanswerError
from nonanswer.experiments import report
from nonanswer.experiments.reproduce import Reproduction, Request
from nonanswer.experiments.stand_ins import generated_rows

PARTS = {
    "kclarity": ([2, 3, 4, 6, 7, 8, 9, 10, 11, 12], [1, 3, 4]),
    "pfw": ([1, 2, 3, 4, 6, 7], [2, 3, 4]),
}


def smoke(paper, output, *options):
    return CliRunner().invoke(
        app, ["reproduce", paper, "--scale", "smoke", "-o", *map(str, [output, *options])]
    )


def cells(path):
    with path.open(encoding="utf-8") as file:
        return {(row["row"], row["column"]): row for row in csv.DictReader(file)}


def scores(folder, paper):
    return json.loads((folder / f"{paper}-smoke/scores.json").read_text())


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smoke")
    for paper in PARTS:
        result = smoke(paper, folder)
        assert result.exit_code == 0, (result.output, result.exception)
        assert "name this LLM with `--model llm:NAME`" in result.stderr
    return folder


@pytest.fixture
def copy(finished, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "draw", lambda *_: None)  # No test of a copy looks at a figure.
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(finished, tmp_path / "moved")


@pytest.mark.parametrize("paper", PARTS)
def test_every_table_and_figure_is_written_and_says_its_scale(finished, paper):
    folder, (tables, figures) = finished / f"{paper}-smoke", PARTS[paper]
    for number in tables:
        assert "Scale: smoke." in (folder / f"table-{number}.md").read_text(encoding="utf-8")
    text = (folder / "report.md").read_text(encoding="utf-8")
    assert text.count("Scale: smoke.") > len(tables) and text.count("tiny and not pretrained") == 1
    for number in figures:
        assert (folder / f"figure-{number}.png").read_bytes().startswith(b"\x89PNG")
    for path in folder.glob("*.csv"):
        for (row, _), cell in cells(path).items():
            assert cell["note"].startswith("Scale: smoke.")
            not_ours = row.startswith("Prior work") or "hidden" in row or "--model" in cell["skipped"]
            assert not_ours or row == "True labels" or np.isfinite(float(cell["mean"])), (path.name, cell)


def test_a_cell_is_the_mean_and_deviation_of_its_runs_beside_the_published_figure(finished):
    runs = scores(finished, "kclarity")["scores"]["deberta-base/test/evasion/f1_avg"]
    cell = cells(finished / "kclarity-smoke/table-3.csv")["DeBERTa-v3-base", "F1avg"]
    assert (float(cell["mean"]), float(cell["deviation"])) == pytest.approx(
        (np.mean(runs), np.std(runs, ddof=1)), abs=1e-6
    )
    assert (cell["runs"], cell["published_mean"], cell["published_deviation"]) == ("2", "0.314", "0.011")
    assert min(runs) > 0.3  # The generated task was learnt.


def test_the_packaged_models_stand_in_both_main_tables(finished):
    kclarity, pfw = (cells(finished / f"{paper}-smoke/table-3.csv") for paper in PARTS)
    test = generated_rows()[1]
    verdicts = load_local().classify(row.exchange for row in test)
    expected = f1_score([row.clarity for row in test], [v.clarity for v in verdicts], average="macro")
    shown = [kclarity["nonanswer default", "Clarity F1"], pfw["Test: nonanswer default", "Clarity (T1)"]]
    assert [float(cell["mean"]) for cell in shown] == pytest.approx([expected] * 2, abs=1e-5)
    assert kclarity["nonanswer large", "Clarity F1"]["skipped"] == "give `--model large`"


def test_shared_runs_are_trained_once_and_every_other_option_changes_the_model(finished):
    runs = scores(finished, "kclarity")["runs"] | scores(finished, "pfw")["runs"]
    assert runs["base"] == runs["large"] and set(runs["plain"]) < set(runs["v3-evasion"])
    paths = list((finished / "runs").glob("*.npz"))
    assert {path.name for path in paths} == set().union(*runs.values())
    logits = [np.load(path)["test_logits"] for path in paths]
    assert not any(np.array_equal(one, other) for one, other in combinations(logits, 2))


def test_the_adjustments_never_lose_on_their_own_rows_and_have_an_interval_on_the_test_set(finished):
    table = cells(finished / "pfw-smoke/table-4.csv")
    for row in ("Optuna weights, T1", "Class thresholds, T1", "Hierarchical mask, T2"):
        assert float(table[row, "On the rows fitted to"]["mean"]) >= 0
        tested = table[row, "Test set [95% paired interval]"]
        assert float(tested["low"]) <= float(tested["mean"]) <= float(tested["high"])


def test_finished_runs_survive_an_interruption_and_changed_ones_are_not_reused(copy):
    for name in scores(copy, "pfw")["runs"]["focal"]:
        (copy / "runs" / name).unlink()

    def stop(message):
        if message.startswith("Trained 1 of 2"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Reproduction(Request("pfw", "smoke", copy), stop).run()
    assert "16 runs, 1 to train" in smoke("pfw", copy, "--dry-run").stdout
    assert "16 runs, 16 to train" in smoke("pfw", copy, "--dry-run", "--recipe", "pfw-code").stdout


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(finished, copy, tmp_path):
    lost = scores(copy, "pfw")["runs"]["v3-evasion"] + scores(copy, "pfw")["runs"]["focal"]
    for name in lost:
        (copy / "runs" / name).unlink()
    killed, over = [], threading.Event()

    def kill_a_busy_worker():
        while not killed and not over.wait(0.005):
            busy = [each.pid for each in list(cluster.scheduler.workers.values()) if each.processing]
            if busy and any((copy / "runs").glob("*/checkpoint.pt")):
                os.kill(busy[0], signal.SIGKILL)
                killed.append(busy[0])

    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as cluster:
        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        result = smoke("pfw", copy, "--scheduler", cluster.scheduler_address)
        over.set()
    assert result.exit_code == 0 and killed, (result.output, result.exception)
    for name in lost:
        assert np.array_equal(
            *(np.load(folder / "runs" / name)["test_logits"] for folder in (copy, finished))
        )
    assert scores(copy, "pfw") == scores(finished, "pfw")


def test_table_4_has_a_row_for_each_llm_and_counts_failed_rows(copy):
    def script(call):
        return call.reply("Explicit") if call.body["model"] == "Qwen/Qwen3-8B" else "I would rather not."

    with ScriptedLlm(script) as server:
        options = ["--model", "llm:Qwen/Qwen3-8B", "--model", "llm:mute", "--base-url", server.url]
        estimate = smoke("kclarity", copy, *options, "--dry-run").stdout
        assert re.search(r"LLM mute at \S+: [1-8] calls", estimate) and not server.calls
        result = smoke("kclarity", copy, *options)
    assert isinstance(result.exception, NonanswerError) and "mute failed on 60 rows" in str(result.exception)
    table = cells(copy / "kclarity-smoke/table-4.csv")
    assert float(table["Qwen3-8B", "R"]["mean"]) == pytest.approx(1 / 3, abs=1e-5)
    assert table["Qwen3-8B", "R"]["published_mean"] == "0.350"
    assert (table["mute", "Failed rows"]["mean"], table["mute", "R"]["mean"]) == ("60.0", "")
    assert table["GPT-5.2", "R"]["skipped"]


def test_table_2_has_an_llms_shares_of_the_training_rows(copy):
    with ScriptedLlm(lambda call: call.reply("Clarification")) as server:
        assert smoke("pfw", copy, "--model", "llm:any", "--base-url", server.url).exit_code == 0
    assert {len(call.examples) for call in server.calls} == {5}
    table = cells(copy / "pfw-smoke/table-2.csv")
    assert [table["any", column]["mean"] for column in ("Explicit", "4 others")] == ["0.0", "100.0"]
