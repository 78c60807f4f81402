import io
import json
import zipfile

import pytest
from transcript_files import pairs, pdf, read, turns, word

from nonanswer.errors import NonanswerError
from nonanswer.reading.transcripts import MAX_BYTES, is_turn_table, read_transcript


def captions(*cues):
    blocks = [f"00:00:{n:02}.000 --> 00:00:{n:02}.900\n{cue}\n" for n, cue in enumerate(cues)]
    return "WEBVTT\n\n" + "\n".join(blocks)


def test_teams_voice_tags():
    transcript = read("""
        WEBVTT

        3f2b8c1e-5d4a-4c0b-9a77-0d1e2f3a4b5c/12-0
        00:00:03.120 --> 00:00:04.000
        <v Ross, Ann>Did you</v>

        3f2b8c1e-5d4a-4c0b-9a77-0d1e2f3a4b5c/12-1
        0:0:4.0 --> 0:0:5.50
        <v Ross, Ann>sign the
        R&amp;D plan?</v>

        00:01:06.000 --> 00:01:07.000
        <v Lee, Tom (Finance)>I did.</v>
    """)
    assert turns(transcript) == [("Ross, Ann", "Did you sign the R&D plan?"), ("Lee, Tom", "I did.")]
    assert [turn.location for turn in transcript.turns] == ["00:00:03", "00:01:06"]
    assert not transcript.warnings


def test_zoom_captions_with_screen_names():
    cues = [
        "ann.ross: Did you",
        "ann.ross: sign it?",
        "Tom's iPad (2): I did, and",
        "Tom's iPad (2): so did Al.",
    ]
    assert pairs(read(captions(*cues))) == [("Did you sign it?", "Tom's iPad (2)", "I did, and so did Al.")]


def test_srt_with_labels():
    transcript = read("""
        1
        00:00:01,000 --> 00:00:02,000
        [SPEAKER_00]: Did you
        <i>sign</i> it?

        2
        00:00:02,000 --> 00:00:03,000
        [SPEAKER_01]: I did.
    """)
    assert pairs(transcript) == [("Did you sign it?", "SPEAKER_01", "I did.")]


def test_rolling_captions_give_the_words_once():
    cues = [
        ">> will you",
        ">> will you\nresign",
        "resign\ntoday",
        "today\n>> no",
        ">> no\nno",
        "no\nno",
        "no\nnever",
    ]
    assert [text for _, text in turns(read(captions(*cues)))] == ["will you resign today", "no no no never"]


def test_rolling_captions_with_voices():
    cues = ["<v Ann>will you", "<v Ann>will you\nresign", "<v Ann>resign\ntoday", "<v Tom>No.", "<v Tom>No."]
    assert turns(read(captions(*cues))) == [("Ann", "will you resign today"), ("Tom", "No. No.")]


def test_a_repetition_in_ordinary_captions_is_kept():
    cues = ["ANN: Will you resign?", "TOM: I will not.", "Never.", "Never."]
    assert turns(read(captions(*cues)))[1] == ("TOM", "I will not. Never. Never.")


def test_whisperx_loses_no_text():
    segments = [
        {"start": 61.5, "text": " Did you sign it?", "speaker": "SPEAKER_00", "words": [{"word": "Did"}]},
        {"start": 63.0, "text": " I did, in", "words": [{"word": "I", "speaker": "SPEAKER_01"}]},
        {"text": " 2019.", "words": [{"word": "2019."}]},
        {"start": 70.0, "text": " Was it read to you?", "speaker": "SPEAKER_00"},
        {"start": 72.0, "text": " Somebody get the door."},
    ]
    transcript = read(json.dumps({"segments": segments, "word_segments": []}))
    assert (
        " ".join(turn.text for turn in transcript.turns).split()
        == "".join(s["text"] for s in segments).split()
    )
    assert pairs(transcript) == [
        ("Did you sign it?", "SPEAKER_01", "I did, in 2019."),
        ("Was it read to you?", "", ""),
    ]
    assert transcript.turns[0].location == "00:01:01"
    assert "no speaker is given at 00:01:12" in transcript.warnings[0]


