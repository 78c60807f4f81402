import json
import random
from dataclasses import asdict, replace
from pathlib import Path
from xml.etree import ElementTree

import pandas
import pytest
from keywords import Keywords

import nonanswer
from nonanswer.classifiers import loading
from nonanswer.errors import NonanswerError
from nonanswer.reading.tables.formats import read_table
from nonanswer.records import Exchange, Measurement, Verdict
from nonanswer.taxonomy import CLARITY_OF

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


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compared(by, *files, **options):
    names = [f"results{number or ''}.jsonl" for number in range(len(files))]
    for name, file in zip(names, files, strict=True):
        Path(name).write_text("".join(json.dumps(each.to_row()) + "\n" for each in file))
    return nonanswer.compare(names, by, **options)


def attempts(thread, *labels, source="a.txt", **people):
    return [
        {"source": source, "thread": thread, "evasion": label, "clarity": CLARITY_OF[label], **people}
        for label in labels
    ]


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
    assert "Mixed models: tiny (3 rows), llm:big (1 row)" in compared("speaker", one, other).warnings[0]
    assert counts(compared("model", one, other)) == [("llm:big", 2, 4), ("tiny", 1, 3)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_corrected_copy_wins_in_either_order(tmp_path, order):
    plain, corrected = tmp_path / "plain.xlsx", tmp_path / "corrected.csv"
    nonanswer.Results(verdicts("Ines", 1, 2)).save(plain, corrected)
    corrected.write_bytes(corrected.read_bytes().replace(b"General", b"explicit", 1))
    found = nonanswer.compare((plain, corrected)[::order], "speaker")
    assert (counts(found), found.groups["Ines"].corrected) == ([("Ines", 2, 2)], 1)


def test_of_two_corrections_the_later_wins():
    [row] = verdicts("Ines", 0, 1)
    older, newer = ([replace(row, corrected_clarity=label)] for label in ("Clear Non-Reply", "Clear Reply"))
    found = compared("speaker", older, newer, newer, [row])
    assert counts(found) == [("Ines", 1, 1)]
    assert "1 correction replaced by a later, different one." in found.warnings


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
    assert "input_Source" in compared("source", rows).warnings[0]
    assert counts(compared("input_source", rows)) == [("Harbour Radio", 1, 3)]


@pytest.mark.parametrize(
    ("by", "rows", "message"),
    [
        (
            "parti",
            verdicts("Ines", 1, 2, party="Tide"),
            "results.jsonl: no column called 'parti'. Try: party",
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
        nonanswer.compare(tmp_path / "pairs.csv")


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "parquet"])
def test_tables_have_counts_and_intervals_and_no_rate_for_an_empty_group(tmp_path, suffix):
    rows = [*verdicts(ODD_NAME, 1, 4), Verdict(Exchange("Why?", "", speaker="Tam"), "no_answer", "tiny")]
    compared("speaker", rows).save(tmp_path / f"rates.{suffix}")
    odd, empty = read_table(tmp_path / f"rates.{suffix}")
    assert [odd.text(name) for name in ("speaker", "n", "clear_reply_rate")] == [ODD_NAME, "4", "0.25"]
    assert float(odd.text("clear_reply_low")) < 0.25 < float(odd.text("clear_reply_high"))
    assert [empty.text(name) for name in ("n", "clear_reply_rate", "left_out")] == ["0", "", "1"]
    assert odd.text("note").startswith("These rates are the model's")


def test_the_plot_keeps_names_as_text_and_puts_dots_at_their_rates():
    found = compared("speaker", verdicts(ODD_NAME, 1, 4))
    plot = ElementTree.fromstring(found.to_svg())
    assert "=[red]<script>&" in "".join(plot.itertext())
    assert "4 questions, 1 event" in "".join(plot.itertext())
    reply, ambivalent, non_reply = (float(dot.get("cx")) for dot in plot.iterfind(".//{*}circle"))
    assert (ambivalent, non_reply) == (3 * reply, 0)
    assert "<script" not in found.to_html()


@pytest.mark.parametrize("by", ["source", "speaker"])
def test_a_page_names_its_events_but_not_the_authors_folders(by):
    rows = verdicts("THE CHAIR", 1, 4, "/home/reporter/a.txt") + verdicts(
        "THE CHAIR", 1, 1, "b.txt", date="2031"
    )
    found = compared(by, [*rows, Verdict(Exchange("Why?", "", source="b.txt"), "no_answer", "tiny")])
    for page in (found.to_html(), found.to_svg()):
        assert "a.txt" in page
        assert "reporter" not in page
        assert "(not given)" not in page
        assert "Left out: 1 no answer" in page


def test_a_title_is_two_people_in_two_transcripts_unless_it_is_aliased():
    files = verdicts("THE PRESIDENT", 2, 2, "a.txt"), verdicts("The President", 0, 3, "b.txt")
    assert counts(compared("speaker", *files)) == [
        ("THE PRESIDENT (b.txt)", 0, 3),
        ("THE PRESIDENT (a.txt)", 2, 2),
    ]
    assert counts(compared("speaker", *files, aliases={"the president": "The Mayor"})) == [
        ("The Mayor", 2, 5)
    ]


def test_two_columns_give_a_group_and_a_cell_for_each_pair():
    rows = verdicts("Tam", 1, 2) + verdicts("Ines", 1, 1, "2031-05-01.txt") + verdicts("Ines", 0, 2)
    found = compared(["speaker", "month"], rows)
    assert counts(found) == [("Ines / 2031-04", 0, 2), ("Ines / 2031-05", 1, 1), ("Tam / 2031-04", 1, 2)]
    assert [found.to_rows()[1][name] for name in ("speaker", "month")] == ["Ines", "2031-05"]


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("party=tide", ["Tam", "Ines"]),
        (["party=Tide", "Party = Oak"], ["Bo", "Tam", "Ines"]),
        (["party=Tide", "speaker!=tam"], ["Ines"]),
        ({"party": ["Tide", "Oak"], "year": 2031, "clarity": "ambivalent reply"}, ["Bo", "Tam"]),
        ("party=", ["Al"]),
    ],
)
def test_where_takes_any_value_of_one_column_and_all_columns(where, kept):
    rows = verdicts("Ines", 1, 1, party="Tide") + verdicts("Tam", 1, 2, party="Tide")
    rows += verdicts("Bo", 1, 3, party="Oak") + verdicts("Al", 1, 1, party="")
    assert list(compared("speaker", rows, where=where).groups) == kept


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "speaker=Inez"}, "No row has the speaker 'Inez'. Try: 'Ines'"),
        ({"where": "year>=2031"}, "write COLUMN=VALUE"),
        ({"where": ["speaker=Ines", "speaker!=Ines"]}, "No row meets"),
        ({"by": ["speaker", "source", "year"]}, "one column or by two"),
        ({"by": ["speaker", "Speaker"]}, "two different ones"),
        ({"level": "nine"}, "clarity or evasion"),
        ({"count": "threads"}, "no threads"),
        ({"by": "topic"}, "--topics"),
        ({"by": "speaker", "difference": ("Ines", "Tom")}, "No row has the speaker 'Tom'"),
        ({"by": [None]}, "by: give a name"),
    ],
)
def test_a_wrong_option_is_refused(options, message):
    with pytest.raises(NonanswerError, match=message):
        nonanswer.compare(verdicts("Ines", 1, 2), **options)


