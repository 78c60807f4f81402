"""JSON from speech recognisers and archives. The shapes follow each maker's documentation."""

import json

import pytest
from documents import TALK, read_speeches, renamed, said

SEGMENTS = [(n % 2, 10.5 + 20 * n, who, text) for n, (who, text) in enumerate(TALK)]
WORDS = [(side, at + k / 2, word) for side, at, _, text in SEGMENTS for k, word in enumerate(text.split())]
EVERYTHING = " ".join(text for _, text in TALK)


def amazon_items(label="", prefix="", only=None):
    items = []
    for side, at, word in (each for each in WORDS if only in (None, each[0])):
        whose = {label: f"{prefix}{side}"} if label else {}
        items.append({"start_time": f"{at}", "alternatives": [{"content": word.rstrip(".?")}], **whose})
        items += [{"type": "punctuation", "alternatives": [{"content": word[-1]}]}] * (word[-1] in ".?")
    return items


def amazon(**results):
    return {"jobName": "talk", "results": {"transcripts": [{"transcript": EVERYTHING}], **results}}


def deepgram_channel(only=None, diarized=True, **more):
    words = [
        {"word": word.lower().strip(".?"), "punctuated_word": word, "start": at}
        | ({"speaker": side if only is None else 0} if diarized else {})
        for side, at, word in WORDS
        if only in (None, side)
    ]
    transcript = " ".join(word["punctuated_word"] for word in words)
    return {"alternatives": [{"transcript": transcript, "words": words, **more}]}


STRETCHES = {"segments": [{"start_time": f"{at}", "speaker_label": f"spk_{s}"} for s, at, *_ in SEGMENTS]}
PARAGRAPHS = [{"speaker": s, "sentences": [{"text": text, "start": at}]} for s, at, _, text in SEGMENTS]
UTTERANCES = [{"speaker": s, "channel": 0, "start": at, "transcript": text} for s, at, _, text in SEGMENTS]
AMAZON, NUMBERS, CHANNELS, NAMES = (
    ("spk_0", "spk_1"),
    "01",
    ("channel 0", "channel 1"),
    ("Ann Ross", "Tom Vane"),
)
TIMED = {
    "Amazon, stretches": (AMAZON, amazon(speaker_labels=STRETCHES, items=amazon_items())),
    "Amazon, stretches in a list": (AMAZON, amazon(speaker_labels=[STRETCHES], items=amazon_items())),
    "Deepgram, live": (
        NUMBERS,
        [
            {"is_final": sure, "start": at, "speaker": s, "transcript": text if sure else text[:9]}
            for s, at, _, text in SEGMENTS
            for sure in (False, True)
        ],
    ),
    "Amazon, labelled items": (AMAZON, amazon(items=amazon_items("speaker_label", "spk_"))),
    "Amazon, audio segments": (
        AMAZON,
        amazon(
            items=amazon_items("speaker_label", "spk_"),
            audio_segments=[
                {"transcript": text, "start_time": f"{at}", "speaker_label": f"spk_{s}", "items": [0, 1]}
                for s, at, _, text in SEGMENTS
            ],
        ),
    ),
    "Amazon, channels": (
        CHANNELS,
        amazon(
            channel_labels={
                "channels": [{"channel_label": f"ch_{s}", "items": amazon_items(only=s)} for s in (0, 1)]
            },
            items=amazon_items(),
        ),
    ),
    "Amazon, channels in items": (CHANNELS, amazon(items=amazon_items("channel_label", "ch_"))),
    "Amazon Call Analytics": (
        ("CUSTOMER", "AGENT"),
        {
            "Transcript": [
                {
                    "ParticipantRole": ("CUSTOMER", "AGENT")[s],
                    "Content": t,
                    "BeginOffsetMillis": int(at * 1000),
                }
                for s, at, _, t in SEGMENTS
            ]
        },
    ),
    "Deepgram, words": (NUMBERS, {"results": {"channels": [deepgram_channel()]}}),
    "Deepgram, paragraphs": (
        NUMBERS,
        {
            "results": {
                "channels": [deepgram_channel(paragraphs={"transcript": "…", "paragraphs": PARAGRAPHS})]
            }
        },
    ),
    "Deepgram, utterances": (
        NUMBERS,
        {"results": {"channels": [deepgram_channel()], "utterances": UTTERANCES}},
    ),
    "Deepgram, channels": (CHANNELS, {"results": {"channels": [deepgram_channel(s, False) for s in (0, 1)]}}),
    "Deepgram, diarized channels": (
        CHANNELS,
        {"results": {"channels": [deepgram_channel(s) for s in (0, 1)]}},
    ),
    "AssemblyAI": (
        "AB",
        {
            "text": EVERYTHING,
            "audio_duration": 90,
            "words": [{"text": word, "start": int(at * 1000), "speaker": "AB"[s]} for s, at, word in WORDS],
            "utterances": [
                {"text": t, "start": int(at * 1000), "speaker": "AB"[s]} for s, at, _, t in SEGMENTS
            ],
        },
    ),
    "Rev AI": (
        NUMBERS,
        {
            "monologues": [
                {"speaker": s, "elements": [{"value": v, "ts": at} for w in t.split() for v in (w, " ")]}
                for s, at, _, t in SEGMENTS
            ]
        },
    ),
    "a speaker that is an object": (
        NAMES,
        {"segments": [{"start": at, "text": t, "speaker": {"id": s, "name": w}} for s, at, w, t in SEGMENTS]},
    ),
    "a list of speakers": (
        NAMES,
        {
            "speakers": [{"id": s, "name": name} for s, name in enumerate(NAMES)],
            "segments": [{"start": at, "text": t, "speaker_id": s} for s, at, _, t in SEGMENTS],
        },
    ),
}


