"""Install the wheel and the git URL into new environments, and run the main job outside the checkout."""

import json
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def check(requirement: str, folder: Path) -> None:
    venv.create(folder, with_pip=True)
    tools = folder / "bin"
    subprocess.run([tools / "pip", "install", "--quiet", requirement], check=True)
    if subprocess.run([tools / "python", "-c", "import torch"], capture_output=True).returncode == 0:
        sys.exit("The base install brought torch with it.")
    shutil.copy(ROOT / "examples/briefing.txt", folder)
    command = [str(tools / "nonanswer"), "analyze", "briefing.txt", "-o", "rows.jsonl", "-o", "report.html"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    rows = [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]
    labelled = sum(row["status"] == "classified" for row in rows)
    if not labelled:
        sys.exit(f"{requirement}: no row was labelled.")
    print(f"{requirement}: {labelled} of {len(rows)} rows labelled")


with tempfile.TemporaryDirectory() as scratch:
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", scratch, ROOT], check=True
    )
    (wheel,) = Path(scratch).glob("*.whl")
    print(f"The wheel is {wheel.stat().st_size / 1e6:.1f} MB")
    check(str(wheel), Path(scratch) / "from-wheel")
    check(f"git+{ROOT.as_uri()}", Path(scratch) / "from-git")