@pytest.mark.parametrize(
    "footers", [("Page 1 of 2", "Page 2 of 2"), ("Town Hall Press Office",) * 2, ("- 1 -", "")]
)
def test_a_sentence_runs_across_a_page_footer(footers):
    first = ["ROSS: Will you cut the grant?", "LEE: We will", footers[0]]
    transcript = read(pdf(first, ["not cut.", "ROSS: Why?", "LEE: It works.", footers[1]]))
    assert pairs(transcript) == [
        ("Will you cut the grant?", "LEE", "We will not cut."),
        ("Why?", "LEE", "It works."),
    ]
    assert [exchange.location for exchange in transcript.exchanges] == ["page 1", "page 2"]


def test_a_word_table_of_speakers():
    transcript = read(word("Interview", table=[("Ann Ross", "Did you sign?"), ("Tom Lee", "I did.")]))
    assert pairs(transcript) == [("Did you sign?", "Tom Lee", "I did.")]


def test_theyworkforyou_xml():
    transcript = read("""
        <?xml version="1.0" encoding="utf-8"?>
        <!DOCTYPE publicwhip [ <!ENTITY pound "&#163;"> ]>
        <publicwhip>
        <minor-heading>Buses</minor-heading>
        <speech speakername="Ann Ross"><p>2. asked the Minister for Roads what buses cost.</p></speech>
        <speech speakername="Tom Lee"><p>They cost <i>&pound;4</i> million.</p><p>That is all.</p></speech>
        <speech nospeaker="true"><p>Sitting suspended.</p></speech>
        </publicwhip>
    """)
    question = "2. asked the Minister for Roads what buses cost."
    assert pairs(transcript) == [(question, "Tom Lee", "They cost £4 million. That is all.")]


def test_xml_does_not_pull_in_other_files(tmp_path):
    (other := tmp_path / "other.txt").write_text("words from elsewhere")
    xml = f"""<!DOCTYPE publicwhip [<!ENTITY x SYSTEM "{other.as_uri()}">]>
        <publicwhip><speech speakername="Ann Ross"><p>&x;</p></speech></publicwhip>"""
    with pytest.raises(NonanswerError, match="XML cannot be read"):
        read(xml)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_line_ends(encoding):
    text = "Q: Did you see the café’s accounts?\r\nA: I’m told they “balance” — mostly.\r\n"
    assert pairs(read(text.encode(encoding)))[0][2] == "I’m told they “balance” — mostly."


def test_a_speaker_and_text_table(tmp_path):
    path = tmp_path / "talk.csv"
    path.write_text("Speaker;Text\nANN ROSS;Did you sign?\nTOM LEE;I did.\nTOM LEE;Twice.\n")
    [exchange] = read_transcript(path).exchanges
    assert (exchange.answer, exchange.location, exchange.source) == ("I did. Twice.", "row 2", str(path))
    assert not is_turn_table(["speaker", "text", "question", "answer"])


def test_a_label_left_inside_another_speakers_row(tmp_path):
    path = tmp_path / "talk.csv"
    rows = [
        "ANN ROSS,Did you sign?",
        "TOM LEE,Sorry.",
        "TOM LEE,[Laughter] ANN ROSS.",
        "TOM LEE,I said sign.",
    ]
    path.write_text("\n".join(["speaker,sentence", *rows]))
    transcript = read_transcript(path)
    assert [(e.answer, e.cut_off) for e in transcript.exchanges] == [("Sorry. [Laughter]", True)]
    assert not transcript.missed
    assert [part.location for part in transcript.unread] == ["row 4", "row 5"]
    assert "row 4" in transcript.warnings[0]
    assert "ANN ROSS" in transcript.warnings[0]


def packed(size):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * size)
    return file.getvalue()


