import sys
from functools import partial
from types import SimpleNamespace

import pytest
from keywords import Keywords

from nonanswer.cli.main import main


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path / ".cache"))


@pytest.fixture
def analyze(command):
    return partial(command, "analyze")


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `nonanswer` in this process, with the keyword classifier for a model."""

    def run(*arguments, model=None):
        model = model or Keywords()
        monkeypatch.setattr("nonanswer.pipeline.analysis.load", lambda *_, **__: model)
        monkeypatch.setattr(sys, "argv", ["nonanswer", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code or 0
        if isinstance(code, str):
            code, err = 1, err + code
        return SimpleNamespace(code=code, out=out, err=err, judged=model.judged)

    return run
