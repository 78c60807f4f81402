import json
import re
from dataclasses import replace

import pytest
from scripted_llm import NON_REPLIES

from nonanswer.classifiers.llm.prompts import export_prompts
from nonanswer.classifiers.llm.strategies import vote
from nonanswer.classifiers.llm.tasks import LlmLabel
from nonanswer.errors import NonanswerError
from nonanswer.records import PROBABILITY_COLUMNS, Exchange, Labelled
from nonanswer.taxonomy import CLARITY_OF, EVASION

LABELLED = [
    Labelled(Exchange(f"Is depot {n} for sale?", f"{label} about depot {n}."), CLARITY_OF[label], label)
    for label in EVASION
    for n in range(3)
]


def true_label(item):
    return item["answer"].partition(" about")[0]


@pytest.mark.parametrize("strategy", ["guide", "zero-shot", "few-shot", "staged"])
def test_every_label_comes_through_with_its_clarity_and_no_probability(server, judge, strategy):
    server.script = lambda call: call.reply(true_label)
    results = judge(strategy).classify(row.exchange for row in LABELLED)
    assert [(v.clarity, v.evasion) for v in results] == [(row.clarity, row.evasion) for row in LABELLED]
    for row in results.to_rows():
        assert {row[name] for name in ("confidence", *PROBABILITY_COLUMNS.values())} == {None}
        assert row["model"] == f"llm:scripted ({strategy})"
    assert {call.body["temperature"] for call in server.calls} == {0}


def test_zero_shot_sends_several_items_a_call(server, judge, rows):
    judge("zero-shot", batch_size=4, workers=1).classify(rows(10))
    assert [len(call.items) for call in server.calls] == [4, 4, 2]


def test_few_shot_shows_five_labels_from_the_file_whatever_its_order(server, judge, rows):
    judge("few-shot", examples=LABELLED).classify(rows(1))
    judge("few-shot", examples=LABELLED[::-1]).classify(rows(1))
    [call] = server.calls
    assert len({example["label"] for example in call.examples}) == len(call.examples) == 5
    assert all(example["label"] == true_label(example) for example in call.examples)


def test_more_shots_are_spread_evenly_over_the_labels(server, judge, rows):
    judge("few-shot", examples=LABELLED, shots=18).classify(rows(1))
    assert sorted(example["label"] for example in server.calls[0].examples) == sorted(EVASION * 2)


@pytest.mark.parametrize("strategy", ["few-shot", "staged"])
def test_an_example_never_shares_its_answer_with_the_row_being_judged(server, judge, strategy):
    server.script = lambda call: call.reply("General")
    siblings = [Exchange("And the yard?", row.exchange.answer.upper()) for row in LABELLED]
    judge(strategy, examples=LABELLED).classify([row.exchange for row in LABELLED] + siblings)
    assert any("depot" in call.system for call in server.calls)
    for call in server.calls:
        assert call.items[0]["answer"].upper() not in call.system.upper()


def test_examples_without_evasion_labels_are_refused(judge):
    with pytest.raises(NonanswerError, match="evasion label"):
        judge(examples=[replace(row, evasion=None) for row in LABELLED])


def test_a_sure_non_reply_is_final_at_the_gate(server, judge):
    server.script = lambda call: call.reply("Declining to answer", quote="not today", reason="Puts it off.")
    [verdict] = judge("staged").classify(
        [Exchange("Who?", "Oh, not today.", context="Thanks. Who? And when?")]
    )
    assert (verdict.evidence, verdict.reason, verdict.unsure) == ("not today", "Puts it off.", False)
    [gate] = server.calls
    assert gate.items[0]["context"] == "Thanks. Who? And when?"
    assert {example["label"] for example in gate.examples} == {*NON_REPLIES, "Other"}


def test_a_doubtful_non_reply_is_reviewed_among_all_nine(server, judge, rows):
    server.script = lambda call: call.reply("Claims ignorance" if call.is_gate else "Implicit", sure=False)
    [verdict] = judge("staged").classify(rows(1))
    assert (verdict.evasion, verdict.unsure) == ("Implicit", True)
    assert server.calls[1].labels == list(EVASION)
    assert server.calls[1].items[0]["candidates"] == ["Claims ignorance"]


def test_a_doubtful_other_is_reviewed_among_all_nine(server, judge, rows):
    server.script = lambda call: (
        call.reply("Other", sure=False) if call.is_gate else call.reply("Clarification")
    )
    [verdict] = judge("staged").classify(rows(1))
    assert (verdict.evasion, verdict.unsure) == ("Clarification", False)
    assert "candidates" not in server.calls[1].items[0]


