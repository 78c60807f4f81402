"""Fit the tagger with which the transcript reader finds questions and replies. Needs scikit-learn.

    python scripts/train_tagger.py ../shared/data/speech/exchanges-train.jsonl.xz

It writes `reading/transcripts/tagger.json`, which holds words and short phrases that occur in many
excerpts, and nobody's sentences.
"""

import json
import lzma
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from nonanswer.reading.transcripts.exchanges.conversation import Utterance, follow_conversation
from nonanswer.reading.transcripts.exchanges.features import Features
from nonanswer.reading.transcripts.records import Notes, Speech
from nonanswer.reading.transcripts.speakers import identify_speakers
from nonanswer.reading.transcripts.tagger import WEIGHTS, Trees, reply_terms, sentence_terms

FOLDS = 4
"""The trees learn from scores that the word models gave to excerpts which they had not seen."""
MIN_EXCERPTS = 6
"""A term must occur in this many excerpts."""
MIN_WEIGHT = 4
"""In hundredths. Lighter terms are left out."""
UNPUNCTUATED = 8
"""One excerpt in this many is also learnt as a speech recogniser might write it."""
TREES, DEPTH = 240, 4


@dataclass(frozen=True)
class Excerpt:
    number: int
    talk: list[Utterance]
    replies: dict[tuple[int, int], set[int]]
    """For each turn and sentence that is part of a marked question, the turns of its main replier."""


def read_excerpt(number: int, marked: dict[str, Any], rewrite: Callable[[str], str] = str) -> Excerpt:
    """Read the turns as the product does, and carry the marks over to its turns and sentences."""
    texts = [turn["text"] for turn in marked["turns"]]
    speeches = [Speech(t["speaker"], rewrite(t["text"]), str(n)) for n, t in enumerate(marked["turns"])]
    cast = identify_speakers(speeches, (), {}, Notes(""))
    talk = follow_conversation(cast.turns, cast.answers)
    position = {int(at): i for i, each in enumerate(talk) for _, at in each.places()}
    replies: dict[tuple[int, int], set[int]] = {}
    for question in marked["questions"]:
        if (i := position.get(question["turn"])) is None:
            continue
        text, opening = texts[question["turn"]], {at: offset for offset, at in talk[i].places()[::-1]}
        start, end = (
            opening[str(question["turn"])] + len(rewrite(text[: question[k]])) for k in ("start", "end")
        )
        turns = [position[j] for j in question["replies"] if j in position]
        for n, (a, b) in enumerate(talk[i].spans):
            if min(b, end) - max(a, start) > 2:
                replies[i, n] = {j for j in turns if talk[j].speaker == talk[turns[0]].speaker}
    return Excerpt(number, talk, replies)


def strip_punctuation(text: str) -> str:
    return " ".join(re.findall(r"[\w'’]+", text.lower())) or "um"


Examples = list[tuple[int, set[str], bool]]
"""The number of an excerpt, the terms of a text in it, and the text's label."""


def list_examples(excerpts: Iterable[Excerpt]) -> tuple[Examples, Examples]:
    sentences: Examples = []
    turns: Examples = []
    for excerpt in excerpts:
        replying = set().union(*excerpt.replies.values())
        for i, each in enumerate(excerpt.talk):
            if each.answers:
                turns.append((excerpt.number, reply_terms(each.text), i in replying))
                continue
            for n, sentence in enumerate(each.sentences):
                sentences.append((excerpt.number, sentence_terms(sentence), (i, n) in excerpt.replies))
    return sentences, turns


def fit_words(examples: Examples, strength: float) -> list[dict[str, int]]:
    """Fit the weights without each fold in turn, and last on everything."""
    spread = Counter(term for _, term in {(number, term) for number, terms, _ in examples for term in terms})
    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform(
        {t: 1 for t in terms if spread[t] >= MIN_EXCERPTS} for _, terms, _ in examples
    )
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    folds, labels = np.array([(number % FOLDS, label) for number, _, label in examples]).T
    fitted = []
    for fold in range(FOLDS + 1):
        model = LogisticRegression(C=strength, solver="liblinear", random_state=0)
        weights = model.fit(rows[folds != fold], labels[folds != fold]).coef_[0]
        hundredths = zip(vectorizer.feature_names_, np.rint(100 * weights).astype(int).tolist(), strict=True)
        fitted.append({term: weight for term, weight in hundredths if abs(weight) >= MIN_WEIGHT})
    return fitted


def fit_trees(rows: Sequence[Sequence[float]], labels: Sequence[bool]) -> Trees:
    model = GradientBoostingClassifier(
        n_estimators=TREES,
        max_depth=DEPTH,
        learning_rate=0.07,
        min_samples_leaf=20,
        subsample=0.6,
        max_features=0.25,
        init="zero",
        random_state=0,
    ).fit(np.array(rows, dtype=float), labels)
    features, thresholds, leaves = [], [], []
    for tree in (estimator.tree_ for [estimator] in model.estimators_):
        # A leaf that comes early is its own child, so that every tree is complete.
        nodes = [0]
        for n in range(2**DEPTH - 1):
            children = tree.children_left[nodes[n]], tree.children_right[nodes[n]]
            nodes += [child if child >= 0 else nodes[n] for child in children]
        inner, outer = nodes[: 2**DEPTH - 1], nodes[2**DEPTH - 1 :]
        features.append(tree.feature[inner].clip(0))
        thresholds.append(tree.threshold[inner].round(3))
        leaves.append((model.learning_rate * tree.value[outer, 0, 0]).round(3))
    return Trees(np.array(features), np.array(thresholds), np.array(leaves))


def fit_tagger(marked: Sequence[dict[str, Any]]) -> dict[str, Any]:
    excerpts = [read_excerpt(n, each) for n, each in enumerate(marked)]
    excerpts += [read_excerpt(n, marked[n], strip_punctuation) for n in range(0, len(marked), UNPUNCTUATED)]
    sentences, turns = list_examples(excerpts)
    sentence_weights, reply_weights = fit_words(sentences, 0.3), fit_words(turns, 0.15)
    features = [
        Features(e.talk, sentence_weights[e.number % FOLDS], reply_weights[e.number % FOLDS])
        for e in excerpts
    ]
    described = [
        [[] if u.answers else list(f.describe_sentences(i)) for i, u in enumerate(f.talk)] for f in features
    ]
    question_trees = fit_trees(
        [row for excerpt in described for turn in excerpt for row in turn],
        [label for _, _, label in sentences],
    )
    rows, labels = [], []
    for excerpt, each, turn_rows in zip(excerpts, features, described, strict=True):
        asking = [max(question_trees.predict(turn), default=-np.inf) for turn in turn_rows]
        for (i, n), replies in excerpt.replies.items():
            if not excerpt.talk[i].answers:
                rows += each.describe_replies(i, n, asking)
                labels += [j in replies for j in each.find_repliers(i)]
    trees = {"question_trees": question_trees, "reply_trees": fit_trees(rows, labels)}
    stored = {
        name: [t.features.tolist(), t.thresholds.tolist(), t.leaves.tolist()] for name, t in trees.items()
    }
    return {"sentence_weights": sentence_weights[-1], "reply_weights": reply_weights[-1], **stored}


if __name__ == "__main__":
    with lzma.open(sys.argv[1], "rt", encoding="utf-8") as file:
        tagger = fit_tagger([json.loads(line) for line in file])
    WEIGHTS.write_text(json.dumps(tagger, separators=(",", ":")) + "\n")
