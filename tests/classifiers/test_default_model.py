"""The weights that ship."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path
from statistics import fmean

import pandas as pd
import pytest
from checkpoints import check_against_checkpoint, expected_cases

from nonanswer.classifiers.loading import load_local
from nonanswer.reading.labelled import read_labelled
from nonanswer.reading.pairs import pairs_from_rows
from nonanswer.reading.tables.rows import Row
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


@pytest.mark.parametrize("case", expected_cases("default"), ids=lambda case: case["question"])
def test_it_computes_what_the_checkpoint_does(model, case):
    check_against_checkpoint(model, case, tolerance=0.25)


@pytest.mark.parametrize("place", [0, 14, 28])
def test_an_answer_past_the_window_is_read_wherever_it_stands(model, place):
    answer = f"{BACKGROUND * place}The answer is no, I will not sign it. {BACKGROUND * (28 - place)}"
    [verdict] = model.classify([Exchange("Will you sign the housing bill?", answer)])
    assert (verdict.evasion, verdict.truncated) == ("Explicit", False)
    assert verdict.evidence == "The answer is no, I will not sign it."


def test_a_question_that_is_cut_says_so(model):
    assert model.classify([Exchange(f"{BACKGROUND * 2} Will you sign?", "No.")])[0].truncated


def test_soundness_tells_questions_and_replies_from_the_rest(model):
    pairs = [("Did you sign the bill?", "No."), ("Good morning, everyone.", "Good morning.")]
    sound, greeting = (verdict.soundness for verdict in model.classify(Exchange(*pair) for pair in pairs))
    assert sound["sound"] > 0.8
    assert greeting["not a question"] > 0.8


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        *[
            (blank, "no_answer")
            for blank in ("[inaudible]", "(Off mic.)", "-", "...", "N/A", "#N/A", pd.NA, pd.NaT)
        ],
        *[
            (lost, "no_answer")
            for lost in ("I, uh, [unintelligible].", "Well, we -- (inaudible)", "Um [off mic]")
        ],
        *[
            (heard, "classified")
            for heard in ("No, [inaudible].", "Absolutely. (Inaudible.)", "Uh-huh [crosstalk]")
        ],
        *[(short, "classified") for short in ("None", "40", 0, "(No.)", "Société Générale")],
        *[
            (foreign, "failed")
            for foreign in ("Без комментариев.", "是的", "Ich werde dazu heute nichts sagen.")
        ],
    ],
)
def test_only_english_speech_is_labelled(model, answer, status):
    [exchange] = pairs_from_rows(
        [Row("row 1", {"question": "Who paid, and how much?", "answer": answer})], "rows"
    )
    [verdict] = model.classify([exchange])
    assert verdict.status == status
    assert ("not English" in verdict.reason) == (status == "failed")


def test_the_plain_suite(model):
    cases = read_labelled(ROOT / "data/checks/plain.jsonl")
    verdicts = model.classify(case.exchange for case in cases)
    assert (
        fmean(verdict.clarity == case.clarity for verdict, case in zip(verdicts, cases, strict=True)) >= 0.9
    )


def test_background_alone_is_no_answer_to_the_question(model):
    assert (
        model.classify([Exchange("Will you sign the housing bill?", BACKGROUND * 4)])[0].evasion == "Dodging"
    )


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


def test_the_wheel_is_small_and_runs_by_itself_without_torch_or_telemetry(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 100 * 2**20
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
    (home := tmp_path / "home").mkdir()
    env = {"HOME": str(home), "NONANSWER_CACHE": str(tmp_path / "cache")}
    printed = subprocess.run(command, cwd=tmp_path, env=env, check=True, stdout=subprocess.PIPE).stdout
    assert not list(home.iterdir())
    assert {"Clear Reply", "Ambivalent", "Clear Non-Reply"} <= set(json.loads(printed))
