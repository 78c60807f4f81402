"""`nonanswer.analyze`, and the real command line with the default model."""

import json
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import pandas
import pyarrow as pa
import pytest
from keywords import PAIRS, TRANSCRIPT, Keywords, read_csv, write_csv
from lxml import html

import nonanswer


@pytest.mark.parametrize(
    "source",
    [
        lambda: PAIRS,
        lambda: ((pair["question"], pair["answer"]) for pair in PAIRS),
        lambda: [nonanswer.Exchange(**pair) for pair in PAIRS],
        lambda: pandas.DataFrame(PAIRS),
        lambda: pa.Table.from_pylist(PAIRS),
        lambda: write_csv(Path("a.csv"), PAIRS),
        lambda: [str(write_csv(Path("a.csv"), PAIRS))],
    ],
)
def test_paths_and_rows_give_the_same_verdicts(source):
    frame = nonanswer.analyze(source(), Keywords()).to_pandas()
    assert list(frame.evasion) == ["Explicit", "Declining to answer", "Dodging"]
    assert list(frame.id) == [nonanswer.Exchange(**pair).id for pair in PAIRS]


def test_a_dataframes_missing_values_are_not_words():
    frame = pandas.DataFrame({"question": ["Why?"] * 3, "answer": [pandas.NA, float("nan"), "No."]})
    assert [each.status for each in nonanswer.analyze(frame, Keywords())] == ["no_answer"] * 2 + [
        "classified"
    ]


def test_no_rows_give_an_empty_frame():
    assert nonanswer.analyze([], Keywords()).to_pandas().clarity.empty


def test_a_bad_input_is_an_error_alone_and_a_warning_among_others():
    with pytest.raises(nonanswer.NonanswerError, match="no such file"):
        nonanswer.analyze("gone.csv", Keywords())
    with pytest.raises(nonanswer.NonanswerError, match="no answer column"):
        nonanswer.analyze([{"question": "Why?"}], Keywords())
    with pytest.warns(UserWarning, match="no such file"):
        assert len(nonanswer.analyze(["gone.csv", write_csv(Path("a.csv"), PAIRS)], Keywords())) == 3


def test_importing_the_package_loads_nothing_else():
    code = "import sys, nonanswer; print(*[m for m in sys.modules if m.startswith(('nonanswer', 'numpy'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["nonanswer"]


def test_the_command_and_the_library_agree_with_the_default_model(cli):
    Path("a.txt").write_text(TRANSCRIPT)
    done = cli("analyze", "a.txt", "-o", "out.jsonl", "--threads", 1)
    assert done.returncode == 0, done.stderr
    rows = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [row["clarity"] for row in rows[:2]] == ["Clear Reply", "Clear Non-Reply"]
    assert rows == nonanswer.analyze("a.txt", nonanswer.load()).to_rows()


@pytest.mark.parametrize("text", [TRANSCRIPT, "\n".join(map(json.dumps, PAIRS))], ids=["transcript", "table"])
def test_standard_input(cli, text):
    done = cli("analyze", "-", "-o", "out.csv", stdin=text)
    assert done.returncode == 0, done.stderr
    assert [(row["source"], row["status"]) for row in read_csv(Path("out.csv"))] == [
        ("stdin", "classified")
    ] * 3


def test_results_tell_of_failures_and_save_what_the_command_writes(analyze):
    Path("a.txt").write_text(TRANSCRIPT)
    stages = []
    with pytest.warns(UserWarning, match="gone.csv"):
        results = nonanswer.analyze(["a.txt", "gone.csv"], Keywords(), progress=lambda *at: stages.append(at))
    assert results.failures == ["gone.csv: no such file. Check the path."] and results.warnings == []
    assert stages[-1] == ("Labelling", 3, 3)
    assert results.rates()["MAYOR QUILL"].shares["Clear Reply"].count == 1
    assert results.rates("evasion")["MAYOR QUILL"].shares["Dodging"].count == 1
    results.save("python.csv", Path("python.html"))
    analyze("a.txt", "gone.csv", "-o", "command.csv")
    assert Path("python.csv").read_bytes() == Path("command.csv").read_bytes()
    assert "gone.csv: could not be read" in Path("python.html").read_text(encoding="utf-8")
    assert pickle.loads(pickle.dumps(results)).failures == results.failures


def test_saving_replaces_neither_an_input_nor_a_correction_unless_told_to():
    results = nonanswer.analyze(write_csv(Path("a.csv"), PAIRS), Keywords())
    with pytest.raises(nonanswer.NonanswerError, match="also an input"):
        results.save("a.csv")
    nonanswer.Results([results[0].reviewed(nonanswer.Review("general"))]).save("out.csv")
    with pytest.raises(nonanswer.NonanswerError, match="holds a correction"):
        results.save("out.csv")
    results.save("out.csv", overwrite=True)
    assert len(read_csv(Path("out.csv"))) == 3


def test_a_slice_can_be_saved_and_keeps_the_warnings():
    results = nonanswer.Results(nonanswer.analyze(PAIRS, Keywords()), warnings=["Check row 2."])
    results[1:].save("rest.csv")
    assert [row["question"] for row in read_csv(Path("rest.csv"))] == [pair["question"] for pair in PAIRS[1:]]
    assert (len(results), results[1:].warnings) == (len(PAIRS), ["Check row 2."])


def test_a_notebook_shows_rates_and_a_few_rows_as_text():
    rows = [
        {"question": f"Is <b>pier {n}</b> safe?", "answer": "Yes.", "speaker": "<i>Ann"} for n in range(40)
    ]
    results = nonanswer.analyze(rows, Keywords())
    page = html.fromstring(results._repr_html_())
    assert "Is <b>pier 9</b> safe?" in page.text_content() and "pier 10" not in page.text_content()
    assert "100%" in page.text_content() and not page.xpath("//i | //td/b")
    assert "Ann: 40 labelled, Clear Reply 100%" in repr(results) and len(repr(results)) < 200


