"""Wall time and peak memory of whole commands: `python benchmarks/speed.py [INPUT]`."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

NONANSWER = Path(sys.executable).with_name("nonanswer")
EXAMPLE = Path(__file__).parent.parent / "examples/briefing.txt"


def measure(arguments: list[str]) -> tuple[float, float]:
    """Seconds and megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen([NONANSWER, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"nonanswer {' '.join(arguments)} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e6


source = Path(sys.argv[1]) if len(sys.argv) > 1 else EXAMPLE
commands = {
    "--help": (["--help"], 9),
    "ask": (["ask", "Will you raise taxes?", "We are looking at a range of options."], 5),
    f"analyze {source.name}": (["analyze", str(source)], 3),
}
print(f"{os.cpu_count()} cores; the median time and the largest peak of several runs")
for name, (arguments, runs) in commands.items():
    seconds, megabytes = zip(*(measure(arguments) for _ in range(runs)), strict=True)
    print(f"{name:45} {statistics.median(seconds):6.2f} s {max(megabytes):6.0f} MB")
