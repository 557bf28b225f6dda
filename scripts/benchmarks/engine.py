"""The native engine beside transformers, ONNX Runtime and OpenVINO.

Each ratio is from one `ab`, whose sides take turns.
"""

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from programs import BENCH, CACHE, TEST_WORKER, machine_limits, print_table

Case = dict[str, Any]
Row = tuple[str, str, str]
Sides = tuple[Case, Case]

BERT = "google-bert/bert-base-uncased"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MODERNBERT = "answerdotai/ModernBERT-base"
LENGTHS = (16, 24, 64, 128, 512)
WORDS = "the old man who keeps the shop on the corner sells out of bread long before nine "  # A token each.
CANDIDATES = ["time is money", "less is more", "a storm in a teacup", "better late than never", "easy come, easy go"]
CANDIDATES += ["no pain, no gain", "first things first", "haste makes waste", "live and learn", "out of the blue"]
TRANSFORMERS = ["backend=transformers", f"python={sys.executable}"]
EXPORT = f"""
import sys, torch, transformers
from onnxruntime.quantization import QuantType, quantize_dynamic, quantize_static
class Encoder(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.bert = transformers.AutoModel.from_pretrained({BERT!r}, attn_implementation="eager")
    def forward(self, ids, mask, segments):
        return self.bert(input_ids=ids, attention_mask=mask, token_type_ids=segments).last_hidden_state
names = ["input_ids", "attention_mask", "token_type_ids"]
example = tuple(torch.ones(1, 8, dtype=torch.long) for _ in names)
axes = {{name: {{0: "batch", 1: "tokens"}} for name in [*names, "last_hidden_state"]}}
options = {{"input_names": names, "output_names": ["last_hidden_state"], "dynamic_axes": axes, "dynamo": False}}
torch.onnx.export(Encoder().eval(), example, sys.argv[1], **options)
quantize_dynamic(sys.argv[1], sys.argv[2], op_types_to_quantize=["MatMul"])
class Samples:
    left = [dict(zip(names, [torch.randint(999, 9999, (1, 64)).numpy(), *torch.ones(2, 1, 64).long().numpy()]))]
    def get_next(self):
        return self.left.pop() if self.left else None
types = {{"activation_type": QuantType.QUInt8, "extra_options": {{"MatMulConstBOnly": True}}}}
types["extra_options"]["OpTypesToExcludeOutputQuantization"] = ["MatMul"]
quantize_static(sys.argv[1], sys.argv[3], Samples(), op_types_to_quantize=["MatMul"], **types)
"""


def exported_graphs() -> tuple[Path, Path, Path]:
    """BERT-base in fp32, in dynamic int8, and in the static int8 that OpenVINO needs, which is fit for timing alone."""
    folder = CACHE / "bert-onnx"
    graphs = folder / "fp32.onnx", folder / "int8.onnx", folder / "static.onnx"
    if not graphs[2].exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([sys.executable, "-c", EXPORT, *graphs], check=True, capture_output=True)
    return graphs


def texts(*lengths: int) -> list[str]:
    """Flags for sentences of so many tokens, two special ones included."""
    return [word for length in lengths for word in ("--text", " ".join((WORDS * length).split()[: length - 2]))]


def take_turns(pairs: int, flags: Sequence[object], differences: Sequence[str]) -> Sides:
    with tempfile.TemporaryDirectory() as folder:
        words = [*flags, *(word for item in differences for word in ("--vs", item)), "--threads", 2]
        done = subprocess.run(
            [BENCH, "ab", *map(str, [*words, "--processes", pairs, "--out", folder])], capture_output=True, text=True
        )
        records = [Path(folder, side, "run.json") for side in "ab"]
        cases = [json.loads(path.read_text())["cases"][0] for path in records if path.exists()]
    # Its verdict is about the difference under test, so its exit code says nothing here.
    if [case["status"] for case in cases] != ["ok", "ok"]:
        sys.exit(done.stdout + done.stderr)
    return cases[0], cases[1]


def ratio(sides: Sides, figure: Callable[[Case], list[float]], inverse: bool) -> str:
    """Side A's figure over side B's: the median of the pairs' ratios, and both sides' medians."""
    a, b = map(figure, sides)
    ratios = [theirs / ours if inverse else ours / theirs for ours, theirs in zip(a, b, strict=True)]
    return f"{median(ratios):.2f} ({median(a) / 1e6:,.1f} ms, {median(b) / 1e6:,.1f} ms)"


def latencies(sides: Sides, inverse: bool = False) -> str:
    def of_sentence(index: int) -> str:
        length = len(sides[0]["sentences"][index]["token_ids"])
        value = ratio(sides, lambda case: list(map(median, case["sentences"][index]["samples_ns"])), inverse)
        return f"{length} tokens: {value}"

    return "; ".join(map(of_sentence, range(len(sides[0]["sentences"]))))


