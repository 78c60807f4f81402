import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from nonanswer.errors import NonanswerError
from nonanswer.rates.comparison import compare
from nonanswer.reading.results import read_results
from nonanswer.reading.tables.formats import read_table
from nonanswer.records import Exchange, Verdict
from nonanswer.reporting.console.comparison import warnings
from nonanswer.reporting.files.comparison import write_comparison
from nonanswer.reporting.html.comparison import render_plot
from nonanswer.reporting.outputs import write_outputs

ODD_NAME = "=[red]<script>&\x1b[2J"


def verdicts(speaker, clear, rows, source="council-2031-04-02.txt", model="tiny", **extra):
    return [
        Verdict(
            Exchange(f"Is pier {i} open?", f"{speaker} on {i}.", speaker=speaker, source=source, extra=extra),
            "classified",
            model,
            *(("Clear Reply", "Explicit") if i < clear else ("Ambivalent", "General")),
        )
        for i in range(rows)
    ]


def compared(by, *files, **options):
    return compare([("results.csv", [each.to_row() for each in file]) for file in files], by, **options)


def counts(comparison):
    return [(group, rates.shares["Clear Reply"].count, rates.n) for group, rates in comparison.groups.items()]


def test_groups_span_files_and_spellings_with_the_largest_first():
    first = verdicts("Ines Okoro", 1, 3) + verdicts("Tam Brey", 2, 4) + verdicts("", 0, 9)
    found = compared("Speaker", first, verdicts("INES  OKORO.", 2, 2, source="radio.txt"))
    assert counts(found) == [("Ines Okoro", 3, 5), ("Tam Brey", 2, 4), ("(not given)", 0, 9)]
    assert [rates.method for rates in found.groups.values()] == ["events", "replies", "replies"]


@pytest.mark.parametrize("path", ["a.txt", "./a.txt", "/home/ines/a.txt", r"C:\Notes\a.txt"])
def test_rows_given_twice_count_once(path):
    found = compared("source", verdicts("Ines", 1, 3, "a.txt"), verdicts("Ines", 3, 3, path))
    assert (counts(found), found.repeats) == ([("a.txt", 1, 3)], 3)


def test_two_files_of_one_name_are_two_sources_and_two_events():
    ines = verdicts("Ines", 1, 4, "t.csv")
    tam = verdicts("Tam", 3, 3, "t.csv") + ines[-1:]
    assert counts(compared("source", ines, tam, tam)) == [("t.csv (file 1)", 1, 4), ("t.csv (file 2)", 3, 4)]
    assert compared("model", ines, tam).groups["tiny"].events == 2


def test_checked_parts_of_a_source_belong_to_the_whole():
    rows = verdicts("Ines", 1, 5, "t.csv")
    assert counts(compared("source", rows[:1], rows[1:3], rows)) == [("t.csv", 1, 5)]


def test_a_copy_under_another_name_counts_once_and_is_pointed_out():
    found = compared("speaker", verdicts("Ines", 1, 3, "2030/a.txt"), verdicts("Ines", 1, 3, "2031/a.txt"))
    assert (counts(found), found.copies) == ([("Ines", 1, 3)], [["2030/a.txt", "2031/a.txt"]])


