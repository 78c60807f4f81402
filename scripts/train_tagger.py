"""Fit the tagger with which the transcript reader finds questions and replies. Needs scikit-learn.

    python scripts/train_tagger.py ../shared/data/speech/exchanges-train.jsonl.xz

It writes `reading/transcripts/tagger.json`, which holds words and short phrases that occur in many excerpts,
and nobody's sentences.
"""

import json
import lzma
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from invent_excerpts import invent_excerpts
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from nonanswer._util.trees import Trees, export_trees
from nonanswer.reading.transcripts.exchanges import features
from nonanswer.reading.transcripts.exchanges.conversation import Utterance, follow_conversation
from nonanswer.reading.transcripts.records import Notes, Speech
from nonanswer.reading.transcripts.speakers import join_neighbours
from nonanswer.reading.transcripts.speakers.people import name_speakers
from nonanswer.reading.transcripts.speakers.roles import describe_turns, mark_answerers, takes_part
from nonanswer.reading.transcripts.tagger import WEIGHTS, Tagger, sentence_terms, turn_terms

FOLDS = 4
"""Each model learns from the scores that the models before it gave to excerpts which they had not seen."""
INVENTED = 2400
"""How many tiny invented excerpts are added. A multiple of `FOLDS`."""
MIN_EXCERPTS = 6
"""A term must occur in this many excerpts."""
MIN_WEIGHT = 8
"""In hundredths. Lighter terms are left out."""
UNPUNCTUATED = 9
"""One excerpt in this many is also learnt as a speech recogniser might write it."""
TREES, DEPTH = 200, 4


class Question(NamedTuple):
    turn: int
    start: int
    end: int
    replies: list[int]


class Excerpt(NamedTuple):
    number: int
    turns: list[Speech]
    """As the reader joins them. Their locations are the numbers of the marked turns."""
    questions: list[Question]


class Example(NamedTuple):
    excerpt: int
    features: Any
    label: bool


def read_excerpt(number: int, marked: dict[str, Any], rewrite: Callable[[str], str] = str) -> Excerpt:
    texts = [turn["text"] for turn in marked["turns"]]
    speeches = [Speech(t["speaker"], rewrite(t["text"]), str(n)) for n, t in enumerate(marked["turns"])]
    questions = [
        Question(q["turn"], *(len(rewrite(texts[q["turn"]][: q[k]])) for k in ("start", "end")), q["replies"])
        for q in marked["questions"]
    ]
    return Excerpt(number, list(join_neighbours(name_speakers(speeches, {}, Notes(""))[0])), questions)


def strip_punctuation(text: str) -> str:
    return " ".join(re.findall(r"[\w'’]+", text.lower())) or "um"


def place_questions(excerpt: Excerpt, talk: Sequence[Utterance]) -> dict[tuple[int, int], list[int]]:
    """For each turn and sentence of `talk` that is part of a marked question, list the turns that reply."""
    places = {int(at): (i, offset) for i, each in enumerate(talk) for offset, at in each.places[::-1]}
    placed = {}
    for turn, start, end, replies in (each for each in excerpt.questions if each.turn in places):
        i, offset = places[turn]
        for n, (a, b) in enumerate(talk[i].spans):
            if min(b, offset + end) - max(a, offset + start) > 2:
                placed[i, n] = [places[j][0] for j in replies if j in places]
    return placed


def list_word_examples(excerpts: Iterable[Excerpt]) -> dict[str, list[Example]]:
    examples: dict[str, list[Example]] = {"question": [], "reply": [], "interjection": []}
    for excerpt in excerpts:
        talk = [Utterance((turn,), (n,)) for n, turn in enumerate(excerpt.turns)]
        placed = place_questions(excerpt, talk)
        asking, replying = {i for i, _ in placed}, set[int]().union(*placed.values())
        passed = {j for (i, _), replies in placed.items() for j in range(i + 1, min(replies, default=0))}
        for i, turn in enumerate(talk):
            terms = turn_terms(turn.text)
            examples["reply"].append(Example(excerpt.number, terms, i in replying))
            if i in replying or i in passed - asking:
                examples["interjection"].append(Example(excerpt.number, terms, i not in replying))
            if i in asking or i not in replying:
                listed = sentence_terms(turn.sentences, "".join(each.text for each in talk[i + 1 : i + 2]))
                examples["question"] += [
                    Example(excerpt.number, t, (i, n) in placed) for n, t in enumerate(listed)
                ]
    return examples


def list_role_examples(excerpt: Excerpt, tagger: Tagger) -> Iterator[Example]:
    replying = {str(j) for question in excerpt.questions for j in question.replies}
    turns = list(filter(takes_part, excerpt.turns))
    for turn, row in zip(turns, describe_turns(turns, tagger) if turns else (), strict=True):
        yield Example(excerpt.number, row, any(place.location in replying for place in turn.places))


