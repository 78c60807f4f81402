import json
import shutil
from pathlib import Path

import pytest

from nonanswer.classifiers.loading import load_local
from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange

FORMAT_1 = Path(__file__).with_name("format_1")
"""A toy model that version 0.1.0 trained, and the verdicts that it gave there."""


def test_a_folder_of_format_1_gives_the_verdicts_that_it_gave():
    model = load_local(FORMAT_1 / "model")
    for old in map(json.loads, (FORMAT_1 / "verdicts.jsonl").read_text().splitlines()):
        [verdict] = model.classify([Exchange(old["question"], old["answer"], old["context"])])
        row = verdict.to_row()
        assert {name: row[name] for name in old} == old | {
            "confidence": pytest.approx(old["confidence"], abs=0.01)
        }
        assert verdict.truncated == (len(old["answer"].split()) > 30)


@pytest.fixture
def folder(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "model")


@pytest.mark.parametrize(
    "name", ["manifest.json", "model.onnx", "model-1.bin", "tokenizer.json", "README.md"]
)
def test_a_missing_part_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(NonanswerError, match=name):
        load_local(folder)


@pytest.mark.parametrize("name", ["manifest.json", "model.onnx", "model-1.bin", "tokenizer.json"])
def test_a_damaged_part_is_named(folder, name):
    data = (folder / name).read_bytes()
    (folder / name).write_bytes(data[:-40] + bytes(b ^ 1 for b in data[-40:]))
    with pytest.raises(NonanswerError, match=f"damaged: {name}"):
        load_local(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "Upgrade nonanswer"),
        ({"decision": {"labels": ["Yes", "No"]}}, "labels are not the taxonomy's"),
        ({"graphs": ["../elsewhere.onnx"]}, "graphs"),
        ({"checksums": {}}, "does not list all"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(folder, change, message):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(NonanswerError, match=message):
        load_local(folder)


@pytest.mark.parametrize("name", ["models/gone", "~gone"])
def test_a_mistyped_folder_is_a_short_message(cli, tmp_path, name):
    (tmp_path / "models").mkdir()
    result = cli("ask", "Will you?", "No.", "--model", name)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(f"nonanswer: {name}: no such model folder.")


def test_an_exchange_with_nothing_to_judge_gets_a_status_and_no_label(toy_model):
    exchanges = [
        Exchange("Will you fund", "No comment.", cut_off=True),
        Exchange("Will you fund the school?", " "),
        Exchange("", "No comment."),
        Exchange("Will you fund the school?", "No comment."),
    ]
    assert [(verdict.status, verdict.clarity) for verdict in load_local(toy_model).classify(exchanges)] == [
        ("cut_off", None),
        ("no_answer", None),
        ("no_question", None),
        ("classified", "Clear Non-Reply"),
    ]
