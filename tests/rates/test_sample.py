from collections import Counter

import pytest
from coded_samples import code, make_results
from openpyxl import load_workbook

import nonanswer
from nonanswer.errors import NonanswerError
from nonanswer.reading.tables.formats import read_table
from nonanswer.taxonomy import EVASION, MEANING

RESULTS, TRUTH = make_results(300, ada=0.9)
SPEAKER = {row["id"]: row["speaker"] for row in RESULTS}


def ids(*arguments, **options):
    return [row["id"] for row in nonanswer.sample(*arguments, **options).rows]


def test_the_draw_depends_on_the_seed_and_not_on_the_order_of_the_rows():
    drawn = ids(RESULTS, 40, seed=1)
    assert drawn == ids(RESULTS[::-1], 40, seed=1) != ids(RESULTS, 40, seed=2)
    assert len(set(drawn)) == 40
    assert set(drawn) < set(ids(RESULTS, 80, seed=1))


def test_every_row_is_as_likely_to_be_drawn_and_to_come_first():
    draws = [ids(RESULTS[:6], 3, seed=seed) for seed in range(300)]
    assert all(120 < times < 180 for times in Counter(row for draw in draws for row in draw).values())
    assert all(30 < times < 70 for times in Counter(draw[0] for draw in draws).values())


def test_strata_get_equal_numbers_and_a_small_one_is_taken_whole():
    assert Counter(map(SPEAKER.get, ids(RESULTS, 40, by="speaker"))) == {"Ada Brandt": 20, "Eli Moss": 20}
    few = list(SPEAKER.values()).count("Eli Moss")
    assert Counter(map(SPEAKER.get, ids(RESULTS, 150, by="speaker"))) == {
        "Ada Brandt": 150 - few,
        "Eli Moss": few,
    }


def test_only_classified_rows_are_drawn_and_each_once():
    rows = [*RESULTS[:5], *RESULTS[:5], RESULTS[5] | {"status": "cut_off", "clarity": "", "evasion": ""}]
    assert sorted(ids(rows, 100)) == ["r0", "r1", "r2", "r3", "r4"]


@pytest.mark.parametrize("by", ["speaker", "clarity"])
def test_the_sheet_is_blind_even_to_the_strata(by):
    rows = nonanswer.sample(RESULTS, 60, by=by).rows
    text = " ".join(value for row in rows for value in row.values())
    assert not any(word in text for word in ["Ada", "Moss", "tiny", *MEANING])
    assert len({row["draw"] for row in rows}) == 1
    assert len({row["draw_key"][-8:] for row in rows}) == len({row["draw_key"][15:23] for row in rows}) == 60


@pytest.mark.parametrize("margin", [0.05, 5])
def test_a_margin_gives_the_number_of_rows(margin):
    assert len(nonanswer.sample(make_results(500)[0], margin=margin).rows) == 385
    assert len(ids(RESULTS, margin=0.2, by="speaker")) == 2 * 25


def test_a_workbook_has_the_codebook_and_lists_of_labels(tmp_path):
    rows = [RESULTS[0] | {"answer": "=1+1\n\nNo."}, *RESULTS[1:3]]
    nonanswer.sample(rows, 3).save(tmp_path / "sheet.xlsx", tmp_path / "sheet.csv")
    book = load_workbook(tmp_path / "sheet.xlsx")
    assert set(EVASION) < {row[0] for row in book["codebook"].values}
    assert any("Claims ignorance" in each.formula1 for each in book["sample"].data_validations.dataValidation)
    assert MEANING["Dodging"] in (tmp_path / "sheet.codebook.txt").read_text()
    for name in ("sheet.xlsx", "sheet.csv"):
        assert "=1+1\n\nNo." in [row.text("answer") for row in read_table(tmp_path / name)]


def test_a_coded_sheet_is_never_overwritten(tmp_path):
    drawn, sheet = nonanswer.sample(RESULTS, 20), tmp_path / "sheet.csv"
    drawn.save(sheet)
    drawn.save(sheet)
    type(drawn)(code(drawn.rows[:1], TRUTH), "").save(sheet)
    with pytest.raises(NonanswerError, match="coded labels"):
        drawn.save(sheet)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either the number of rows"),
        ({"n": 10, "margin": 0.1}, "either the number of rows"),
        ({"n": "10"}, "whole number"),
        ({"n": 10, "seed": None}, "whole number"),
        ({"margin": 0}, "out of range"),
        ({"n": 10, "by": "source"}, "Draw at least 24"),
        ({"n": 10, "by": "speker"}, "Try: speaker"),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(NonanswerError, match=message):
        nonanswer.sample(RESULTS, **options)
