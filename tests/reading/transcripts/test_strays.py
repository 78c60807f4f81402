"""Lines that have strayed into a turn: labels that lack a mark, notes, subheadings and headers."""

import pytest
from documents import TALK, read_speeches, renamed, said, written

REPLY = TALK[1][1]
GAPS = pytest.mark.parametrize("gap", ["\n", "\n\n"])


def with_lines(*lines, gap="\n\n", talk=TALK):
    turns = [f"{who}: {text}" for who, text in talk]
    return gap.join([*turns[:2], *lines, *turns[2:]])


def with_reply(reply):
    return [TALK[0], ("Tom Vane", reply), *TALK[2:]]


def doubted(text):
    """The words that are quoted for nobody, and that keep the reply above out of the rates."""
    speeches, notes = read_speeches(text)
    assert [part.text for part in notes.unread] == [speech.text for speech in speeches if speech.doubt]
    return [part.text for part in notes.unread]


@GAPS
@pytest.mark.parametrize("words", ["I think you hid it.", "You should have said so.", "That is a lie."])
@pytest.mark.parametrize("space", [" ", "\n"])
def test_a_full_name_with_no_colon_between_anothers_turns_is_a_label(words, space, gap):
    text = with_lines(f"Ann Ross{space}{words}", "Tom Vane: Not so.", gap=gap)
    assert said(text) == [*TALK[:2], ("Ann Ross", words), ("Tom Vane", "Not so."), *TALK[2:]]


@GAPS
@pytest.mark.parametrize(
    ("talk", "line", "below"),
    [
        (TALK, "Ann Ross I doubt that.", []),
        (TALK, "Ann Ross you hid it.", ["Tom Vane: Not so."]),
        (TALK, "Ann Ross 41 people left.", ["Tom Vane: Not so."]),
        (TALK, "Ann Ross, I doubt that.", ["Tom Vane: Not so."]),
        (renamed("Ann", "Tom"), "Ann I doubt that.", ["Tom: Not so."]),
    ],
)
def test_a_name_that_may_be_a_label_is_reported(talk, line, below, gap):
    assert doubted(with_lines(line, *below, gap=gap, talk=talk)) == [line]


@pytest.mark.parametrize(
    "line",
    ["Ann Ross knows that.", "Ann Ross, I told you so.", "Ann Ross’s paper knew.", "Ann Rossiter I met."],
)
def test_a_name_that_is_spoken_stays(line):
    assert said(with_lines(line)) == with_reply(f"{REPLY} {line}")


@GAPS
@pytest.mark.parametrize(
    "line", ["Bottom line: Fares stay.", "Short answer: No, we will not.", "Key Point: I kept it open."]
)
def test_a_summing_up_stays_in_the_reply(line, gap):
    assert said(with_lines(line, gap=gap)) == with_reply(f"{REPLY} {line}")


@GAPS
@pytest.mark.parametrize(
    ("talk", "line"),
    [
        (TALK, "Sea Queen: I sold it."),
        (TALK, "Result: You pay less."),
        (TALK, "Page: That is a lie."),
        (TALK, "Real problem: Nobody pays."),
        (renamed("ROSS", "VANE"), "NORTHFIELD: It closes in May."),
    ],
)
def test_a_label_that_occurs_once_and_may_be_no_name_is_reported(talk, line, gap):
    text = with_lines(line, gap=gap, talk=talk)
    assert (said(text), doubted(text)) == (talk, [line])


@pytest.mark.parametrize(
    ("talk", "who", "words"),
    [
        (TALK, "Mark Cole", "Thanks, Tom. I agree."),
        (renamed("ROSS", "VANE"), "COLE", "I disagree."),
        (renamed("ROSS", "VANE"), "PAGE", "I would never do that."),
        (renamed("ROSS", "VANE"), "BROWN", "You know that is false."),
    ],
)
def test_somebody_who_joins_in_once_is_a_speaker(talk, who, words):
    assert said(with_lines(f"{who}: {words}", talk=talk)) == [*talk[:2], (who, words), *talk[2:]]


@pytest.mark.parametrize(
    "note",
    [
        "[It was 41 - Ed.]",
        "[we make it 41 —Ed]",
        "(Not true, it shut in May - Ed.)",
        "(We could not check this. Eds.)",
        "[he was there - AR]",
        "(Vane later said he meant autumn.)",
        "(He meant autumn.)",
        "[It has shut.]",
        "(Mr Vane later\nwithdrew this.)",
    ],
)
@pytest.mark.parametrize("before", ["No.", "ends."])
def test_an_editors_note_is_left_out(note, before):
    text = written("{who}: {text}\n\n").replace(before, f"{before} {note}")
    assert said(text) == TALK
    assert [part.text for part in read_speeches(text)[1].skipped] == [note.replace("\n", " ")]