def test_sure_is_asked_of_the_clarity_level_not_of_the_label(server, judge, rows):
    judge("staged").classify(rows(1))
    gate, label = (json.loads(re.search(r"^sure:.*?(\[.*\])", call.system, re.M)[1]) for call in server.calls)
    assert gate == [list(NON_REPLIES), ["Other"]]
    assert label == [["Explicit"], [name for name in EVASION if CLARITY_OF[name] == "Ambivalent"]]


def test_what_passes_the_gate_gets_one_of_the_other_six(server, judge, rows):
    server.script = lambda call: call.reply("Other" if call.is_gate else "Clarification")
    assert judge("staged").classify(rows(1))[0].status == "failed"
    assert set(server.calls[1].labels) == set(EVASION) - set(NON_REPLIES)


def test_examples_are_mined_from_the_models_own_confusions(server, judge, rows):
    def confused(item):
        if "depot" not in item["answer"]:
            return "Explicit"
        return "General" if item["answer"] == "Dodging about depot 2." else true_label(item)

    server.script = lambda call: call.reply(confused)
    classifier = judge(examples=LABELLED)
    estimate = classifier.estimate(rows(1))
    classifier.classify(rows(1))
    mined = [example for example in server.calls[-1].examples if "depot" in example["answer"]]
    assert [example["label"] for example in mined] == ["Dodging", "General"]
    assert mined[0]["answer"] == "Dodging about depot 2."
    assert len(LABELLED) < len(server.calls) <= estimate.calls


def test_samples_vote_and_a_rerun_repeats_the_vote(server, judge, rows):
    labels = iter(["Explicit", "General", "General"])
    server.script = lambda call: call.reply("Other" if call.is_gate else next(labels))
    [verdict] = judge(samples=3, workers=1).classify(rows(1))
    assert (verdict.evasion, verdict.unsure, verdict.confidence) == ("General", True, None)
    assert "2 of 3" in verdict.reason
    assert all(call.body["temperature"] > 0 for call in server.calls)
    assert judge(samples=3).classify(rows(1)) == [verdict]


@pytest.mark.parametrize(
    ("labels", "winner"),
    [
        (["Explicit", "Explicit", "Dodging", "General", "Implicit"], "Dodging"),
        ([None, None, "Implicit"], "Implicit"),
        ([None, None], None),
    ],
)
def test_the_vote_settles_clarity_first_and_ignores_failures(labels, winner):
    assert vote([LlmLabel(label) for label in labels]).label == winner


def test_an_edited_template_replaces_the_shipped_one(server, judge, rows, tmp_path):
    export_prompts(tmp_path / "mine")
    assert judge(prompts=tmp_path / "mine").fingerprint == judge().fingerprint
    (tmp_path / "mine/task.jinja").write_text("Sort these councillors’ replies.\r\n", encoding="utf-16")
    judge(prompts=tmp_path / "mine").classify(rows(1))
    assert server.calls[0].system.startswith("Sort these councillors’ replies.")
    with pytest.raises(NonanswerError, match="exists already"):
        export_prompts(tmp_path / "mine")


@pytest.mark.parametrize(
    ("options", "strategy"),
    [
        ({}, "guide"),
        ({"examples": LABELLED}, "staged"),
        ({"samples": 3}, "staged"),
        ({"samples": 3, "strategy": "guide"}, "guide"),
        ({"examples": LABELLED, "strategy": "few-shot"}, "few-shot"),
    ],
)
def test_the_options_of_staged_select_it_unless_a_strategy_is_named(judge, options, strategy):
    assert judge(**options).name == f"llm:scripted ({strategy})"


@pytest.mark.parametrize(
    ("edited", "deleted", "strategy"),
    [
        ([], [], "guide"),
        (["retry"], [], "guide"),
        (["guide", "gate"], [], "guide"),
        (["gate"], [], "staged"),
        ([], ["guide"], "staged"),
    ],
)
def test_templates_select_the_strategy_that_they_were_written_for(judge, tmp_path, edited, deleted, strategy):
    for path in export_prompts(tmp_path / "mine"):
        if path.stem in edited:
            path.write_text("Be brief. " + path.read_text("utf-8"), "utf-8")
        elif path.stem in deleted:
            path.unlink()
    assert judge(prompts=tmp_path / "mine").name == f"llm:scripted ({strategy})"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("notes.txt", "Hello", "no .jinja templates"),
        ("gait.jinja", "Hello", "gait.jinja: not the name of a prompt"),
        ("label.jinja", "One\n{% if %}", "label.jinja, line 2"),
        ("gate.jinja", "{{ answer }}", "gate.jinja.*'answer' is undefined"),
        ("gate.jinja", "\n", "empty"),
    ],
)
def test_a_faulty_template_is_named_before_anything_is_sent(
    server, judge, rows, tmp_path, name, text, message
):
    (tmp_path / name).write_text(text)
    with pytest.raises(NonanswerError, match=message):
        judge(prompts=tmp_path).classify(rows(1))
    assert server.calls == []
