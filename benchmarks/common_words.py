"""Count the commonest words of questions and replies, and write the table that threads and topics use."""

import re
from collections import Counter

import pyarrow.parquet
from excerpts import SHARED

from nonanswer.findings.words import COMMON_WORDS_FILE, split_words

WORDS = 3_000
BEFORE_A_NOUN = re.compile(r"\b(?:the|an?|his|their|our|its|your|of|on|in|about|for|with|from) (\w+)")
BEFORE_A_VERB = re.compile(
    r"\b(?:i|you|we|he|she|they|to|will|would|can|have|has|be|been|is|are|was|not) (\w+)"
)
NOUN_SHARE = 0.04
"""A word can name a topic if this share of its uses is in a noun's place, and fewer are in a verb's."""
NAME = re.compile(r"(?<=[a-z] )[A-Z]\w+")

rows = pyarrow.parquet.read_table(SHARED / "data/speech/unlabelled.parquet", columns=["context", "answer"])
texts = {text[:600] for column in rows.columns for text in column.to_pylist() if len(text) > 100}
spread, uses, as_noun, as_verb = Counter(), Counter(), Counter(), Counter()
for text in texts:
    words = split_words(text)
    spread.update(set(words))
    uses.update(words)
    as_noun.update(BEFORE_A_NOUN.findall(text.lower()) + [name.lower() for name in NAME.findall(text)])
    as_verb.update(BEFORE_A_VERB.findall(text.lower()))

nouns = {word for word in uses if as_noun[word] > max(NOUN_SHARE * uses[word], as_verb[word])}
common = sorted(spread, key=lambda word: (-spread[word], word))[:WORDS]
lines = [f"{w}\t{spread[w] / len(texts):.2g}\t{int(w in nouns)}\n" for w in common]
COMMON_WORDS_FILE.write_text("".join(lines), encoding="utf-8")
