"""`compare` with the sheets of a sample."""

import csv
import json

import pandas
import pytest
from coded_samples import TRUE_SHARES, code, make_results, true_rate

import nonanswer
from nonanswer.errors import NonanswerError
from nonanswer.taxonomy import CLARITY, CLARITY_OF, slug

RESULTS, TRUTH = make_results()
DRAWN = nonanswer.sample(RESULTS, 200).rows
CODED = code(DRAWN, TRUTH)
FOUND = nonanswer.compare(RESULTS, "speaker", coded=CODED)


def relabel(rows, label, first):
    return [row | {"coded_evasion": label} for row in rows[:first]] + rows[first:]


def holds(found, group, rate, label="Clear Reply"):
    share = found.groups[group].shares[label]
    return share.low <= rate <= share.high


def test_the_models_bias_for_each_speaker_is_removed():
    plain = nonanswer.compare(RESULTS, "speaker")
    for speaker in TRUE_SHARES:
        rate = true_rate(RESULTS, TRUTH, speaker)
        assert holds(FOUND, speaker, rate)
        assert not holds(plain, speaker, rate)
    for row in FOUND.to_rows():
        assert sum(row[f"{slug(label)}_rate"] for label in CLARITY) == pytest.approx(1, abs=1e-5)
        assert row["clear_reply_rate"] == pytest.approx(
            FOUND.groups[row["speaker"]].shares["Clear Reply"].rate, abs=1e-6
        )


def test_the_nine_labels_are_adjusted_too():
    found = nonanswer.compare(RESULTS, "speaker", coded=CODED, level="evasion")
    assert holds(found, "Eli Moss", true_rate(RESULTS, TRUTH, "Eli Moss", "General"), "General")
    assert (
        0 == found.groups["Eli Moss"].shares["Dodging"].rate < found.groups["Eli Moss"].shares["Dodging"].high
    )


def test_unequal_strata_are_weighted():
    results, truth = make_results(ada=0.9)
    coded = code(nonanswer.sample(results, 240, by="speaker").rows, truth)
    share = nonanswer.compare(results, coded=coded).groups["All"].shares["Clear Non-Reply"]
    unweighted = sum(row["coded_evasion"] == "Declining to answer" for row in coded) / len(coded)
    assert share.low < true_rate(results, truth, label="Declining to answer") < share.high < unweighted


def test_coding_every_row_gives_the_coders_own_rates():
    coded = code(nonanswer.sample(RESULTS[:8], 8).rows, TRUTH)
    share = nonanswer.compare(RESULTS[:8], coded=coded).groups["All"].shares["Clear Reply"]
    assert share.rate == pytest.approx(true_rate(RESULTS[:8], TRUTH))


def test_probabilities_that_know_more_than_the_labels_narrow_the_interval():
    def with_probabilities(row):
        ours, true = row["clarity"], CLARITY_OF[TRUTH[row["id"]]]
        return row | {
            f"p_{slug(label)}": 0.51 * (label == ours) + 0.49 * (label == true) for label in CLARITY
        }

    found = nonanswer.compare(map(with_probabilities, RESULTS), "speaker", coded=CODED)
    ours, plain = (each.groups["Eli Moss"].shares["Clear Reply"] for each in (found, FOUND))
    assert ours.high - ours.low < 0.9 * (plain.high - plain.low)


def test_chosen_corrections_are_not_used_and_are_no_sample():
    sampled = {row["id"] for row in DRAWN}
    corrected = [
        row | {"corrected_evasion": TRUTH[row["id"]] if row["id"] in sampled else ""} for row in RESULTS
    ]
    found = nonanswer.compare(corrected, "speaker", coded=CODED)
    assert found.groups == FOUND.groups
    assert "200 chosen rows are not used" in found.notes[-1]
    with pytest.raises(NonanswerError, match="not a random sample"):
        nonanswer.compare(RESULTS, "speaker", coded=corrected)


@pytest.mark.parametrize("copied", [(), ("draw",), ("draw", "draw_key")])
def test_a_row_added_to_the_sheet_is_refused(copied):
    extra = dict.fromkeys(CODED[0], "") | {"id": "chosen", "coded_evasion": "Dodging"}
    with pytest.raises(NonanswerError, match="row 201: this row was added by hand"):
        nonanswer.compare(RESULTS, coded=[*CODED, extra | {name: CODED[0][name] for name in copied}])


@pytest.mark.parametrize("rest", [[], DRAWN[100:]], ids=["deleted", "left empty"])
def test_a_half_filled_sheet_says_so(rest):
    found = nonanswer.compare(RESULTS, "speaker", coded={"Ana": CODED[:100] + rest})
    assert found.warnings[0] == "Ana: only 100 of the 200 drawn rows are coded."
    assert sum(rates.coded for rates in found.groups.values()) == 100
    assert "Of these, 100 were labelled by one coder" in found.methods
    assert not FOUND.warnings


def test_a_sheet_is_not_taken_for_results():
    with pytest.raises(NonanswerError, match="after --coded"):
        nonanswer.compare(CODED)


