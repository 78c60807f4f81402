"""The targets that a table gives, and the examples that are derived from it."""

import random

import pytest
from toy import write_rows

from nonanswer.errors import NonanswerError
from nonanswer.reading.labelled import read_labelled
from nonanswer.records import Exchange, Labelled
from nonanswer.training.data.annotations import read_training_rows
from nonanswer.training.data.augmentation import (
    Excerpt,
    build_examples,
    bury_replies,
    find_candidates,
    pair_with_neighbours,
    vary_answers,
)
from nonanswer.training.data.examples import Example, find_usable_rows, make_example, read_records
from nonanswer.training.fit.teacher import Opinion, mix_opinion
from nonanswer.training.recipe import Recipe

PAIR = {"question": "Will you go?", "answer": "Thanks. I might."}
SPEECH = " ".join(f"Point {number} stands." for number in range(9))


def make_recipe(**data):
    return Recipe(
        name="r", backbone={"name": "b"}, head={"soundness": True}, teacher={"model": "t"}, data=data
    )


def example_of(tmp_path, **cells):
    path = write_rows(tmp_path / "rows.jsonl", [PAIR | {"evasion_label": None} | cells])
    (row,) = read_training_rows(path, model_labels="model_labels" in cells)
    return make_example(row, make_recipe(second_choice=0.25), "main")


@pytest.mark.parametrize(
    ("label", "fault", "second", "target", "soundness"),
    [
        ("General", None, "implicit", {"General": 0.75, "Implicit": 0.25}, {"sound": 1}),
        ("General", None, "not the reply", {"General": 1}, {"sound": 0.75, "not the reply": 0.25}),
        (None, "Not a question", "General", {}, {"not a question": 0.75, "sound": 0.25}),
        (None, "not the reply", "NA", {}, {"not the reply": 1}),
    ],
)
def test_a_second_choice_shares_the_target_of_its_own_level(
    tmp_path, label, fault, second, target, soundness
):
    example = example_of(tmp_path, evasion_label=label, fault=fault, second_choice=second)
    assert (example.target, example.soundness) == (target, soundness)


def test_an_llms_second_choice_and_evidence_teach_unless_the_row_was_corrected(tmp_path):
    result = {"model_labels": "Ambivalent > General", "second_choice": "Implicit", "evidence": "I might."}
    taught = example_of(tmp_path, evasion="General", **result)
    assert (taught.target, taught.evidence) == ({"General": 0.75, "Implicit": 0.25}, {8: 1})
    corrected = example_of(tmp_path, evasion="General", corrected_evasion="Dodging", **result)
    assert (corrected.target, corrected.evidence) == ({"Dodging": 1}, {})
    rejected = example_of(tmp_path, evasion="General", review_status="wrong reply", **result)
    assert (rejected.target, rejected.soundness) == ({}, {"not the reply": 1})


@pytest.mark.parametrize("column", ["fault", "second_choice", "evidence_start"])
def test_a_cell_that_cannot_be_read_is_named(tmp_path, column):
    with pytest.raises(NonanswerError, match=rf"rows\.jsonl, line 1.*{column}.*'soon'"):
        example_of(tmp_path, evasion_label="General", **{column: "soon"})


def test_a_teacher_shares_what_is_known_and_fills_in_the_rest():
    opinion = Opinion({"Explicit": 1.0}, {"sound": 1.0}, [(0, 1.0)])
    pair = Exchange(**PAIR)
    labelled = mix_opinion(Example(pair, {"General": 1.0}, evidence={8: 1.0}), opinion, 0.75)
    assert (labelled.target, labelled.evidence) == ({"General": 0.25, "Explicit": 0.75}, {8: 0.25, 0: 0.75})
    assert mix_opinion(Example(pair), opinion, 0.75).target == {"Explicit": 1}
    candidate = mix_opinion(Example(pair, soundness={"not a question": 1.0}), opinion, 0.75)
    assert (candidate.target, candidate.soundness) == ({}, {"not a question": 0.25, "sound": 0.75})