def test_the_nine_labels_tell_refusing_from_not_knowing():
    rows = attempts("", "Declining to answer", "Explicit", speaker="Ines")
    rows += attempts("", "Claims ignorance", "Claims ignorance", speaker="Tam")
    ines, tam = nonanswer.compare(rows, "speaker", level="evasion").to_rows()
    assert (ines["declining_to_answer_rate"], tam["declining_to_answer_rate"]) == (0.5, 0)
    assert (ines["claims_ignorance_rate"], tam["claims_ignorance_rate"]) == (0, 1)


def test_topics_can_be_sorted_by_how_often_they_are_refused():
    rows = attempts("", "Explicit", "General", "Declining to answer", topic="Tax")
    rows += attempts("", "Explicit", "General", topic="Rail")
    rows[-1] |= {"corrected_evasion": "Declining to answer"}
    assert list(nonanswer.compare(rows, "topic", level="evasion", sort="declining").groups) == ["Rail", "Tax"]
    assert list(nonanswer.compare(rows, "topic", where="evasion=General").groups) == ["Tax"]


def test_a_thread_is_answered_at_any_attempt_and_else_has_its_last_label():
    rows = attempts("t1", "Dodging", "Explicit", "Dodging") + attempts("t2", "General", "Declining to answer")
    rows += attempts("t1", "Claims ignorance", source="b.txt") + attempts("", "General", "General")
    rows.append({"source": "a.txt", "thread": "t2", "status": "cut_off"})
    found = nonanswer.compare(rows, count="threads", level="evasion").groups["All"]
    counted = {label: share.count for label, share in found.shares.items() if share.count}
    assert counted == {"Explicit": 1, "General": 2, "Declining to answer": 1, "Claims ignorance": 1}


