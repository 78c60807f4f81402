"""Write the list of ordinary words, by which a list item such as `Sea Queen:` is told from a person's name.

python scripts/list_ordinary_words.py speech/unlabelled.parquet
"""

import re
import sys
from collections import Counter
from pathlib import Path

import pyarrow.parquet

WORDS = 5_000
FILE = Path(__file__).parent.parent / "src/nonanswer/reading/transcripts/turns/ordinary_words.txt"

rows = pyarrow.parquet.read_table(sys.argv[1], columns=["context", "answer"])
# Some recognisers write everything in lower case, names included.
texts = {text for column in rows.columns for text in column.to_pylist() if text != text.lower()}
lower = Counter(word for text in texts for word in set(re.findall(r"(?<= )[a-z]{3,}\b", text)))
commonest = sorted(lower, key=lambda word: (-lower[word], word))[:WORDS]
FILE.write_text("\n".join(sorted(commonest)) + "\n", encoding="utf-8")
