"""Pairs a second, as whole processes: both packaged models beside RoBERTa-large in torch.

    python benchmarks/pairs.py TABLE [--every N]

Each takes one row at a time, so nothing is padded. RoBERTa-large has its pretrained fp32 weights and no head,
which changes no time, and reads up to 512 tokens. The models are downloaded first, untimed.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from process import NONANSWER, measure

import nonanswer
from nonanswer.reading.pairs import read_pairs

ROBERTA = """
import json, sys, torch
from transformers import AutoModel, AutoTokenizer

model = AutoModel.from_pretrained("FacebookAI/roberta-large")
tokenizer = AutoTokenizer.from_pretrained("FacebookAI/roberta-large")
with torch.inference_mode():
    for row in map(json.loads, open(sys.argv[1])):
        model(**tokenizer(row["question"], row["answer"], truncation=True, return_tensors="pt"))
"""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table")
parser.add_argument("--every", type=int, default=1, help="take only every Nth row")
arguments = parser.parse_args()

exchanges = list(read_pairs(arguments.table))[:: arguments.every]
nonanswer.load("large")
measure(sys.executable, "-c", ROBERTA, os.devnull)
with tempfile.TemporaryDirectory() as folder:
    table = Path(folder, "pairs.jsonl")
    rows = [{"question": each.question, "context": each.context, "answer": each.answer} for each in exchanges]
    table.write_text("\n".join(map(json.dumps, rows)))
    costs = {"RoBERTa-large": measure(sys.executable, "-c", ROBERTA, table)}
    for name in ("default", "large"):
        costs[name] = measure(NONANSWER, "analyze", table, "--model", name, "--json")

print(f"{len(rows)} rows on {os.cpu_count()} cores")
print(f"{'':15}{'seconds':>9}{'pairs/s':>9}{'peak MB':>9}{'speed':>8}")
for name, (seconds, megabytes) in costs.items():
    ratio = costs["RoBERTa-large"][0] / seconds
    print(f"{name:15}{seconds:9.1f}{len(rows) / seconds:9.2f}{megabytes:9.0f}{ratio:7.1f}x")
