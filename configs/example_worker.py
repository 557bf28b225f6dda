"""A whole worker, written from docs/worker-protocol.md. Its model counts vowels: put yours in `load` and `predict`.

wisdom-bench --worker "python3 configs/example_worker.py" --text "Hello there."
"""

import json
import os
from time import perf_counter_ns

requests, replies = os.fdopen(3, encoding="utf-8"), os.fdopen(os.dup(3), "w")


def send(kind: str, **body: object) -> None:
    print(json.dumps({"type": kind, **body}), file=replies, flush=True)


def load() -> frozenset[str]:
    return frozenset("aeiou")


def predict(vowels: frozenset[str], texts: list[str]) -> list[str]:
    return [f"{sum(letter in vowels for letter in text.lower())} vowels" for text in texts]


send("hello", protocol=1, engine={"name": "example"})
for request in map(json.loads, requests):
    if request["type"] == "quit":
        break
    if request["type"] == "load":
        send("stage", stage="checkpoint")
        start = perf_counter_ns()
        model = load()
        send("stage_done", stage="checkpoint", ns=perf_counter_ns() - start)
    elif request["type"] == "infer" and not any("tokens" in entry for batch in request["batches"] for entry in batch):
        samples = []
        for call, batch in enumerate(request["batches"] * request["passes"]):
            texts = [entry["text"] for entry in batch]
            start = perf_counter_ns()
            outputs = predict(model, texts)
            samples.append(perf_counter_ns() - start)
            for output in outputs if request["answers"] and call < len(request["batches"]) else []:
                send("answer", output={"text": output})
        send("samples", samples_ns=samples)
    else:
        send("error", status="unsupported", message="this worker only loads, and infers on texts as they are")
        continue
    send("done", id=request["id"])
