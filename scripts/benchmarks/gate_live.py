"""How often the gate is right, live. Usage: scripts/benchmark gate_live work | copies | time PROGRAM

work    runs `ab` on all-MiniLM-L6-v2 against a copy, and against one that does about 3% more work.
copies  counts how often a run of two copies names a winner, and gives those runs to `compare`.
time    sets the time of a default `ab` beside that of another build's PROGRAM.
"""

import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from itertools import product, starmap
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from huggingface_hub import snapshot_download
from programs import BENCH, MINILM, print_table, verdict_of, wall_seconds
from safetensors.numpy import load_file, save_file

Case = dict[str, Any]

TRIALS, TIMED_TRIALS = 20, 3
# So many runs lie between a stored one and its baseline, at least.
APART = 4
VERDICTS = ("pass", "inconclusive", "regression")
# In each layer, 1,536 of these are two thirds of the multiplications.
MORE_NEURONS = 80


def copy_of_model(folder: Path, more_neurons: int = 0) -> Path:
    """Any further neurons have weights of zero, so they cost time and change no answer."""
    files = ["config.json", "modules.json", "sentence_bert_config.json", "1_Pooling/*", "token*", "model.safetensors"]
    shutil.copytree(snapshot_download(MINILM, allow_patterns=files), folder, ignore=shutil.ignore_patterns("o*"))
    config = json.loads((folder / "config.json").read_text())
    width = config["intermediate_size"]
    (folder / "config.json").write_text(json.dumps(config | {"intermediate_size": width + more_neurons}))
    weights = load_file(folder / "model.safetensors")
    for name, tensor in weights.items():
        weights[name] = np.pad(tensor, [(0, more_neurons * (size == width)) for size in tensor.shape])
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder


def work(scratch: Path) -> None:
    base = copy_of_model(scratch / "base")

    def row(name: str, more_neurons: int) -> list[object]:
        other = copy_of_model(scratch / str(more_neurons), more_neurons)
        flags = ["--vs", f"model={other}", "--threshold", "latency=1%", "--time-limit", "60s", "--out", scratch / "out"]
        start = time.monotonic()
        cases = [verdict_of("ab", "--model", base, *flags)["cases"][0] for _ in range(TRIALS)]
        counts = Counter(case["verdict"] for case in cases)
        change = median(case["figures"][0]["change"] for case in cases)
        seconds = (time.monotonic() - start) / TRIALS
        return [name, *(counts[verdict] for verdict in VERDICTS), f"{change:+.1%}", f"{seconds:.0f} s"]

    rows = (row(name, more) for name, more in (("a copy", 0), ("more work", MORE_NEURONS)))
    print_table(["side B", *VERDICTS, "median change", "mean time"], rows)


def judge_stored(scratch: Path, runs: list[list[Case]]) -> None:
    """Each run's first case against the second of every run that is far enough from it, with its latency multiplied."""

    def store(case: Case, slowdown: float, version: int | None, name: str) -> Path:
        sentences = [
            sentence | {"samples_ns": (np.array(sentence["samples_ns"]) * (1 + slowdown)).astype(int).tolist()}
            for sentence in case["sentences"]
        ]
        changed = case | {"sentences": sentences, "yardstick_version": version}
        (scratch / name).write_text(json.dumps({"format": 1, "cases": [changed]}))
        return scratch / name

    def row(version: int | None, slowdown: float) -> list[object]:
        before = [store(run[0], 0, version, f"before-{at}.json") for at, run in enumerate(runs)]
        after = [store(run[1], slowdown, version, f"after-{at}.json") for at, run in enumerate(runs)]
        places = [(one, other) for one, other in product(range(len(runs)), repeat=2) if abs(one - other) > APART]
        counts = Counter(verdict_of("compare", before[one], after[other])["verdict"] for one, other in places)
        shares = (f"{counts[verdict] / len(places):.1%}" for verdict in VERDICTS)
        return ["yardstick" if version else "probe alone", f"{slowdown:.0%}", *shares, len(places)]

    rows = starmap(row, product((runs[0][0]["yardstick_version"], None), (0, 0.1)))
    print_table(["stored", "slowdown", *VERDICTS, "comparisons"], rows)
    processes = [(case, at) for run in runs for case in run for at in range(len(case["processes"]))]
    latency = [
        np.log(np.median([one["samples_ns"][at] for one in case["sentences"]], 1)).mean() for case, at in processes
    ]
    for key in ("yardstick_ns", "probe_ns"):
        times = [np.log(np.median(case["processes"][at][key])) for case, at in processes]
        print(f"{key} follows the latency of {len(times)} processes at {np.corrcoef(latency, times)[0, 1]:.2f}.")


def names_winner(page: str) -> bool:
    """In latency or in first answer."""
    wins, ties = page.count("times as fast as the next"), page.count("No case is clearly")
    if wins + ties != 2:
        sys.exit(f"The page has {wins + ties} sentences that read as verdicts, and not 2.")
    return wins > 0


def copies(scratch: Path) -> None:
    runs: list[list[Case]] = []
    models = [word for name in "ab" for word in ("--model", copy_of_model(scratch / name))]

    def row(*flags: str) -> list[object]:
        winners, gaps = 0, []
        for _ in range(TRIALS):
            wall_seconds(BENCH, *models, *flags, "--out", scratch / "out")
            winners += names_winner((scratch / "out/report.html").read_text())
            cases = json.loads((scratch / "out/run.json").read_text())["cases"]
            runs.append(cases)
            low, high = sorted(case["summary"]["sentence_latency_ns"]["median"] for case in cases)
            gaps.append(high / low - 1)
        return [" ".join(("run", *flags)), winners, sum(gap <= 0.05 for gap in gaps), f"{max(gaps):.1%}"]

    headers = [f"{TRIALS} times", "a winner", "within 5%", "widest gap"]
    print_table(headers, (row(*flags) for flags in ((), ("--paired",))))
    judge_stored(scratch, runs[:TRIALS])


def times(scratch: Path, other: str) -> None:
    seconds: dict[object, list[float]] = {BENCH: [], other: []}
    for trial in range(TIMED_TRIALS):
        for number, (program, taken) in enumerate(seconds.items()):
            taken.append(wall_seconds(program, "ab", "--model", MINILM, "--out", scratch / f"{trial}-{number}"))
    ours, theirs = map(median, seconds.values())
    print_table(["ours", "the other's", "ratio"], [[f"{ours:.1f} s", f"{theirs:.1f} s", f"{ours / theirs:.2f}"]])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        match sys.argv[1:]:
            case ["work"]:
                work(Path(folder))
            case ["copies"]:
                copies(Path(folder))
            case ["time", program]:
                times(Path(folder), program)
            case _:
                sys.exit(__doc__)


if __name__ == "__main__":
    main()
