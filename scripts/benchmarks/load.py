"""BERT-base's time to first answer against a minimal transformers script's, and the tool's own costs."""

import os
import subprocess
import sys
import tempfile
import time
from statistics import median

from programs import BENCH, ROOT, measure, print_table, wall_seconds

MODEL = "google-bert/bert-base-uncased"
TEXT = "The bakery on the corner sells out of rye [MASK] before nine."
ROUNDS = 7
MINIMAL = f"""
import time, torch
from transformers import AutoModelForMaskedLM, AutoTokenizer
tokenizer, model = AutoTokenizer.from_pretrained({MODEL!r}), AutoModelForMaskedLM.from_pretrained({MODEL!r})
with torch.inference_mode():
    model(**tokenizer({TEXT!r}, return_tensors="pt")).logits.argmax(-1)
print(time.monotonic())
"""


def python_first_answer(offline: bool = True) -> float:
    """From spawn to the answer, without the time that the interpreter takes to leave."""
    start = time.monotonic()
    environment = os.environ | {"HF_HUB_OFFLINE": str(int(offline))}
    done = subprocess.run([sys.executable, "-c", MINIMAL], env=environment, capture_output=True, check=True)
    return float(done.stdout) - start


def native_first_answer() -> float:
    case = measure("--model", MODEL, "--text", TEXT, "--processes", 1, "--repeats", 1)
    return float(case["summary"]["time_to_first_answer_ns"]["median"]) / 1e9


def main() -> None:
    # Discarded: these download the model and bring both sides' libraries into memory.
    native_first_answer()
    python_first_answer(offline=False)
    pairs = [(native_first_answer(), python_first_answer()) for _ in range(ROUNDS)]
    native, python = map(median, zip(*pairs, strict=True))

    with tempfile.TemporaryDirectory() as folder:
        default_run = wall_seconds(BENCH, "--model", MODEL, "--out", folder)
    case = measure("--model", MODEL, "--processes", 1)
    weights = sum(file["bytes"] for file in case["model"]["files"] if file["role"] == "weights") / 1e6
    peak = case["summary"]["peak_rss_bytes"]["median"] / 1e6
    help_time = median(wall_seconds(BENCH, "--help") for _ in range(30))
    script_time = median(wall_seconds(ROOT / "scripts/run", "--help") for _ in range(10)) - help_time

    ratio = f"{python / native:.1f} times shorter ({native:.2f} s, {python:.2f} s)"
    print_table(
        ["figure", "measured", "target"],
        [
            ("time to first answer, against transformers", ratio, "6 times"),
            ("a default run", f"{default_run:.1f} s", "25 s"),
            (f"peak memory beyond the weights' {weights:.0f} MB", f"{peak - weights:.0f} MB", "350 MB"),
            ("`--help`", f"{help_time * 1e3:.0f} ms", "30 ms"),
            ("`scripts/run` with nothing to do", f"{script_time * 1e3:.0f} ms", "300 ms"),
        ],
    )


if __name__ == "__main__":
    main()
