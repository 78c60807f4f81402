import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data and transcripts, which the project does not redistribute."""
    folder = ROOT / os.environ.get("NONANSWER_SHARED", "../shared")
    if not (folder / "transcripts").is_dir():
        pytest.skip(f"no third-party data at {folder}; set NONANSWER_SHARED")
    return folder.resolve()


@pytest.fixture(scope="module")
def browser():
    """A real Chromium."""
    from playwright.sync_api import expect, sync_playwright

    executable = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if executable is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("no chromium or google-chrome on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def cli(tmp_path):
    """Run the real command line in a scratch folder, with a cache folder of its own."""

    def run(*arguments, stdin=None, env=None):
        return subprocess.run(
            [sys.executable, "-m", "nonanswer", *map(str, arguments)],
            cwd=tmp_path,
            input=stdin,
            env=os.environ | {"NONANSWER_CACHE": str(tmp_path / ".cache")} | (env or {}),
            capture_output=True,
            encoding="utf-8",
        )

    return run


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory):
    """The folder of a tiny model, really trained on the task in toy.py. Copy it before changing it."""
    from toy import write_task

    from nonanswer.training.run import train

    folder = write_task(tmp_path_factory.mktemp("toy"))
    train(folder / "recipe.toml", folder / "data.jsonl", folder / "model")
    return folder / "model"
