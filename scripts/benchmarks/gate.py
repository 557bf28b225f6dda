"""How often the gate is right, replayed. Usage: scripts/benchmark gate record|replay FOLDER [python]

record  measures a pool of pairs of identical sides into FOLDER, on the native engine or in Python.
replay  gives draws from that pool, with slowdowns applied, to the real `compare`.
"""

import json
import math
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from programs import MINILM, print_table, verdict_of
from scipy.stats import norm

Case = dict[str, Any]


@dataclass
class Setup:
    flags: list[str]
    pool: int
    seconds: int
    threshold: str
    slowdowns: tuple[float, ...]


NATIVE = Setup([], 80, 60, "latency=1%", (0, 0.02, 0.03))
PYTHON = Setup(["--backend", "transformers"], 20, 300, "latency=2.5%", (0, 0.05))
TRIALS = 1000
FIRST_LOOK = 8
STORED_PROCESSES = 6
SUITE_CASES, SUITE_NOISE, SUITE_TRIALS = 40, 0.15, 200
VERDICTS = ("pass", "inconclusive", "regression")


def read_case(folder: Path) -> Case:
    case: Case = json.loads((folder / "run.json").read_text())["cases"][0]
    return case


def excerpt(side: Case, name: int, processes: Sequence[int], slower: Sequence[float]) -> Case:
    """Those processes, each with its latencies multiplied, and nothing that the gate does without."""
    return {key: side[key] for key in ("status", "settings", "pairing")} | {
        "id": str(name),
        "processes": [
            {key: side["processes"][index][key] for key in ("stages_ns", "peak_rss_bytes", "probe_ns")}
            for index in processes
        ],
        "sentences": [
            {
                "text": str(number),
                "samples_ns": [
                    [round(time * factor) for time in sentence["samples_ns"][index]]
                    for index, factor in zip(processes, slower, strict=True)
                ],
            }
            for number, sentence in enumerate(side["sentences"])
        ],
    }


def compare(before: list[Case], after: list[Case], *flags: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "before.json"), Path(folder, "after.json")
        for path, cases in zip(paths, (before, after), strict=True):
            path.write_text(json.dumps({"format": 1, "cases": cases}))
        return verdict_of("compare", *paths, *flags)


def shares(verdicts: Iterable[str]) -> list[str]:
    counts = Counter(verdicts)
    return [f"{counts[name] / counts.total():.1%}" for name in VERDICTS]


def looks_worth(last: int) -> int:
    """By simulating what the program approximates: how much likelier a random walk crosses at some look than at one."""
    walks = np.random.default_rng(0).standard_normal((200_000, last)).cumsum(axis=1) / np.sqrt(np.arange(1, last + 1))
    risk = 0.025 / 3
    return math.ceil(float(risk / norm.sf(np.quantile(walks[:, FIRST_LOOK - 1 :].max(axis=1), 1 - risk))))


def replay_paired(a: Case, b: Case, last: int, threshold: str, slowdown: float) -> list[object]:
    draws = [random.Random(trial).sample(range(len(a["processes"])), last) for trial in range(TRIALS)]
    found = dict.fromkeys(range(TRIALS), ("inconclusive", last))
    for look in range(FIRST_LOOK, last + 1):
        if trials := [trial for trial, (verdict, _) in found.items() if verdict == "inconclusive"]:
            before = [excerpt(a, trial, draws[trial][:look], [1] * look) for trial in trials]
            after = [excerpt(b, trial, draws[trial][:look], [1 + slowdown] * look) for trial in trials]
            cases = compare(before, after, "--threshold", threshold)["cases"]
            found |= {int(case["id"]): (case["verdict"], look) for case in cases}
    verdicts, pairs = zip(*found.values(), strict=True)
    return [f"{slowdown:.0%}", *shares(verdicts), f"{median(pairs):g}"]


def simulate_suite(side: Case, slower: float) -> list[str]:
    """Copies of one real process, whose latency and load each get noise of their own. The first case is slower."""
    noise = random.Random(slower)

    def case(number: int, factor: float) -> Case:
        factors = [factor * noise.lognormvariate(0, SUITE_NOISE) for _ in range(STORED_PROCESSES)]
        made = excerpt(side, number, [0] * STORED_PROCESSES, factors)
        for process in made["processes"]:
            load = noise.lognormvariate(0, SUITE_NOISE)
            process["stages_ns"] = {stage: round(time * load) for stage, time in process["stages_ns"].items()}
        return made

    failed = caught = 0
    for _ in range(SUITE_TRIALS):
        before = [case(number, 1) for number in range(SUITE_CASES)]
        comparison = compare(before, [case(number, slower if number == 0 else 1) for number in range(SUITE_CASES)])
        failed += comparison["verdict"] == "regression"
        caught += any(one["id"] == "0" and one["verdict"] == "regression" for one in comparison["cases"])
    return [f"{slower:g} times", f"{failed} of {SUITE_TRIALS}", f"{caught} of {SUITE_TRIALS}"]


def replay(folder: Path, setup: Setup) -> None:
    a, b = read_case(folder / "a"), read_case(folder / "b")
    seconds = (a["elapsed_ns"] + b["elapsed_ns"]) / 1e9 / len(a["processes"])
    last = min(int(setup.seconds / seconds), len(a["processes"]))
    a["pairing"]["looks"] = b["pairing"]["looks"] = looks_worth(last)
    print(f"`ab --threshold {setup.threshold}`, {TRIALS} draws of up to {last} of {len(a['processes'])} pairs,")
    print(f"which take {seconds:.2f} s each and are worth {a['pairing']['looks']} looks\n")
    rows = (replay_paired(a, b, last, setup.threshold, slowdown) for slowdown in setup.slowdowns)
    print_table(["slowdown", *VERDICTS, "median pairs"], rows)
    if setup is not NATIVE:
        return
    print(f"\nA suite of {SUITE_CASES} cases with {SUITE_NOISE:.0%} noise\n")
    print_table(["one case takes", "exit 1", "that case is named"], (simulate_suite(a, slower) for slower in (1, 2)))


def record(folder: Path, setup: Setup) -> None:
    """With the passes that `ab` chooses for its first pairs."""
    command = ["ab", "--model", MINILM, *setup.flags, "--threshold", setup.threshold, "--out", folder]
    verdict_of(*command, "--processes", 1)
    verdict_of(*command, "--processes", setup.pool, "--repeats", read_case(folder / "a")["settings"]["repeats"])


if __name__ == "__main__":
    steps = {"record": record, "replay": replay}
    if len(sys.argv) < 3 or sys.argv[1] not in steps or sys.argv[3:] not in ([], ["python"]):
        sys.exit(__doc__)
    steps[sys.argv[1]](Path(sys.argv[2]), PYTHON if sys.argv[3:] else NATIVE)
