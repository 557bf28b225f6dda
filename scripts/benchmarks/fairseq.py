"""The native engine against fairseq at its `transformer` size: beam 5, and outputs of equal lengths."""

import json
import os
import subprocess
import sys
import time
from statistics import median
from typing import Any

from programs import CACHE, ROOT, THREADS, measure, print_table

FIXTURES = ROOT / "tests/fixtures"
MODEL = CACHE / "fairseq-transformer"
SYMBOLS, BEAM, TOKENS, BATCH = 32_000, 5, 25, 5
TEXTS = json.loads((FIXTURES / "fairseq/expected.json").read_text())["texts"][:BATCH]

# What fairseq-interactive does, less its printing. The first answer is the first text's.
FAIRSEQ = f"""
import json, logging, time, torch
logging.disable(logging.INFO)
from fairseq.models.transformer import TransformerModel
torch.set_num_threads({THREADS})
hub = TransformerModel.from_pretrained({str(MODEL)!r}, tokenizer="moses", bpe="subword_nmt").eval()
search = hub.cfg.generation
search.beam, search.min_len, search.max_len_b = {BEAM}, {TOKENS - 1}, {TOKENS - 1}
generator = hub.task.build_generator(hub.models, search)

def translate(texts):
    start, ids = time.monotonic(), [hub.encode(text) for text in texts]
    padded = torch.nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=1, padding_side="left")
    sample = {{"net_input": {{"src_tokens": padded, "src_lengths": padded.ne(1).sum(1)}}}}
    best = [found[0]["tokens"] for found in hub.task.inference_step(generator, hub.models, sample)]
    assert all(len(tokens) == {TOKENS} for tokens in best)
    return [hub.decode(tokens) for tokens in best], time.monotonic() - start

texts = {TEXTS!r}
translate(texts[:1])
answered = time.monotonic()
alone = [translate([text]) for text in texts]
translate(texts)
print(json.dumps([answered, [text for (text,), _ in alone], [took for _, took in alone], translate(texts)[1]]))
"""


def run_fairseq(*words: object, given: str = "") -> str:
    environment = os.environ | {"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"}
    command = [os.environ["FAIRSEQ_PYTHON"], "-W", "ignore", *map(str, words)]
    return subprocess.check_output(command, input=given, env=environment, cwd=MODEL, text=True)


def generate_model() -> None:
    """Random weights, and the fixture's dictionaries filled up with made-up words."""
    MODEL.mkdir(parents=True, exist_ok=True)
    (MODEL / "bpecodes").write_bytes((FIXTURES / "fairseq/pl-en/bpecodes").read_bytes())
    for name in ("dict.pl.txt", "dict.en.txt"):
        lines = (FIXTURES / "fairseq/pl-en" / name).read_text().splitlines()
        lines += [f"word{number} 1" for number in range(len(lines) + 4, SYMBOLS)]
        (MODEL / name).write_text("\n".join(lines) + "\n")
    job = {"write": {"checkpoint": "model.part", "data": ".", "flags": "--arch transformer", "lively": False}}
    run_fairseq(FIXTURES / "fairseq_reference.py", os.devnull, given=json.dumps([job]))
    (MODEL / "model.part").rename(MODEL / "model.pt")


def time_fairseq() -> tuple[list[str], list[float]]:
    """The translations, and the seconds to the first answer, for a sentence and for a batch."""
    start = time.monotonic()
    answered, texts, alone, batch = json.loads(run_fairseq("-c", FAIRSEQ).splitlines()[-1])
    return texts, [answered - start, median(alone), batch]


def time_native() -> tuple[list[str], list[float]]:
    def run(batch: int) -> dict[str, Any]:
        search = ["--beam", BEAM, "--min-new-tokens", TOKENS, "--max-new-tokens", TOKENS]
        effort = ["--batch", batch, "--threads", THREADS, "--processes", 1, "--repeats", 1]
        return measure("--model", MODEL, *(f"--text={text}" for text in TEXTS), *search, *effort)

    alone, together = run(1), run(BATCH)
    latencies = [median(one["samples_ns"][0][0] for one in case["sentences"]) for case in (alone, together)]
    figures = [alone["summary"]["time_to_first_answer_ns"]["median"], *latencies]
    return [one["output"]["text"] for one in alone["sentences"]], [figure / 1e9 for figure in figures]


def main() -> None:
    if not (MODEL / "model.pt").exists():
        generate_model()
    run_fairseq("-c", "import fairseq, sacremoses")  # Into the page cache, as the front end does with the model.
    rounds = [(time_native(), time_fairseq()) for _ in range(int(sys.argv[1]) if sys.argv[1:] else 3)]

    rows = []
    targets = {"time to first answer": "5 times", "a sentence": "1.5 times", f"a batch of {BATCH}": ""}
    for at, (name, target) in enumerate(targets.items()):
        native, fairseq = (median(both[side][1][at] for both in rounds) for side in (0, 1))
        rows.append((name, f"{native:.3f} s", f"{fairseq:.3f} s", f"{fairseq / native:.2f} times", target))
    print_table(["figure", "native", "fairseq", "shorter by", "target"], rows)
    (ours, _), (theirs, _) = rounds[0]
    equal = sum(one == other for one, other in zip(ours, theirs, strict=True))
    print(f"\n{THREADS} threads, {TOKENS} tokens each; {equal} of {len(TEXTS)} translations are equal.")


if __name__ == "__main__":
    main()