def test_parse_gives_the_exchanges_that_analyze_labels():
    Path("a.txt").write_text(TRANSCRIPT + TRANSCRIPT.partition("\n\n")[2].replace("Q: Did", "\nQ: Did"))
    transcript = nonanswer.parse("a.txt", aliases={"MAYOR QUILL": "Ada Quill"})
    results = nonanswer.analyze("a.txt", Keywords(), aliases={"MAYOR QUILL": "Ada Quill"})
    assert [each.exchange for each in results] == list(transcript.exchanges)
    assert len({each.id for each in transcript.exchanges}) == 6
    assert nonanswer.analyze(transcript, Keywords()).to_rows() == results.to_rows()


def test_evaluate_takes_results_labels_and_files():
    results = nonanswer.analyze(PAIRS, Keywords())
    gold = ["Explicit", "Claims ignorance", "Explicit"]
    table = [pair | {"evasion": label} for pair, label in zip(PAIRS, gold, strict=True)]
    for truth in (gold, pandas.Series(gold), pandas.DataFrame(table), write_csv(Path("gold.csv"), table)):
        assert nonanswer.evaluate(results, truth, resamples=100).clarity.accuracy == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (pandas.Series([(pair["question"], pair["answer"]) for pair in PAIRS[:1]]), {}),
        (pandas.DataFrame(PAIRS).iloc[0], {}),
        (pandas.DataFrame(PAIRS[:1]).itertuples(), {}),
        (pandas.DataFrame(PAIRS[:1])[["question", "answer"]].to_numpy(), {}),
        ({"question": ["Why?"], "answer": ["Yes."]}, {"answerers": None, "corrections": None}),
        ([{"Frage": "Why?", "Antwort": "Yes."}], {"columns": {"question": "Frage", "answer": "Antwort"}}),
    ],
)
def test_other_shapes_of_argument_work(source, options):
    assert [each.evasion for each in nonanswer.analyze(source, Keywords(), **options)] == ["Explicit"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: nonanswer.analyze(None), "source: give a path"),
        (lambda: nonanswer.analyze(b"Q: Why?"), "not a value of type bytes"),
        (lambda: nonanswer.analyze(TRANSCRIPT), "this is text, not a path"),
        (lambda: nonanswer.analyze(["a.txt", None]), "not None"),
        (lambda: nonanswer.analyze(pandas.Series([1, 2])), "row 1: give a dictionary"),
        (lambda: nonanswer.analyze([nonanswer.Exchange("Why?", None)]), "give text as its answer"),
        (lambda: nonanswer.analyze(PAIRS, 3), "model: give"),
        (lambda: nonanswer.analyze(PAIRS, columns={"Frage": "question"}), "'Frage' is not one of"),
        (lambda: nonanswer.analyze(PAIRS, columns=["question"]), "columns: give a dictionary"),
        (lambda: nonanswer.analyze(PAIRS, aliases=["A=Ann"]), "aliases: give a dictionary"),
        (lambda: nonanswer.analyze(PAIRS, threads=0), "threads: give a whole number"),
        (lambda: nonanswer.analyze(PAIRS, corrections=pandas.DataFrame(PAIRS)), "corrections: give"),
        (lambda: nonanswer.parse(None), "source: give"),
        (lambda: nonanswer.evaluate(None, ["Explicit"]), "predictions: give"),
        (lambda: nonanswer.evaluate(["Explicit"], []), "gold: there are no rows"),
        (lambda: nonanswer.train("recipe.toml", None, "model"), "data: give"),
        (lambda: nonanswer.Results().save(None), "save: give a name"),
        (lambda: nonanswer.Results().rates("topic"), "level: give"),
        (lambda: nonanswer.Review("Waffle"), "unknown label"),
    ],
)
def test_a_wrong_argument_is_named(call, cause):
    with pytest.raises(nonanswer.NonanswerError, match=cause):
        call()


def test_results_that_are_analysed_again_keep_their_reviews():
    first, *rest = nonanswer.analyze(PAIRS, Keywords())
    again = nonanswer.analyze([first.reviewed(nonanswer.Review("General", note="Vague")), *rest], Keywords())
    assert [each.review for each in again] == [
        nonanswer.Review("General", note="Vague"),
        *[nonanswer.Review()] * 2,
    ]


@pytest.mark.parametrize("wrong", [pandas.Series([1, 2]), {"a": 1}, b"x"], ids=["Series", "dict", "bytes"])
def test_a_wrong_type_of_argument_is_refused_everywhere(wrong):
    results = nonanswer.analyze(PAIRS, Keywords())
    calls = [
        partial(nonanswer.analyze, PAIRS, Keywords(), topics_offline=wrong),
        *(partial(nonanswer.load, **{name: wrong}) for name in ("model", "threads", "llm")),
        *(
            partial(nonanswer.compare, results, **{name: wrong})
            for name in ("level", "count", "event", "cluster", "aliases")
        ),
        *(partial(nonanswer.sample, results, **{name: wrong}) for name in ("n", "margin")),
        *(partial(call, wrong) for call in (results.rates, results.save, results[0].reviewed)),
        partial(nonanswer.Results, wrong),
        partial(Keywords().classify, wrong),
        partial(Keywords().classify, [nonanswer.Exchange("Will you?", wrong)]),
    ]
    for call in calls:
        with pytest.raises(nonanswer.NonanswerError):
            call()
