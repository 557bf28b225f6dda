"""The rates of `history` beside Apache Otava's, and its time and memory: history.py [rates|real [FOLDER]|size]"""

import json
import math
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from nights import Json, scaled, write_night
from programs import BENCH, MINILM, measure, print_table, seconds_and_peak_mb, wall_seconds

NIGHTS, CASES, STEP_AT, STEP = 60, 10, 55, 1.15
HISTORIES = 200
OTAVA = """import json, sys
from otava.analysis import compute_change_points
for line in sys.stdin:
    print(json.dumps([int(point.index) for point in compute_change_points(json.loads(line))[0]]), flush=True)
"""


def small(case: Json) -> Json:
    """With one call of one process, so that thousands are soon written."""
    first = case["sentences"][0]
    process = {key: value for key, value in case["processes"][0].items() if key != "yardstick_ns"}
    sentence = {"text": "tea", "samples_ns": [first["samples_ns"][0][:1]]}
    kept = ("status", "settings", "machine")
    return {key: case[key] for key in kept} | {"processes": [process], "sentences": [sentence]}


def changes_in(nights: list[list[Json]]) -> list[tuple[str, str, int]]:
    """Each one's case, figure and night."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [write_night(Path(folder), night, cases) for night, cases in enumerate(nights)]
        done = subprocess.run([BENCH, "history", *paths, "--json"], capture_output=True, check=False)
    return [(one["case"], one["figure"], int(Path(one["run"]).stem)) for one in json.loads(done.stdout)["changes"]]


def is_found(nights: list[int], place: int = STEP_AT) -> bool:
    return any(abs(night - place) <= 1 for night in nights)


def rates() -> None:
    """Latency, load and memory each vary by 4%. In a changed history, the first case's latency has the step."""
    case, draw = small(measure("--model", MINILM, "--processes", 1, "--repeats", 1)), random.Random(2)
    tally = {(tool, stepped): 0 for tool in ("history", "Otava") for stepped in (False, True)}
    with subprocess.Popen(
        [os.environ["OTAVA_PYTHON"], "-c", OTAVA], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as otava:

        def otavas(values: list[float]) -> list[int]:
            print(json.dumps(values), file=otava.stdin, flush=True)
            return [int(index) for index in json.loads(otava.stdout.readline() if otava.stdout else "")]

        for stepped in [False, True] * HISTORIES:
            series = [[[math.exp(draw.gauss(0, 0.04)) for _ in range(NIGHTS)] for _ in range(3)] for _ in range(CASES)]
            series[0][0][STEP_AT:] = [value * (STEP if stepped else 1) for value in series[0][0][STEP_AT:]]
            ours = changes_in(
                [
                    [scaled(case, str(at), *(one[night] for one in three)) for at, three in enumerate(series)]
                    for night in range(NIGHTS)
                ]
            )
            if stepped:
                tally["history", True] += is_found([night for *where, night in ours if where == ["0", "latency"]])
                tally["Otava", True] += is_found(otavas(series[0][0]))
            else:
                tally["history", False] += bool(ours)
                tally["Otava", False] += any(otavas(one) for three in series for one in three)
    rows = [[tool, tally[tool, True], tally[tool, False]] for tool in ("history", "Otava")]
    print_table([f"of {HISTORIES}", "step found", "unchanged, with any change"], rows)


def real(folder: str = "") -> None:
    """Real runs in a row. Each history is all of them, begun at another one and wrapped around, or shuffled."""
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(folder or temporary)
        for night in range(NIGHTS):
            if not (top / f"{night:02}/run.json").exists():
                wall_seconds(BENCH, "--model", MINILM, "--processes", 3, "--repeats", 8, "--out", top / f"{night:02}")
        cases = [json.loads(path.read_text())["cases"][0] for path in sorted(top.glob("*/run.json"))]
    draw = random.Random(3)
    orders: dict[str, Callable[[int], list[Json]]] = {
        "in their order": lambda start: cases[start:] + cases[:start],
        "shuffled": lambda _: draw.sample(cases, NIGHTS),
    }
    rows = []
    for name, order in orders.items():
        found = alarms = 0
        for start in range(NIGHTS):
            runs = order(start)
            alarms += bool(changes_in([[case] for case in runs]))
            stepped = changes_in(
                [
                    [scaled(case, "0", STEP) if night >= STEP_AT else case | {"id": "0"}]
                    for night, case in enumerate(runs)
                ]
            )
            found += is_found([night for _, figure, night in stepped if figure == "latency"])
        rows.append([name, found, alarms])
    print_table([f"of {NIGHTS}", "step found", "unchanged, with any change"], rows)


def size() -> None:
    """Each case is a whole default run of MiniLM, with its vectors."""
    case, draw = measure("--model", MINILM), random.Random(4)
    variants = [scaled(case, "", math.exp(draw.gauss(0, 0.04))) for _ in range(100)]
    with tempfile.TemporaryDirectory() as folder:
        paths = [
            write_night(Path(folder), night, [draw.choice(variants) | {"id": str(at)} for at in range(CASES)])
            for night in range(1000)
        ]
        seconds, peak = seconds_and_peak_mb(BENCH, "history", *paths)
        megabytes = sum(path.stat().st_size for path in paths) / 1e6
    print_table(["records", "time", "peak memory"], [[f"{megabytes:.0f} MB", f"{seconds:.1f} s", f"{peak:.0f} MB"]])


if __name__ == "__main__":
    parts: dict[str, Callable[..., None]] = {"rates": rates, "real": real, "size": size}
    for part in sys.argv[1:2] or parts:
        parts[part](*sys.argv[2:])
