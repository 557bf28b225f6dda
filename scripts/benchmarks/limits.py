"""How quickly input past each limit is refused under a memory cap, and how cost grows at ten times the size.

Usage: limits.py [refusals] [sentences] [cases] [tensors]; by default all of them.
"""

import json
import os
import resource
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from programs import ROOT, print_table

BUILD = ROOT / os.environ.get("WISDOM_BUILD", "build")
WORKER = shlex.quote(str(BUILD / "tests/test_worker"))
MODEL = ROOT / "tests/fixtures/models/bert-embedding"
CAP_BYTES = 1_000_000_000
ONCE = ["--processes", "1", "--repeats", "1"]
FAST = ["--worker", WORKER, *ONCE]

# What is past its limit, the command, and words that the refusal must have.
Refusal = tuple[str, list[str], str]


@dataclass
class Outcome:
    code: int
    seconds: float
    peak_bytes: int
    output: str


def run(words: list[str], cap_bytes: int = resource.RLIM_INFINITY) -> Outcome:
    # A child inherits its parent's peak memory, so a fresh, small process starts the program.
    starter = [sys.executable, "-S", __file__, "--start", str(cap_bytes)]
    command = [*starter, str(BUILD / "bin/wisdom-bench"), *words, "--out", "out"]
    shutil.rmtree("out", ignore_errors=True)
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True)
    output, _, figures = done.stdout.decode(errors="replace").rstrip().rpartition("\n")
    code, seconds, peak_bytes = json.loads(figures)
    return Outcome(code, seconds, peak_bytes, output)


def start(cap_bytes: int, command: list[str]) -> None:
    """The cap is on data, since a cap on addresses would count LibTorch's mapped libraries."""
    resource.setrlimit(resource.RLIMIT_DATA, (cap_bytes, cap_bytes))
    begun = time.monotonic()
    code = subprocess.run(command, check=False).returncode
    peak_bytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print("\n" + json.dumps([code, time.monotonic() - begun, peak_bytes]))


def write(name: str, content: bytes | str, size: int = 0) -> str:
    """With a `size`, the rest of the file is a hole."""
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    if size:
        os.truncate(name, size)
    return name


def model(name: str = "", content: bytes | str = b"", size: int = 0, **config: int) -> list[str]:
    """Flags for a copy of a small model, with one file or some of its sizes replaced."""
    shutil.rmtree("model", ignore_errors=True)
    shutil.copytree(MODEL, "model")
    write("model/config.json", json.dumps(json.loads((MODEL / "config.json").read_text()) | config))
    if name == "pytorch_model.bin":
        Path("model/model.safetensors").unlink()
    if name:
        write(f"model/{name}", content, size)
    return ["--model", "model", "--text", "a", *ONCE]


def with_pickle(pickle: bytes) -> list[str]:
    flags = model("pytorch_model.bin")
    with zipfile.ZipFile("model/pytorch_model.bin", "w") as archive:
        archive.writestr("archive/data.pkl", b"\x80\x02" + pickle + b".")
    return flags


def saved_weights() -> tuple[dict[str, Any], bytes]:
    saved = (MODEL / "model.safetensors").read_bytes()
    end = 8 + struct.unpack_from("<Q", saved)[0]
    return json.loads(saved[8:end]), saved[end:]


def with_weights(header: dict[str, Any], data: bytes, **config: int) -> list[str]:
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    return model("model.safetensors", struct.pack("<Q", len(text)) + text + data, 0, **config)


def with_more_tensors(count: int, shape: tuple[int, ...] = (1,)) -> list[str]:
    header, data = saved_weights()
    for at in range(count):
        offset = len(data) + 4 * at
        header[f"more.{at}"] = {"dtype": "F32", "shape": shape, "data_offsets": [offset, offset + 4]}
    return with_weights(header, data + bytes(4 * count))


def with_layers_of(tensors: int) -> list[str]:
    """Copies of the first layer, since the engine refuses tensors that it has no use for."""
    header, saved = saved_weights()
    data = bytearray(saved)
    first = {name: entry for name, entry in header.items() if "layer.0." in name}
    layers = tensors // len(first)
    for layer in range(layers):
        for name, entry in first.items():
            if (copy := name.replace("layer.0.", f"layer.{layer}.")) not in header:
                begin, end = entry["data_offsets"]
                header[copy] = entry | {"data_offsets": [len(data), len(data) + end - begin]}
                data += saved[begin:end]
    return with_weights(header, bytes(data), num_hidden_layers=layers)


def suite(cases: list[dict[str, object]]) -> list[str]:
    defaults = {"worker": WORKER, "processes": 1, "repeats": 1}
    return ["suite", write("suite.json", json.dumps({"defaults": defaults, "cases": cases}))]


