"""Meeting and transcription software, as people save or paste what it writes."""

import unicodedata

import pytest
from documents import TALK, read_speeches, renamed, said, written
from hypothesis import given
from hypothesis import strategies as st

from nonanswer.errors import NonanswerError
from nonanswer.reading.transcripts.formats import read_paragraphs, row_lines
from nonanswer.reading.transcripts.records import Notes

CUE = "00:00:0{n}.000 --> 00:00:0{n}.900\n"
PANE = "{who}\n0 minutes {n} seconds0:0{n}\n{who} 0 minutes {n} seconds\n{text}\n"
MEET_END = "\nThis editable transcript was computer generated and might contain errors.\n"
EXPORTS = {
    "Teams pane": "Search\nAI-generated content may be incorrect\n" + written(PANE + "\n"),
    "Teams pane with initials": written(PANE).replace("\nTom Vane\n", "\nTV\n\nTom Vane\n"),
    "Teams pane after an hour": written("{who}\n1 hour 1 minute 1 second1:01:01\n{text}\n")
    + "AR\nAnn Ross stopped transcription",
    "Teams pane, two entries in a turn": written(PANE).replace("No. ", "No.\nTom Vane 0 minutes 9 seconds\n"),
    "Teams pane, for screen readers": written("{who} 0 minutes {n} seconds\n{text}\n"),
    "Teams document": "Depot Recording\nMay 3, 2024, 2:00PM\n4m 5s\n\nAnn Ross started transcription\n"
    + written("\n{who}   0:0{n}\n{text}\n")
    + "\nAnn Ross stopped transcription",
    "Teams captions, pasted": written(CUE + "<v {who}>{text}</v>\n"),
    "Meet": "Attendees\nAnn Ross, Tom Vane\nTranscript\n"
    + written("{who}: {text}\n").replace("open ", "open\n00:05:00\n")
    + f"Meeting ended after 00:06:12 👋{MEET_END}",
    "Meet as Markdown": "### 00:00:00 {#00:00:00}\n\n"
    + written("**{who}:** {text}  \n")
    + f"\n### **Transcription ended after 00:22:44**\n{MEET_END}",
    "Zoom without its first line": written("{n}\n" + CUE + "{who}: {text}\n\n"),
    "Zoom without empty lines": "The depot\n\n" + written("{n}\n" + CUE + "{who}: {text}\n"),
    "Webex": "WEBVTT\n\n" + written('{n} "{who}" (27)\n' + CUE + "{text}\n\n"),
    "names as identifiers": "WEBVTT\n\nNOTE made by hand\n\n" + written("{who}\n" + CUE + "{text}\n\n"),
    "names as identifiers in SRT": written("{who}\n" + CUE.replace(".", ",") + "{text}\n\n"),
    "an empty line inside a cue": "WEBVTT\n\n"
    + written(CUE + "{who}: {text}\n\n").replace("No. ", "No.\n\n"),
    "Rev AI": written("{who}    00:00:0{n}    {text}\n"),
    "a time after the name": written("{who} [00:00:0{n}] {text}\n"),
    "a short time after the name": written("{who} (0{n}:10) {text}\n"),
    "a bare time after the name": written("{who} 00:00:0{n} {text}\n"),
    "Rev, a time for each paragraph": written("{who} (0{n}:00):\n{text}\n\n").replace(
        "No. ", "No.\n\n(02:30)\n"
    ),
    "noScribe with times": "depot\n\nTranscribed with noScribe vers. 0.6\nAudio file: depot.mp3\n\n"
    + written("{who}: [00:00:0{n}] {text}\n\n").replace("open ", "open [00:01:00] "),
    "f4": written("{who}: {text} #00:00:0{n}-4#\n"),
    "times in round brackets": written("{who}: {text}\n").replace("ends.", "ends (00:01:00)."),
    "Teams pane, the clock on two lines": written(PANE.replace("seconds0", "seconds\n0")),
    "Teams, no space before the time": written("{who}0:0{n}\n{text}\n\n"),
    "Teams, no break after the time": written("{who}   0:0{n}{text}\n\n"),
    "Teams chat": written("[3/4/2025 10:0{n} AM] {who}\n{text}\n"),
    "Teams, somebody leaves": written("{who}   0:0{n}\n{text}\n\nCole, Ben (EXT) left the meeting\n\n"),
    "Zoom chat": written("10:0{n}:11 From {who} to Everyone:\n\t{text}\n"),
    "Zoom chat, older": written("10:0{n}:11\t From  {who} : {text}\n"),
    "Zoom chat, with dates and replies": written(
        '2025-03-04 10:0{n}:11 From {who} To Everyone:\n\tReplying to "Will the..."\n\t\n\t{text}\n\n'
    ),
    "Zoom chat, pasted": written("{who} to Everyone (Mar 4, 2025, 10:0{n} AM)\n{text}\n"),
    "Zoom's player, pasted": written("user avatar\n{who}\n00:0{n}\n{text}\n"),
    "Meet, under its notes": "Details\nRoof: Tom Vane has plans.\nLease: It runs on.\n📖 Transcript\n"
    + written("{who}: {text}\n"),
    "Meet's SRT": written("{n}\n" + CUE.replace(".", ",") + "({who})\n{text}\n\n"),
    "SBV": written("0:00:0{n}.000,0:00:0{n}.900\n{who}: {text}\n\n"),
    "names in brackets after a dash": written("{n}\n" + CUE + "- [{who}] {text}\n\n"),
    "timecodes with frames": written("00;00;0{n};12 - 00;00;0{n};23\n{who}\n{text}\n\n"),
    "Rev's columns": written("{who}:\t00:0{n}\t{text}\n"),
    "notes after a tab": written("{who}:\t{text}\n").replace("ends.", "ends.\tcheck this"),
    "only a time before the name": written("00:00:0{n} {who} {text}\n"),
    "a company under each name": written("{who}\nHarbour Holdings LLC, Research Division\n{text}\n"),
    "FactSet": written("." * 60 + "\n{who} Q\nAnalyst, Harbour LLC\n{text}\n"),
    "a table in Markdown": "# Depot\n\n| Time | Who | Said |\n|---|---|---|\n"
    + written("| 0:0{n} | {who} | {text} |\n"),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_only_the_words_are_quoted(export):
    assert said(EXPORTS[export]) == TALK


@pytest.mark.parametrize(
    "people",
    [
        ("Ann - Harbour", "Tom - Harbour"),
        ("Ann Ross – Harbour News", "Tom Vane | Town Hall"),
        ("ann | harbour", "Tom Vane @ Town Hall"),
    ],
)
@pytest.mark.parametrize(
    "template", ["{who}: {text}\n", "[{who}] 10:00:0{n}\n{text}\n\n", "{who}  0:0{n}\n{text}\n", PANE]
)
def test_a_name_with_a_company_is_one_person(people, template):
    assert said(written(template, renamed(*people))) == renamed(*people)


@pytest.mark.parametrize("template", ["{who}: {text}\n", "{who}  0:0{n}\n{text}\n", "[{who}] {text}\n"])
def test_a_name_with_a_company_that_speaks_once(template):
    talk = [*TALK, ("Ben Cole | Harbour", "When is the survey out?"), ("Tom Vane", "In May.")]
    assert said(written(template, talk)) == talk


@pytest.mark.parametrize(
    "text",
    [
        "S00: {0}\n\nS01: {1} //S00: {2}// {3}",
        "<p>S00 [00:00:01]: {0}</p><p>S01 [00:00:05]: {1} //S00: {2}//</p><p>S01: {3}</p>",
        "S00: {0} //S01: {1} //S00: {2}//\n\nS01: {3}",
        "S00: {0}\nS01: {1} //S00: Who pays\nfor the new roof?// {3}",
    ],
)
def test_overlapping_speech_goes_to_its_own_speaker(text):
    assert said(text.format(*(words for _, words in TALK))) == renamed("S00", "S01")


@pytest.mark.parametrize("words", ["See https://example.org: it says so.", "At 10:30 we read John (3:16)."])
def test_slashes_and_times_that_are_spoken_stay(words):
    assert said(f"ROSS: Why?\nVANE: {words}")[1] == ("VANE", words)


def test_words_after_a_clock_are_located_by_it():
    [_, reply], _ = read_speeches("ROSS: Will it close?\nVANE: Well. [00:01:00] No.\nNever.")
    places = [reply.locate(reply.text.index(word)) for word in ("Well", "No", "Never")]
    assert places == ["line 2", "line 2 (00:01:00)", "line 3"]
    assert reply.cut(reply.text.index("No")).locate(5) == "line 3"


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\r\r\n"),
        lambda text: text.replace("depot", "de\0pot"),
        lambda text: text.replace("Zoë", "\x1b[1mZoë\x1b[0m"),
    ],
    ids=["decomposed accents", "CR", "CR CR LF", "a stray NUL", "colours"],
)
@pytest.mark.parametrize("template", ["{who}: {text}\n\n", "{n}\n" + CUE + "{who}: {text}\n\n"])
def test_a_file_that_was_saved_again(resave, template):
    talk = renamed("Zoë Ross", "Tom Vane")
    assert said(resave(written(template, talk)).encode()) == talk