def first_answer(sides: Sides) -> str:
    return ratio(sides, lambda case: [sum(process["stages_ns"].values()) for process in case["processes"]], True)


def memory_beyond_weights(case: Case) -> str:
    weights = 4 * case["model"]["parameters"]
    return f"the weights plus {(case['summary']['peak_rss_bytes']['median'] - weights) / 1e6:.0f} MB"


def overhead_per_sample() -> str:
    """All the time that a worker takes for many calls of a model that does nothing, the sending of samples included."""
    calls = 500_000
    ours, theirs = socket.socketpair()
    with theirs:
        worker = subprocess.Popen(["sh", "-c", 'exec "$0" 3<&0', TEST_WORKER], stdin=theirs.fileno())
    with worker, ours, ours.makefile("rwb") as channel:

        def seconds(request: dict[str, Any]) -> float:
            start = time.monotonic()
            channel.write(json.dumps({"id": 1, **request}).encode() + b"\n")
            channel.flush()
            next(line for line in channel if b'"type":"done"' in line)
            return time.monotonic() - start

        seconds({"type": "load", "settings": {}, "paths": {}})
        times = [seconds({"type": "infer", "batches": [[{"text": "a"}]], "passes": calls}) for _ in range(5)]
    return f"{median(times) / calls * 1e6:.2f} µs"


def share_of_peak(case: Case) -> str:
    """Of the operations that BERT-base's linear layers and attention need."""
    peak, _ = machine_limits()
    shares = []
    for sentence in case["sentences"]:
        tokens, seconds = len(sentence["token_ids"]), median(map(median, sentence["samples_ns"])) / 1e9
        shares.append(f"{tokens} tokens: {12 * tokens * (24 * 768**2 + 4 * tokens * 768) / seconds / peak:.0%}")
    return f"{'; '.join(shares)}, of {peak / 1e9:.0f} GFLOP/s"


def against_runtimes(pairs: int) -> Iterator[Row]:
    flags = ["--model", BERT, "--task", "embedding", *texts(*LENGTHS), "--repeats", 3]
    fp32, dynamic, static = exported_graphs()
    rivals = [("fp32", "onnxruntime", fp32), ("fp32", "openvino", fp32)]
    for precision, backend, graph in [*rivals, ("int8", "onnxruntime", dynamic), ("int8", "openvino", static)]:
        python = [f"python={sys.executable}"] if backend == "openvino" else []
        sides = take_turns(pairs, [*flags, "--precision", precision], [f"backend={backend}", f"onnx={graph}", *python])
        yield f"our time over that of {backend}, {precision}", latencies(sides), "at most 1.0; 1.1 above 24 tokens"
        if (precision, backend) == ("fp32", "onnxruntime"):
            yield "times sooner to the first answer than that", first_answer(sides), "over 1"
            yield "our share of the machine's peak arithmetic", share_of_peak(sides[0]), ""


def against_transformers(pairs: int) -> Iterator[Row]:
    bert = ["--model", BERT, "--task", "embedding", *texts(16, 24)]
    packed = take_turns(pairs, bert, TRANSFORMERS)
    yield "times faster than transformers", latencies(packed, inverse=True), "at least 1.5"
    yield "times sooner to the first answer than transformers", first_answer(packed), "at least 5"
    yield "peak memory with packed weights", memory_beyond_weights(packed[0]), "plus 350 MB at most"
    plain = take_turns(pairs, [*bert, "--optimize", "none"], TRANSFORMERS)
    yield "times sooner to the first answer with `--optimize none`", first_answer(plain), "at least 7"
    for name, flags in {MINILM: texts(16, 24), MODERNBERT: ["--task", "embedding", *texts(24)]}.items():
        sides = take_turns(pairs, ["--model", name, *flags], TRANSFORMERS)
        yield f"times faster than transformers, {name}", latencies(sides, inverse=True), "at least 2"


def our_own(pairs: int) -> Iterator[Row]:
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as file:
        print(*CANDIDATES, sep="\n", file=file, flush=True)
        flags = ["--model", BERT, "--candidates", file.name, "--slots", 11, *texts(8), "--candidate-count", 100_000]
        ranking = take_turns(pairs, flags, ["candidate-count=10"])
    yield "reverse dictionary, 100,000 candidates over 10", latencies(ranking), "at most 1.3"
    yield "our overhead for each timed sample", overhead_per_sample(), "under 2 µs"


def main() -> None:
    parts = {"runtimes": against_runtimes, "transformers": against_transformers, "own": our_own}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts, help="by default, all")
    parser.add_argument("--pairs", type=int, default=6, help="pairs of processes in each ab")
    asked = parser.parse_args()
    rows = (row for name in asked.parts or parts for row in parts[name](asked.pairs))
    print_table(["figure", "measured (ours, theirs)", "target"], rows)


if __name__ == "__main__":
    main()
