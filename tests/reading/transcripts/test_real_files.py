"""Other people's transcripts, against counts that were made independently, to within 3%."""

from dataclasses import replace
from functools import cache
from itertools import groupby

import pytest

from nonanswer import load
from nonanswer.errors import NonanswerError
from nonanswer.reading.transcripts import read_transcript
from nonanswer.records import Verdict


@cache
def read(path):
    """Read with the tagger alone, as the model would take a minute over these files."""
    return read_transcript(path, judge=lambda rows: [Verdict(row, "failed", "none") for row in rows])


@pytest.fixture(scope="module")
def model():
    return load()


# The answerers' names, all turns, and the answerers' turns.
EXPECTED = {
    "wh_psaki_2021-06-28.md": (["psaki"], 215, 108),
    "app_obama_news_conference.html": (["president"], 47, 24),
    "fomc_powell_2022-09-21.pdf": (["powell"], 60, 24),
    "fomc_powell_2022-09-21_oneline.txt": (["powell"], 60, 24),
    "fomc_powell_2022-09-21_sentences.csv": (["powell"], 58, 23),
    "hearing_house_bernanke_2008-02-27.htm": (["bernanke"], 254, 101),
    "hansard_twfy_ni_2009-10-12.xml": (["gildernew", "mcgimpsey"], 214, 38),
    "tv_cnn_debate_2024-06-27.txt": (["biden", "trump"], 175, 93),
    "rev_debate_2020-09-29.txt": (["biden", "trump"], 766, 544),
    "earnings_fool_nvda_q3fy25.txt": (["huang", "kress"], 41, 17),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_turns_and_answerers(shared, name):
    answerers, total, theirs = EXPECTED[name]
    transcript = read(shared / "transcripts" / name)
    joined = [key for key, _ in groupby((turn.speaker, turn.role) for turn in transcript.turns)]
    answering = [speaker for speaker, role in joined if role == "answerer"]
    assert sorted(speaker.split()[-1].casefold() for speaker in set(answering)) == answerers
    assert (len(joined), len(answering)) == pytest.approx((total, theirs), rel=0.03)
    said = {(turn.speaker, turn.text) for turn in transcript.turns}
    for exchange in transcript.exchanges:
        if exchange.answer and not exchange.cut_off:
            assert all((exchange.speaker, piece) in said for piece in exchange.answer.split("\n\n"))


@pytest.mark.parametrize(
    ("name", "line", "nth", "speaker", "turns_later"),
    [
        ("earnings_fool_wday_q3fy21.txt", 217, 0, "Schlampp", 4),
        ("earnings_fool_bby_q3fy21.txt", 174, 0, "Barry", 1),
        ("earnings_fool_bby_q3fy21.txt", 174, -1, "Mohan", 2),
        ("earnings_fool_nvda_q3fy25.txt", 104, 0, "Huang", 3),
        ("earnings_fool_nvda_q3fy25.txt", 104, -1, "Kress", 2),
        ("wh_jean-pierre_2024-07-02.md", 293, 0, "JEAN-PIERRE", 3),
        ("wh_psaki_2021-06-28.md", 510, 0, "PSAKI", 1),
    ],
)
def test_the_reply_after_a_hand_off_or_a_nod(shared, model, name, line, nth, speaker, turns_later):
    def judge(rows):
        here = [row.location == f"line {line}" for row in rows]
        return [
            model.classify([r])[0] if h else Verdict(r, "failed", "none")
            for r, h in zip(rows, here, strict=True)
        ]

    exchanges = read_transcript(shared / "transcripts" / name, judge=judge).exchanges
    row = [exchange for exchange in exchanges if exchange.location == f"line {line}"][nth]
    assert (row.speaker.split()[-1], row.turns[1] - row.turns[0], row.cut_off) == (
        speaker,
        turns_later,
        False,
    )


@pytest.mark.parametrize(
    ("name", "line"), [("wh_jean-pierre_2024-07-02.md", 1000), ("wh_psaki_2021-06-28.md", 502)]
)
def test_a_reporter_who_is_passed_over_does_not_get_the_next_ones_reply(shared, name, line):
    transcript = read(shared / "transcripts" / name)
    assert f"line {line}" in [turn.location for turn in transcript.turns]
    assert all(e.turns[-1] - e.turns[0] < 2 for e in transcript.exchanges if e.location == f"line {line}")


def test_a_reel_of_clips_has_almost_no_questions(shared):
    transcript = read(shared / "transcripts" / "asr_whisperx_debate_2024_clips.txt")
    assert len(transcript.turns) == 13
    assert len(transcript.exchanges) < 3


def test_a_pdf_and_its_text_on_one_line_give_the_same_exchanges(shared):
    def exchanges(suffix):
        transcript = read(shared / "transcripts" / f"fomc_powell_2022-09-21{suffix}")
        return [(e.asker, "".join((e.question + e.answer).split())) for e in transcript.exchanges]

    assert exchanges(".pdf") == exchanges("_oneline.txt") != []


def test_a_misattribution_in_the_source_is_reported(shared):
    [warning] = read(shared / "transcripts" / "fomc_powell_2022-09-21_sentences.csv").warnings
    assert "STEVE LIESMAN" in warning


def test_a_roll_call_in_live_captions(shared):
    transcript = read_transcript(shared / "transcripts" / "captions_seattle_2021-08-02.vtt")
    assert (len(transcript.turns), transcript.exchanges) == (17, ())


@pytest.mark.parametrize("name", ["captions_huntsville_2026-07-23.srt", "asr_goodtape_msft_q2fy25.txt"])
def test_files_without_speakers_are_refused(shared, name):
    with pytest.raises(NonanswerError, match="no speakers are marked"):
        read(shared / "transcripts" / name)


def test_words_are_cited_on_their_own_page_and_not_on_the_questions(shared):
    words = "So I don't know what the odds are."
    exchanges = read(shared / "transcripts" / "fomc_powell_2022-09-21.pdf").exchanges
    rows = [replace(row, answer=row.answer.replace("’", "'")) for row in exchanges]
    verdicts = [Verdict(row, "classified", "fixed", evidence=words) for row in rows if words in row.answer]
    assert {(each.exchange.location, each.evidence_location) for each in verdicts} == {("page 15", "page 16")}
