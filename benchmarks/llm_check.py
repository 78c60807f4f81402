"""The LLM strategies against a real server with a tiny model: `transformers serve`, or one that you started.

    python benchmarks/llm_check.py [STRATEGY...] [--base-url URL] [--reply-tokens N] [--local-model MODEL]

The model is too weak to judge, so this shows the protocol only: every row must end with one of the task's
labels or as `failed`, and the server must have read and answered the calls. Without --base-url it needs
`transformers[serving]`.
"""

import argparse
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from nonanswer.classifiers.llm.options import Strategy
from nonanswer.taxonomy import EVASION

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
START_SECONDS = 300
REPLY = "The night bus will run every hour. I won't discuss the audit or who saw it."
PAIRS = f"""question,answer
Will the night bus keep running?,{REPLY}
Who leaked the audit?,{REPLY}
"""


@contextmanager
def serving(log: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--dtype", "float32"]
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)], stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"The server did not start:\n{log.read_text()[-2000:]}")
            time.sleep(1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def kept_to_protocol(folder: Path, options: list[str]) -> bool:
    command = [sys.executable, "-m", "nonanswer", "analyze", folder / "pairs.csv", "--json"]
    run = subprocess.run(
        [*command, "--model", f"llm:{MODEL}", "--workers", "1", "--timeout", "3600", *options],
        env=os.environ | {"NONANSWER_CACHE": str(folder / "cache")},
        capture_output=True,
        encoding="utf-8",
    )
    rows = [json.loads(line) for line in run.stdout.splitlines()]
    for row in rows:
        print(f"  {row['status']}: {row['evasion'] or row['reason']} {row['evidence']}")
    used = re.search(r"Used at .* [1-9][\d,]* reply tokens.*", run.stderr)
    print(f"  {used[0] if used else run.stderr}\n  exit {run.returncode}", flush=True)
    failed = [row for row in rows if row["status"] == "failed"]
    return (
        bool(used)
        and len(rows) == PAIRS.count("\n") - 1
        and all(row["evasion"] is None if row in failed else row["evasion"] in EVASION for row in rows)
        and all(row["evidence"] in REPLY for row in rows)
        and not any(re.search("server|prompt", row["reason"]) for row in failed)
        and run.returncode == bool(failed)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--local-model", help="the cascade's first model, in place of the default one")
    parser.add_argument("--base-url", help=f"a running server that has {MODEL}")
    parser.add_argument("--reply-tokens", default="40", help="the limit on each reply")
    parser.add_argument("strategies", nargs="*", default=get_args(Strategy))
    arguments = parser.parse_args()
    local = arguments.local_model
    cascade = ["--sure-from", "1", "--share", "0.5", *(["--local-model", local] if local else [])]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # So that the server is stopped too.
    broken = []
    with (
        TemporaryDirectory() as name,
        nullcontext(arguments.base_url) if arguments.base_url else serving(Path(name, "server.log")) as url,
    ):
        Path(name, "pairs.csv").write_text(PAIRS)
        for strategy in arguments.strategies:
            options = ["--reply-tokens", arguments.reply_tokens, *(cascade if strategy == "cascade" else [])]
            print(strategy, flush=True)
            if not kept_to_protocol(Path(name), ["--base-url", url, "--strategy", strategy, *options]):
                broken.append(strategy)
    if broken:
        sys.exit(f"The protocol broke with: {', '.join(broken)}")
    print(f"Kept to the protocol: {', '.join(arguments.strategies)}")


if __name__ == "__main__":
    main()
