"""How often and how soon `bisect` names the right commit: bisection.py [slow|none|awkward|model]..."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from programs import BENCH, MINILM, print_table
from repositories import generate

COMMITS = 64
MODEL_SCRIPT = """import numpy
import onnxruntime
import tokenizers
import work


def load_tokenizer(request, config):
    tokenizer = tokenizers.Tokenizer.from_file({tokenizer!r})
    tokenizer.enable_padding(pad_to_multiple_of=work.PADDED_TO)
    return tokenizer


def load_checkpoint(request, config):
    return onnxruntime.InferenceSession({graph!r})


def infer(model, tokenizer, texts):
    encoded = tokenizer.encode_batch(texts)
    ids, mask = numpy.array([one.ids for one in encoded]), numpy.array([one.attention_mask for one in encoded])
    states = model.run(None, {{"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}})[0]
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdims=True)
"""
MODEL_WORK = "PADDED_TO = {rounds} - 99  # Commit {number}.\n"


def run_once(slow: int | None, percent: int = 10, **shape: Any) -> tuple[bool, float, dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        hashes = generate(Path(folder), COMMITS, {slow: percent} if slow else {}, **shape)
        words = [BENCH, "bisect", hashes[0], hashes[-1], "--script", "bench.py", "--python", sys.executable, "--json"]
        start = time.monotonic()
        done = subprocess.run([str(word) for word in words], cwd=folder, capture_output=True, check=False)
        seconds = time.monotonic() - start
    if done.returncode not in (0, 5):
        sys.exit(done.stderr.decode())
    found = json.loads(done.stdout)
    right = found["commit"] == (hashes[slow] if slow else None)
    print(f"{slow}: {'right' if right else done.stdout.decode()} in {seconds:.0f} s", file=sys.stderr)
    return right, seconds, found


def model_script() -> str:
    from huggingface_hub import hf_hub_download

    graph = hf_hub_download(MINILM.replace("sentence-transformers", "Xenova"), "onnx/model.onnx")
    return MODEL_SCRIPT.format(graph=graph, tokenizer=hf_hub_download(MINILM, "tokenizer.json"))


def row(kind: str) -> list[object]:
    places = random.Random(1)
    runs = {
        "slow": lambda: [run_once(places.randrange(1, COMMITS)) for _ in range(20)],
        "none": lambda: [run_once(None) for _ in range(10)],
        "awkward": lambda: [run_once(41, broken=(30, 31, 47), merges=(12, 41))],
        "model": lambda: [run_once(23, 15, work=MODEL_WORK, script=model_script())],
    }[kind]()
    seconds = [took for _, took, _ in runs]
    changes = [found["change"] for _, _, found in runs if found["commit"]]
    return [
        kind,
        f"{sum(right for right, _, _ in runs)} of {len(runs)}",
        f"{statistics.median(seconds):.0f} s",
        f"{max(seconds):.0f} s",
        f"{statistics.median(changes):+.1%}" if changes else "",
        sum(len(found["skipped"]) for _, _, found in runs),
    ]


if __name__ == "__main__":
    kinds = sys.argv[1:] or ["slow", "none", "awkward", "model"]
    print_table(["repository", "right", "median", "longest", "change found", "skipped"], map(row, kinds))
