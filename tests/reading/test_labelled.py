import pytest
from keywords import PAIRS, Keywords, write_csv

from nonanswer.errors import NonanswerError
from nonanswer.rates.tallies import rates
from nonanswer.reading.labelled import read_labelled, read_labels, read_predictions
from nonanswer.records import Exchange

PAIR = {"question": "Why?", "answer": "Because."}


def labels(rows):
    return [(row.clarity, row.evasion) for row in rows]


def results(**extra):
    """Rows that the model labelled Explicit, Declining to answer and Dodging."""
    return Keywords().classify(Exchange(**pair, extra=extra) for pair in PAIRS).to_rows()


@pytest.fixture
def table(tmp_path):
    return lambda rows: write_csv(tmp_path / "labels.csv", rows)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"Evasion Label": "partial"}, ("Ambivalent", "Partial/half-answer")),
        ({"label": "Ambivalent Reply"}, ("Ambivalent", None)),
        ({"label": "claims ignorance"}, ("Clear Non-Reply", "Claims ignorance")),
        ({"clarity": "NA"}, (None, None)),
        ({"clarity": "Clear Reply", "label": "batch 4"}, ("Clear Reply", None)),
        ({"evasion": "Dodging", "corrected_evasion": "Explicit"}, ("Clear Reply", "Explicit")),
        ({"evasion": "Dodging", "corrected_clarity": "Clear Reply"}, ("Clear Reply", None)),
        ({"evasion": "Dodging", "corrected_clarity": "Ambivalent"}, ("Ambivalent", "Dodging")),
        (
            {"annotator1": "General", "annotator2": "Explicit", "annotator3": "General"},
            ("Ambivalent", "General"),
        ),
        ({"annotator1": "General", "annotator2": "Explicit", "annotator3": "Dodging"}, ("Ambivalent", None)),
    ],
)
def test_where_a_label_comes_from(table, cells, expected):
    assert labels(read_labelled(table([PAIR | cells]))) == [expected]


def test_the_interview_and_other_columns_are_kept(table):
    [row] = read_labelled(table([PAIR | {"label": "Explicit", "Hearing": "h1", "annotator_id": "85"}]))
    assert (row.group, row.exchange.extra["annotator_id"], row.annotators) == ("h1", "85", ())


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([PAIR | {"label": "Explicit"}, PAIR | {"label": "Waffle"}], "row 3.*unknown label 'Waffle'"),
        ([PAIR], "no label column"),
        ([{"clarity": "Ambivalent", "id": "1"}], "no question column"),
        ([PAIR | {"corrected_clarity": "Ambivalent", "corrected_evasion": "Explicit"}], "row 2.*disagree"),
        (results(), "every label here is the model's own"),
    ],
)
def test_bad_labels_are_refused(table, rows, cause):
    with pytest.raises(NonanswerError, match=cause):
        read_labelled(table(rows))


@pytest.mark.parametrize("header", ["", "clarity\n", "my guess\n"])
def test_one_label_a_line_keeps_its_gaps(tmp_path, header):
    (tmp_path / "prediction").write_text(f"{header}Clear Reply\r\n\r\nAmbivalent\r\n\r\n")
    for read in (read_labels, read_predictions):
        assert [row.clarity for row in read(tmp_path / "prediction")] == ["Clear Reply", None, "Ambivalent"]


def test_only_a_persons_labels_are_gold_in_corrected_results(table):
    rows = results()
    rows[1]["corrected_clarity"] = "Clear Non-Reply"
    rows[2]["evasion"] = "Deflection"
    expected = [(None, None), ("Clear Non-Reply", None), ("Ambivalent", "Deflection")]
    assert labels(read_labelled(table(rows))) == expected


def test_the_reports_file_does_not_pass_off_the_models_evasion_label(table):
    row = {name: results()[2][name] for name in ("id", "question", "answer", "clarity", "evasion")}
    assert labels(read_labelled(table([row | {"corrected_clarity": "Ambivalent"}]))) == [("Ambivalent", None)]


@pytest.mark.parametrize("column", ["evasion", "evasion_label", "annotator1", "label"])
def test_results_of_labelled_rows_are_both_gold_and_predictions(table, column):
    rows = results(**{column: "General"})
    rows[0]["corrected_evasion"] = "Implicit"
    rows[1] |= {"status": "failed", "clarity": "", "evasion": "", "model_labels": "unlabelled"}
    assert [row.evasion for row in read_labels(table(rows))] == ["Implicit", "General", "General"]
    predictions = read_predictions(table(rows))
    assert [row.evasion for row in predictions] == ["Explicit", None, "Dodging"]
    assert predictions[1].exchange.extra["status"] == "failed"


def test_qevasions_test_set(shared):
    rows = read_labelled(shared / "data/qevasion/test.parquet")
    assert [len(row.annotators) for row in rows] == [3] * 308
    assert sum(row.evasion is not None for row in rows) == 275
    assert all(row.clarity and row.group for row in rows)


@pytest.mark.parametrize("columns", [("date",), ("url", "event"), ("source", "date")])
def test_scores_and_rates_find_the_same_events(table, columns):
    rows = [
        PAIR | {"clarity": "Ambivalent"} | dict.fromkeys(columns, "one") | {columns[-1]: name}
        for name in "abc"
    ]
    assert len({row.group for row in read_labelled(table(rows))}) == rates(rows).events == 3


def test_a_label_typed_over_the_models_is_not_its_prediction(table):
    rows = results()
    rows[0] |= {"clarity": "Ambivalent", "evasion": "General"}
    rows[1] |= {"status": "failed", "model_labels": "unlabelled"}
    expected = [("Clear Reply", "Explicit"), (None, None), ("Ambivalent", "Dodging")]
    assert labels(read_predictions(table(rows))) == expected