def list_question_examples(excerpt: Excerpt, talk: list[Utterance], tagger: Tagger) -> Iterator[Example]:
    placed = place_questions(excerpt, talk)
    for i, rows in features.describe_questions(talk, tagger).items():
        yield from (Example(excerpt.number, row, (i, n) in placed) for n, row in enumerate(rows))


def list_reply_examples(excerpt: Excerpt, talk: list[Utterance], tagger: Tagger) -> Iterator[Example]:
    """The turns of a question's main replier are its reply, and so is whichever marked turn comes first."""
    features.tag_questions(talk, tagger)
    for (i, n), replies in place_questions(excerpt, talk).items():
        for j, row in zip(
            features.find_repliers(talk, i), features.describe_replies(talk, i, n), strict=True
        ):
            is_reply = j in replies and (talk[j].speaker == talk[replies[0]].speaker or j == min(replies))
            yield Example(excerpt.number, row, is_reply)


def split_folds(examples: Sequence[Example]) -> tuple[list[Any], Any]:
    """Give a mask that leaves out each fold in turn, and last one that leaves out none, with the labels."""
    folds = np.array([example.excerpt % FOLDS for example in examples])
    return [folds != fold for fold in range(FOLDS + 1)], np.array([example.label for example in examples])


def fit_words(examples: Sequence[Example], strength: float) -> Iterator[dict[str, int]]:
    spread = Counter(term for _, term in {(number, term) for number, terms, _ in examples for term in terms})
    vectorizer = DictVectorizer()
    rows = vectorizer.fit_transform({t: 1 for t in e.features if spread[t] >= MIN_EXCERPTS} for e in examples)
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    masks, labels = split_folds(examples)
    for mask in masks:
        model = LogisticRegression(C=strength, solver="liblinear", dual=True, tol=0.01, random_state=0)
        weights = model.fit(rows[mask], labels[mask]).coef_[0]
        hundredths = zip(vectorizer.feature_names_, np.rint(100 * weights).astype(int).tolist(), strict=True)
        yield {term: weight for term, weight in hundredths if abs(weight) >= MIN_WEIGHT}


def fit_trees(examples: Sequence[Example]) -> Iterator[Trees]:
    rows, (masks, labels) = np.array([example.features for example in examples], float), split_folds(examples)
    for mask in masks:
        model = HistGradientBoostingClassifier(
            max_iter=TREES,
            max_depth=DEPTH,
            learning_rate=0.08,
            l2_regularization=5,
            max_features=0.3,
            max_bins=64,
            early_stopping=False,
            random_state=0,
        )
        yield export_trees(model.fit(rows[mask], labels[mask]))


def fit_taggers(marked: Sequence[dict[str, Any]]) -> list[Tagger]:
    """Fit a tagger without each fold in turn, and last on everything. Excerpt `n` is in fold `n % FOLDS`."""
    marked = [*invent_excerpts(INVENTED, FOLDS), *marked]
    excerpts = [read_excerpt(n, each) for n, each in enumerate(marked)]
    excerpts += [read_excerpt(n, marked[n], strip_punctuation) for n in range(0, len(marked), UNPUNCTUATED)]
    words: list[dict[str, Any]] = [{} for _ in range(FOLDS + 1)]
    trees: list[dict[str, Any]] = [{} for _ in range(FOLDS + 1)]
    taggers = list(map(Tagger, words, trees))

    def store(models: Sequence[dict[str, Any]], name: str, fitted: Iterable[Any]) -> None:
        for model, each in zip(models, fitted, strict=True):
            model[name] = each

    for name, examples in list_word_examples(excerpts).items():
        store(words, name, fit_words(examples, 0.3 if name == "interjection" else 0.2))
    unseen = [(excerpt, taggers[excerpt.number % FOLDS]) for excerpt in excerpts]
    store(trees, "roles", fit_trees([e for each in unseen for e in list_role_examples(*each)]))
    described = [
        (excerpt, follow_conversation(excerpt.turns, mark_answerers(excerpt.turns, set(), t)), t)
        for excerpt, t in unseen
    ]
    store(trees, "questions", fit_trees([e for each in described for e in list_question_examples(*each)]))
    store(trees, "replies", fit_trees([e for each in described for e in list_reply_examples(*each)]))
    return taggers


def save_tagger(tagger: Tagger) -> None:
    trees = {name: t.to_lists() for name, t in tagger.trees.items()}
    WEIGHTS.write_text(json.dumps({"words": tagger.words, "trees": trees}, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    with lzma.open(sys.argv[1], "rt", encoding="utf-8") as file:
        save_tagger(fit_taggers([json.loads(line) for line in file])[-1])
