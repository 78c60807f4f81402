"""A quote holds the speaker's words and no others: no list is cut off, and no note or neighbour joins it."""

import re
from itertools import zip_longest
from textwrap import wrap

import docx
import pytest
from documents import TALK, column, placed_pdf, read_speeches, renamed, said, saved, word_table, written
from docx.enum.text import WD_COLOR_INDEX
from docx.shared import RGBColor

from nonanswer.errors import NonanswerError

REPLY = TALK[1][1]
SMALL = ".6 0 0 .6"


def after_the_first_reply(text):
    return written("{who}: {text}\n\n", TALK[:2]) + f"{text}\n\n" + written("{who}: {text}\n\n", TALK[2:])


def with_reply(reply):
    return [TALK[0], ("Tom Vane", reply), *TALK[2:]]


def unread(content):
    return [part.text for part in read_speeches(content)[1].unread]


@pytest.mark.parametrize(
    "items",
    [
        "Gannet Street: We close it.\nMill Lane: We keep it.",
        "There are two boats.\nNorthern Star: It is sold.\nSea Queen: We keep it.",
        "Two things remain.\nFunding: We have half of it.\nStaffing: We are hiring.",
        "- Northfield: It closes in May.\n- Eastgate: We keep it.",
    ],
)
def test_a_list_that_is_written_like_labels_stays_in_the_reply(items):
    assert said(after_the_first_reply(items)) == with_reply(" ".join([REPLY, *items.split()]))


@pytest.mark.parametrize("lines", ["Mill Lane: We keep it.", "Eastgate: We keep it.\nWen Li: We do not."])
def test_what_may_be_an_item_or_a_turn_is_quoted_for_nobody(lines):
    text = after_the_first_reply(lines)
    assert (said(text), unread(text)) == (TALK, lines.split("\n"))


@pytest.mark.parametrize(
    "paragraph",
    [
        "Vane later called to say that he had misspoken.",
        "Mr. Vane’s office gave another date.",
        "The Courier has asked the council for comment.",
        "We have trimmed this interview for length.",
        "Sam Reed is a staff writer at the Courier.",
        "Update, 4 May: the depot has closed.",
        "The council later confirmed that it had the letter.",
        "Vane, 54, has run the depot since 2019.",
        "She pauses and looks at her notes.",
        "The interview continued by phone.",
        "Listen to the full interview on our podcast.",
        "[Ten depots that shut](https://example.org/ten)",
        "*He paused here to take a call.*",
    ],
)
def test_an_editors_paragraph_is_reported_and_the_reply_goes_on(paragraph):
    text = after_the_first_reply(f"{paragraph}\n\nThat is final.")
    assert (said(text), unread(text)) == (
        with_reply(f"{REPLY} That is final."),
        [re.sub(r"[*[]|\].*", "", paragraph)],
    )


@pytest.mark.parametrize(
    "paragraph",
    ["Vane is my name.", "Tom Vane from the council.", "Ross knows that.", "The rule is out for comment."],
)
def test_a_paragraph_of_speech_is_kept(paragraph):
    assert said(after_the_first_reply(paragraph)) == with_reply(f"{REPLY} {paragraph}")


@pytest.mark.parametrize("note", ["Read more: Ten depots", "(The Courier could not confirm this claim.)"])
def test_a_sites_insert_is_not_speech(note):
    assert said(after_the_first_reply(note)) == TALK


def raised_in_word(before, mark, after):
    document = docx.Document()
    document.add_paragraph("ROSS: Why?")
    paragraph = document.add_paragraph(f"VANE: {before}")
    paragraph.add_run(mark).font.superscript = True
    paragraph.add_run(after)
    return saved(document)


def raised_in_html(before, mark, after):
    return f"<html><p>ROSS: Why?</p><p>VANE: {before}<sup>{mark}</sup>{after}</p></html>"


@pytest.mark.parametrize("make", [raised_in_word, raised_in_html])
@pytest.mark.parametrize(
    ("parts", "quote"),
    [
        (("Fares fell.", "12", " We won."), "Fares fell. We won."),
        (("It shut in 2020", "1", "."), "It shut in 2020."),
        (("It has 90 m", "2", " of floor."), "It has 90 m² of floor."),
        (("It is 10", "6", " tons."), "It is 10⁶ tons."),
        (("It shut on the 4", "th", "."), "It shut on the 4th."),
    ],
)
def test_a_footnotes_mark_goes_and_a_power_stays(make, parts, quote):
    assert said(make(*parts))[1] == ("VANE", quote)


def test_a_raised_mark_in_a_pdf_and_its_note():
    reply = [(72, 94, "VANE: Fares fell"), (153, 90, "12", SMALL), (163, 94, "by 10 in 2020.")]
    note = [(72, 696, "12", SMALL), (82, 700, "HM Treasury disputes this, and"), (72, 714, "so do others.")]
    page = [(72, 80, "ROSS: Why?"), *reply, *note]
    assert said(placed_pdf(page, column(["ROSS: Who?", "VANE: Me."])))[1][1] == "Fares fell by 10 in 2020."


