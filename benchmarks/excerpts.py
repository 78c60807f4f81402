"""Events as exchanges: real ones, with the model-made labels in `labels/`, and model-written ones."""

import json
import lzma
import os
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet

from nonanswer.records import Exchange

LABELS = Path(__file__).with_name("labels")
WRITTEN = Path(__file__).parent.parent / "data/threads.txt"
SHARED = Path(__file__).parent.parent / os.environ.get("NONANSWER_SHARED", "../shared")


class Excerpt(NamedTuple):
    exchanges: list[Exchange]
    threads: list[int]
    topics: list[str]
    """Empty where the excerpt's topics were not labelled."""
    setting: str


def read_excerpts(split: str, threads: str = "threads") -> list[Excerpt]:
    """Read the `dev` or the `test` excerpts. Each marked question that has a reply is an exchange.

    `threads` names the labelling. Excerpts that lack it are left out.
    """
    with lzma.open(SHARED / "data/speech/exchanges-train.jsonl.xz") as file:
        texts = {excerpt["name"]: excerpt for excerpt in map(json.loads, file)}
    labels = [each for each in _read_labels("excerpts.jsonl", split) if threads in each]
    return [_join_labels(texts[each["name"]], each | {"threads": each[threads]}) for each in labels]


def read_briefings(split: str) -> list[Excerpt]:
    """Read the sound rows of whole briefings. The data has each one's turns in a random order."""
    labels = _read_labels("briefings.jsonl", split)
    wanted = [("event", "in", [each["name"] for each in labels])]
    rows = pyarrow.parquet.read_table(SHARED / "data/speech/train.parquet", filters=wanted).to_pylist()
    briefings = []
    for each in labels:
        thread_of = {number: thread[0] for thread in each["threads"] for number in thread}
        briefings.append(briefing := Excerpt([], [], [], "briefing"))
        for number, row in enumerate(row for row in rows if row["event"] == each["name"]):
            if not row["fault"]:
                briefing.exchanges.append(Exchange(row["question"], row["answer"], row["context"]))
                briefing.threads.append(thread_of.get(number, number))
    return briefings


def read_written(split: str) -> list[Excerpt]:
    """Read the model-written events, of which every third is `test`."""
    events = []
    for number, text in enumerate(WRITTEN.read_text(encoding="utf-8").split("== ")[1:]):
        if (number % 3 == 2) != (split == "test"):
            continue
        setting, *lines = text.strip().splitlines()
        rows = [[field.strip() for field in line.split("|")] for line in lines]
        turns: list[list[list[str]]] = []
        for row in rows:
            turns.append([*turns.pop(), row] if row[0] == "+" else [row])
        exchanges = []
        for n, turn in enumerate(turns):
            asker, _, preamble, _, reply = turn[0]
            context = " ".join([preamble, *(row[3] for row in turn)]).strip()
            exchanges += [Exchange(row[3], reply, context, asker, turns=(2 * n, 2 * n + 1)) for row in turn]
        letters = [row[1] for row in rows]
        threads = [n if letter == "-" else letters.index(letter) for n, letter in enumerate(letters)]
        events.append(Excerpt(exchanges, threads, [], setting))
    return events


def _read_labels(name: str, split: str) -> list[dict]:
    labels = map(json.loads, (LABELS / name).read_text().splitlines())
    return [each for each in labels if each["split"] == split]


def _join_labels(text: dict, labels: dict) -> Excerpt:
    thread_of = {number: thread[0] for thread in labels["threads"] for number in thread}
    topic_of = {number: topic for topic, numbers in labels.get("topics", {}).items() for number in numbers}
    excerpt = Excerpt([], [], [], text["setting"])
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
