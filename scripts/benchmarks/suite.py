"""What a suite costs beyond its workers: time for each case, and the front end's memory, at 200 and 2,000 cases."""

import json
import tempfile
from pathlib import Path

from programs import BENCH, TEST_WORKER, print_table, seconds_and_peak_mb

SIZES = (200, 2000)
CASES_PER_MODEL = 10


def suite_row(count: int, processes: int, repeats: int) -> list[object]:
    """The worker takes next to no time, so the whole run counts as ours: its starts, the probe and the reports."""
    lengths = list(range(1, CASES_PER_MODEL + 1))
    cases = [
        {"worker": f"'{TEST_WORKER}' model={number}", "length": lengths} for number in range(count // CASES_PER_MODEL)
    ]
    with tempfile.TemporaryDirectory() as folder:
        suite = Path(folder, "suite.json")
        suite.write_text(json.dumps({"defaults": {"processes": processes, "repeats": repeats}, "cases": cases}))
        seconds, peak = seconds_and_peak_mb(BENCH, "suite", suite, "--out", Path(folder, "out"))
    return [count, processes, 12 * processes * repeats, f"{1e3 * seconds / count:.1f} ms", f"{peak:.0f} MB"]


if __name__ == "__main__":
    rows = [suite_row(count, 1, 100) for count in SIZES] + [suite_row(SIZES[0], 6, 100)]
    print_table(["cases", "processes in each", "samples in each", "time for each", "front end's peak memory"], rows)
