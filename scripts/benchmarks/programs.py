"""What the benchmarks share: running programs, and printing a table."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
BENCH = ROOT / "build/bin/wisdom-bench"


def wall_seconds(*command: object) -> float:
    start = time.monotonic()
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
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
