"""Our Python back ends against plain scripts with the same libraries, under `ab`. It needs espeak-ng."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from programs import BENCH, ROOT, print_table

SPOKEN = ["The ferry left before the rain came.", "Please move our meeting to Thursday."]
# The model, our back end, and the script in configs/plain.
CASES = [
    ("sentence-transformers/all-MiniLM-L6-v2", "sentence-transformers", "embedding"),
    ("google/vit-base-patch16-224", "transformers", "image_classification"),
    ("openai/whisper-tiny", "transformers", "speech_recognition"),
]
FIGURES = ("latency", "first_answer", "memory")


def inputs_for(script: str, folder: Path) -> list[object]:
    if script == "image_classification":
        return ["--files", ROOT / "docs/report.png", "--files", ROOT / "tests/fixtures/graphs/photo.jpg"]
    if script == "embedding":
        return []
    for number, text in enumerate(SPOKEN):
        subprocess.run(["espeak-ng", "-w", folder / f"{number}.wav", text], check=True)
    return ["--files", folder]


def against_script(model: str, backend: str, script: str, pairs: int) -> list[str]:
    with tempfile.TemporaryDirectory() as inputs, tempfile.TemporaryDirectory() as out:
        flags = ["--model", model, "--script", ROOT / f"configs/plain/{script}.py", "--vs", f"backend={backend}"]
        flags += [*inputs_for(script, Path(inputs)), "--python", sys.executable, "--processes", pairs, "--out", out]
        done = subprocess.run(
            [BENCH, "ab", "--json", "--threshold", "first_answer=10%", *map(str, flags)], capture_output=True, text=True
        )
    figures = {
        figure["name"]: figure for figure in json.loads(done.stdout or "{}").get("cases", [{}])[0].get("figures", [])
    }
    if not figures.keys() >= set(FIGURES):
        sys.exit(f"ab gave no figures for {model}:\n{done.stderr}{done.stdout}")
    intervals = {name: " to ".join(f"{bound:+.1%}" for bound in figures[name].get("interval", [])) for name in FIGURES}
    return [model, *(f"{figures[name]['change']:+.1%} ({intervals[name]})" for name in FIGURES)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=10)
    count = parser.parse_args().pairs
    print_table(
        ["ours against the script", "latency", "first answer", "memory"],
        [against_script(*case, count) for case in CASES],
    )