def png_of_size(side: int) -> bytes:
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(b""), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def users_files() -> Iterator[Refusal]:
    yield "input file: 10 GB", [*FAST, "--sentences", write("a.txt", "a", 10**10)], "limit"
    yield "input without end", [*FAST, "--sentences", "/dev/zero"], "limit"
    yield "line: 99 MB", [*FAST, "--sentences", write("a.txt", "a" * 99_000_000)], "limit"
    yield "lines: 49 million", [*FAST, "--sentences", write("a.txt", "a\n" * 49_000_000)], "limit"
    cell = 'text,id\n"' + ("a" * 99 + "\n") * 900_000 + '",1\n'
    yield "row: 90 MB", [*FAST, "--sentences", write("a.csv", cell), "--column", "text"], "limit"
    nested = '{"a":' * 100_000 + "1" + "}" * 100_000
    yield "JSON Lines: 100,000 levels", [*FAST, "--sentences", write("a.jsonl", nested)], "nests"
    table = write("a.csv", ("1," * 999 + "1\n") * 45_000)
    yield "tensor CSV: 45 million values", [*FAST, "--input", f"x={table}"], "limit"
    yield "image: 10¹⁰ pixels", [*FAST, "--input", "x=" + write("a.png", png_of_size(100_000))], "limit"
    yield "--shape: 10¹² elements", [*FAST, "--shape", "x=1000000x1000000"], "shape"
    yield "suite file: 10 GB", ["suite", write("a.json", "{", 10**10)], "limit"
    yield "suite: 10 million levels", ["suite", write("a.json", "[" * 10_000_000)], "nests"
    axis = list(range(1, 1001))
    yield "matrix: 10⁹ cases", suite([{"batch": axis, "length": axis, "threads": axis}]), "limit"
    yield "suite: 100 entries of 99,000 cases", suite([{"batch": axis, "length": axis[:99]}] * 100), "limit"
    yield "record: 10 GB", ["report", write("a.json", "{", 10**10)], "limit"


def models_and_workers() -> Iterator[Refusal]:
    yield "config: 100 MB", model("config.json", "{", 100_000_000), "limit"
    yield "config: 10 million levels", model("config.json", "[" * 10_000_000), "nests"
    yield "config: 2³¹ − 1 layers", model(num_hidden_layers=2**31 - 1), "layer"
    yield "config: width 2³⁰", model(hidden_size=2**30), "hidden_size"
    yield "config: 2³¹ − 1 positions", model(max_position_embeddings=2**31 - 1), "max_position_embeddings"
    yield "config: vocabulary of 10¹⁸", model(vocab_size=10**18), "vocab_size"
    header = struct.pack("<Q", 101_000_000) + b"{"
    yield "safetensors header: 101 MB", model("model.safetensors", header, 101_000_008), "limit"
    yield "tensors: 500,000", with_more_tensors(500_000), "limit"
    yield "tensor: 2⁶² elements", with_more_tensors(1, (2**31, 2**31)), "more.0"
    yield "pickle: 10 million levels", with_pickle(b"(" * 10_000_000), "limit"
    yield "pickle: 10 million values", with_pickle(b"]" * 10_000_000), "limit"
    yield "message without end", ["--worker", "sh -c 'exec cat /dev/zero >&3'"], "more than"
    deep = write("deep.json", "[" * 1_000_000 + "\n")
    yield "message: a million levels", ["--worker", f"sh -c 'cat {deep} >&3; cat <&3'"], "protocol"


def print_refusals() -> bool:
    rows = []
    for refusals in (users_files, models_and_workers):
        for what, words, cause in refusals():
            done = run(words, CAP_BYTES)
            refused = done.code in (2, 3) and cause in done.output
            verdict = f"refused with {done.code}" if refused else f"FAILED with {done.code}: {done.output[-300:]!r}"
            verdict += ", but over the second" if done.seconds > 1 else ""
            rows.append([what, f"{done.seconds:.2f} s", f"{done.peak_bytes / 1e6:.0f} MB", verdict])
    print_table(["past a limit", "time", "peak memory", "outcome"], rows)
    return all(row[-1].startswith("refused") for row in rows)


def with_sentences(count: int) -> list[str]:
    rows = "".join(f'{at},"Sentence {at}, with{" some more" * (at % 9)} words."\n' for at in range(count))
    return [*FAST, "--sentences", write("a.csv", "id,text\n" + rows), "--column", "text"]


def with_cases(count: int) -> list[str]:
    return suite([{"name": f"model {at}", "length": list(range(1, 11))} for at in range(count // 10)])


def growth(name: str, command: Callable[[int], list[str]], usual: int) -> Iterator[list[str]]:
    small = None
    for count in (usual, 10 * usual):
        done = run(command(count))
        if done.code != 0:
            sys.exit(done.output)
        small = small or done
        yield [
            f"{count:,} {name}",
            f"{done.seconds:.2f} s (×{done.seconds / small.seconds:.1f})",
            f"{done.peak_bytes / 1e6:.0f} MB (×{done.peak_bytes / small.peak_bytes:.1f})",
            str(done.output.count("\n")),
            *(f"{Path('out', file).stat().st_size / 1e6:.2f} MB" for file in ("report.html", "report.xlsx")),
        ]


def main(parts: list[str]) -> None:
    sizes = [("sentences", with_sentences, 10_000), ("cases", with_cases, 50), ("tensors", with_layers_of, 1_600)]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        refused = print_refusals() if not parts or "refusals" in parts else True
        print()
        rows = (row for size in sizes if not parts or size[0] in parts for row in growth(*size))
        print_table(["size", "time", "peak memory", "lines printed", "page", "workbook"], rows)
    sys.exit(0 if refused else 1)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--start"]:
        start(int(sys.argv[2]), sys.argv[3:])
    else:
        main(sys.argv[1:])
