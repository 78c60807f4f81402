import json

import pytest
from typer.testing import CliRunner

from nonanswer.cli.main import app
from nonanswer.errors import NonanswerError


@pytest.fixture
def curve(tmp_path, monkeypatch):
    """The local model is wrong on its two least confident rows; the LLM fails the most confident one."""
    monkeypatch.chdir(tmp_path)
    files = {
        "gold.csv": "id,evasion\na,Explicit\nb,Dodging\nc,General\nd,Clarification\n",
        "local.csv": "id,evasion,Confidence\na,Explicit,0.9\nb,Explicit,0.4\n"
        "c,Dodging,0.5\nd,Clarification,0.7\n",
        "llm.csv": "id,evasion\nd,Clarification\nc,General\nb,Dodging\na,\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    command = ["cascade-curve", "--gold", "gold.csv"]
    return lambda *more: CliRunner().invoke(app, [*command, *more], catch_exceptions=False).stdout


def test_the_least_confident_rows_go_first_and_a_failed_row_is_wrong(curve):
    points = json.loads(curve("local.csv", "llm.csv", "--json"))[::5]
    assert [list(point.values()) for point in points] == [
        [0, 0, 0.4, 0, 0.75, 0.5],
        [0.25, 1, 0.5, 0, 1, 0.75],
        [0.5, 2, 0.7, 0, 1, 1],
        [0.75, 3, 0.9, 0, 1, 1],
        [1, 4, None, 1, 0.75, 0.75],
    ]


def test_the_curve_is_printed_and_plotted(curve, tmp_path):
    table = curve("local.csv", "llm.csv", "-o", "curve.svg")
    assert ["50%", "2", "0.7000", "0", "1.000", "1.000"] in [line.split() for line in table.splitlines()]
    assert "Share of rows sent" in (tmp_path / "curve.svg").read_text()


def test_files_in_the_wrong_order_are_refused(curve):
    with pytest.raises(NonanswerError, match="local model's results first"):
        curve("llm.csv", "local.csv")
