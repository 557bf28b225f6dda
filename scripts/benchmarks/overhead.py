"""What our workers add to a runtime's own call: `ab` against bare loops, and OpenVINO beside its benchmark_app."""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from programs import BENCH, THREADS, measure, print_table

TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
REQUESTS = 2 * THREADS
# ResNet-18. A convolution takes as long with random weights.
EXPORT = """
import sys, torch, transformers
sizes = {"depths": [2] * 4, "hidden_sizes": [64, 128, 256, 512]}
config = transformers.ResNetConfig(layer_type="basic", num_labels=1000, **sizes)
model = transformers.ResNetForImageClassification(config).eval()
torch.onnx.export(model, (torch.rand(1, 3, 224, 224),), sys.argv[1], input_names=["image"], dynamo=False)
"""
# Without the usage report that importing openvino sends.
BENCHMARK_APP = """
import sys
sys.modules["openvino_telemetry"] = None
from openvino.tools.benchmark.main import main
main()
"""


def against_bare_loop(backend: str, model: object, pairs: int) -> list[str]:
    bare = shlex.join([sys.executable, str(Path(__file__).with_name("bare_loop.py")), backend])
    ours = ["--vs", f"backend={backend}", *(["--vs", f"python={sys.executable}"] if backend == "transformers" else [])]
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--model", model, "--worker", bare, *ours, "--threads", THREADS, "--processes", pairs, "--out", folder]
        # Its verdict takes in the loads, which aren't alike, so its exit code says nothing here.
        done = subprocess.run([BENCH, "ab", "--json", *map(str, flags)], capture_output=True, text=True)
    figures = json.loads(done.stdout)["cases"][0]["figures"] if done.stdout else []
    latency = next((figure for figure in figures if "latency" in figure["name"]), None)
    if latency is None:
        sys.exit(f"ab gave no latency for {backend}:\n{done.stderr}{done.stdout}")
    interval = " to ".join(f"{bound:+.1%}" for bound in latency.get("interval", []))
    times = [f"{latency[side] / 1e6:.2f} ms" for side in ("base", "new")]
    return [f"{backend}, {Path(str(model)).name}", *times, f"{latency['change']:+.1%}", interval, "within 3%"]


def benchmark_app(graph: Path, requests: int | None) -> tuple[float, float]:
    """The median latency in ms, and inputs per second."""
    options = {"INFERENCE_NUM_THREADS": str(THREADS), "ENABLE_HYPER_THREADING": "YES"}
    config = graph.with_suffix(".json")
    config.write_text(json.dumps({"CPU": options}))
    mode = ["-hint", "throughput", "-nireq", str(requests)] if requests else ["-hint", "latency", "-api", "sync"]
    # It would give an input that looks like an image as 8-bit integers, and convert them in the graph.
    flags = ["-m", str(graph), "-t", "2", "-infer_precision", "f32", "-ip", "f32", "-load_config", str(config), *mode]
    text = subprocess.run(
        [sys.executable, "-c", BENCHMARK_APP, *flags], capture_output=True, text=True, check=True
    ).stdout
    latency, rate = (float(re.findall(rf"{name}: +([\d.]+)", text)[-1]) for name in ("Median", "Throughput"))
    return latency, rate


def our_openvino(graph: Path, requests: int | None) -> tuple[float, float]:
    flags = ["--backend", "openvino", "--python", sys.executable, "--threads", THREADS, "--processes", 1]
    calls = measure("--model", graph, *flags, *(["--requests", requests] if requests else []))["summary"]["calls"]
    return calls["median_ns"] / 1e6, calls["items_per_second"]


def beside_benchmark_app(graph: Path, requests: int | None, rounds: int) -> list[list[str]]:
    """Each round is one process of each, so the range of the rounds' differences is the noise."""
    pairs = [(benchmark_app(graph, requests), our_openvino(graph, requests)) for _ in range(rounds)]
    rows = []
    for at, figure in enumerate(["median latency, ms", "inputs/s"]):
        theirs, ours = ([pair[side][at] for pair in pairs] for side in (0, 1))
        changes = [new / base - 1 for base, new in zip(theirs, ours, strict=True)]
        name = f"{f'{requests} requests' if requests else 'synchronous'}: {figure}"
        spread = f"{min(changes):+.1%} to {max(changes):+.1%}"
        rows.append([name, f"{median(theirs):.2f}", f"{median(ours):.2f}", f"{median(changes):+.1%}", spread])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=10, help="pairs of processes in each ab")
    parser.add_argument("--rounds", type=int, default=5, help="turns of benchmark_app in each mode")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        graph = Path(folder, "resnet18.onnx")
        subprocess.run([sys.executable, "-c", EXPORT, graph], check=True, capture_output=True)
        workers = [("onnxruntime", graph), ("transformers", TEXT_MODEL)]
        print_table(
            ["worker", "bare loop", "ours", "change", "interval", "target"],
            [against_bare_loop(backend, model, arguments.pairs) for backend, model in workers],
        )
        print()
        print_table(
            ["OpenVINO, resnet18.onnx", "benchmark_app", "ours", "change", "range"],
            [row for requests in (None, REQUESTS) for row in beside_benchmark_app(graph, requests, arguments.rounds)],
        )


if __name__ == "__main__":
    main()
