"""What `tune` gains, checked without it, and how often it names a copy: tuning.py [copies|CASE]..."""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub.constants import HF_HOME
from programs import BENCH, MINILM, print_table
from scipy.stats import spearmanr

CASES = {
    "minilm-first": (MINILM, "first_answer", "embedding"),
    "minilm": (MINILM, "latency", "embedding"),
    "reranker": ("cross-encoder/ms-marco-MiniLM-L6-v2", "latency", "reranking"),
    "sst2": ("distilbert/distilbert-base-uncased-finetuned-sst-2-english", "latency", "classification"),
    "vit": ("google/vit-base-patch16-224", "latency", "image"),
}
LOOP = Path(__file__).with_name("plain_loop.py")
ROUNDS = 5
WORK = "def infer(model, tokenizer, texts):\n    return [str(sum(range(100_000))) for text in texts]\n"


def make_inputs(kind: str, folder: Path) -> tuple[list[object], list[Any], list[Any]]:
    """The flags and the inputs for the search, and others that it never sees."""
    inputs: list[Any] = []
    if kind == "image":
        import PIL.Image
        from sklearn.datasets import load_sample_images

        for number, (left, top) in enumerate(np.random.default_rng(1).integers(0, (340, 127), (200, 2))):
            (path := folder / str(number // 100) / f"{number}.png").parent.mkdir(exist_ok=True)
            photo = PIL.Image.fromarray(load_sample_images().images[number % 2])
            photo.crop((left, top, left + 300, top + 300)).save(path)
            inputs.append(str(path))
        return ["--files", folder / "0"], inputs[:100], inputs[100:]
    text = "".join(Path("/usr/share/common-licenses", name).read_text() for name in ("GPL-3", "Apache-2.0", "MPL-2.0"))
    sentences = [words for sentence in re.split(r"[.;]\s", text) if len(words := sentence.split()) > 3]
    inputs = [" ".join(words[: at % 14 + 3]) for at, words in enumerate(sentences)]
    if kind == "reranking":
        inputs = [(query, " ".join(sentences[at - at % 3])) for at, query in enumerate(inputs)]
    seen, unseen = inputs[::2], inputs[1::2]
    (folder / "inputs.txt").write_text("".join(("\t".join(one) if kind == "reranking" else one) + "\n" for one in seen))
    return ["--pairs" if kind == "reranking" else "--sentences", folder / "inputs.txt"], seen, unseen


def loop(command: list[Any], inputs: list[Any], passes: int) -> tuple[float, float, list[Any]]:
    """Seconds to the first answer and for one input, and the answers."""
    start = time.monotonic()
    words = [*map(str, command), json.dumps(inputs), str(passes)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        lines: Iterator[str] = iter(process.stdout or [])
        next(lines)
        first = time.monotonic() - start
        latency, answers = json.loads(next(lines))
    return first, latency, answers


def agreement_of(kind: str, ours: list[Any], theirs: list[Any]) -> float:
    if kind == "embedding":
        return float(
            min(np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b) for a, b in zip(ours, theirs, strict=True))
        )
    if kind == "reranking":
        return float(spearmanr([next(iter(one.values())) for one in ours], theirs).statistic)
    return statistics.fmean(next(iter(one)) == label for one, label in zip(ours, theirs, strict=True))


def row(name: str) -> list[object]:
    model, goal, kind = CASES[name]
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary)
        flags, seen, unseen = make_inputs(kind, top)
        words = [BENCH, "tune", "--model", model, "--goal", goal, *flags, "--out", top / "out", "--json"]
        start = time.monotonic()
        # With a cache of its own, so that it has no export to start from.
        done = subprocess.check_output(
            ["env", f"XDG_CACHE_HOME={top}", f"HF_HOME={HF_HOME}", *map(str, words), "--python", sys.executable]
        )
        took, best = f"{time.monotonic() - start:.0f} s", json.loads(done)["best"]
        if not best:
            return [name, took, "none"]
        moved = (top / "out/best").rename(top / "moved")
        subprocess.run([sys.executable, "-m", "venv", top / "venv"], check=True)
        subprocess.run([top / "venv/bin/pip", "install", "-qr", moved / "requirements.txt"], check=True)
        sides: list[list[Any]] = [
            ["env", "HF_HUB_OFFLINE=1", sys.executable, LOOP, kind, model],
            [top / "venv/bin/python", LOOP, "best", moved],
        ]
        theirs, ours = (loop(side, unseen, 0)[2] for side in sides)
        some, passes = (seen[:4], 2) if kind == "image" else (seen[:: len(seen) // 30], 3)
        rounds = [[loop(side, some, passes) for side in sides] for _ in range(ROUNDS)]
    first, latency = (statistics.median(pair[0][at] / pair[1][at] for pair in rounds) for at in (0, 1))  # type: ignore[operator]
    stated = best["speedups"]
    gains = [f"{stated['first_answer']:.1f} ({first:.1f})", f"{stated['latency']:.2f} ({latency:.2f})"]
    return [name, took, best["name"], *gains, f"{best['agreement']:.4f} ({agreement_of(kind, ours, theirs):.4f})"]


def count_named_copies() -> int:
    with tempfile.TemporaryDirectory() as folder:
        for name in "abcd":
            Path(folder, f"{name}.py").write_text(WORK)
        words = [str(BENCH), "tune", "--script", "a.py", "--try", "script=b.py,c.py,d.py", "--text", "tea"]
        words += ["--python", sys.executable, "--time-limit", "15s", "--json"]
        runs = (subprocess.run(words, cwd=folder, capture_output=True, check=True).stdout for _ in range(20))
        return sum(json.loads(out)["best"] is not None for out in runs)


if __name__ == "__main__":
    chosen = sys.argv[1:] or [*CASES, "copies"]
    headers = ["case", "took", "winner", "first answer (plain loop)", "latency (plain loop)", "agreement (unseen)"]
    print_table(headers, (row(name) for name in chosen if name != "copies"))
    if "copies" in chosen:
        print(f"Among copies, a winner was named in {count_named_copies()} of 20 runs.")
