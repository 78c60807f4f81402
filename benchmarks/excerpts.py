"""Real speech as exchanges, with the model-labelled threads and topics in `labels/`."""

import json
import lzma
import os
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet

from nonanswer.records import Exchange

LABELS = Path(__file__).with_name("labels")
SHARED = Path(__file__).parent.parent / os.environ.get("NONANSWER_SHARED", "../shared")


class Excerpt(NamedTuple):
    exchanges: list[Exchange]
    threads: list[int]
    topics: list[str]
    """Empty where the excerpt's topics were not labelled."""


def read_excerpts(split: str) -> list[Excerpt]:
    """Read the `dev` or the `test` excerpts. Each marked question that has a reply is an exchange."""
    with lzma.open(SHARED / "data/speech/exchanges-train.jsonl.xz") as file:
        texts = {excerpt["name"]: excerpt for excerpt in map(json.loads, file)}
    return [_join_labels(texts[each["name"]], each) for each in _read_labels("excerpts.jsonl", split)]


def read_briefings(split: str) -> list[Excerpt]:
    """Read the sound rows of whole briefings. The data has each one's turns in a random order."""
    labels = _read_labels("briefings.jsonl", split)
    wanted = [("event", "in", [each["name"] for each in labels])]
    rows = pyarrow.parquet.read_table(SHARED / "data/speech/train.parquet", filters=wanted).to_pylist()
    briefings = []
    for each in labels:
        thread_of = {number: thread[0] for thread in each["threads"] for number in thread}
        briefings.append(briefing := Excerpt([], [], []))
        for number, row in enumerate(row for row in rows if row["event"] == each["name"]):
            if not row["fault"]:
                briefing.exchanges.append(Exchange(row["question"], row["answer"], row["context"]))
                briefing.threads.append(thread_of.get(number, number))
    return briefings


def _read_labels(name: str, split: str) -> list[dict]:
    labels = map(json.loads, (LABELS / name).read_text().splitlines())
    return [each for each in labels if each["split"] == split]


def _join_labels(text: dict, labels: dict) -> Excerpt:
    thread_of = {number: thread[0] for thread in labels["threads"] for number in thread}
    topic_of = {number: topic for topic, numbers in labels.get("topics", {}).items() for number in numbers}
    excerpt = Excerpt([], [], [])
    for number, question in enumerate(text["questions"]):
        turn, replies = text["turns"][question["turn"]], [text["turns"][n] for n in question["replies"]]
        if not replies:
            continue
        exchange = Exchange(
            turn["text"][question["start"] : question["end"]],
            "\n\n".join(reply["text"] for reply in replies),
            turn["text"],
            asker=turn["speaker"],
            speaker=replies[0]["speaker"],
            source=text["name"],
            turns=(question["turn"], *question["replies"]),
        )
        excerpt.exchanges.append(exchange)
        excerpt.threads.append(thread_of.get(number, number))
        if topic_of:
            excerpt.topics.append(topic_of[number])
    return excerpt
