"""How often the gate is right, live. Usage: scripts/benchmark gate_live work | copies | time PROGRAM

work    runs `ab` on all-MiniLM-L6-v2 against a copy, and against one that does about 3% more work.
copies  counts how often a run of two copies names a winner.
time    sets the time of a default `ab` beside that of another build's PROGRAM.
"""

import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

import numpy as np
from huggingface_hub import snapshot_download
from programs import BENCH, MINILM, print_table, verdict_of, wall_seconds
from safetensors.numpy import load_file, save_file

TRIALS, TIMED_TRIALS = 20, 5
VERDICTS = ("pass", "inconclusive", "regression")
# In each layer, 1,536 of these are two thirds of the multiplications.
MORE_NEURONS = 64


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


def copies(scratch: Path) -> None:
    models = [word for name in "ab" for word in ("--model", copy_of_model(scratch / name))]

    def row(*flags: str) -> list[object]:
        winners, gaps = 0, []
        for _ in range(TRIALS):
            wall_seconds(BENCH, *models, *flags, "--out", scratch / "out")
            winners += "Quickest:" in (scratch / "out/report.html").read_text()
            cases = json.loads((scratch / "out/run.json").read_text())["cases"]
            low, high = sorted(case["summary"]["sentence_latency_ns"]["median"] for case in cases)
            gaps.append(high / low - 1)
        return [" ".join(("run", *flags)), winners, sum(gap <= 0.05 for gap in gaps), f"{max(gaps):.1%}"]

    headers = [f"{TRIALS} times", "a winner", "within 5%", "widest gap"]
    print_table(headers, (row(*flags) for flags in ((), ("--paired",))))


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
