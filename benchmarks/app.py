"""Time the app's pages and decisions over HTTP, on a project of 200 rows and on one of 20,000.

The real server runs in a process of its own. The rows are invented, and a stand-in labels them.
"""

import argparse
import multiprocessing
import random
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import httpx2
import lxml.html
import psutil

from nonanswer.app.server import serve
from nonanswer.app.store import rows, sources
from nonanswer.app.store.decisions import record_decision
from nonanswer.app.store.project import Project, now, transaction
from nonanswer.classifiers.base import Classifier
from nonanswer.records import Exchange, Turn, Verdict
from nonanswer.taxonomy import CLARITY_OF, EVASION

WORDS = (Path(__file__).parent.parent / "examples/briefing.txt").read_text(encoding="utf-8").split()
ROWS_IN_A_FILE = 100
PAGES = {
    "Files": "/?",
    "A file's speakers": "/files/1?",
    "A file's transcript": "/files/1?tab=turns",
    "Check": "/check?",
    "Check, unchecked, least certain first": "/check?order=uncertain&unchecked=1",
    "Check, with a search": "/check?search=bridge+band",
    "Sample": "/samples?",
    "Code a sample": "/samples/1/code?",
    "Export": "/export?",
    "Findings, once worked out": "/findings?",
}


class RandomLabels(Classifier):
    name = fingerprint = "random"

    def judge(self, exchanges: Sequence[Exchange]) -> list[Verdict]:
        verdicts = []
        for exchange in exchanges:
            chance = random.Random(exchange.question)
            label = chance.choice(EVASION)
            labels = CLARITY_OF[label], label, chance.random()
            verdicts.append(
                Verdict(exchange, "classified", self.name, *labels, evidence=exchange.answer[:120])
            )
        return verdicts


def make_project(folder: Path, size: int) -> None:
    """Files of 100 questions with replies of 150 words. Half of the rows are checked."""
    chance, project = random.Random(0), Project(folder)
    with project.connect() as db, transaction(db):
        for file in range(size // ROWS_IN_A_FILE):
            name, turns = f"{file}.txt", []
            source_id = sources.add_source(db, name)
            for position in range(ROWS_IN_A_FILE):
                question, answer = (" ".join(chance.choices(WORDS, k=words)) for words in (15, 150))
                asker, speaker, place = (
                    f"Reporter {position % 20}",
                    f"Minister {file % 5}",
                    f"line {len(turns)}",
                )
                numbers = (len(turns), len(turns) + 1)
                turns += [Turn(asker, question, place, "asker"), Turn(speaker, answer, place, "answerer")]
                exchange = Exchange(question, answer, question, asker, speaker, name, place, turns=numbers)
                [verdict] = RandomLabels().judge([exchange])
                row_id = rows.save_row(db, None, source_id, verdict, position)
                if position % 2:
                    words = rows.load_row(db, row_id).words
                    record_decision(db, "Ana", "label", "General", words, source_id=source_id, row_id=row_id)
            sources.save_turns(db, source_id, turns)
            sources.update_source(
                db, source_id, state="read", included=True, read_at=now(), fingerprint="random"
            )
        rows.refresh_rows(db, rows.load_included_rows(db))


def measure(address: str, server: psutil.Process, times: int) -> Iterator[tuple[str, str]]:
    parts = urlsplit(address)
    client = httpx2.Client(base_url=f"http://{parts.netloc}", trust_env=False, timeout=600)
    query = f"{parts.query}&name=Ben"

    def time_calls(call: Callable[[], object], times: int) -> str:
        taken, before = [], sum(server.cpu_times()[:2])
        for _ in range(times):
            start = time.perf_counter()
            call()
            taken.append(1000 * (time.perf_counter() - start))
        work = 1000 * (sum(server.cpu_times()[:2]) - before) / times
        return f"{statistics.median(taken):,.0f} ({work:,.0f})"

    def get(path: str) -> str:
        return client.get(path if "token=" in path else f"{path}&{query}").raise_for_status().text

    def post(path: str, **fields: str) -> str:
        return client.post(f"{path}?{query}", data=fields).raise_for_status().json()["go"]

    def wait_for_findings() -> None:
        while "data-poll" in get("/findings?"):
            time.sleep(0.6)

    page = get("/check?order=uncertain&unchecked=1")

    def decide() -> None:
        nonlocal page
        [form] = lxml.html.fromstring(page).xpath("//form[button[@name='decision']]")
        reply = client.post(form.action, data=dict(form.form_values(), decision="Dodging"))
        page = get(reply.raise_for_status().json()["go"])

    yield "Drawing a sample of 200", time_calls(lambda: post("/samples", size="200"), 1)
    yield "Working out the findings", time_calls(wait_for_findings, 1)
    for name, path in PAGES.items():
        yield name, time_calls(lambda path=path: get(path), times)
    yield "A decision and the next page", time_calls(decide, times)
    yield "Findings, while they are worked out", time_calls(lambda: get("/findings?by=asker"), 3)
    yield "A decision and the next page, meanwhile", time_calls(decide, 5)
    yield "Exporting the spreadsheet", time_calls(lambda: post("/export/results", format="xlsx"), 1)


def run(size: int, times: int) -> dict[str, str]:
    with TemporaryDirectory() as folder:
        make_project(Path(folder), size)
        receiver, sender = multiprocessing.Pipe(duplex=False)
        server = multiprocessing.Process(target=serve, args=(Path(folder), RandomLabels(), 0, sender.send))
        server.start()
        try:
            return dict(measure(receiver.recv(), psutil.Process(server.pid), times))
        finally:
            server.kill()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[200, 20_000])
    parser.add_argument("--times", type=int, default=15)
    arguments = parser.parse_args()
    columns = [run(size, arguments.times) for size in arguments.rows]
    print(
        "| Median ms (the server's mean processor ms) |",
        " | ".join(f"{size:,} rows" for size in arguments.rows),
        "|",
    )
    print("|---" * (len(columns) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")
