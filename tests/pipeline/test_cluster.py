"""A real Dask cluster of two worker processes on 127.0.0.1."""

import os
import signal
import socket
from pathlib import Path

import pytest
from distributed import LocalCluster
from keywords import PAIRS, Keywords, write_csv

import nonanswer
from nonanswer.pipeline import executors
from nonanswer.pipeline.labelling import OnWorker

ROWS = [PAIRS[n % 3] | {"question": f"Is pier {n} safe?", "town": str(n)} for n in range(200)]
ON_LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    # With no dashboard, the scheduler still serves its health pages, by default on every interface.
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    with LocalCluster(n_workers=2, threads_per_worker=1, local_directory=folder, **ON_LOOPBACK) as cluster:
        yield cluster


def test_the_command_gives_the_same_file_on_a_cluster(cluster, cli):
    write_csv(Path("a.csv"), ROWS[:6])
    here = cli("analyze", "a.csv", "-o", "here.csv")
    there = cli("analyze", "a.csv", "-o", "there.csv", "--scheduler", cluster.scheduler_address)
    assert (here.returncode, there.returncode) == (0, 0), there.stderr
    assert Path("here.csv").read_bytes() == Path("there.csv").read_bytes()


def test_a_worker_with_another_model_is_refused(cluster):
    with (
        pytest.raises(nonanswer.NonanswerError, match="different model"),
        executors.open_executor(cluster.scheduler_address) as executor,
    ):
        executor.submit(OnWorker(Keywords, "another", "run"), []).result()


def test_the_results_are_the_same_when_a_worker_is_killed_in_the_middle_of_a_batch(cluster, tmp_path):
    class Fatal(Keywords):
        def judge(self, exchanges):
            (tmp_path / f"{os.getpid()}.pid").touch()
            if any("pier 100" in each.question for each in exchanges) and not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return super().judge(exchanges)

    found = nonanswer.analyze(ROWS, Fatal(), scheduler=cluster.scheduler_address)
    workers = {int(path.stem) for path in tmp_path.glob("*.pid")}
    assert (tmp_path / "killed").exists() and len(workers) >= 2 and os.getpid() not in workers
    assert found == nonanswer.analyze(ROWS, Keywords())


def test_a_cluster_that_stops_midway_is_named(monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 2)
    with (
        LocalCluster(n_workers=0, **ON_LOOPBACK) as empty,
        pytest.raises(nonanswer.NonanswerError, match="the cluster stopped"),
        executors.open_executor(empty.scheduler_address) as executor,
    ):
        waiting = executor.submit(abs, -1)
        empty.close()
        waiting.result(timeout=30)


def test_a_scheduler_that_does_not_answer_is_named(analyze, monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        run = analyze(write_csv(Path("a.csv"), PAIRS), "--scheduler", address)
    assert run.code == 1 and f"{address}: no Dask scheduler" in run.err
