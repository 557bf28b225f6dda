"""What a suite costs beyond its workers: time for each case, and the front end's memory, at 200 and 2,000 cases."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from programs import BENCH, ROOT, print_table

SIZES = (200, 2000)
CASES_PER_MODEL = 10
WORKER = f"'{ROOT}/build/tests/test_worker'"


def measure(count: int, processes: int, repeats: int) -> list[object]:
    """The worker takes next to no time, so the whole run counts as ours: its starts, the probe and the reports."""
    lengths = list(range(1, CASES_PER_MODEL + 1))
    cases = [{"worker": f"{WORKER} model={number}", "length": lengths} for number in range(count // CASES_PER_MODEL)]
    with tempfile.TemporaryDirectory() as folder:
        suite = Path(folder, "suite.json")
        suite.write_text(json.dumps({"defaults": {"processes": processes, "repeats": repeats}, "cases": cases}))
        start = time.monotonic()
        command: list[str | Path] = [BENCH, "suite", suite, "--out", Path(folder, "out")]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - start
    assert status == 0
    return [
        count,
        processes,
        12 * processes * repeats,
        f"{1e3 * seconds / count:.1f} ms",
        f"{usage.ru_maxrss * 1024 / 1e6:.0f} MB",
    ]


if __name__ == "__main__":
    rows = [measure(count, 1, 100) for count in SIZES] + [measure(SIZES[0], 6, 100)]
    print_table(["cases", "processes in each", "samples in each", "time for each", "front end's peak memory"], rows)