def test_a_time_then_a_numbered_speaker_then_the_words():
    talk = renamed("Speaker 1", "Speaker 2")
    assert said(written("00:00:0{n} {who} {text}\n", talk)) == talk


@given(
    st.lists(st.sampled_from([" ", "\n", "\n\n", " [00:01:00] ", " [Note: cut] "]), min_size=1, max_size=12)
)
def test_every_word_is_located_on_its_own_line(gaps):
    source = "ROSS: Is it so?\nVANE: It is" + "".join(f"{gap}word{n}x" for n, gap in enumerate(gaps))
    [_, reply], _ = read_speeches(source)
    for n in range(len(gaps)):
        line = source[: source.index(f"word{n}x")].count("\n") + 1
        assert reply.cut(reply.text.index(f"word{n}x")).location.partition(" (")[0] == f"line {line}"


def test_captions_with_no_speakers_become_paragraphs_to_mark():
    cues = written(CUE + "{text}\n\n", [("", "Will the depot"), ("", "close?"), ("", "No.")])
    assert read_paragraphs(cues.encode(), "a") == [("00:00:01", "Will the depot close?"), ("00:00:03", "No.")]


def test_a_table_of_turns_keeps_the_locations_that_parse_wrote():
    rows = [
        (f"row {n}", {"speaker": "Ann", "text": "Why?", "location": at})
        for n, at in enumerate(["page 4", "Leeds"])
    ]
    assert [line.location for line in row_lines(rows, Notes("a"))] == ["page 4", "row 1"]


