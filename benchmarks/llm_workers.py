"""How much faster eight workers are than one, against a scripted server that takes 200 ms a call.

python benchmarks/llm_workers.py
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from nonanswer import Exchange, LlmOptions, analyze, load

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from scripted_llm import ScriptedLlm

CALLS = 96
ROWS_PER_CALL = {"guide": 1, "staged": 0.5, "few-shot": 1, "zero-shot": 8}


def slow(call):
    time.sleep(0.2)
    return call.reply("Explicit")


def seconds(url: str, strategy: str, workers: int, count: int) -> float:
    rows = [Exchange(f"Will ward {n} reopen?", f"Ward {n} reopens in June.") for n in range(count)]
    with TemporaryDirectory() as empty:
        os.environ["NONANSWER_CACHE"] = empty
        judge = load("llm:scripted", llm=LlmOptions(base_url=url, strategy=strategy, workers=workers))
        start = time.perf_counter()
        results = analyze(rows, judge)
        elapsed = time.perf_counter() - start
    assert all(verdict.status == "classified" for verdict in results)
    return elapsed


def main() -> None:
    with ScriptedLlm(slow) as server:
        for strategy, per_call in ROWS_PER_CALL.items():
            count = int(CALLS * per_call)
            one, eight = (seconds(server.url, strategy, workers, count) for workers in (1, 8))
            print(
                f"{strategy:9} {count:3} rows: 1 worker {one:.1f} s, 8 {eight:.1f} s, {one / eight:.1f} times"
            )


if __name__ == "__main__":
    main()
