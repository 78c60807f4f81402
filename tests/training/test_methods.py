"""The recipes of `large` and `default` on tiny backbones, and going on from a trained model."""

import csv
import json
import lzma
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from toy import FILLER, REPLIES, toy_rows, write_rows, write_task
from typer.testing import CliRunner

from nonanswer.classifiers.encoder.inputs import Tokeniser
from nonanswer.classifiers.encoder.weights import read_weights
from nonanswer.classifiers.loading import DEFAULT_MODEL, LARGE_MODEL, find_model, load_local
from nonanswer.cli.main import app
from nonanswer.errors import NonanswerError
from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Exchange
from nonanswer.training.data.batches import TokenRows
from nonanswer.training.fit.fitting import fit
from nonanswer.training.model.backbone import load_backbone
from nonanswer.training.model.network import Network
from nonanswer.training.recipe import CONTINUE_RECIPE, choose_recipe, read_recipe
from nonanswer.training.run import train

RECIPES = Path(__file__).parents[2] / "recipes"
QUESTION, STATEMENT = "Will you fund the clinic?", "We met the staff."
EXCHANGES = [Exchange(QUESTION, f"{FILLER} {reply}", f"{FILLER} {QUESTION}") for reply in REPLIES.values()]
NOTICE = "meant for non-commercial use"


def write_speech(folder):
    """Tables laid out as the recipes expect."""
    rows = [
        row
        | {
            "context": f"{FILLER} {row['question']}",
            "evidence_start": row["answer"].index(REPLIES[row["evasion_label"]]),
            "second_choice": "General" if row["evasion_label"] == "Deflection" else None,
            "fault": None,
        }
        for row in toy_rows(108)
    ]
    faulty = [
        row | {"question": STATEMENT, "evasion_label": None, "fault": "not a question"} for row in rows[::4]
    ]
    speeches = [
        rows[2] | {"answer": f"{FILLER} " * 8, "url": str(i), "evidence_start": None} for i in range(4)
    ]
    write_rows(folder / "data.jsonl", rows + faulty + speeches)
    write_rows(
        folder / "written.jsonl", [row | {"answer": f"{row['answer']} {FILLER}"} for row in toy_rows(18)]
    )
    write_rows(folder / "unlabelled.jsonl", [{"question": e.question, "answer": e.answer} for e in EXCHANGES])
    turns = [{"text": f"{STATEMENT} {QUESTION}"}, {"text": "No comment."}]
    excerpt = {"turns": turns, "questions": [{"turn": 0, "start": 18, "end": 43, "replies": [1]}]}
    (folder / "exchanges-train.jsonl.xz").write_bytes(lzma.compress(json.dumps(excerpt).encode()))


def shrink(name, folder, architecture, **data):
    """The recipe as it ships, but for its sizes and file names."""
    write_speech(write_task(folder, architecture))
    settings = tomllib.loads((RECIPES / f"{name}.toml").read_text())
    settings["backbone"] = {**settings["backbone"], "name": "backbone"}
    del settings["backbone"]["revision"]
    settings["input"]["max_tokens"] = 96
    settings["data"] |= {"extra": ["written.jsonl"], "checks": ["written.jsonl"], "buried": 6, **data}
    settings["split"]["folds"] = 5
    settings["optimiser"] |= {
        "batch_size": 12,
        "learning_rate": 3e-3,
        "head_learning_rate": 3e-3,
        "epochs": 6,
    }
    return settings


def train_settings(settings, folder, **options):
    (folder / "recipe.toml").write_text(tomli_w.dumps(settings))
    return train(folder / "recipe.toml", folder / "data.jsonl", folder / "model", **options)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    return train_settings(shrink("large", folder, "modernbert"), folder)


@pytest.fixture(scope="module")
def default(tmp_path_factory, large):
    folder = tmp_path_factory.mktemp("default")
    settings = shrink("default", folder, "t5", unlabelled=["{data}/unlabelled.jsonl"], neighbours=9, varied=9)
    settings["teacher"]["model"] = str(large)
    people = [row | {"annotator1": row["evasion_label"]} for row in toy_rows(18)]
    return train_settings(settings, folder, test=write_rows(folder / "test.jsonl", people))


@pytest.mark.parametrize(("name", "packaged"), [("default", DEFAULT_MODEL), ("large", LARGE_MODEL)])
def test_a_recipe_has_the_backbone_input_and_outputs_of_its_packaged_model(name, packaged):
    recipe, manifest = (
        read_recipe(RECIPES / f"{name}.toml"),
        json.loads((packaged / "manifest.json").read_text()),
    )
    assert (recipe.backbone.name, recipe.backbone.revision) == (
        manifest["backbone"],
        manifest["backbone_revision"],
    )
    assert recipe.input == type(recipe.input)(**manifest["input"])
    assert list(recipe.head.labels) == manifest["decision"]["labels"]


