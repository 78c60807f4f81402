import csv

import huggingface_hub
import pytest
from hypothesis import given
from hypothesis import strategies as st
from keywords import Keywords
from openpyxl import Workbook
from typer.testing import CliRunner

import nonanswer
from nonanswer.cli.main import app
from nonanswer.errors import NonanswerError
from nonanswer.findings.threads import add_threads
from nonanswer.findings.topic_files import parse_topics, read_topics
from nonanswer.findings.topics import add_topics
from nonanswer.records import Exchange

TOPICS = {
    "Transport": "trains, roads",
    "Health": "medical care",
    "Education": "",
    "Gifts": "hospitality, who paid",
}


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("NONANSWER_CACHE", str(tmp_path / "cache"))


def topics_of(exchanges, topics, **options):
    return [exchange.topic for exchange in add_topics(add_threads(exchanges), topics, **options)]


def test_topics_match_by_meaning(briefing):
    expected = ["Gifts"] * 2 + [
        "Transport",
        "Health",
        "Health",
        "Transport",
        "Education",
        "Education",
        "Gifts",
    ]
    assert topics_of(briefing, TOPICS) == expected
    assert topics_of(briefing[3:5], {"Fishing": "trawlers, quotas"}) == ["Other", "Other"]


@pytest.mark.parametrize("offline", [False, True])
def test_the_askers_whole_turn_counts(offline):
    turn = "The hospital has lost forty nurses and closed two wards. What will you do?"
    assert topics_of([Exchange("What will you do?", "We will see.", turn)], TOPICS, offline=offline) == [
        "Health"
    ]


def test_topics_are_found_and_named(briefing):
    found = topics_of(briefing, "auto")
    assert found[0] == found[1] == found[8] != found[3] == found[4] != found[6] == found[7]
    assert "boat" in found[0].lower() or "trip" in found[0].lower()


@pytest.mark.parametrize("topics", ["auto", TOPICS])
@given(st.lists(st.builds(Exchange, st.text(st.characters(), max_size=30), st.text(max_size=30)), max_size=4))
def test_every_row_gets_a_topic(topics, exchanges):
    assert list(map(bool, topics_of(exchanges, topics, offline=True))) == [True] * len(exchanges)


def test_a_users_own_topics_stay_unless_topics_are_asked_for():
    rows = [{"question": "Are the trains late?", "answer": "No.", "Topic": "mine"}]
    [kept] = nonanswer.analyze(rows, Keywords()).to_rows()
    assert (kept["Topic"], "topic" in kept) == ("mine", False)
    [given] = nonanswer.analyze(rows, Keywords(), topics=TOPICS, topics_offline=True).to_rows()
    assert (given["topic"], given["input_Topic"]) == ("Transport", "mine")


def test_the_command_fills_the_column_and_the_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("question,answer\nAre the trains late?,No.\n")
    (tmp_path / "topics.csv").write_text("Transport,rail\nHealth,doctors\n")
    command = ["analyze", "rows.csv", "--topics", "topics.csv", "--topics-offline"]
    assert CliRunner().invoke(app, [*command, "-o", "out.csv", "-o", "out.html"]).exit_code == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert [row["topic"] for row in csv.DictReader(file)] == ["Transport"]
    assert 'data-topic="Transport"' in (tmp_path / "out.html").read_text(encoding="utf-8")
    assert CliRunner().invoke(app, [*command, "-o", "topics.csv"]).exit_code != 0
    assert (tmp_path / "topics.csv").read_text() == "Transport,rail\nHealth,doctors\n"


def test_a_download_is_announced_first_and_its_failure_names_the_way_round(briefing, monkeypatch, capsys):
    def refuse(*_, **__):
        announced.append(capsys.readouterr().err)
        raise OSError

    announced = []
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    assert topics_of(briefing[3:4], TOPICS, offline=True) == ["Health"]
    with pytest.raises(NonanswerError, match="--topics-offline"):
        topics_of(briefing, "auto")
    assert len(announced) == 1
    assert "all-MiniLM-L6-v2 (24 MB)" in announced[0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.txt", "Café life: tea, cake\n\nRail\n"),
        ("t.txt", "\ufeffCafe\u0301\u00a0life - tea, cake\r\nRail\u200b\r\n"),
        ("t.md", "# Topics\n\n- **Café life**: tea, cake\n- Rail\n"),
        ("t.yaml", "---\nCafé life:\n  - tea\n  - cake\nRail:\n"),
        ("t.csv", 'Topic,Words\nCafé life,"tea, cake"\nRail,\n'),
        ("t.csv", "sep=;\nCafé life;tea, cake\n;\nRail;\n"),
        ("t.csv", 'My topics\n\nWords,Topic,Owner\n"tea, cake",Café life,Dana\n,Rail,Dana\n'),
        ("t.tsv", "Café life\ttea\tcake\nRail\n"),
        ("t.json", '{"Café life": ["tea", "cake"], "Rail": ""}'),
        ("t.toml", '"Café life" = "tea, cake"\nRail = []'),
    ],
)
def test_a_list_of_topics_reads_alike_however_it_is_written(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_topics(tmp_path / name) == {"Café life": "tea, cake", "Rail": ""}


def test_topics_can_be_a_workbook(tmp_path):
    book = Workbook()
    for row in (["Name", "Description"], ["Rail", "trains"], [2031, None]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read_topics(tmp_path / "t.xlsx") == {"Rail": "trains", "2031": ""}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n# Later\n", "there are no topics"),
        ("Rail: trains\nrail: track", "line 2: the topic 'rail' is there twice"),
        ("word " * 40, "line 1: a topic needs a name"),
        ("\n".join(f"Topic {n}" for n in range(201)), "more than 200"),
    ],
    ids=["empty", "twice", "prose", "many"],
)
def test_a_bad_list_is_refused_with_the_cause(text, message):
    with pytest.raises(NonanswerError, match=message):
        parse_topics(text)


def test_bad_topics_are_refused_before_anything_is_labelled():
    model = Keywords()
    for topics, message in (("none.txt", "none.txt: No such file"), (3, "give each name its words")):
        with pytest.raises(NonanswerError, match=message):
            nonanswer.analyze([("Why?", "So.")], model, topics=topics)
    assert model.judged == []