def test_a_group_with_too_few_coded_rows_has_no_rate():
    found = nonanswer.compare(RESULTS, ["speaker", "source"], coded=CODED)
    assert {bool(rates.shares) == (rates.coded >= 10) for rates in found.groups.values()} == {True}
    assert found.warnings[0].startswith("Too few coded rows, so no rate: ")
    assert None in [row["clear_reply_rate"] for row in found.to_rows()]
    assert "Too few coded rows for a rate." in found.to_svg()


def test_a_stratum_that_nobody_coded_is_not_spoken_for():
    ada = {row["id"] for row in RESULTS if row["speaker"] == "Ada Brandt"}
    coded = code(
        [row for row in nonanswer.sample(RESULTS, 100, by="speaker").rows if row["id"] in ada], TRUTH
    )
    assert not nonanswer.compare(RESULTS, coded=coded).groups["All"].shares
    assert nonanswer.compare(RESULTS, "speaker", coded=coded).groups["Ada Brandt"].shares


def test_where_keeps_the_coded_rows_of_its_part():
    found = nonanswer.compare(RESULTS, where={"speaker": "Eli Moss"}, coded=CODED)
    assert found.sample.used == FOUND.groups["Eli Moss"].coded
    assert holds(found, "All", true_rate(RESULTS, TRUTH, "Eli Moss"))


def test_rows_that_the_coders_rule_out_are_in_no_rate():
    coded = [
        row | {"coded_evasion": "not a question"} if row["coded_evasion"] == "General" else row
        for row in CODED
    ]
    shares = nonanswer.compare(RESULTS, coded=coded).groups["All"].shares
    expected = true_rate(RESULTS, TRUTH) / (1 - true_rate(RESULTS, TRUTH, label="General"))
    assert shares["Ambivalent"].rate == 0
    assert shares["Clear Reply"].low < expected < shares["Clear Reply"].high


def test_the_sample_outlives_a_new_model_and_renamed_transcripts():
    renamed = [row | {"source": f"old/{row['source']}", "model": "tiny@2"} for row in RESULTS]
    assert nonanswer.compare(renamed, "speaker", coded=CODED).groups == FOUND.groups


@pytest.mark.parametrize(
    ("results", "message"),
    [
        (RESULTS[:600], r"these results lack \d+ of its rows"),
        (RESULTS + [row | {"source": "new.txt", "answer": "No."} for row in RESULTS[:300]], "have 1,500"),
    ],
)
def test_other_results_than_those_drawn_from_are_refused(results, message):
    with pytest.raises(NonanswerError, match=message):
        nonanswer.compare(results, coded=CODED)


def test_two_samples_of_the_same_rows_add_up_and_others_are_refused():
    second = code(nonanswer.sample(RESULTS, 200, seed=1).rows, TRUTH)
    found = nonanswer.compare(RESULTS, coded=[CODED, second])
    assert (found.sample.coded, found.warnings) == (len({row["id"] for row in CODED + second}), [])
    with pytest.raises(NonanswerError, match="other rows or strata"):
        nonanswer.compare(
            RESULTS, coded=[CODED, code(nonanswer.sample(RESULTS, 50, by="speaker").rows, TRUTH)]
        )


def test_disagreements_count_in_part_until_they_are_settled():
    ana, ben = relabel(CODED, "Explicit", 30), relabel(CODED, "Dodging", 30)

    def rate(**options):
        return nonanswer.compare(RESULTS, **options).groups["All"].shares["Clear Reply"].sample_rate

    found = nonanswer.compare(RESULTS, coded={"Ana": ana, "Ben": ben})
    assert [row["labels"] for row in found.disagreements] == [{"Ana": "Explicit", "Ben": "Dodging"}] * 30
    assert (found.agreement.rows, found.agreement.clarity.observed) == (200, 0.85)
    assert rate(coded=[ana, ben]) == pytest.approx((rate(coded=ana) + rate(coded=ben)) / 2)
    assert rate(coded=[ana, ben], settled=ben[:30]) == rate(coded=ben)
    assert rate(coded=[ana, ben, [*ben[:-1], ben[-1] | {"coded_evasion": "Clarification"}]]) == rate(
        coded=ben
    )


def test_a_copy_or_an_earlier_save_of_a_sheet_is_no_second_coder():
    found = nonanswer.compare(RESULTS, "speaker", coded={"Monday": CODED[:120], "A": CODED, "B": CODED[::-1]})
    assert (found.groups, found.agreement, found.methods) == (FOUND.groups, None, FOUND.methods)
    assert [warning.split(" on every row")[0] for warning in found.warnings] == [
        "B agrees with A",
        "Monday agrees with A",
    ]
    assert "Monday" not in found.to_html()


def test_coders_may_agree_on_a_few_rows_but_not_in_one_file(tmp_path):
    for name in "ab":
        pandas.DataFrame(CODED[:12]).to_csv(tmp_path / f"{name}.csv")
    assert nonanswer.compare(RESULTS, coded=tmp_path / "*.csv").agreement is None
    assert nonanswer.compare(RESULTS, coded=[CODED, CODED[:60]]).agreement.clarity.observed == 1


