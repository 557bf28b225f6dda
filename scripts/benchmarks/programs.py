"""What the benchmarks share: running programs, and printing a table."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
BENCH = ROOT / "build/bin/wisdom-bench"


def wall_seconds(*command: object, codes: Sequence[int] = (0,)) -> float:
    start = time.monotonic()
    done = subprocess.run([str(word) for word in command], capture_output=True, check=False)
    if done.returncode not in codes:
        sys.exit(done.stderr.decode())
    return time.monotonic() - start


def measure(*flags: object) -> dict[str, Any]:
    """The one case of a run with these flags."""
    with tempfile.TemporaryDirectory() as folder:
        wall_seconds(BENCH, *flags, "--out", folder)
        case: dict[str, Any] = json.loads(Path(folder, "run.json").read_text())["cases"][0]
    return case


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [headers, ["---"] * len(headers), *rows]:
        print("|", " | ".join(map(str, row)), "|")
