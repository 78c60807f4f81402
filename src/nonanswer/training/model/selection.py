"""Fitting the selector that picks a long answer's passages."""

import math
from collections import Counter
from collections.abc import Sequence

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from nonanswer.classifiers.encoder.inputs import Tokeniser
from nonanswer.classifiers.encoder.passages import Passage
from nonanswer.classifiers.encoder.selector import Selector, features, stems
from nonanswer.errors import NonanswerError
from nonanswer.training.data.examples import Example


def evidence_passage(example: Example, passages: Sequence[Passage]) -> int | None:
    if example.evidence_start is None:
        return None
    return next((i for i, passage in enumerate(passages) if passage.end > example.evidence_start), None)


def fit_selector(examples: Sequence[Example], tokeniser: Tokeniser) -> Selector:
    cases = []
    for example in examples:
        question, passages = tokeniser.passages(example.exchange)
        deciding = evidence_passage(example, passages)
        if deciding is not None and len(passages) > 3:
            cases.append((question, [passage.text for passage in passages], deciding))
    if not cases:
        raise NonanswerError(
            'long_answers = "select" learns from examples whose deciding sentence is known. '
            "Give data.additions with evidence_start, or data.buried with data.extra."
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
        row for question, passages, _ in cases for row in features(question, passages, rarity)
    )
    is_deciding = [i == deciding for _, passages, deciding in cases for i in range(len(passages))]
    model = LogisticRegression(C=0.3, max_iter=500).fit(table, is_deciding)
    weights = dict(zip(vectoriser.feature_names_, model.coef_[0].round(3).tolist(), strict=True))
    return Selector(rarity=rarity, weights=weights)
