"""Time threads, topics and the findings on one event of real rows, and on ten times as many."""

import time
from collections.abc import Callable

import pyarrow.parquet
from excerpts import SHARED

from nonanswer.findings.summary import summarize
from nonanswer.findings.threads import add_threads
from nonanswer.findings.topics import add_topics
from nonanswer.records import Exchange, Verdict

SIZES = (500, 5_000)


def print_time(title: str, work: Callable[[list[Exchange]], object], sizes: tuple[int, ...] = SIZES) -> None:
    work(exchanges[-5:])
    times = []
    for size in sizes:
        start = time.process_time()
        work(exchanges[:size])
        times.append(f"{1000 * (time.process_time() - start) / size:.2f} ms a row at {size:,} rows")
    print(f"{title}: {', '.join(times)}")


rows = pyarrow.parquet.read_table(SHARED / "data/speech/unlabelled.parquet").slice(0, max(SIZES)).to_pylist()
exchanges = [Exchange(row["question"], row["answer"], row["context"]) for row in rows]
print_time("Threads", lambda rows: list(add_threads(rows)))
print_time("Topics, auto and offline", lambda rows: list(add_topics(rows, "auto", offline=True)))
print_time("Topics, auto", lambda rows: list(add_topics(rows, "auto")), sizes=(200,))
print_time("Findings", lambda rows: summarize(Verdict(row, "classified", "", "Ambivalent") for row in rows))