def test_mixed_models_are_pointed_out_and_can_be_compared():
    one, other = verdicts("Ines", 1, 3), verdicts("Ines", 2, 4, model="llm:big")
    assert "Mixed models: tiny (3 rows), llm:big (1 row)" in warnings(compared("speaker", one, other))[0]
    assert counts(compared("model", one, other)) == [("llm:big", 2, 4), ("tiny", 1, 3)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_corrected_copy_wins_in_either_order(tmp_path, order):
    plain, corrected = tmp_path / "plain.xlsx", tmp_path / "corrected.csv"
    write_outputs(verdicts("Ines", 1, 2), [plain, corrected], [], [], print)
    corrected.write_bytes(corrected.read_bytes().replace(b"General", b"explicit", 1))
    found = compare([(path.name, read_results(path)) for path in (plain, corrected)[::order]], "speaker")
    assert (counts(found), found.groups["Ines"].corrected) == ([("Ines", 2, 2)], 1)


def test_of_two_corrections_the_later_wins():
    [row] = verdicts("Ines", 0, 1)
    older, newer = ([replace(row, corrected_clarity=label)] for label in ("Clear Non-Reply", "Clear Reply"))
    found = compared("speaker", older, newer, newer, [row])
    assert counts(found) == [("Ines", 1, 1)]
    assert "1 correction replaced by a later, different one." in warnings(found)


def test_dates_come_from_a_column_or_the_files_name_and_are_in_order():
    rows = (
        verdicts("A", 0, 3) + verdicts("B", 0, 1, Date="March 9, 2031") + verdicts("C", 0, 1, "x_20301231.md")
    )
    rows += verdicts("D", 0, 1, date="2031-03-09T10:00:00")
    assert counts(compared("date", rows)) == [
        ("2030-12-31", 0, 1),
        ("2031-03-09", 0, 2),
        ("2031-04-02", 0, 3),
    ]
    assert list(compared("year", rows).groups) == ["2030", "2031"]


def test_the_event_column_can_be_named():
    rows = verdicts("Ines", 1, 3, sitting=1, source="t.csv") + verdicts(
        "INES", 1, 3, sitting=2, source="t.csv"
    )
    assert compared("speaker", rows).groups["Ines"].events == 1
    assert compared("speaker", rows, event="sitting").groups["Ines"].events == 2


def test_a_users_column_that_was_renamed_is_pointed_out():
    rows = verdicts("Ines", 1, 3, Source="Harbour Radio")
    assert "input_Source" in warnings(compared("source", rows))[0]
    assert counts(compared("input_source", rows)) == [("Harbour Radio", 1, 3)]


@pytest.mark.parametrize(
    ("by", "rows", "message"),
    [
        (
            "parti",
            verdicts("Ines", 1, 2, party="Tide"),
            "results.csv: no column called 'parti'. Try: party",
        ),
        ("asker", verdicts("Ines", 1, 2), "empty in every row"),
        ("date", verdicts("Ines", 1, 2, "notes.txt"), "no date in the name of 'notes.txt'"),
        ("month", verdicts("Ines", 1, 2, date="01/02/2031"), "cannot tell the month of '01/02/2031'"),
        (
            "speaker",
            [Verdict(Exchange("Why?", "", speaker="Ines"), "no_answer", "tiny")],
            "No row is classified",
        ),
    ],
)
def test_refusals_name_the_cause(by, rows, message):
    with pytest.raises(NonanswerError, match=message):
        compared(by, rows)


def test_a_table_that_was_never_analysed_is_refused(tmp_path):
    (tmp_path / "pairs.csv").write_text("question,answer\nWhy?,Because.\n")
    with pytest.raises(NonanswerError, match="Label it first"):
        list(read_results(tmp_path / "pairs.csv"))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "parquet"])
def test_tables_have_counts_and_intervals_and_no_rate_for_an_empty_group(tmp_path, suffix):
    rows = [*verdicts(ODD_NAME, 1, 4), Verdict(Exchange("Why?", "", speaker="Tam"), "no_answer", "tiny")]
    write_comparison(compared("speaker", rows), [tmp_path / f"rates.{suffix}"])
    odd, empty = read_table(tmp_path / f"rates.{suffix}")
    assert [odd.text(name) for name in ("speaker", "n", "clear_reply_rate")] == [ODD_NAME, "4", "0.25"]
    assert float(odd.text("clear_reply_low")) < 0.25 < float(odd.text("clear_reply_high"))
    assert [empty.text(name) for name in ("n", "clear_reply_rate", "left_out")] == ["0", "", "1"]


def test_the_plot_keeps_names_as_text_and_puts_dots_at_their_rates():
    found = compared("speaker", verdicts(ODD_NAME, 1, 4))
    plot = ElementTree.fromstring(render_plot(found, ".svg"))
    assert "=[red]<script>&" in "".join(plot.itertext())
    assert "n = 4, 1 event" in "".join(plot.itertext())
    reply, ambivalent, non_reply = (float(dot.get("cx")) for dot in plot.iterfind(".//{*}circle"))
    assert (ambivalent, non_reply) == (3 * reply, 0)
    assert "<script" not in render_plot(found, ".html")


def test_a_plot_does_not_publish_the_authors_folders():
    page = render_plot(compared("source", verdicts("Ines", 1, 4, "/home/reporter/a.txt")), ".html")
    assert "a.txt" in page
    assert "reporter" not in page


def test_the_command(cli, tmp_path):
    write_outputs(verdicts(ODD_NAME, 1, 4), [tmp_path / "results.csv"], [], [], print)
    run = cli("compare", "results.csv", "results.csv", "--by", "speaker", "-o", "rates.svg")
    assert "=[red]<script>&\ufffd[2J 4 1 25% (5–70%)" in " ".join(run.stdout.split())
    assert "4 repeated rows counted once" in run.stderr
    assert (tmp_path / "rates.svg").exists()
    groups = json.loads(cli("compare", "results.csv", "--by", "speaker", "--json").stdout)["groups"]
    assert groups[ODD_NAME]["shares"]["Ambivalent"]["rate"] == 0.75
    assert "also an input" in cli("compare", "results.csv", "--by", "speaker", "-o", "results.csv").stderr
