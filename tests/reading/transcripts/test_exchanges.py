"""What holds for every transcript: verbatim quotes, no label on scraps, and nothing lost in silence."""

import json
import textwrap

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from keywords import Keywords
from transcript_files import pairs, pdf, read

from nonanswer._util.text import squeeze
from nonanswer.errors import NonanswerError
from nonanswer.records import Verdict
from nonanswer.taxonomy import SOUNDNESS

LONG = "We have looked at every line of the budget, and spoken to the staff, and our view " * 2 + "stands."
OPENING = "ROSS: Who ordered the review?\nLEE: I did, in March.\n"
DOUBTFUL = "The talks seem to have stalled."


def judge_as(*soundness, seen=None):
    """Stand in for the default model, with the same probabilities for every exchange."""

    def judge(exchanges):
        if seen is not None:
            seen.extend(exchanges)
        shares = dict(zip(SOUNDNESS, soundness, strict=True))
        return [Verdict(exchange, "classified", "fixed", soundness=shares) for exchange in exchanges]

    return judge


def test_the_model_is_shown_only_doubtful_rows_and_exactly_as_they_are_labelled():
    seen = []
    text = f"ROSS: What will the new depot cost the town?\nLEE: {LONG}\n"
    text += f"ROSS: {DOUBTFUL}\nLEE: We are hopeful."
    transcript = read(text, judge=judge_as(0.99, 0.01, 0, seen=seen))
    assert len(transcript.exchanges) == 2
    assert seen == [transcript.exchanges[1]]


def test_a_question_that_the_model_doubts_is_reported_with_its_reply():
    text = f"{OPENING}ROSS: {DOUBTFUL}\nLEE: We are hopeful."
    outcomes = [
        read(text, judge=judge_as(p, 1 - p, 0)) for p in (0.99, 0.9, 0.5, 0.2, 0.1, 0.03, 0.01, 0.001)
    ]
    assert len(outcomes[0].exchanges) == 2
    [(exchange, why)] = next(each for each in outcomes if len(each.exchanges) == 1).missed
    assert (exchange.answer, exchange.turns, why) == ("We are hopeful.", (2, 3), "may not be a question")


def test_a_question_to_somebody_who_is_not_taken_to_answer_is_reported():
    transcript = read(f"{OPENING}ROSS: Did you sign the lease?\nVANE: I will not say.", answerers=["Lee"])
    assert len(transcript.exchanges) == 1
    [(exchange, why)] = transcript.missed
    assert (exchange.speaker, exchange.answer, why) == ("VANE", "I will not say.", "not put to an answerer")


def test_wrong_roles_lose_no_question_in_silence():
    transcript = read(f"{OPENING}ROSS: Will you publish the report?\nLEE: No.", answerers=["Ross"])
    assert [(each.exchange.answer, each.why) for each in transcript.missed] == [
        ("I did, in March.", "asked by an answerer"),
        ("No.", "asked by an answerer"),
    ]


def test_words_with_no_speaker_are_unread():
    cues = ["<v Ross>Will you sign?", "<v Lee>No.", "- But I will."]
    text = "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:0{n}.900\n{cue}\n\n" for n, cue in enumerate(cues))
    transcript = read(text)
    assert pairs(transcript) == [("Will you sign?", "Lee", "No.")]
    assert [part.text for part in transcript.unread] == ["- But I will."]


def test_a_question_does_not_reach_past_words_with_no_speaker():
    said = [("Ross", "Will you sell the depot?"), ("Lee", "No."), ("Ross", "When will the depot reopen?")]
    said += [(None, "In May, we hope."), ("Ross", "Who pays for the depot?"), ("Lee", "The town pays.")]
    segments = [
        {"start": n, "text": text} | ({"speaker": who} if who else {}) for n, (who, text) in enumerate(said)
    ]
    rows = read(json.dumps({"segments": segments}).encode()).exchanges
    assert [(row.answer, row.cut_off) for row in rows] == [
        ("No.", False),
        ("", True),
        ("The town pays.", False),
    ]