def test_a_buried_reply_keeps_its_label_and_is_the_evidence():
    reply = Example(Exchange("Will you go?", "I will not discuss that today."), {"Declining to answer": 1.0})
    speech = Labelled(Exchange("Why?", SPEECH), "Ambivalent", "General")
    made = list(bury_replies(60, [reply], [speech], random.Random(0)))
    found = {
        (*each.target, each.exchange.answer[each.evidence_start :].split(".")[0] if each.evidence else None)
        for each in made
    }
    assert found == {
        ("Declining to answer", reply.exchange.answer[:-1]),
        ("Explicit", "The answer is no"),
        ("Dodging", None),
    }
    assert {each.exchange.answer.endswith("stands.") for each in made if each.evidence} == {True, False}


def test_candidates_are_labelled_by_the_marked_questions():
    turns = ["Thanks. Good day. Will you go? It is late.", "Go ahead.", "I might."]
    questions = [{"turn": 0, "start": 18, "end": 30, "replies": [2]}]
    excerpt = Excerpt(turns=[{"text": text} for text in turns], questions=questions)
    assert [(e.exchange.question, e.exchange.answer, *e.soundness) for e in find_candidates(excerpt)] == [
        ("Will you go?", "Go ahead.", "not the reply"),
        ("Will you go?", "I might.", "sound"),
        ("It is late.", "Go ahead.", "not a question"),
        ("Go ahead.", "I might.", "not a question"),
    ]


def test_excerpts_are_read_as_people_save_them_and_a_fault_is_named(tmp_path):
    line = '{"turns": [{"text": "Café?"}], "questions": [{"turn": 0, "start": 0, "end": 5, "replies": []}]}'
    path = tmp_path / "excerpts.jsonl"
    path.write_bytes(f"{line}\r\n\r\n{line}".encode("utf-8-sig"))
    assert [each.turns[0].text for each, _ in read_records(path, Excerpt)] == ["Café?"] * 2
    path.write_text(line.replace("[]", "[1]"), encoding="utf-8")
    with pytest.raises(NonanswerError, match=r"line 1: .*a turn that the excerpt does not have"):
        list(read_records(path, Excerpt))
    with pytest.raises(NonanswerError, match=r"not a whole \.xz file"):
        list(read_records(path.rename(tmp_path / "excerpts.xz"), Excerpt))


def test_answers_are_varied_and_swapped_only_within_an_interview():
    def row(answer, group):
        return Labelled(
            Exchange(f"{group}?", answer, extra={"evidence_start": 0}), "Ambivalent", "General", group=group
        )

    rows = [row("One is. Two is.", "a"), row("Three is.", "a"), row("Other is.", "b")]
    assert [each.answer for each in pair_with_neighbours(rows)] == ["Three is.", "One is. Two is."]
    varied = {each.answer for each in vary_answers(200, rows, random.Random(0)) if each.question == "a?"}
    assert {"Two is.", "One is.", "One is. Two is. Three is."} < varied
    assert not any("Other" in answer for answer in varied)


def test_nothing_is_derived_from_a_validation_row(tmp_path):
    table = [
        PAIR | {"answer": f"{SPEECH} {name} ends.", "evasion_label": "General"}
        for name in ("One", "Two", "Held")
    ]
    rows = read_labelled(write_rows(tmp_path / "rows.jsonl", [*table, PAIR | {"evasion_label": None}]))
    recipe = make_recipe(swapped=20, neighbours=20, varied=20, unchecked=20)
    assert find_usable_rows(rows, recipe) == [0, 1, 2]
    examples = build_examples(recipe, tmp_path, rows, [0, 1])
    assert len(examples) > 25 and not any("Held" in each.exchange.answer for each in examples)
    assert [each.target for each in examples if each.exchange.answer == PAIR["answer"]] == [{}]
