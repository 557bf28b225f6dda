"""What the benchmarks share: running programs, and printing a table."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
BENCH = ROOT / "build/bin/wisdom-bench"
TEST_WORKER = ROOT / "build/tests/test_worker"
# For models that take long to make.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "wisdom-bench", "benchmarks")
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
THREADS = len(os.sched_getaffinity(0))


def wall_seconds(*command: object, codes: Sequence[int] = (0,)) -> float:
    start = time.monotonic()
    done = subprocess.run([str(word) for word in command], capture_output=True, check=False)
    if done.returncode not in codes:
        sys.exit(done.stderr.decode())
    return time.monotonic() - start


def seconds_and_peak_mb(*command: object) -> tuple[float, float]:
    with tempfile.TemporaryFile() as log:
        start = time.monotonic()
        child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - start
        if status != 0:
            log.seek(0)
            sys.exit(log.read().decode())
    return seconds, usage.ru_maxrss * 1024 / 1e6


def measure(*flags: object) -> dict[str, Any]:
    """The one case of a run with these flags."""
    with tempfile.TemporaryDirectory() as folder:
        wall_seconds(BENCH, *flags, "--out", folder)
        case: dict[str, Any] = json.loads(Path(folder, "run.json").read_text())["cases"][0]
    return case


def machine_limits() -> tuple[float, float]:
    """The most fp32 operations, and bytes read from memory, that two threads manage in a second."""
    limits = json.loads(subprocess.check_output([ROOT / "build/tests/machine_limits"]))
    return limits["operations_per_second"], limits["bytes_per_second"]


def verdict_of(*words: object) -> dict[str, Any]:
    """The comparison that `ab` or `compare` gives."""
    done = subprocess.run([str(word) for word in (BENCH, *words, "--json")], capture_output=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr.decode())
    comparison: dict[str, Any] = json.loads(done.stdout)
    return comparison


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in chain([headers, ["---"] * len(headers)], rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