@pytest.mark.parametrize("shape", TIMED)
def test_a_recognisers_words_are_read_once_with_their_speakers_and_times(shape):
    people, document = TIMED[shape]
    speeches, notes = read_speeches(json.dumps(document))
    assert said(json.dumps(document)) == renamed(*people)
    assert (speeches[-1].location, notes.unread) == ("00:01:10", [])


TURNS = [{"speaker": who, "text": text} for who, text in TALK]
NESTED = {
    "Oyez": {
        "title": "Ross v. Vane",
        "transcript": {
            "sections": [
                {
                    "turns": [
                        {"speaker": {"name": w}, "text_blocks": [{"text": t}]} for w, t in TALK[n : n + 2]
                    ]
                }
                for n in (0, 2)
            ]
        },
    },
    "two parts": {"name": "Q3 call", "remarks": TURNS[:1], "qa": {"turns": TURNS[1:]}},
    "lists of paragraphs": {"data": [{"call": [{"name": w, "speech": t.split(" ", 1)} for w, t in TALK]}]},
    "pairs of turns": {"pairs": [{"question": TURNS[n], "answer": TURNS[n + 1]} for n in (0, 2)]},
    "camel case": [{"speakerName": who, "content": text} for who, text in TALK],
    "Teams": {"entries": [{"speakerId": "a@b", "speakerDisplayName": w, "text": t} for w, t in TALK]},
    "one string": [{"symbol": "DPT", "content": "\n".join(map(": ".join, TALK))}],
    "a list of strings": {"title": "The depot", "transcript": list(map(": ".join, TALK))},
    "a list of pairs": {"transcript": TALK},
    "names as keys": {"dialogue": [{who: text} for who, text in TALK]},
    "messages": [{"from": who, "message": text} for who, text in TALK],
    "columns": {"speaker": dict(enumerate(w for w, _ in TALK)), "text": dict(enumerate(t for _, t in TALK))},
    "paragraphs of HTML": [{"speaker": who, "text": f"<p>{text}</p>"} for who, text in TALK],
    "with notes": [turn | {"notes": [{"text": "He is dodging it again here."}]} for turn in TURNS],
    "beside a summary": {"chapters": [{"name": "Intro", "text": "They talk."}], "turns": TURNS},
}


@pytest.mark.parametrize("shape", NESTED)
def test_turns_wherever_they_are_nested(shape):
    assert said(json.dumps(NESTED[shape], indent=1)) == TALK


def test_a_short_reply_under_a_key_of_its_own_is_kept():
    pair = {
        "question": {"speaker": "Ann", "text": "Is it a no?"},
        "answer": {"speaker": "Tom", "text": "No."},
    }
    assert said(json.dumps([pair])) == [("Ann", "Is it a no?"), ("Tom", "No.")]


def test_text_with_no_speaker_beside_the_turns_is_reported():
    document = {"turns": TURNS, "later": [{"text": "And when will the survey be out?"}]}
    assert [part.location for part in read_speeches(json.dumps(document))[1].unread] == ["later"]
