"""Time, memory and size of all the reports of a large suite, and the time to compare two.

Usage: scripts/benchmark reports [CASES [OTHER_PROGRAM]], where the other is another version of wisdom-bench.
"""

import itertools
import json
import random
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from programs import BENCH, measure, print_table, seconds_and_peak_mb, wall_seconds

PASSES = 100
SETTINGS = list(itertools.product(["libtorch", "onnxruntime"], [1, 2, 4, 8, 16]))


def varied(seed: dict[str, Any], number: int, settings_per_model: int) -> dict[str, Any]:
    """A copy of a real case with its own name and times; one in 25 is a timeout."""
    model = f"example-org/encoder-{number // settings_per_model}"
    backend, batch = SETTINGS[number % settings_per_model]
    noise = random.Random(number)
    factor = noise.uniform(1, 20)

    def passes_like(ns: int) -> list[int]:
        return [round(ns * factor * noise.uniform(1, 1.2)) for _ in range(PASSES)]

    case = seed | {
        "id": f"{model} backend={backend} batch={batch}",
        "settings": seed["settings"] | {"model": model, "backend": backend, "batch": batch, "repeats": PASSES},
        "sentences": [
            sentence | {"samples_ns": [passes_like(passes[0]) for passes in sentence["samples_ns"]]}
            for sentence in seed["sentences"]
        ],
    }
    if number % 25 == 7:
        case |= {"status": "timeout", "failure": {"stage": "inference", "message": "the case did not end within 20 s"}}
    return case


def write_record(file: Path, seed: dict[str, Any], cases: int, settings_per_model: int) -> None:
    """A case at a time, since a child's peak memory starts from its parent's."""
    with file.open("w") as stream:
        stream.write('{"format":1,"cases":[')
        for number in range(cases):
            case = varied(seed, number, settings_per_model)
            stream.write(("," if number else "") + json.dumps(case, separators=(",", ":")))
        stream.write("]}")


def time_over_that_of(other: str, record: Path) -> str:
    """In turns, each into a new folder."""
    ratios = []
    for _ in range(3):
        seconds = []
        for program in (BENCH, other):
            seconds.append(wall_seconds(program, "report", record, "--out", record.with_name("again")))
            shutil.rmtree(record.with_name("again"))
        ratios.append(seconds[0] / seconds[1])
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def main() -> None:
    cases = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    seed = measure("--model", "demo", "--processes", 6, "--repeats", 1)
    rows = []
    for settings_per_model in (len(SETTINGS), 1):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_record(folder / "run.json", seed, cases, settings_per_model)
            seconds, peak = seconds_and_peak_mb(BENCH, "report", folder)
            record, page = ((folder / file).stat().st_size / 1e6 for file in ("run.json", "report.html"))
            label = f"{cases:,} cases of {len(list(folder.glob('models/*'))):,} models, {record:.0f} MB"
            comparing = wall_seconds(BENCH, "compare", folder, folder, codes=(0, 3))
            ratio = time_over_that_of(sys.argv[2], folder / "run.json") if len(sys.argv) > 2 else "not run"
            rows.append((label, f"{seconds:.1f} s", f"{peak:.0f} MB", f"{page:.2f} MB", f"{comparing:.1f} s", ratio))
    rows.append(("target for 1,000 cases", "5 s", "500 MB", "3 MB", "5 s", "at most 1"))
    print_table(["record", "all reports", "peak memory", "overview", "`compare` with itself", "over the other"], rows)


if __name__ == "__main__":
    main()
