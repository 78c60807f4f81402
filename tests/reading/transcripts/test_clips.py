"""Recordings that are played during an interview."""

import pytest
from transcript_files import pairs, read

OPENING = "TOM BRAY, HOST: Will you sell the depot?\nWREN VANE: We are weighing it.\n"
FIRST = ("Will you sell the depot?", "We are weighing it.")


def asked(transcript):
    return [(question, answer) for question, _, answer in pairs(transcript)]


@pytest.mark.parametrize(
    "clip", ["VANE: I will never sell it.\n", "ANN ROSS: Would you sell it?\nTOM LEE: Never.\n"]
)
def test_a_soundbite_lasts_until_the_host_returns(clip):
    transcript = read(
        f"{OPENING}(SOUNDBITE OF ARCHIVED RECORDING)\n{clip}BRAY: Who is buying?\nVANE: Nobody."
    )
    assert asked(transcript) == [FIRST, ("Who is buying?", "Nobody.")]
    assert ("in a played clip" in [missed.why for missed in transcript.missed]) == ("?" in clip)


@pytest.mark.parametrize("sound", ["MUSIC", "TRAIN PASSING"])
def test_speech_after_music_or_a_noise_is_live(sound):
    transcript = read(f"{OPENING}(SOUNDBITE OF {sound})\nBRAY: Who is buying?\nVANE: Nobody.")
    assert asked(transcript) == [FIRST, ("Who is buying?", "Nobody.")]


def test_a_clip_between_a_question_and_its_reply():
    clip = "(BEGIN VIDEO CLIP)\nVANE: I will never sell it.\n(END VIDEO CLIP)\n"
    transcript = read(f"{OPENING}BRAY: Did you mislead the town? Listen.\n{clip}VANE: Times change.")
    assert asked(transcript) == [FIRST, ("Did you mislead the town?", "Times change.")]
