"""A user's own timing loop, for tuning.py: plain_loop.py KIND MODEL INPUTS PASSES. The kind `best` is a folder."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any


def load(kind: str, name: str) -> Callable[[Any], Any]:
    if kind == "best":
        sys.path.insert(0, name)
        import model

        network, tokenizer = model.load_checkpoint(), model.load_tokenizer()
        return lambda one: model.infer(network, tokenizer, [one])[0]
    if kind == "embedding":
        from sentence_transformers import SentenceTransformer

        embedder = SentenceTransformer(name, local_files_only=True)
        return lambda text: embedder.encode([text])[0]
    if kind == "reranking":
        from sentence_transformers import CrossEncoder

        reranker = CrossEncoder(name, local_files_only=True)
        return lambda pair: reranker.predict([pair])[0]
    import torch
    import transformers

    if kind == "image":
        pipeline = transformers.pipeline("image-classification", name)
        return lambda image: pipeline(image)[0]["label"]
    encode = transformers.AutoTokenizer.from_pretrained(name)
    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(name)
    torch.set_grad_enabled(False)
    return lambda text: classifier.config.id2label[int(classifier(**encode(text, return_tensors="pt")).logits.argmax())]


def decoded(one: Any) -> Any:
    if isinstance(one, list) or not one.endswith(".png"):
        return tuple(one) if isinstance(one, list) else one
    import PIL.Image

    return PIL.Image.open(one).convert("RGB")


def seconds(answer: Callable[[Any], Any], one: Any) -> float:
    start = time.perf_counter()
    answer(one)
    return time.perf_counter() - start


def main(kind: str, name: str, listed: str, passes: str) -> None:
    answer, inputs = load(kind, name), list(map(decoded, json.loads(listed)))
    answer(inputs[0])
    print("answered", flush=True)
    answers = [answer(one) for one in inputs]
    times = [[seconds(answer, one) for one in inputs] for _ in range(int(passes))]
    latency = statistics.geometric_mean(map(statistics.median, zip(*times, strict=True))) if times else 0
    print(json.dumps([latency, answers], default=lambda array: array.tolist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