def test_a_sheet_that_was_sorted_without_its_keys_is_refused():
    texts = sorted(CODED, key=lambda row: row["source"])
    apart = [row | {"draw_key": keyed["draw_key"]} for row, keyed in zip(texts, CODED, strict=True)]
    with pytest.raises(NonanswerError, match=r"Ben, row 1: .* only some columns were sorted"):
        nonanswer.compare(RESULTS, coded={"Ana": CODED, "Ben": apart})


def test_a_coder_who_gave_only_clarity_labels():
    coarse = [row | {"coded_evasion": "", "coded_clarity": CLARITY_OF[row["coded_evasion"]]} for row in CODED]
    found = nonanswer.compare(RESULTS, "speaker", coded=[CODED, coarse])
    assert (found.groups, found.disagreements) == (FOUND.groups, [])
    assert (found.agreement.clarity.kappa, found.agreement.evasion) == (1, None)
    with pytest.raises(NonanswerError, match="only clarity labels"):
        nonanswer.compare(RESULTS, coded=coarse, level="evasion")
    with pytest.raises(NonanswerError, match="is a clarity label"):
        nonanswer.compare(RESULTS, coded=CODED[:100] + coarse[100:], level="evasion")


@pytest.mark.parametrize(
    ("coded", "message"),
    [
        (DRAWN, "no row is coded"),
        (relabel(CODED, "Maybe", 1), "row 1, coded_evasion: unknown label 'Maybe'"),
        (relabel(CODED, "?", 1), r"unknown label '\?'"),
        ([CODED[0] | {"coded_evasion": "Explicit", "coded_clarity": "Ambivalent"}], "row 1: .* disagree"),
        (relabel(CODED, "Dodging", 1) + CODED[:1], "row 201: .* the same row is Dodging"),
    ],
)
def test_faults_in_a_sheet_are_named(coded, message):
    with pytest.raises(NonanswerError, match=message):
        nonanswer.compare(RESULTS, coded=coded)


def test_a_sheet_as_a_spreadsheet_saves_it(tmp_path):
    spelling = {"Explicit": " explicit ", "General": "GENERAL", "Declining to answer": "Declining"}
    with (tmp_path / "sheet.csv").open("w", encoding="ascii", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerows(
            [["My coding"], [], [*(name.title().replace("_", " ") for name in CODED[0]), "Notes"]]
        )
        for row in sorted(CODED, key=lambda row: row["source"]):
            writer.writerow([*(row | {"coded_evasion": spelling[row["coded_evasion"]]}).values(), "hard"])
        writer.writerow(["Finished on Monday"])
    pandas.DataFrame(CODED).to_excel(tmp_path / "sheet.xlsx")
    for sheet in (
        tmp_path / "sheet.csv",
        tmp_path / "sheet.xlsx",
        pandas.read_excel(tmp_path / "sheet.xlsx"),
    ):
        assert nonanswer.compare(pandas.DataFrame(RESULTS), "speaker", coded=sheet).groups == FOUND.groups


def test_the_methods_paragraph_has_the_data_model_sample_agreement_and_estimator():
    methods = nonanswer.compare(RESULTS, coded=[CODED, relabel(CODED, "Dodging", 10)]).methods
    for part in (
        "1,200 questions from 12 events",
        f"nonanswer {nonanswer.__version__}, model tiny@1",
        "simple random sample of 200 from 1,200 classified questions (seed 0)",
        "Cohen's kappa 0.9",
        "prediction-powered inference",
    ):
        assert part in methods
    assert "--" not in methods


def test_from_drawing_to_settling_on_the_command_line(cli, tmp_path):
    pandas.DataFrame(RESULTS).to_csv(tmp_path / "results.csv", index=False)
    assert cli("sample", "results.csv", "-n", 200, "-o", "ana.xlsx", "-o", "ben.csv").returncode == 0
    ana, ben = pandas.read_excel(tmp_path / "ana.xlsx"), pandas.read_csv(tmp_path / "ben.csv")
    ana.assign(coded_evasion=ana["id"].map(TRUTH)).to_excel(tmp_path / "ana.xlsx", index=False)
    ben["coded_evasion"] = ["Clarification"] * 5 + list(ben["id"].map(TRUTH)[5:])
    ben.to_csv(tmp_path / "ben.csv", index=False)
    compare = ["compare", "results.csv", "--by", "speaker", "--coded", "ana.xlsx", "--coded", "ben.csv"]
    run = cli(*compare, "--disagreements", "settle.csv")
    assert "5 disagreements to settle" in run.stdout
    assert "Cohen's kappa" in " ".join(run.stdout.split())
    settle = pandas.read_csv(tmp_path / "settle.csv")
    settle.assign(coded_evasion=settle["id"].map(TRUTH)).to_csv(tmp_path / "settle.csv", index=False)
    found = json.loads(cli(*compare, "--coded", "settle.csv", "--json").stdout)
    assert found["groups"] == FOUND.to_dict()["groups"]
    assert (found["agreement"]["evasion"]["observed"], found["warnings"]) == (0.975, [])
