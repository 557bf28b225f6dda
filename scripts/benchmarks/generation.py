"""SmolLM2 on the native engine, beside Ollama and transformers. All take turns, with a fresh process each time."""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from ggufs import MODEL, gguf
from huggingface_hub import hf_hub_download
from programs import machine_limits, measure, print_table

Case = dict[str, Any]

OLLAMA = os.environ["OLLAMA"]
STORY = "The river rose in the night, and by morning the ferry could not leave, so the people of the village"
COMMON = ["--text", STORY, "--processes", 1, "--repeats", 3]


def ollama_flags(home: Path) -> list[str]:
    """Fills a store of its own with the models f16 and q8_0."""
    variables = {"HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_NO_CLOUD": "1"}
    with socket.create_server(("127.0.0.1", 0)) as holder:
        environment = os.environ | variables | {"OLLAMA_HOST": f"127.0.0.1:{holder.getsockname()[1]}"}
    with subprocess.Popen(
        [OLLAMA, "serve"], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
    ) as server:
        try:
            for _ in range(100):
                if subprocess.run([OLLAMA, "list"], env=environment, capture_output=True).returncode == 0:
                    break
                time.sleep(0.1)
            for kind in ["f16", "q8_0"]:
                (home / "Modelfile").write_text(f"FROM {gguf(kind)}\nPARAMETER num_thread 2\n")
                subprocess.run([OLLAMA, "create", kind], cwd=home, env=environment, check=True, capture_output=True)
        finally:
            server.terminate()
    variables["OLLAMA_HOST"] = "127.0.0.1:{port}"
    flags = ["--serve", f"{OLLAMA} serve", "--api", "completions", "--tokenizer", MODEL]
    return flags + [word for name, value in variables.items() for word in ("--env", f"{name}={value}")]


def token_ms(cases: list[Case], which: str) -> list[float]:
    return [case["summary"]["generation"][f"{which}_token_ns"]["median"] / 1e6 for case in cases]


def first_answer_ms(cases: list[Case]) -> list[float]:
    return [sum(case["processes"][0]["stages_ns"].values()) / 1e6 for case in cases]


def ratio(above: list[float], below: list[float]) -> str:
    ratios = [one / other for one, other in zip(above, below, strict=True)]
    return f"{median(ratios):.2f} ({median(above):,.1f} ms, {median(below):,.1f} ms)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    cases: dict[tuple[str, int], list[Case]] = {}
    with tempfile.TemporaryDirectory() as home:
        ollama, native = ollama_flags(Path(home)), ["--model", MODEL, "--threads", "2"]
        ways = {
            "ours": native,
            "f16": [*ollama, "--model", "f16"],
            "transformers": [*native, "--backend", "transformers", "--python", sys.executable],
            "int8": [*native, "--precision", "int8"],
            "q8_0": [*ollama, "--model", "q8_0"],
        }
        for _ in range(rounds):
            for length, new_tokens, names in [(64, 32, list(ways)), (512, 2, list(ways)[:3])]:
                for name in names:
                    case = measure(*ways[name], *COMMON, "--length", length, "--max-new-tokens", new_tokens)
                    cases.setdefault((name, length), []).append(case)
    operations, bytes_per_second = machine_limits()
    size = Path(hf_hub_download(MODEL, "model.safetensors")).stat().st_size

    rows = []
    for ours, theirs, read, target in [("ours", "f16", size, 1.0), ("int8", "q8_0", size / 2, 1.1)]:
        measured = ratio(token_ms(cases[ours, 64], "later"), token_ms(cases[theirs, 64], "later"))
        limit = f"{read / bytes_per_second * 1e3:.1f} ms at {bytes_per_second / 1e9:.0f} GB/s"
        rows.append((f"later token, over Ollama's {theirs}", measured, f"at most {target}", limit))
    for length in [64, 512]:
        # 30 layers of 3,538,944 weights, and half of the square of attention.
        needed = 30 * length * (2 * 3_538_944 + 2 * length * 576)
        limit = f"{needed / operations * 1e3:.0f} ms at {operations / 1e9:.0f} GFLOP/s"
        for theirs in ["f16", "transformers"]:
            measured = ratio(token_ms(cases["ours", length], "first"), token_ms(cases[theirs, length], "first"))
            rows.append((f"first token of {length}, over that of {theirs}", measured, "at most 1.1", limit))
    sooner = ratio(first_answer_ms(cases["transformers", 64]), first_answer_ms(cases["ours", 64]))
    rows.append(("times sooner to the first answer than transformers", sooner, "at least 6", ""))
    peak = median(case["processes"][0]["peak_rss_bytes"] for case in cases["ours", 64])
    rows.append(
        ("peak memory", f"the file's {size / 1e6:.0f} MB plus {(peak - size) / 1e6:.0f}", "plus 250 at most", "")
    )
    print_table(["figure", "measured", "target", "the machine's limit"], rows)


if __name__ == "__main__":
    main()
