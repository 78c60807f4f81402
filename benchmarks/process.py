"""What a whole process costs."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NONANSWER = Path(sys.executable).with_name("nonanswer")
BYTES_IN_A_UNIT = 1 if sys.platform == "darwin" else 1024
"""Of `ru_maxrss`."""


def measure(*command: str | Path) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(log.read())
    return seconds, usage.ru_maxrss * BYTES_IN_A_UNIT / 1e6