def test_a_threads_answer_counts_for_every_asker_but_only_for_the_speaker_who_gave_it():
    rows = attempts("t", "Dodging", "General", asker="Al", speaker="Ines")
    rows += attempts("t", "Explicit", asker="Bo", speaker="Tam")
    assert counts(nonanswer.compare(rows, "asker", count="threads")) == [("Al", 1, 1), ("Bo", 1, 1)]
    assert counts(nonanswer.compare(rows, "speaker", count="threads")) == [("Ines", 0, 1), ("Tam", 1, 1)]


def test_the_difference_between_two_groups():
    rows = verdicts("Ines", 56, 70) + verdicts("Tam", 48, 80)
    gap = compared("speaker", rows + verdicts("Bo", 1, 2), difference=("ines", "Tam")).differences[0]
    assert (gap.difference, gap.low, gap.high) == pytest.approx((0.2, 0.05, 0.335), abs=0.005)
    assert "-20 points (-33 to -5)" in compared("speaker", rows).to_html()


def test_a_difference_is_saved_in_the_row_of_its_first_group(tmp_path):
    rows = verdicts("Ines", 56, 70) + verdicts("Tam", 48, 80)
    compared("speaker", rows, difference=("Ines", "Tam")).save(tmp_path / "rates.csv")
    tam, ines = (row.cells for row in read_table(tmp_path / "rates.csv"))
    gap = [float(ines[f"difference{part}_clear_reply"]) for part in ("", "_low", "_high")]
    assert gap == pytest.approx([0.2, 0.05, 0.335], abs=0.005)
    assert (ines["difference_from"], tam["difference_from"], tam["difference_clear_reply"]) == ("Tam", "", "")


def test_a_surname_alone_is_answered_with_the_full_label():
    with pytest.raises(NonanswerError, match=r"Try: 'MS\. OKORO'\.$"):
        compared("speaker", verdicts("Tam", 1, 2) + verdicts("MS. OKORO", 1, 3), where="speaker=Okoro")


def test_intervals_can_describe_only_the_events_seen():
    rows = verdicts("Ines", 5, 50, "a.txt") + verdicts("INES", 45, 50, "b.txt")
    across, within = (
        compared("speaker", rows, cluster=each).groups["Ines"] for each in ("events", "replies")
    )
    assert across.shares["Clear Reply"].low < 0.15
    assert within.shares["Clear Reply"].low == pytest.approx(0.4, abs=0.01)


def test_time_is_drawn_to_scale_as_a_line_for_each_speaker():
    days = {"2031-01-01": 0, "2031-01-11": 2, "2031-01-31": 4}
    rows = [row for day, clear in days.items() for row in verdicts("Ines", clear, 4, f"{day}.txt", date=day)]
    panel = ElementTree.fromstring(
        compared(["date", "speaker"], rows + verdicts("Tam", 1, 2, "2031-01-11.txt")).to_panels()[
            "Clear Reply"
        ]
    )
    ines, tam = (
        [tuple(map(float, each.split(","))) for each in line.get("points").split()]
        for line in panel.iterfind(".//{*}polyline")
    )
    (x0, y0), (x1, y1), (x2, y2) = ines
    assert (x2 - x0, y0 - y2) == pytest.approx((3 * (x1 - x0), 2 * (y0 - y1)), abs=0.3)
    assert tam[0][1] == y1


def test_without_a_sample_everything_says_how_often_the_model_errs():
    people, models = (
        Measurement("a set labelled by people", 300, 0.73, 0.45),
        Measurement("a model-labelled set", 90, 0.8, None),
    )
    found = nonanswer.compare(nonanswer.Results(verdicts("Ines", 1, 2), measurements=[people, models]))
    svg = " ".join("".join(ElementTree.fromstring(found.to_svg()).itertext()).split())
    for text in (svg, found.to_html(), found.to_rows()[0]["note"], repr(found)):
        assert (
            "27% of 300 questions in a set labelled by people; 20% of 90 questions in a model-labelled set"
            in text
        )
        assert "nonanswer sample" in text