def test_footnotes_in_markdown():
    assert said(written("**{who}:** {text}[^{n}]\n\n") + "[^1]: It shut in May.") == TALK


@pytest.mark.parametrize("template", ["{:36}{}\n", "{}\t{}\n"])
def test_columns_in_plain_text_are_refused(template):
    left = ["ROSS: Will the ferry run", "this winter?", "VANE: My view is plain.", "It will not run."]
    right = ["ROSS: Who approved the", "fare rise?", "VANE: I did, and I would", "do it again."]
    with pytest.raises(NonanswerError, match="from line 1, the text is set in columns"):
        read_speeches("".join(map(template.format, left, right)))


def test_questions_beside_their_answers_are_not_columns():
    rows = f"{TALK[0][1]:40}{TALK[1][1]}\n{TALK[2][1]:40}{TALK[3][1]}\n"
    assert said(rows * 2) == renamed("Q", "A") * 2


@pytest.mark.parametrize(
    ("template", "who"),
    [
        ("{who}\n{text}\n\n", "Priya"),
        ("{who}\n{text}\n\n", "PriyaShah"),
        ("{who}  0:0{n}\n{text}\n\n", "p.shah@example.org"),
        ("{who}  0:0{n}\n{text}\n\n", "+1 555-010-2000"),
        ("{who}: {text}\n", "1555****000"),
    ],
)
def test_a_guest_with_an_unusual_name_who_speaks_once(template, who):
    talk = [*TALK[:2], (who, "I think that is false."), *TALK[2:]]
    assert said(written(template, talk)) == talk


def test_a_semicolon_after_a_new_name():
    assert said(after_the_first_reply("Priya Shah; That is a lie."))[2] == ("Priya Shah", "That is a lie.")


@pytest.mark.parametrize("labels", [["Q.", "A.", "O.", "A,"], ["Q.", "A.", "Q,", "A."]])
def test_q_and_a_as_ocr_misreads_them(labels):
    talk = [(label, text) for label, (_, text) in zip(labels, TALK, strict=True)]
    assert said(written("{who} {text}\n", talk + renamed("Q.", "A."))) == renamed("Q", "A") * 2


def test_numbered_turns_in_a_table_are_two_people_but_codes_that_recur_are_kept():
    numbered = [(label, text) for label, (_, text) in zip(["Q1", "A1", "Q2", "A2"], TALK, strict=True)]
    assert said(word_table(numbered)) == renamed("Q", "A")
    assert said(word_table(numbered * 2)) == numbered * 2


def test_a_heading_names_each_witness():
    text = written(
        "TESTIMONY OF {who}\nQ. Did you sign?\nA. {text}\n\n", [("JO LEE", "No."), ("AL COX", "Yes.")]
    )
    assert said(text)[1::2] == [("A (JO LEE)", "No."), ("A (AL COX)", "Yes.")]


@pytest.mark.parametrize("line", ["Priya Shah joined the meeting", "Recording stopped.", "Page 1"])
def test_what_software_adds_is_not_speech(line):
    assert said(after_the_first_reply(line)) == TALK


def test_the_hour_under_a_name_is_not_part_of_it():
    assert said(written("{who}\n10:00:0{n}\n{text}\n")) == said(written("{who} 10:00:0{n}\n{text}\n")) == TALK


@pytest.mark.parametrize(("highlight", "quote"), [(None, "No."), (WD_COLOR_INDEX.BLACK, "No. Never.")])
def test_white_text_is_hidden_unless_a_colour_is_behind_it(highlight, quote):
    document = docx.Document()
    document.add_paragraph("ROSS: Did you sign?")
    font = document.add_paragraph("VANE: No.").add_run(" Never.").font
    font.color.rgb = RGBColor(255, 255, 255)
    if highlight:
        font.highlight_color = highlight
    assert said(saved(document))[1] == ("VANE", quote)


@pytest.mark.parametrize(
    ("mark", "note"),
    [("1", ""), ("1", "1 It ends in May."), ("[12]", "[12] It ends in May."), ("*", "* It ends in May.")],
)
def test_footnotes_in_plain_text(mark, note):
    assert said(written("{who}: {text}\n\n").replace("ends.", f"ends.{mark}") + note) == TALK


@pytest.mark.parametrize("words", ["We are no.1 In sales.", "It rose 1.5 Points.", "See example.org.2"])
def test_numbers_that_are_no_footnote_marks_stay(words):
    assert said(f"ROSS: Why?\nVANE: {words}")[1] == ("VANE", words)


@pytest.mark.parametrize("width", [22, 30, 38])
def test_columns_that_one_space_divides_are_refused(width):
    left, right = (
        [row for who, text in half for row in wrap(f"{who}: {text}", width)] for half in (TALK[:2], TALK[2:])
    )
    with pytest.raises(NonanswerError, match="set in columns"):
        read_speeches("\n".join(map(" ".join, zip_longest(left, right, fillvalue=""))))


@pytest.mark.parametrize("width", [40, 72])
def test_turns_that_run_on_and_are_wrapped_are_not_columns(width):
    talk = renamed("ROSS", "VANE") * 4
    assert said("\n".join(wrap(written("{who}: {text} ", talk), width))) == talk