@pytest.mark.parametrize("name", ["large", "default"])
def test_a_recipe_learns_the_labels_the_evidence_and_soundness(name, request):
    model = load_local(request.getfixturevalue(name))
    verdicts = model.classify(EXCHANGES)
    assert [(verdict.evasion, verdict.evidence) for verdict in verdicts] == list(REPLIES.items())
    assert min(verdict.soundness["sound"] for verdict in verdicts) > 0.5
    unsound = model.classify(replace(each, question=STATEMENT) for each in EXCHANGES)
    assert min(verdict.soundness["not a question"] for verdict in unsound) > 0.5
    probabilities = verdicts[list(REPLIES).index("Deflection")].probabilities
    assert sorted(REPLIES, key=probabilities.get)[-2] == "General"


@pytest.mark.parametrize(
    ("name", "fixed", "trained"),
    [
        ("large", "embeddings.tok_embeddings.weight", ["final_norm.weight", "layers.0.attn.Wqkv.weight"]),
        ("default", "shared.weight", ["encoder.block.0.layer.0.SelfAttention.q.weight"]),
    ],
)
def test_a_recipe_trains_all_but_the_embeddings(name, fixed, trained, request):
    folder = request.getfixturevalue(name)
    before = load_backbone(read_recipe(folder.parent / "recipe.toml"), folder.parent).model.state_dict()
    after = read_weights(folder)

    def change(key):
        return np.abs(after[key] - before[key].numpy()).max() / before[key].abs().max().item()

    assert change(fixed) <= 0.5 / 63 + 1e-6  # Half a rounding step.
    assert all(change(key) > (1e-3 if "norm" in key else 1 / 63) for key in trained)


@pytest.mark.parametrize("name", ["large", "default", "packaged"])
def test_weights_that_are_read_back_give_the_logits_of_the_graph(name, request):
    folder = DEFAULT_MODEL if name == "packaged" else request.getfixturevalue(name)
    recipe = read_recipe(CONTINUE_RECIPE, start_from=folder)
    start = load_backbone(recipe, folder)
    exchanges = [EXCHANGES[6], Exchange(QUESTION, "Yes indeed.")]
    rows = TokenRows(list(map(Tokeniser(start.tokenizer, recipe.input), exchanges)))
    logits = rows.logits(Network(start.model, recipe.head, start.head_weights), 1024).numpy()
    assert np.abs(logits - load_local(folder).logits(exchanges)).max() < 0.1 * logits.std()


def test_a_teacher_alone_can_teach_a_label(large, tmp_path):
    settings = shrink(
        "default", tmp_path, "t5", extra=[], unlabelled=["unlabelled.jsonl"], neighbours=0, varied=0
    )
    settings["teacher"]["model"] = str(large)
    settings["optimiser"]["epochs"] = 3
    write_rows(
        tmp_path / "unlabelled.jsonl", [{"question": QUESTION, "answer": e.answer} for e in EXCHANGES * 8]
    )
    (tmp_path / "recipe.toml").write_text(tomli_w.dumps(settings))
    rows = [row for row in read_labelled(tmp_path / "data.jsonl") if row.evasion in ("Explicit", "Dodging")]
    model = fit(
        read_recipe(tmp_path / "recipe.toml", tmp_path / "data.jsonl"), tmp_path, rows, tmp_path / "work"
    )
    assert model.logits(EXCHANGES)[:, :9].argmax(1).tolist() == list(range(9))


def test_a_card_keeps_people_and_model_labels_apart(default):
    card = (default / "README.md").read_text()
    people, models = (
        card.split("### Against people's labels")[1].split("\n## ")[0].split("### Against model labels")
    )
    assert "| Test set | 18 |" in people and "Validation" not in people and "Check" not in people
    assert (
        "| Validation rows |" in models and "| Check `written.jsonl` |" in models and "Test set" not in models
    )
    assert "taught by the model `large@" in card and NOTICE not in card


