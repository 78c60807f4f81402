"""Masking, side tasks, LoRA and ensembles, from a recipe to a model that runs."""

import json
import shutil

import numpy as np
import pytest
import spacy
import torch
from toy import RECIPE, REPLIES, fit_task, toy_rows, write_rows, write_task

from nonanswer import errors
from nonanswer.classifiers.encoder.passages import passages
from nonanswer.classifiers.loading import load_local
from nonanswer.errors import NonanswerError
from nonanswer.records import Exchange
from nonanswer.taxonomy import CLARITY_OF
from nonanswer.training import run
from nonanswer.training.export.folder import write_model_files
from nonanswer.training.fit.fitting import fit
from nonanswer.training.model.backbone import load_backbone
from nonanswer.training.model.masking import load_masker
from nonanswer.training.model.tiny import write_tiny_backbone, write_tiny_recogniser
from nonanswer.training.recipe import Masking, read_recipe

EXCHANGES = [Exchange("Will you fund the clinic?", reply) for reply in REPLIES.values()]
MASKING = '[masking]\nkind = "aware"\nrecogniser = "names"\n'
DISTORTION = '[distortion]\ntable = "distortions.jsonl"\nembedder = "backbone"\n'
INTERMEDIATE = '[intermediate]\ntable = "hearings.jsonl"\nlabel_column = "Verdict"\nlearning_rate = 3e-3\n'


def write_side_tasks(folder, recipe, architecture="bert"):
    write_task(folder, architecture, recipe)
    hearings = [row | {"Verdict": "frank" if "Yes" in row["answer"] else "coy"} for row in toy_rows(54)]
    write_rows(folder / "hearings.jsonl", hearings)
    texts = [{"text": row["answer"], "distorted": "staff" in row["answer"]} for row in toy_rows(54)]
    write_rows(folder / "distortions.jsonl", texts)
    return folder


def test_a_masked_model_with_both_side_tasks_runs_from_its_folder_alone(tmp_path, monkeypatch):
    source = write_side_tasks(tmp_path / "source", RECIPE + MASKING + DISTORTION + INTERMEDIATE, "roberta")
    write_tiny_recogniser(source / "names", ["Ines Okafor", "Tom Okafor"])
    fitted = fit_task(source)
    write_model_files(fitted, tmp_path / "model").write(tmp_path / "model")
    (tmp_path / "model/README.md").touch()
    shutil.rmtree(source)

    named = Exchange("Will Ines Okafor fund the clinic?", "We met Tom Okafor this week. No comment.")
    exchanges = [named, Exchange(named.question, "Lovely weather.")]
    read = [
        " ".join(map(fitted.tokeniser.tokenizer.id_to_token, fitted.tokeniser(e).ids[0])) for e in exchanges
    ]
    assert (
        read[0].startswith("[CLS] [CD_HIGH] question : will [PERSON_1] fund") and "met [PERSON_2]" in read[0]
    )
    assert read[1].startswith("[CLS] [CD_LOW] question")

    model = load_local(tmp_path / "model")
    assert np.allclose(model.logits(exchanges), fitted.logits(exchanges), atol=1e-3)
    assert [verdict.evasion for verdict in model.classify(EXCHANGES)] == list(REPLIES)
    assert model.classify([named])[0].exchange == named

    assert json.loads((tmp_path / "model/manifest.json").read_text())["extras"] == ["masking"]
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    with pytest.raises(NonanswerError, match=r"pip install 'nonanswer\[masking\]'"):
        load_local(tmp_path / "model")


def test_the_runs_of_a_grid_share_the_recognisers_work(tmp_path, monkeypatch):
    write_tiny_recogniser(tmp_path / "names", ["Ines Okafor"])
    read, pipe = [], spacy.Language.pipe
    monkeypatch.setattr(spacy.Language, "pipe", lambda self, texts: read.extend(texts) or pipe(self, texts))

    def mask(kind):
        masker = load_masker(Masking(kind=kind, recogniser="names"), tmp_path)
        return masker([passages("Ask Ines Okafor.", clean=False)])[0][0].text

    assert [mask("naive"), mask("aware")] == ["Ask [PERSON].", "Ask [PERSON_1]."]
    assert read.count("Ask Ines Okafor.") == 1
    write_tiny_recogniser(tmp_path / "names", ["Tom Okafor", "Ask"])
    assert mask("naive") == "[PERSON] Ines Okafor."


