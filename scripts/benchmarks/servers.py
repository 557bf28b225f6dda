"""Our figures for a server beside those of llama-bench and guidellm, and what our client adds.

Usage: scripts/benchmark servers [llama-bench | guidellm | client | polling]...
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from ggufs import LLAMA, MODEL, gguf
from programs import ROOT, THREADS, measure, print_table, wall_seconds

SCRIPTED = f"'{ROOT}/build/tests/test_server' port={{port}}"
DEPTH, TOKENS, ROUNDS = 64, 32, 5
LENGTHS = ["--length", DEPTH, "--min-new-tokens", TOKENS, "--text", "The river rose in the night."]

Row = tuple[str, str, str, bool]


@contextmanager
def llama_server() -> Iterator[tuple[str, float]]:
    """Gives its address, and the seconds until its log said that it is ready. Nothing asks it before that."""
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
    flags = f"--port {port} --threads {THREADS} --device none --no-cache-prompt --cache-ram 0".split()
    command = [str(LLAMA / "llama-server"), "--model", str(gguf()), *flags]
    start = time.monotonic()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        if not any("model loaded" in line for line in server.stderr):
            sys.exit("llama-server did not start")
        ready = time.monotonic() - start
        with subprocess.Popen(["cat"], stdin=server.stderr, stdout=subprocess.DEVNULL):
            try:
                yield f"http://127.0.0.1:{port}", ready
            finally:
                server.terminate()


def side_by_side(name: str, pairs: list[tuple[float, float]], unit: str) -> Row:
    ratio = median(ours / theirs for ours, theirs in pairs)
    ours, theirs = map(median, zip(*pairs, strict=True))
    return name, f"{ratio:.2f} ({ours:.1f} {unit}, {theirs:.1f})", "0.9 to 1.1", abs(ratio - 1) <= 0.1


def measure_gguf(*flags: object) -> dict[str, Any]:
    return measure("--model", gguf(), "--llama-server", LLAMA / "llama-server", "--processes", 1, *flags)


def against_llama_bench() -> list[Row]:
    flags = f"-p 0 -n {TOKENS - 1} -d {DEPTH} -t {THREADS} -r 3 -o json".split()
    pairs = []
    for _ in range(ROUNDS):
        ours = measure_gguf(*LENGTHS, "--repeats", 3)["summary"]["generation"]["later_tokens_per_second"]["median"]
        report = subprocess.check_output([LLAMA / "llama-bench", "-m", gguf(), *flags], stderr=subprocess.DEVNULL)
        pairs.append((ours, median(json.loads(report)[0]["samples_ts"])))
    return [side_by_side("later tokens a second, over llama-bench's", pairs, "tokens/s")]


def guidellm(url: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        options = {
            "backend": f"kind=openai_http,target={url},request_format=/v1/completions",
            "profile": "kind=synchronous",
            "constraint": "kind=max_requests,count=6",
            "tokenizer": f"kind=hf_auto,model={MODEL}",
            "data": f"kind=synthetic_text,prompt_tokens={DEPTH},output_tokens={TOKENS}",
            "output": f"kind=json,path={folder}/report.json",
        }
        wall_seconds(os.environ["GUIDELLM"], "run", *(f"--{name}={value}" for name, value in options.items()))
        figures: dict[str, Any] = json.loads(Path(folder, "report.json").read_text())["benchmarks"][0]["metrics"]
    return figures


def against_guidellm() -> list[Row]:
    names = {"first_token": "time_to_first_token_ms", "later_token": "inter_token_latency_ms"}
    pairs: dict[str, list[tuple[float, float]]] = {name: [] for name in names}
    with llama_server() as (url, _):
        for _ in range(ROUNDS):
            theirs = guidellm(url)
            case = measure("--url", url, "--api", "completions", *LENGTHS, "--processes", 1, "--repeats", 5)
            for name, their_name in names.items():
                ours = case["summary"]["generation"][f"{name}_ns"]["median"] / 1e6
                pairs[name].append((ours, theirs[their_name]["successful"]["median"]))
    return [side_by_side(f"{name.replace('_', ' ')}, over guidellm's", pairs[name], "ms") for name in names]


def under(name: str, ms: float, limit: float) -> Row:
    return name, f"{ms:.2f} ms", f"under {limit:g} ms", ms < limit


def client() -> list[Row]:
    """The scripted server answers at once, so a whole request's time is a bound on our part of it."""
    whole = {
        api: measure("--serve", SCRIPTED, "--api", api, *more)["summary"]["calls"]["p50_ns"] / 1e6
        for api, more in (("embeddings", []), ("chat", ["--max-new-tokens", "1"]))
    }
    # 40 requests a second that each last 5 s.
    load = ["--rate", 40, "--duration", "30s", "--max-new-tokens", 101, "--slo", "later_token:p99=52ms"]
    capacity = measure("capacity", "--serve", f"{SCRIPTED} later_ms=50", "--text", "a", *load)["capacity"]
    gaps = [call["reply"]["longest_gap_ns"] / 1e6 - 50 for call in capacity["trials"][0]["calls"]]
    print(f"A stream's longest gap exceeds 50 ms by {median(gaps):.2f} ms, at p99 by {quantiles(gaps, n=100)[98]:.2f}.")
    return [
        *(under(f"a whole request to a server that does nothing, {api}", ms, 0.3) for api, ms in whole.items()),
        under("lateness at p99, 200 streams", capacity["summary"]["trials"][0]["lateness_p99_ns"] / 1e6, 2),
    ]


def polling() -> list[Row]:
    pairs = []
    for _ in range(3 * ROUNDS):
        with llama_server() as (_, unasked):
            pass
        stages = measure_gguf("--text", "a", "--max-new-tokens", 1, "--repeats", 1)["processes"][0]["stages_ns"]
        pairs.append(((stages["startup"] + stages["checkpoint"]) / 1e6, 1000 * unasked))
    case = measure("--serve", f"{SCRIPTED} ready_ms=200", "--api", "embeddings", "--processes", 20, "--repeats", 1)
    errors = [abs(process["stages_ns"]["checkpoint"] / 1e6 - 200) for process in case["processes"]]
    return [
        side_by_side("llama-server's start when we poll it, over its start alone", pairs, "ms"),
        under("error in a known 200 ms until ready, median", median(errors), 2),
    ]


def main() -> int:
    parts: dict[str, Callable[[], list[Row]]] = {
        "llama-bench": against_llama_bench,
        "guidellm": against_guidellm,
        "client": client,
        "polling": polling,
    }
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(__doc__)
    rows = [row for name in sys.argv[1:] or parts for row in parts[name]()]
    print_table(["figure", "measured", "target"], (row[:3] for row in rows))
    return 0 if all(row[3] for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
