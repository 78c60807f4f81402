"""Decisions stay with their words, whatever happens to the file, its speakers or the model."""

import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest
from app_client import BRIEFING, Tab
from keywords import Keywords

from nonanswer.app.store.project import Project
from nonanswer.errors import NonanswerError

TWINS = """\
ANN ROSS: Did you sign it?
TOM VANE: Not as such.
ANN ROSS: Did you sign it?
BEN COLE: Not as such.
"""
SIGNED = ("MAYOR QUILL", "Yes, I signed it on Monday.", "General")


def edit(app, tab, text, name="briefing.txt"):
    (app.folder / "transcripts" / name).write_text(text)
    assert "has changed" in tab.open("/").text()
    tab.press("Read again")


def test_a_decision_follows_its_words_through_an_edit_and_only_new_words_are_labelled(app, tab):
    tab.press("General")
    app.model.judged.clear()
    edit(app, tab, "BEN COLE: Is the pier safe to walk on?\n\nMS THORN: Yes, it is safe.\n\n" + BRIEFING)
    assert app.reviews() == [SIGNED]
    assert [each.answer for each in app.model.judged] == ["Yes, it is safe."]


def test_a_decision_never_moves_to_a_twin_and_comes_back_with_its_words(app, open_tab):
    tab = open_tab()
    tab.upload("h.txt", TWINS)
    tab.open("/check").press("General")
    edit(app, tab, TWINS.replace("Not as such.", "Not as such, no.", 1), "h.txt")
    assert app.reviews() == []
    lost = tab.follow("1 question with decisions").text("//article")
    assert "TOM VANE" in lost and "General" in lost and "Ana" in lost

    edit(app, tab, TWINS, "h.txt")
    assert app.reviews() == [("TOM VANE", "Not as such.", "General")]
    assert "with decisions" not in tab.text()


def test_a_tab_cannot_decide_words_that_it_does_not_show(app, tab, open_tab):
    edit(app, open_tab(), BRIEFING.replace("Yes, I signed it on Monday.", "No, I never signed it."))
    assert "has changed" in tab.press("Confirm", status=409)
    assert app.reviews() == []


def test_an_edited_copy_under_another_name_counts_once_and_inherits_the_decisions(app, tab):
    tab.press("General")
    assert "already in the project" in tab.upload("again.txt", BRIEFING)
    tab.open("/").upload("final.txt", BRIEFING.replace("nine metres", "ten metres"))
    assert len(app.verdicts()) == 4
    tab.press("Replace the earlier version")
    assert app.reviews() == [SIGNED]
    assert len(app.verdicts()) == 4 and "ten metres" in app.verdicts()[-1].exchange.answer
    assert (app.folder / "transcripts/briefing.txt").read_text() == BRIEFING
    assert "Already in this folder" not in tab.text()


def test_another_transcript_with_the_same_name_replaces_nothing(app, tab):
    tab.press("General")
    tab.upload("briefing.txt", TWINS)
    assert [each.exchange.source for each in app.verdicts()] == ["briefing.txt"] * 4 + [
        "briefing (2).txt"
    ] * 2
    assert app.reviews() == [SIGNED]


def test_a_failed_reading_keeps_the_last_one(app, tab):
    tab.press("General")
    edit(app, tab, "")
    assert "Could not be read" in tab.text() and str(app.folder) not in tab.text()
    assert app.reviews() == [SIGNED]


def test_a_removed_file_comes_back_with_its_decisions(app, tab):
    tab.press("General")
    tab.open("/files/1").press("Remove")
    assert app.verdicts() == []
    tab.press("Put back")
    assert app.reviews() == [SIGNED]
    tab.press("Remove")
    tab.upload("dropped again.txt", BRIEFING)
    assert app.reviews() == [SIGNED]


def test_a_confirmation_outlives_the_model(start):
    class Contrary(Keywords):
        name = fingerprint = "contrary"

        def judge(self, exchanges):
            return [
                replace(each, clarity="Ambivalent", evasion="General") for each in super().judge(exchanges)
            ]

    app = start()
    tab = Tab(app.address, wait=app.wait)
    tab.upload("briefing.txt", BRIEFING)
    tab.open("/check").press("Confirm")
    app = start(Contrary())
    Tab(app.address, wait=app.wait).press("Label again")
    first = app.verdicts()[0]
    assert (first.model, first.evasion, first.corrected_evasion) == ("contrary", "General", "Explicit")


def test_speakers_are_named_merged_and_parted_again(app, tab):
    tab.press("General")
    tab.open("/check", "speaker=MS THORN").press("Implicit")
    before = app.reviews()
    tab.open("/files/1").press(
        "Save speakers", {"Name of MAYOR QUILL": "Ida Quill", "Name of MS THORN": "Ida Quill"}
    )
    assert app.reviews() == [("Ida Quill", answer, label) for _, answer, label in before]
    tab.press("Take back")
    assert app.reviews() == before