def test_a_results_file_gets_the_error_rate_of_the_packaged_model_that_it_names(tmp_path, monkeypatch):
    name = nonanswer.load().name
    manifest = json.loads((loading.DEFAULT_MODEL / "manifest.json").read_text())
    manifest["measurements"] = [asdict(Measurement("a test set", 100, 0.7, 0.4))]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    monkeypatch.setattr(loading, "DEFAULT_MODEL", tmp_path)
    rows = verdicts("Ines", 1, 2, model=name)
    assert "clarity label was wrong on 30% of 100" in compared("speaker", rows).notes[0]
    assert "evasion label was wrong on 60% of 100" in compared("speaker", rows, level="evasion").notes[0]
    assert "not recorded" in compared("speaker", verdicts("Ines", 1, 2, model="default@0")).notes[0]


@pytest.mark.parametrize("by", ["speaker", ["month", "speaker"]])
def test_the_page_fits_a_phone_and_follows_dark_mode(browser, tmp_path, by):
    name = "THE RIGHT HONOURABLE WILHELMINA MONTGOMERY-WOMBWELL"
    rows = verdicts(name, 1, 4) + verdicts("Tam", 2, 2, "2031-05-01.txt")
    compared(by, rows, level="evasion").save(tmp_path / "rates.html")
    page = browser.new_page(viewport={"width": 360, "height": 700}, color_scheme="dark")
    page.goto((tmp_path / "rates.html").as_uri())
    edges = page.locator("tspan, text, td, p").evaluate_all(
        "all => all.map(e => e.getBoundingClientRect().right)"
    )
    assert max(edges) <= 360
    paper = page.locator("body").evaluate("e => getComputedStyle(e).backgroundColor")
    ink = page.locator(".name").first.evaluate("e => getComputedStyle(e).fill")
    assert int(paper[4:].split(",")[0]) < 64 < 192 < int(ink[4:].split(",")[0])
    page.close()


def test_the_command(cli, tmp_path):
    nonanswer.Results(verdicts(ODD_NAME, 1, 4)).save(tmp_path / "results.csv")
    run = cli("compare", "results.csv", "results.csv", "--by", "speaker", "-o", "rates.svg")
    assert "=[red]<script>&\ufffd[2J 4 1 25% (5–70%)" in " ".join(run.stdout.split())
    assert "4 repeated rows counted once" in run.stderr
    assert (tmp_path / "rates.svg").exists()
    groups = json.loads(cli("compare", "results.csv", "--by", "speaker", "--json").stdout)["groups"]
    assert groups[ODD_NAME]["shares"]["Ambivalent"]["rate"] == 0.75
    assert "also an input" in cli("compare", "results.csv", "--by", "speaker", "-o", "results.csv").stderr
    run = cli("compare", "results.csv", "--level", "evasion", "--level=clarity")
    assert (run.returncode, run.stdout) == (2, "")
    assert "--level is given 2 times" in run.stderr


def scripted(**cells):
    return [
        {"id": i, "question": f"Is pier {i} open?", "answer": "It is.", "clarity": "Clear Reply", **cells}
        for i in range(5)
    ]


@pytest.mark.parametrize("column", ["event", "date"])
def test_events_of_one_table_that_ran_to_one_script_all_count(column):
    first, second = (scripted(source="all.csv", **{column: day}) for day in ("2031-04-02", "2031-04-03"))
    rates = nonanswer.compare(first + second + first).groups["All"]
    assert (rates.n, rates.events) == (10, 2)


def test_tables_of_one_name_are_one_unless_they_name_different_events():
    first, second, bare = (
        pandas.DataFrame(scripted(source="all.csv", **cells))
        for cells in ({"event": "A"}, {"event": "B"}, {})
    )
    assert nonanswer.compare([first, second]).groups["All"].n == 10
    assert nonanswer.compare([first, bare]).groups["All"].n == 5


def test_events_with_the_same_stock_exchanges_in_another_order_are_no_copies():
    stock = [
        {"question": f"Is pier {i} open?", "answer": f"I refer you to notice {i}.", "clarity": "Ambivalent"}
        for i in range(40)
    ]
    rng = random.Random(0)
    rows = [row | {"source": f"{event}.txt"} for event in range(5) for row in rng.sample(stock, 35)]
    assert nonanswer.compare(rows).groups["All"].n == 175
    assert (
        nonanswer.compare(rows + [row | {"source": "copy.txt"} for row in rows[:30]]).groups["All"].n == 175
    )


def test_results_of_two_runs_keep_their_sources_apart():
    runs = [nonanswer.analyze([(f"Is the {what} open?", "Yes.")], Keywords()) for what in ("pier", "ferry")]
    assert list(nonanswer.compare(runs[0] + runs[1], "source").groups) == ["rows (1)", "rows (2)"]
    assert list(nonanswer.compare(runs, "source").groups) == ["rows (file 1)", "rows (file 2)"]