@pytest.mark.parametrize(
    "people", [("Dr. Ann Ross", "Tom de Vane"), ("Ann", "Tom"), ("SPEAKER_00", "SPEAKER_01")]
)
def test_a_name_ends_where_its_sentence_starts(people):
    talk = renamed(*people)
    talk[::2] = [(people[0], "Mr Vane, why?"), (people[0], "Well I ask you, who?")]
    assert said(written("[00:00:0{n}] {who} {text}\n", talk)) == talk


def test_timed_sentences_get_no_speakers():
    with pytest.raises(NonanswerError, match="no speakers are marked"):
        read_speeches(written("00:00:0{n} {text}\n", TALK * 2))


def test_a_time_over_a_name_locates_its_turn_and_joins_no_reply():
    talk = [TALK[0], ("Tom Vane", "Absolutely Not"), *TALK[2:]]
    speeches, _ = read_speeches(written("00:0{n}:00\n{who}\n{text}\n", talk))
    assert [(s.speaker, s.text) for s in speeches] == talk
    assert speeches[2].location == "line 7 (00:03:00)"


def test_a_reply_that_recurs_without_a_stop_is_no_button():
    talk = [TALK[0], ("Tom Vane", "No comment"), TALK[2], ("Ben Cole", "No comment")] * 3
    assert said(written("{who}\n{text}\n", talk)) == talk
