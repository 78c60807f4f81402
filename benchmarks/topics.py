"""Score topics on model-labelled questions from White House briefings and from earnings calls."""

import argparse
from collections import Counter

from excerpts import LABELS, read_excerpts
from sklearn.metrics import adjusted_mutual_info_score

from nonanswer.findings.threads import add_threads
from nonanswer.findings.topics import OTHER, add_topics

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--split", choices=("dev", "test"), default="test")
labelled = [each for each in read_excerpts(parser.parse_args().split) if each.topics]

for setting in ("briefing", "earnings"):
    excerpts = [each for each in labelled if each.setting == setting]
    exchanges = list(add_threads(exchange for each in excerpts for exchange in each.exchanges))
    gold = [topic for each in excerpts for topic in each.topics]
    print(f"{setting}: {len(gold)} questions, {gold.count(OTHER) / len(gold):.0%} labelled {OTHER}")
    print(f"  Always the commonest topic: {Counter(gold).most_common(1)[0][1] / len(gold):.0%} right")
    for offline in (False, True):
        print("  Packaged word vectors" if offline else "  Downloaded model")
        found = [
            row.topic for row in add_topics(exchanges, LABELS / f"{setting}-topics.txt", offline=offline)
        ]
        right = sum(ours == theirs for ours, theirs in zip(found, gold, strict=True))
        print(f"    Given: {right / len(gold):.0%} right, {found.count(OTHER) / len(gold):.0%} in {OTHER}")
        found = [row.topic for row in add_topics(exchanges, "auto", offline=offline)]
        print(
            f"    Found: adjusted mutual information {adjusted_mutual_info_score(gold, found):.2f}, "
            f"{len(set(found) - {OTHER})} topics, {found.count(OTHER) / len(gold):.0%} in {OTHER}"
        )
