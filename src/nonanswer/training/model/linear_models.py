"""Two small linear models: the lexicon that is blended with an encoder, and the passage selector."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from nonanswer.classifiers.encoder.inputs import Tokeniser
from nonanswer.classifiers.encoder.lexicon import Lexicon, features
from nonanswer.classifiers.encoder.selector import Selector, stems
from nonanswer.classifiers.encoder.selector import features as passage_features
from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled
from nonanswer.training.data.examples import Example, find_passage
from nonanswer.training.recipe import Recipe


def fit_lexicon(recipe: Recipe, rows: Sequence[Labelled], tokeniser: Tokeniser) -> Lexicon | None:
    """Its weights come scaled by the recipe's `decision.lexical_weight`. Without one there is no lexicon."""
    if not recipe.decision.lexical_weight:
        return None
    labels = recipe.head.labels
    level = "clarity" if recipe.head.target == "clarity" else "evasion"
    rows = [row for row in rows if getattr(row, level)]
    gold = [labels.index(getattr(row, level)) for row in rows]
    if len(set(gold)) < 3:
        raise NonanswerError("decision.lexical_weight needs data with at least three labels. Set it to 0.")

    table = [features(*tokeniser.passages(row.exchange)) for row in rows]
    counts = Counter(name for row in table for name in row)
    vectoriser = DictVectorizer()
    matrix = vectoriser.fit_transform({name: row[name] for name in row if counts[name] > 2} for row in table)
    model = LogisticRegression(C=0.7, max_iter=200).fit(matrix, gold)

    weights = np.zeros((matrix.shape[1] + 1, len(labels)))
    weights[:, model.classes_] = np.vstack([model.intercept_, model.coef_.T])
    bias, *others = (weights * recipe.decision.lexical_weight).round(3).tolist()
    return Lexicon(bias=bias, weights=dict(zip(vectoriser.feature_names_, others, strict=True)))


def fit_selector(examples: Sequence[Example], tokeniser: Tokeniser) -> Selector:
    cases = []
    for example in examples:
        question, passages = tokeniser.passages(example.exchange)
        deciding = find_passage(example.evidence_start, passages)
        if deciding is not None and len(passages) > 3:
            cases.append((question, [passage.text for passage in passages], deciding))
    if not cases:
        raise NonanswerError(
            'long_answers = "select" learns from examples whose deciding sentence is known. '
            "Give the data an evidence_start column, or set data.buried with data.extra."
        )

    texts = {text for question, passages, _ in cases for text in (question, *passages)}
    counts = Counter(stem for text in texts for stem in set(stems(text)))
    rarity = {
        stem: round(1 - math.log(count) / math.log(len(texts)), 3)
        for stem, count in sorted(counts.items())
        if count > 2
    }
    vectoriser = DictVectorizer()
    table = vectoriser.fit_transform(
        row for question, passages, _ in cases for row in passage_features(question, passages, rarity)
    )
    is_deciding = [i == deciding for _, passages, deciding in cases for i in range(len(passages))]
    model = LogisticRegression(C=0.3, max_iter=500).fit(table, is_deciding)
    weights = dict(zip(vectoriser.feature_names_, model.coef_[0].round(3).tolist(), strict=True))
    return Selector(rarity=rarity, weights=weights)
