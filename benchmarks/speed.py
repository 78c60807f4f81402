"""Wall time and peak memory of whole commands: `python benchmarks/speed.py [INPUT]`."""

import os
import statistics
import sys
from pathlib import Path

from process import NONANSWER, measure

EXAMPLE = Path(__file__).parent.parent / "examples/briefing.txt"

source = Path(sys.argv[1]) if len(sys.argv) > 1 else EXAMPLE
commands = {
    "--help": (["--help"], 9),
    "ask": (["ask", "Will you raise taxes?", "We are looking at a range of options."], 5),
    f"analyze {source.name}": (["analyze", str(source)], 1),
    f"analyze {source.name} --model large": (["analyze", str(source), "--model", "large"], 1),
}
print(f"{os.cpu_count()} cores; the median time and the largest peak of several runs")
for name, (arguments, runs) in commands.items():
    seconds, megabytes = zip(*(measure(NONANSWER, *arguments) for _ in range(runs)), strict=True)
    print(f"{name:55} {statistics.median(seconds):6.2f} s {max(megabytes):6.0f} MB")