def write_results(model, path, change):
    """A results file for the toy rows, with `change(row)` in each row."""
    exchanges = [
        Exchange(row["question"], f"{row['answer']}" + " Staff." * (i // 36))
        for i, row in enumerate(toy_rows(72))
    ]
    rows = [
        row | change(row) for row in (verdict.to_row() for verdict in load_local(model).classify(exchanges))
    ]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def correct_values_matter(row):
    return {"corrected_evasion": "Dodging" if "Values" in row["answer"] else None}


def test_one_command_goes_on_from_a_model_on_corrected_rows(default, tmp_path):
    results = write_results(default, tmp_path / "results.csv", correct_values_matter)
    output = tmp_path / "my model"
    result = CliRunner().invoke(
        app, ["train", "--from", str(default), "--data", str(results), "-o", str(output)]
    )
    assert result.exit_code == 0, result.exception

    before, after = (load_local(each).classify(EXCHANGES) for each in (default, output))
    general = list(REPLIES).index("General")
    assert after[general].probabilities["Dodging"] > 2 * before[general].probabilities["Dodging"]
    assert [v.evasion for v in after if v is not after[general]] == [e for e in REPLIES if e != "General"]
    assert [v.soundness["sound"] for v in after] == pytest.approx(
        [v.soundness["sound"] for v in before], abs=0.05
    )
    assert after[0].model.startswith("my-model@")
    assert find_model(output)[1].decision == find_model(default)[1].decision
    card = (output / "README.md").read_text()
    assert "| Validation rows, before this training | 8 |" in card.split("### Against people's labels")[1]
    assert "started from the model `default@" in card and "Against model labels" not in card


def test_a_models_labels_are_learnt_only_on_request_and_corrections_win(default, tmp_path):
    def relabel(row):
        label = {"evasion": "Implicit", "model_labels": "Ambivalent > Implicit"}
        return correct_values_matter(row) | (label if "Half" in row["answer"] else {})

    untouched = write_results(default, tmp_path / "untouched.csv", lambda row: {})
    with pytest.raises(NonanswerError, match="--model-labels"):
        train(None, untouched, tmp_path / "model", start_from=default)

    results = write_results(default, tmp_path / "results.csv", relabel)
    output = train(None, results, tmp_path / "model", start_from=default, model_labels=True)
    before, after = (load_local(each).classify(EXCHANGES) for each in (default, output))
    for old, new in (("General", "Dodging"), ("Partial/half-answer", "Implicit")):
        number = list(REPLIES).index(old)
        assert after[number].probabilities[new] > 2 * before[number].probabilities[new]
    people, models = (output / "README.md").read_text().split("### Against model labels")
    assert "| Validation rows | 8 |" in people and "| Validation rows | 64 |" in models


def test_the_non_commercial_notice_passes_from_the_data_to_every_later_model(default, tmp_path):
    quick = {"name": "next", "optimiser": {"epochs": 1}, "export": {"int8": True, "min_agreement": 0}}
    bound = [row | {"url": f"https://www.presidency.ucsb.edu/{row['url']}"} for row in toy_rows(45)]
    steps = {
        "extra": {
            "start_from": str(default),
            "data": {"extra": [str(write_rows(tmp_path / "bound.jsonl", bound))]},
        },
        "continued": {"start_from": "../extra/model"},
        "taught": {"start_from": str(default), "teacher": {"model": "../continued/model"}},
    }
    for name, settings in steps.items():
        (tmp_path / name).mkdir()
        write_rows(tmp_path / name / "data.jsonl", toy_rows(45))
        assert NOTICE in (train_settings(quick | settings, tmp_path / name) / "README.md").read_text()
    shutil.rmtree(tmp_path / "taught/model")
    write_rows(tmp_path / "taught/data.jsonl", bound)
    card = (
        train_settings(quick | {"start_from": str(default)}, tmp_path / "taught") / "README.md"
    ).read_text()
    assert NOTICE in card and "### Against people's labels" in card


def test_modernbert_is_continued_too_in_smaller_steps(large, default, tmp_path):
    ours, t5s = (choose_recipe(None, ".", tmp_path, start)[0] for start in (large, default))
    assert ours.optimiser.learning_rate == pytest.approx(t5s.optimiser.learning_rate / 10)
    model = fit(
        ours, tmp_path, read_labelled(write_rows(tmp_path / "data.jsonl", toy_rows(9))), tmp_path / "work"
    )
    trained = {
        name.split(".")[2]
        for name, each in model.network.named_parameters()
        if each.requires_grad and ".layers." in name
    }
    assert trained == {"1", "2"}
    assert model.logits(EXCHANGES)[:, :9].argmax(1).tolist() == list(range(9))


def test_too_few_corrections_are_refused_at_once(default, tmp_path):
    data = write_rows(tmp_path / "data.jsonl", toy_rows(2))
    with pytest.raises(NonanswerError, match=r"labels for 2 answers\. Label at least 3"):
        train(None, data, tmp_path / "model", start_from=default)