@pytest.mark.parametrize(
    "words",
    [
        "(I signed it myself.)",
        "(It never was in doubt.)",
        "(Laughter.) Really.",
        "[Several words inaudible here.] Really.",
        "Ask him (my deputy is called Ed).",
        "[The council] agrees (as does the union).",
    ],
)
def test_brackets_that_are_no_note_stay(words):
    assert said(written("{who}: {text}\n").replace("ends.", f"ends. {words}")) == with_reply(
        f"{REPLY} {words}"
    )


@GAPS
@pytest.mark.parametrize("line", ["What next for the harbour?", "Money and the future", "A hard winter"])
def test_what_may_be_a_subheading_is_reported(line, gap):
    text = with_lines(line, gap=gap)
    assert (said(text), doubted(text)) == (TALK, [line])


def test_a_numbered_part_is_no_speech():
    assert said(with_lines("Part two: Money and the future")) == TALK


@pytest.mark.parametrize(
    ("line", "reported"),
    [("The board met again in May.", True), ("We met again in May.", False), ("That is final.", False)],
)
def test_the_only_second_paragraph_of_a_long_interview(line, reported):
    assert doubted(with_lines(line, talk=TALK * 3)) == [line] * reported


def test_paragraphs_stay_where_many_turns_have_several():
    text = written("{who}: {text}\n\nThe board met in May.\n\nWhat next for the harbour?\n\n", TALK * 3)
    assert doubted(text) == []


def test_a_question_in_its_own_paragraph_stays():
    talk = [*TALK[:2], ("Ann Ross", "The roof leaks. Who pays for it?"), TALK[3]]
    assert said(written("{who}: {text}\n\n", talk).replace("leaks. ", "leaks.\n\n")) == talk


@pytest.mark.parametrize(
    "block",
    [
        "Media contact\nJo Lee\njo@example.org",
        "Press enquiries: Jo Lee, 020 7946 0000",
        "For more information, call Jo Lee.",
        "Notes to editors\n\nThe depot opened in 1950.",
        "Contact Jo Lee on 020 7946 0000.",
    ],
)
def test_a_press_contact_is_not_in_the_last_reply(block):
    assert said(written("{who}: {text}\n\n") + block) == TALK


@pytest.mark.parametrize(
    "furniture",
    [
        "Page 1 of 2\n\fHarbour Board interview - Confidential",
        "Page 1 of 2\nHarbour Board, May 2024",
        "1\n\fDraft transcript",
        "\fHarbour Board\nPage 2",
        "Harbour Board\nPage 1 of 2\n\fDRAFT",
    ],
)
def test_a_header_that_occurs_once_beside_a_page_number(furniture):
    assert said(written("{who}: {text}\n").replace("open ", f"open\n{furniture}\n")) == TALK


@pytest.mark.parametrize(
    "words",
    [
        "because our\n{}Chief Engineer and the Head of the Harbour Board\nboth say so.",
        "for now.\n{}The draft report says that the lease will run to\nMay.",
        "for now.\n{}That is final.",
    ],
)
def test_speech_at_the_top_of_a_page_stays(words):
    text = written("{who}: {text}\n").replace("until the lease ends.", words.format("Page 1 of 2\n\f"))
    assert said(text) == with_reply(" ".join(["No. It stays open", *words.format("").split()]))


@pytest.mark.parametrize(
    "direction", ["(Record read.)", "[Question read]", "(The record was read\nby Ms. Lee.)"]
)
def test_a_direction_between_two_answers_is_no_missing_label(direction):
    speeches, notes = read_speeches(f"Q. Were you there?\nA. Can you repeat that?\n{direction}\nA. No.")
    assert [speech.text for speech in speeches] == ["Were you there?", "Can you repeat that?", "No."]
    assert not notes.unread + notes.warnings


@pytest.mark.parametrize("name", ["Correction", "Citation", "Disclaimer", "Related", "CORRECTION"])
def test_a_word_that_opens_notes_is_a_speaker_only_if_it_recurs(name):
    for talk in (renamed("ROSS", name), renamed(name, "VANE")):
        assert said(written("{who}: {text}\n", talk)) == talk
    assert said(with_lines(f"{name}: The depot shut in May.")) == TALK


def test_links_to_other_stories_are_no_speaker_though_they_recur():
    assert said(with_lines("Related: Ten depots shut", "Related: Mayor faces a vote")) == TALK