def test_twins_keep_their_decisions_when_their_names_are_swapped_or_one_stops_answering(app, open_tab):
    tab = open_tab()
    tab.upload("h.txt", TWINS)
    tab.open("/check").press("General")
    tab.open("/files/1").press(
        "Save speakers", {"Name of TOM VANE": "BEN COLE", "Name of BEN COLE": "TOM VANE"}
    )
    assert [(each.exchange.location, each.review.label) for each in app.verdicts()] == [
        ("line 1", "General"),
        ("line 3", ""),
    ]
    tab.press("Save speakers", {"BEN COLE answers": None})
    assert "TOM VANE" not in [speaker for speaker, *_ in app.reviews()]
    tab.press("Take back")
    assert app.reviews() == [("BEN COLE", "Not as such.", "General")]


def test_an_added_question_follows_an_edit_but_not_to_another_speaker(app, tab):
    tab.open("/files/1/turns/9/add").press("Add this question", {"question": "Thank you both."})
    edit(app, tab, "BEN COLE: Is the pier safe to walk on?\n\nMS THORN: Yes, it is safe.\n\n" + BRIEFING)
    assert (app.verdicts()[-1].review_status, app.verdicts()[-1].exchange.location) == ("added", "line 23")
    edit(app, tab, BRIEFING.replace("MAYOR QUILL: And I send", "MS THORN: And I send"))
    assert app.reviews() == []
    assert "1 question with decisions" in tab.text()


def test_a_tables_answerers_are_merged_too(app, open_tab):
    tab = open_tab()
    tab.upload(
        "pairs.csv", "question,answer,speaker\nWho paid?,No comment.,Quill\nWho paid?,No comment.,Ida Quill\n"
    )
    tab.open("/check").press("General")
    tab.open("/files/1").press("Save speakers", {"Name of Quill": "Ida Quill"})
    assert [(v.exchange.speaker, v.review.label) for v in app.verdicts()] == [
        ("Ida Quill", "General"),
        ("Ida Quill", ""),
    ]
    assert not tab.page.xpath("//*[@id='source']//p[@class='alert']")
    tab.press("Take back")
    assert app.reviews() == [("Quill", "No comment.", "General")]


def test_who_answers_can_be_set(app, tab, open_tab):
    stale = open_tab("Ben").open("/files/1")
    tab.open("/files/1").press("Save speakers", {"MS THORN answers": None})
    assert {each.exchange.speaker for each in app.verdicts() if each.status == "classified"} == {
        "MAYOR QUILL"
    }
    assert "Ana changed this" in stale.press("Save speakers", {"Name of ANN ROSS": "Ann"}, status=409)


def test_paragraphs_are_given_speakers(app, open_tab):
    tab = open_tab()
    text = "Notes from the quay\n\nDid you sign the lease for the pier?\n\nYes, I signed it on Monday.\n\n"
    tab.press(
        "Add pasted text", {"title": "Quay", "text": f"{text}Who paid for the trip? No comment at all.\n"}
    )
    tab.follow("Give speakers").press("Nobody")
    tab.press("Give to them", {"speaker": "Ann Ross"})
    tab.press("Give to them", {"speaker": "Ida Quill"})
    tab.press("Several people")
    tab.press("Ida Quill")
    tab.press("Undo")
    tab.press("Ann Ross")
    tab.press("Ida Quill")
    tab.press("Find the questions")
    assert [
        (e.source, e.location, e.asker, e.speaker, e.answer) for e in (v.exchange for v in app.verdicts())
    ] == [
        ("Quay.txt", "line 3", "Ann Ross", "Ida Quill", "Yes, I signed it on Monday."),
        ("Quay.txt", "line 7", "Ann Ross", "Ida Quill", "No comment at all."),
    ]


def test_a_project_of_format_1_opens_whole(start, tmp_path):
    (tmp_path / "project").mkdir()
    with sqlite3.connect(tmp_path / "project/nonanswer.sqlite") as db:
        db.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    app = start()
    assert app.reviews() == [("Ida Quill", *SIGNED[1:])]
    first = app.verdicts()[0]
    assert (first.evasion, first.confidence, first.review_note) == ("Explicit", 0.75, "Ask the clerk.")
    assert (first.exchange.turns, first.evidence_location) == ((1, 2), "line 5")
    assert "1 of 4 coded by Ana" in Tab(app.address).open("/samples").text()


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 2", "has format 2"), ("PRAGMA application_id = 7", "not a nonanswer project")],
)
def test_a_file_of_another_format_is_refused_untouched(tmp_path, statement, message):
    path = Project(tmp_path).path
    sqlite3.connect(path).execute(statement)
    before = path.read_bytes()
    with pytest.raises(NonanswerError, match=message):
        Project(tmp_path)
    assert path.read_bytes() == before
