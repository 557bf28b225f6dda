"""The native `tokenizer` stage against Hugging Face's `tokenizers` reading the same file, each in a fresh process."""

import subprocess
import sys
from statistics import median

from huggingface_hub import hf_hub_download
from programs import measure, print_table

TARGETS = {
    "FacebookAI/xlm-roberta-base": "1 time",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "",
    "FacebookAI/roberta-base": "",
    "google-bert/bert-base-uncased": "",
}
ROUNDS = 7
# The clock leaves out the import, and the tokenizer stays alive until it has stopped.
REFERENCE = """
import sys, time
from tokenizers import Tokenizer
start = time.monotonic()
tokenizer = Tokenizer.from_file(sys.argv[1])
print(time.monotonic() - start)
"""


def reference_seconds(file: str) -> float:
    return float(subprocess.run([sys.executable, "-c", REFERENCE, file], capture_output=True, check=True).stdout)


def native_seconds(model: str) -> float:
    case = measure("--model", model, "--task", "tokenize", "--processes", 1, "--repeats", 1)
    return float(case["processes"][0]["stages_ns"]["tokenizer"]) / 1e9


def main() -> None:
    rows = []
    for model, target in TARGETS.items():
        file = hf_hub_download(model, "tokenizer.json")
        # The first round brings the files and both sides' libraries into memory.
        pairs = [(native_seconds(model), reference_seconds(file)) for _ in range(1 + ROUNDS)][1:]
        native, reference = map(median, zip(*pairs, strict=True))
        times = [f"{seconds * 1e3:.0f} ms" for seconds in (native, reference)]
        rows.append([model.split("/")[1], *times, f"{reference / native:.1f} times", target])
    print_table(["tokenizer", "native", "`tokenizers`", "faster by", "target"], rows)


if __name__ == "__main__":
    main()
