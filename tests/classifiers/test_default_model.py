"""The weights that ship."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path
from statistics import fmean

import pytest

from nonanswer.classifiers.loading import DEFAULT_MODEL, load_local
from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Exchange

ROOT = Path(__file__).parent.parent.parent
BACKGROUND = (
    "The river authority was founded after the flood, and it has grown with the town. "
    "Its engineers look after forty miles of embankment, and they walk every mile each spring. "
    "Many of their families have worked on the water for three generations, which says a good deal. "
)


@pytest.fixture(scope="module")
def model():
    return load_local()


def outcome(verdict):
    return verdict.clarity, verdict.evasion, verdict.probabilities, verdict.evidence


@pytest.mark.parametrize(
    ("answer", "evasion"),
    [
        ("Yes, I signed it on Monday.", "Explicit"),
        ("No comment.", "Declining to answer"),
        ("I don't know.", "Claims ignorance"),
        ("Sorry, which bill?", "Clarification"),
        ("Our football team has had a wonderful season.", "Dodging"),
    ],
)
def test_plain_replies(model, answer, evasion):
    assert model.classify([Exchange("Did you sign the bill?", answer)])[0].evasion == evasion


def test_the_plain_suite(model):
    cases = read_labelled(ROOT / "data/checks/plain.jsonl")
    verdicts = model.classify(case.exchange for case in cases)
    assert (
        fmean(verdict.clarity == case.clarity for verdict, case in zip(verdicts, cases, strict=True)) >= 0.9
    )


def test_a_reply_after_700_words_of_background_counts(model):
    question, preamble = "Will you sign the housing bill?", BACKGROUND * 16
    late, never = model.classify(
        [Exchange(question, preamble + "So yes, I will sign."), Exchange(question, preamble)]
    )
    assert (late.clarity, late.evidence, late.truncated) == ("Clear Reply", "So yes, I will sign.", False)
    assert never.clarity == "Ambivalent"


def test_a_result_depends_on_its_own_row_alone(model):
    exchanges = [case.exchange for case in read_labelled(ROOT / "data/checks/misleading.jsonl")[:6]]
    exchanges.append(Exchange("Who looks after the embankment?", BACKGROUND * 5))
    together = [outcome(verdict) for verdict in model.classify(exchanges)]
    assert [outcome(model.classify([exchange])[0]) for exchange in exchanges] == together
    for threads in (1, 3):
        assert [outcome(v) for v in load_local(threads=threads).classify(exchanges[::-1])] == together[::-1]


def test_a_speaker_tag_changes_nothing(model):
    answers = [
        f"{tag}We are looking at a range of options." for tag in ("", "MS. ROSS:  ", "\n\u00a0 ", "A. ")
    ]
    first, *others = map(
        outcome, model.classify(Exchange("Will you raise taxes?", answer) for answer in answers)
    )
    assert others == [first] * 3


def test_the_card_states_the_licence():
    card = (DEFAULT_MODEL / "README.md").read_text(encoding="utf-8")
    assert all(fact in card for fact in ("CC BY-NC-ND 4.0", "MIT", "non-commercial", "Human agreement"))


def test_the_wheel_is_small_and_runs_by_itself_without_torch(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 100e6
    with zipfile.ZipFile(wheel) as archive:
        assert max(entry.file_size for entry in archive.infolist()) < 50e6
        archive.extractall(tmp_path)

    program = """
import sys
sys.modules.update(torch=None, transformers=None, sklearn=None, openai=None, matplotlib=None)
import nonanswer, json, os
assert nonanswer.__file__.startswith(os.getcwd())
print(json.dumps([verdict.clarity for verdict in nonanswer.analyze(sys.argv[1])]))
"""
    command = [sys.executable, "-c", program, ROOT / "examples/briefing.txt"]
    printed = subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout
    assert {"Clear Reply", "Ambivalent", "Clear Non-Reply"} <= set(json.loads(printed))
