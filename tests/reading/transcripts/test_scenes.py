"""Tiny model-written transcripts, several for each way in which a reply can be mistaken.

In `scenes.txt`, each scene has a heading, and a star stands before each turn that is a labelled row's reply.
"""

import re
from pathlib import Path

import pytest
from transcript_files import read

from nonanswer.classifiers.speech import has_speech

SCENES = Path(__file__).with_name("scenes.txt").read_text(encoding="utf-8").strip().split("\n\n")


@pytest.mark.parametrize("scene", SCENES, ids=lambda scene: scene.partition("\n")[0])
def test_each_question_has_one_row_with_its_real_reply(scene):
    lines = scene.splitlines()[1:]
    replies = [re.split(r"(?<=^\*A)\. |: ", line, maxsplit=1)[1] for line in lines if line.startswith("*")]
    rows = read("\n".join(line.lstrip("*") for line in lines)).exchanges
    labelled = [row.answer for row in rows if has_speech(row.answer) and not row.cut_off]
    # A possible nod may be quoted before the reply, but never instead of it.
    assert [answer.rpartition("\n\n")[2] for answer in labelled] == replies
