"""Fitting the lexicon that is blended with an encoder."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from nonanswer.classifiers.encoder.decision import Floats
from nonanswer.classifiers.encoder.inputs import Tokeniser
from nonanswer.classifiers.encoder.lexicon import Lexicon, features
from nonanswer.errors import NonanswerError
from nonanswer.records import Labelled
from nonanswer.training.recipe import Recipe


def blend(logits: Floats, lexicon: Lexicon | None, rows: Sequence[Labelled], tokeniser: Tokeniser) -> Floats:
    if not lexicon:
        return logits
    added: Floats = np.array([lexicon.logits(*tokeniser.passages(row.exchange)) for row in rows])
    return logits + added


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
