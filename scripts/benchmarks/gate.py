"""How often the gate is right. Usage: scripts/benchmark gate record|replay|live FOLDER

record  measures a pool of pairs of identical sides into FOLDER.
replay  gives draws from that pool, with slowdowns applied, to the real `compare`.
live    runs `ab` itself, on identical sides and on a worker that repeats a tenth of its work.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from programs import BENCH, TEST_WORKER, print_table

Case = dict[str, Any]

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
POOL = 200
TRIALS = 1000
LOOKS = (10, 20, 40)
STORED_PROCESSES = 10
SLOWDOWNS = (0, 0.03, 0.05, 0.10, 0.50)
BARE_RATIO = 1.05
LIVE_TRIALS = 10
VERDICTS = ("pass", "inconclusive", "regression")


def run_json(*words: object) -> dict[str, Any]:
    done = subprocess.run([BENCH, *map(str, words), "--json"], capture_output=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr.decode())
    comparison: dict[str, Any] = json.loads(done.stdout)
    return comparison


def read_side(folder: Path) -> Case:
    """With each sentence's samples reduced to their median in each process, which is all that the gate reads."""
    case: Case = json.loads((folder / "run.json").read_text())["cases"][0]
    case["sentences"] = [
        {"text": sentence["text"], "samples_ns": [median(samples) for samples in sentence["samples_ns"]]}
        for sentence in case["sentences"]
    ]
    return case


def excerpt(side: Case, trial: int, processes: Sequence[int], slowdown: float, paired: bool) -> Case:
    return side | {
        "id": str(trial),
        "summary": None,
        "pairing": side["pairing"] | {"looks": len(LOOKS)} if paired else None,
        "processes": [side["processes"][index] for index in processes],
        "sentences": [
            sentence | {"samples_ns": [[round(sentence["samples_ns"][index] * (1 + slowdown))] for index in processes]}
            for sentence in side["sentences"]
        ],
    }


def verdicts(before: list[Case], after: list[Case]) -> dict[int, str]:
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "before.json"), Path(folder, "after.json")
        for path, cases in zip(paths, (before, after), strict=True):
            path.write_text(json.dumps({"format": 1, "cases": cases}))
        return {int(case["id"]): case["verdict"] for case in run_json("compare", *paths)["cases"]}


def latency(case: Case) -> float:
    by_process = zip(*(sentence["samples_ns"] for sentence in case["sentences"]), strict=True)
    return median(geometric_mean(samples[0] for samples in process) for process in by_process)


def row(slowdown: float, found: dict[int, str], before: list[Case], after: list[Case]) -> list[str]:
    counts = Counter(found.values())
    bare = sum(latency(new) > BARE_RATIO * latency(base) for base, new in zip(before, after, strict=True))
    return [f"{slowdown:.0%}", *(f"{count / len(found):.1%}" for count in [*(counts[name] for name in VERDICTS), bare])]


def replay_paired(a: Case, b: Case, slowdown: float) -> list[str]:
    draws = [random.Random(trial).sample(range(len(a["processes"])), LOOKS[-1]) for trial in range(TRIALS)]
    found = dict.fromkeys(range(TRIALS), "inconclusive")
    first_look = None
    for look in LOOKS:
        if open_trials := [trial for trial, verdict in found.items() if verdict == "inconclusive"]:
            before = [excerpt(a, trial, draws[trial][:look], 0, paired=True) for trial in open_trials]
            after = [excerpt(b, trial, draws[trial][:look], slowdown, paired=True) for trial in open_trials]
            found |= verdicts(before, after)
            first_look = first_look or (before, after)
    assert first_look
    return row(slowdown, found, *first_look)


def replay_stored(a: Case, slowdown: float) -> list[str]:
    """Each stretch of one side's processes against the stretch that follows it."""
    count = STORED_PROCESSES
    starts = range(len(a["processes"]) - 2 * count + 1)
    before = [excerpt(a, at, range(at, at + count), 0, paired=False) for at in starts]
    after = [excerpt(a, at, range(at + count, at + 2 * count), slowdown, paired=False) for at in starts]
    return row(slowdown, verdicts(before, after), before, after)


def replay(folder: Path) -> None:
    a, b = read_side(folder / "a"), read_side(folder / "b")
    headers = ["slowdown", *VERDICTS, "a bare 5% ratio fails"]
    print(f"`ab`, {TRIALS} draws from {len(a['processes'])} pairs\n")
    print_table(headers, [replay_paired(a, b, slowdown) for slowdown in SLOWDOWNS])
    print(f"\nStored `compare`, {STORED_PROCESSES} processes a side\n")
    print_table(headers, [replay_stored(a, slowdown) for slowdown in SLOWDOWNS])


def live_row(name: str, folder: Path, *flags: object) -> list[object]:
    counts: Counter[str] = Counter()
    seconds = []
    for _ in range(LIVE_TRIALS):
        start = time.monotonic()
        counts[run_json("ab", *flags, "--out", folder / "live")["verdict"]] += 1
        seconds.append(time.monotonic() - start)
    within = sum(taken <= 60 for taken in seconds)
    return [name, *(counts[verdict] for verdict in VERDICTS), within, f"{median(seconds):.0f} s"]


def live(folder: Path) -> None:
    worker = f"'{TEST_WORKER}' work=forward:"
    rows = [
        live_row("all-MiniLM-L6-v2, identical sides", folder, "--model", MODEL),
        live_row("a tenth more work", folder, "--worker", worker + "10", "--vs", f"worker={worker}11"),
    ]
    print_table(["live", *VERDICTS, "within 60 s", "median time"], rows)


def record(folder: Path) -> None:
    run_json("ab", "--model", MODEL, "--processes", POOL, "--out", folder)


if __name__ == "__main__":
    steps = {"record": record, "replay": replay, "live": live}
    if len(sys.argv) != 3 or sys.argv[1] not in steps:
        sys.exit(__doc__)
    steps[sys.argv[1]](Path(sys.argv[2]))