def test_the_intermediate_task_shapes_the_model_and_a_changed_table_is_not_resumed(tmp_path):
    short = RECIPE.replace("epochs = 6", "epochs = 1")
    plain = fit_task(write_task(tmp_path, recipe=short), "plain").logits(EXCHANGES)
    first = fit_task(write_side_tasks(tmp_path, short + INTERMEDIATE)).logits(EXCHANGES)
    assert not np.allclose(plain, first, atol=1e-3)

    (tmp_path / "work/checkpoint.pt").unlink()  # As if killed between the two tasks.
    assert np.array_equal(fit_task(tmp_path).logits(EXCHANGES), first)
    table = tmp_path / "hearings.jsonl"
    table.write_text(table.read_text().replace("coy", "frank", 1))
    with pytest.raises(NonanswerError, match="another recipe or other data"):
        fit_task(tmp_path)


def test_lora_trains_only_adapters_and_is_merged_into_the_exported_decoder(tmp_path):
    recipe = RECIPE.replace("3e-3", "1e-2") + '[head]\npooling = "last"\n[lora]\nrank = 4\n'
    fitted = fit_task(write_task(tmp_path, "llama", recipe))
    trained = torch.load(tmp_path / "work/checkpoint.pt")["weights"]
    assert all("lora_" in name for name in trained if "backbone" in name)
    original = load_backbone(fitted.recipe, tmp_path).model.state_dict()
    merged = fitted.network.backbone.state_dict()
    assert merged.keys() == original.keys()
    assert not torch.equal(*(each["layers.0.mlp.up_proj.weight"] for each in (merged, original)))

    write_model_files(fitted, tmp_path / "model").write(tmp_path / "model")
    (tmp_path / "model/README.md").touch()
    assert [verdict.evasion for verdict in load_local(tmp_path / "model").classify(EXCHANGES)] == list(
        REPLIES
    )


def test_an_ensemble_of_two_debertas_resumes_and_runs(tmp_path, monkeypatch):
    ensemble = '[ensemble]\nseeds = [3]\nclarity_backbone.name = "second"\n'
    write_task(tmp_path, "deberta-v2", RECIPE + ensemble)
    write_tiny_backbone(tmp_path / "second", "deberta", REPLIES.values())
    arguments = (tmp_path / "recipe.toml", tmp_path / "data.jsonl", tmp_path / "model")
    begun = []

    def fit_or_stop(recipe, *rest, **options):
        begun.append(recipe.member_name)
        if len(begun) == 2:
            raise KeyboardInterrupt
        return fit(recipe, *rest, **options)

    monkeypatch.setattr(run, "fit", fit_or_stop)
    with pytest.raises(KeyboardInterrupt):
        run.train(*arguments)
    (tmp_path / "other.toml").write_text(RECIPE.replace("3e-3", "1e-3") + ensemble)
    with pytest.raises(NonanswerError, match="another recipe or other data"):
        run.train(tmp_path / "other.toml", *arguments[1:])
    run.train(*arguments)
    assert begun == ["evasion-seed3-fold0", "clarity-seed3-fold0", "clarity-seed3-fold0"]

    verdicts = load_local(tmp_path / "model").classify(EXCHANGES)
    assert [(verdict.evasion, verdict.clarity) for verdict in verdicts] == list(CLARITY_OF.items())
    card = (tmp_path / "model/README.md").read_text()
    assert "must not be used for" in card and "| Validation rows | 36 | 1.000 (1.00 to 1.00) |" in card

    shutil.rmtree(tmp_path / "model/clarity-seed3-fold0")
    with pytest.raises(NonanswerError, match="clarity-seed3-fold0 is missing"):
        load_local(tmp_path / "model")
    shutil.copytree(tmp_path / "model/evasion-seed3-fold0", tmp_path / "model/clarity-seed3-fold0")
    with pytest.raises(NonanswerError, match="is another model"):
        load_local(tmp_path / "model")


def test_an_ensemble_has_a_member_for_each_seed_and_fold(tmp_path):
    (tmp_path / "recipe.toml").write_text(RECIPE + "[ensemble]\nseeds = [1, 2]\nevery_fold = true\n")
    (panel,) = read_recipe(tmp_path / "recipe.toml").panels()
    assert [(m.seed, m.split.fold) for m in panel] == [(seed, fold) for seed in (1, 2) for fold in range(5)]


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        (MASKING + "[lora]\n", "embeddings must be trained"),
        (MASKING, "names: no spaCy pipeline"),
        ("[ensemble]\nseeds = [1, 1]\n", "each seed must be listed once"),
        (INTERMEDIATE.replace("Verdict", "Mood"), "no column called 'Mood'"),
        (
            INTERMEDIATE.replace("hearings", "distortions").replace("Verdict", "distorted"),
            "no question column",
        ),
        (DISTORTION.replace("distortions", "hearings"), "no column called 'text'"),
    ],
)
def test_a_mistake_in_an_option_is_named(tmp_path, addition, message):
    with pytest.raises(NonanswerError, match=message):
        fit_task(write_side_tasks(tmp_path, RECIPE + addition))
