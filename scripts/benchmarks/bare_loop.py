"""A --worker with nothing between its clock and the library's call: bare_loop.py transformers | onnxruntime."""

import json
import os
import sys
from collections.abc import Callable
from time import perf_counter_ns
from typing import Any

Call = Callable[[list[str]], object]


def load_transformers(request: dict[str, Any]) -> Call:
    """As the model card of all-MiniLM-L6-v2 has it."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    folder = request["paths"]["folder"]
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder, add_pooling_layer=False)

    def embed(texts: list[str]) -> object:
        inputs = tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            mask = inputs["attention_mask"].unsqueeze(-1)
            return torch.nn.functional.normalize((model(**inputs)[0] * mask).sum(1) / mask.sum(1))

    return embed


def load_onnxruntime(request: dict[str, Any]) -> Call:
    import numpy as np
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = request["settings"]["threads"]
    session = onnxruntime.InferenceSession(request["paths"]["weights"], options)
    feed = {port.name: np.random.default_rng(0).random(port.shape, np.float32) for port in session.get_inputs()}
    return lambda _texts: session.run(None, feed)


def send(kind: str, **body: object) -> None:
    with os.fdopen(3, "w", closefd=False) as replies:
        print(json.dumps({"type": kind, **body}), file=replies)


def main() -> None:
    load = {"transformers": load_transformers, "onnxruntime": load_onnxruntime}[sys.argv[1]]
    send("hello", protocol=1, engine={"name": f"bare {sys.argv[1]}"})
    for request in map(json.loads, os.fdopen(3, encoding="utf-8")):
        if request["type"] == "quit":
            break
        if request["type"] == "load":
            start = perf_counter_ns()
            call = load(request)
            send("stage_done", stage="checkpoint", ns=perf_counter_ns() - start)
        else:
            samples = []
            for texts in [[entry["text"] for entry in batch] for batch in request["batches"]] * request["passes"]:
                start = perf_counter_ns()
                call(texts)
                samples.append(perf_counter_ns() - start)
            send("samples", samples_ns=samples)
        send("done", id=request["id"])


if __name__ == "__main__":
    main()