def test_the_evidence_is_cited_where_it_stands():
    pages = ["ROSS: Will you sign the lease?", "LEE: We read it with care."], ["So yes, I will sign."]
    [exchange] = read(pdf(*pages)).exchanges
    verdict = Verdict(exchange, "classified", "fixed", evidence="So yes, I will sign.")
    assert (exchange.location, verdict.evidence_location) == ("page 1", "page 2")


@pytest.mark.parametrize(
    "scrap",
    [
        "ROSS: Who paid for the trip?\nLEE: Well, I --",
        "ROSS: Did you ever tell the --\nLEE: I will not be lectured on this.",
        f"ROSS: Why did you [crosstalk 00:01:02] the depot?\nLEE: {LONG}",
        f"LEE: And I told them-\nROSS: Is the depot safe?\nLEE: … that we would build. {LONG[:-1]}-",
        "ROSS: Who paid for the trip?\nLEE: [inaudible]",
        "ROSS: Who paid for the trip?\nLEE: (Off mic.)",
        "ROSS: Who paid for the trip?",
    ],
)
def test_a_scrap_has_a_row_but_no_label(scrap):
    _, row = read(OPENING + scrap).exchanges
    assert Keywords().classify([row])[0].status in ("cut_off", "no_answer")


WORDS = st.sampled_from(
    ["the", "you", "4:57", "I’m", "U.S.", "Mr.", "Lee,", "--", "“no”", "a", "(sic)", "OK:"]
)
SENTENCE = st.builds(
    lambda start, words, end: f"{start} {' '.join(words)} and that{end}",
    st.sampled_from(["Will you", "We said", "Why is", "Thank you", "So"]),
    st.lists(WORDS, max_size=12),
    st.sampled_from([".", "?", " --"]),
)
SPEECH = st.lists(SENTENCE, min_size=1, max_size=4).map(" ".join).map(squeeze)


@settings(phases=[Phase.explicit, Phase.generate])  # Shrinking a failure here takes minutes.
@example(["Will you and that."] * 3 + ["Will you the the the the 4:57 the OK: and that."], 40, "\n")
@given(st.lists(SPEECH, min_size=4, max_size=10), st.integers(40, 200), st.sampled_from(["\n", "\r\n"]))
def test_quotes_are_verbatim_and_their_speakers_own(speeches, width, newline):
    said = [(("ANN ROSS", "TOM LEE")[n % 2], text) for n, text in enumerate(speeches)]
    paragraphs = [textwrap.fill(f"{who}: {text}", width, break_on_hyphens=False) for who, text in said]
    source = "\n\n".join(paragraphs)
    transcript = read(source.replace("\n", newline).encode(), judge=judge_as(0.9, 0.05, 0.05))
    assert [(turn.speaker, turn.text) for turn in transcript.turns] == said
    for turn in transcript.turns:
        assert source.split("\n")[int(turn.location.removeprefix("line ")) - 1].startswith(turn.speaker)
    for exchange in transcript.exchanges:
        assert exchange.question in exchange.context
        for who, quote in ((exchange.asker, exchange.context), (exchange.speaker, exchange.answer)):
            assert all((who, piece) in said for piece in quote.split("\n\n") if piece)


FRAGMENTS = [
    "Q",
    "A",
    ":",
    ". ",
    "\n",
    " ",
    "LEE",
    "Mr",
    "(",
    ")",
    "[",
    "?",
    "--",
    ">>",
    "0:01",
    "1",
    "\f",
    "Why",
    ",",
]


@given(
    st.sampled_from(["", "WEBVTT\n\n00:01.000 --> 00:02.000\n", "<p>", "# A\n", "Q: Why?\nLEE: "]),
    st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join),
)
def test_any_text_is_read_or_refused(start, text):
    try:
        transcript = read((start + text).encode(), judge=judge_as(0.9, 0.05, 0.05))
    except NonanswerError as error:
        assert str(error).startswith("sample: ")
    else:
        assert all(turn.speaker and turn.text and turn.location for turn in transcript.turns)
