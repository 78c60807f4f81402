import sqlite3
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from app_client import Tab
from keywords import Keywords

LEASE, TRIP = "Did you sign the lease for the new pier?", "Who paid for your trip to the boat show?"


def listed(tab):
    return [each.text_content() for each in tab.page.xpath("//nav[@class='queue']//span[@class='words']")]


def test_each_kind_of_decision_is_saved_with_who_and_when(app, tab):
    tab.press("Confirm")
    assert tab.question == TRIP
    tab.press("Claims ignorance", {"note": "Ask the clerk."})
    tab.press("Not a question")
    tab.press("Wrong reply")

    verdicts = app.verdicts()
    assert [each.review_status for each in verdicts] == [
        "checked",
        "corrected",
        "not a question",
        "wrong reply",
    ]
    assert [each.status for each in verdicts] == ["classified", "classified", "not_a_question", "wrong_reply"]
    assert (verdicts[1].evasion, verdicts[1].corrected_evasion) == ("Declining to answer", "Claims ignorance")
    assert verdicts[1].review_note == "Ask the clerk."
    assert {each.reviewed_by for each in verdicts} == {"Ana"}
    assert datetime.fromisoformat(verdicts[0].reviewed_at) <= datetime.now(UTC)


def test_the_turns_around_a_question_are_shown(tab):
    tab.follow("Next")
    assert "Yes, I signed it on Monday." in tab.text("//div[@class='nearby']")
    assert "Will the ferry fares rise" in tab.text("//div[@class='nearby']")


def test_undo_goes_back_one_decision_at_a_time_and_erases_nothing(app, tab):
    tab.press("General")
    tab.follow("Previous").press("Implicit")
    tab.press("Undo")
    assert tab.question == LEASE
    assert [label for *_, label in app.reviews()] == ["General"]
    tab.press("Undo")
    assert app.reviews() == []
    assert "nothing to undo" in tab.press("Undo")

    with sqlite3.connect(app.folder / "nonanswer.sqlite") as db:
        assert [kind for [kind] in db.execute("SELECT kind FROM decisions")] == [
            "label",
            "label",
            "undo",
            "undo",
        ]
        for statement in ("DELETE FROM decisions", "UPDATE decisions SET person = 'Ben'"):
            with pytest.raises(sqlite3.IntegrityError):
                db.execute(statement)


def test_undo_in_one_tab_leaves_the_work_of_another(app, tab, open_tab):
    other = open_tab("Ana").open("/check").follow("Next")
    tab.press("General")
    other.press("Implicit")
    tab.press("Undo")
    assert app.reviews() == [("MAYOR QUILL", "No comment.", "Implicit")]


def test_a_stale_tab_must_see_a_decision_before_it_overrules_it(app, tab, open_tab):
    stale = open_tab("Ben").open("/check")
    tab.press("General")
    assert "Ana changed this" in stale.press("Confirm", status=409)
    assert [label for *_, label in app.reviews()] == ["General"]
    assert "nothing to undo" in stale.press("Undo")
    stale.press("Implicit")
    assert (app.verdicts()[0].corrected_evasion, app.verdicts()[0].reviewed_by) == ("Implicit", "Ben")


def test_a_label_from_a_stale_tab_keeps_a_note_from_another(app, tab, open_tab):
    stale = open_tab("Ben").open("/check")
    tab.press("Save note", {"note": "Check the date."})
    stale.press("Confirm")
    assert (app.verdicts()[0].review_note, app.verdicts()[0].reviewed_by) == ("Check the date.", "Ben")


def test_a_decision_needs_a_name_and_a_real_label(app, tab):
    assert "not one of the choices" in tab.press("Confirm", {"decision": "Lying"}, status=400)
    assert "Who is working?" in Tab(app.address, "").open("/check").text()
    assert app.reviews() == []


def test_only_unchecked_comes_back_to_rows_that_were_passed_over(tab):
    tab.open("/check", "unchecked=1").follow("Next")
    for _ in range(3):
        tab.press("Confirm")
    assert listed(tab) == [LEASE]
    tab.press("Confirm")
    assert "Every question is checked" in tab.text()


def test_orders_follow_the_models_confidence(start):
    class Graded(Keywords):
        def judge(self, exchanges):
            return [
                replace(each, confidence=float(each.exchange.answer)) for each in super().judge(exchanges)
            ]

    app = start(Graded())
    tab = Tab(app.address, wait=app.wait)
    tab.upload("pairs.csv", "question,answer\nA?,0.6\nB?,0.9\nC?,\nD?,0.4\n")
    assert listed(tab.open("/check", "order=uncertain")) == ["D?", "A?", "B?", "C?"]
    assert listed(tab.open("/check", "order=clearest")) == ["B?", "A?", "D?", "C?"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("search=lease", 1),
        ("search=leas", 0),
        ('search="boat show"', 1),
        ('search="show boat"', 0),
        ("search=ross pier", 1),
        ('search=" OR NEAR(* -', 0),
        ("speaker=MS THORN", 1),
        ("label=Clear Reply", 2),
        ("label=Dodging", 1),
    ],
)
def test_filters(tab, query, found):
    assert len(listed(tab.open("/check", query))) == found


def test_a_row_that_was_left_out_counts_once_it_has_a_label(app, open_tab):
    tab = open_tab()
    tab.upload("pairs.csv", "question,answer\nDid you sign?,Yes.\nWho paid?,\n")
    tab.open("/check", "label=unlabelled").press("Declining to answer")
    assert [(each.status, each.clarity) for each in app.verdicts()][1] == ("classified", "Clear Non-Reply")


def test_an_added_question_is_verbatim_survives_a_reading_and_can_be_undone(app, tab):
    tab.open("/files/1/turns/9/add")
    assert "word for word" in tab.press("Add this question", {"question": "Send regards?"}, status=400)
    tab.press("Add this question", {"question": "The fishermen send their regards."})
    tab.press("General")
    tab.open("/files/1").press("Save speakers", {"Name of MAYOR QUILL": "Ida Quill"})

    added = app.verdicts()[-1]
    assert (added.exchange.speaker, added.exchange.answer) == (
        "Ida Quill",
        "And I send mine to the fishermen.",
    )
    assert added.exchange.thread and added.exchange.source_hash == app.verdicts()[0].exchange.source_hash
    assert (added.review_status, added.corrected_evasion) == ("added", "General")
    assert "already there" in tab.open("/files/1/turns/9/add").press(
        "Add this question", {"question": added.exchange.question}, status=400
    )
    tab.open("/check").press("Undo")
    tab.press("Undo")
    assert len(app.verdicts()) == 4


def test_a_missed_question_is_added_with_one_press(app, open_tab):
    tab = open_tab()
    clip = "(BEGIN VIDEO CLIP)\nEVE PIKE: Did you see the report?\nTOM VANE: No comment.\n(END VIDEO CLIP)\n"
    tab.upload(
        "show.txt", f"HOST: Watch this.\n\n{clip}HOST: Was that wise?\n\nIDA QUILL: Yes, it was wise.\n"
    )
    tab.follow("1 likely question").press("Add this question")
    assert tab.question == "Did you see the report?"
    assert "likely question" not in tab.open("/").text()