REFUSALS = {
    "empty": (lambda: b" \n", "empty"),
    "prose": (lambda: b"The council met.\nNote: it rained.\nWas it worth it?\nNobody knows.", "no speakers"),
    "captions": (lambda: captions("will you resign?", "no I will not"), "no speakers"),
    "whisper": (lambda: json.dumps({"segments": [{"start": 0.0, "text": "Will you? No."}]}), "no speakers"),
    "scan": (lambda: pdf([], []), "scan"),
    "french": (
        lambda: "Q: Allez-vous fermer la bibliothèque ?\nA: Non, elle reste ouverte jusqu'en juin.",
        "English",
    ),
    "chinese": (lambda: "Q: 你会关闭图书馆吗？\nA: 不会，图书馆会继续开放。", "English"),
    "damaged pdf": (lambda: pdf(["Q: Why?"])[:60], "damaged"),
    "damaged word": (lambda: word("Q: Why?")[:900], "damaged"),
    "damaged json": (lambda: '{"segments": [{"text": "Wi', "JSON cannot be read"),
    "other json": (lambda: '{"name": 1}', "no `segments`"),
    "rtf": (lambda: rb"{\rtf1 Q: Why?}", "Save it as DOCX"),
    "too large": (lambda: b"Q" * (MAX_BYTES + 1), "limit of 50 MB"),
    "too large unpacked": (lambda: packed(MAX_BYTES + 1), "once unpacked"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_a_refusal_names_the_file_and_the_cause(case):
    make, cause = REFUSALS[case]
    with pytest.raises(NonanswerError, match=f"^sample: .*{cause}"):
        read(make())


def test_a_footnote_is_not_speech():
    first = ["ROSS. Did rates rise?", "LEE. They fell.1 We will", "1 Mr. Lee meant to say that they rose."]
    transcript = read(pdf(first, ["not cut.", "ROSS. Why?", "LEE. Prices."]))
    assert pairs(transcript)[0][2] == "They fell. We will not cut."


def test_a_zoom_caption_without_a_name_is_nobodys():
    cues = ["Ann Ross: Did you sign?", "Tom Lee: I did."] * 6 + ["He is lying."]
    assert turns(read(captions(*cues)))[-2:] == [("Tom Lee", "I did."), ("(unknown)", "He is lying.")]


def test_captions_with_trailing_spaces():
    srt = "1\n00:00:01,000 --> 00:00:02,000\nANN: Why?\n\n2\n00:00:02,000 --> 00:00:03,000\nTOM: Cost.\n"
    assert pairs(read(srt.replace("\n", "  \n").encode())) == [("Why?", "TOM", "Cost.")]


@pytest.mark.parametrize(
    ("name", "turn"),
    [("iPad (3)", ("iPad (3)", "He did not.")), ("Al | Acme", ("Al | Acme", "He did not."))],
)
def test_a_screen_name_that_speaks_once_in_a_short_meeting(name, turn):
    cues = ["Ann Ross: Did you sign?", "Tom Lee: I did.", f"{name}: He did not.", "Ann Ross: When?"]
    assert turns(read(captions(*cues)))[1:3] == [("Tom Lee", "I did."), turn]


def test_a_subtitles_dash_is_another_voice():
    transcript = read(
        captions("ANN: Did you sign?", "TOM: I did.", "- Who saw it?\n- Nobody.", "ANN: Thanks.")
    )
    assert turns(transcript)[1:3] == [("TOM", "I did."), ("(unknown)", "Who saw it? Nobody.")]
    assert "no speaker is given" in transcript.warnings[0]


def test_xml_with_carriage_returns_for_line_ends():
    speeches = '<speech speakername="Ann Ross">Why?</speech>\r<speech speakername="Tom Lee">Cost.</speech>'
    transcript = read(f"<publicwhip>\r{speeches}\r</publicwhip>".encode())
    assert [turn.location for turn in transcript.turns] == ["line 2", "line 3"]
