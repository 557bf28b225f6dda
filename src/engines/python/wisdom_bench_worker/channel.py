"""JSON lines on a descriptor, and the forms of an answer's output."""

from __future__ import annotations

import base64
import json
import math
import os
from collections.abc import Iterable
from typing import Any

Json = dict[str, Any]

MOST_LABELS = 10


class Channel:
    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self._reader = os.fdopen(descriptor, "rb", closefd=False)
        self._writer = os.fdopen(descriptor, "wb", closefd=False)

    def send(self, kind: str, /, **body: object) -> None:
        line = json.dumps({"type": kind, **body}, ensure_ascii=False, allow_nan=False)
        self._writer.write(line.encode(errors="replace") + b"\n")
        self._writer.flush()

    def receive(self) -> Json | None:
        """None at the end of the input."""
        line = self._reader.readline()
        return dict(json.loads(line)) if line else None


def ranking(labels: Iterable[str], scores: Iterable[float]) -> Json:
    """JSON has no NaN, so null stands for a score that isn't finite."""
    return {"labels": list(labels), "scores": [score if math.isfinite(score) else None for score in scores]}


def vector(float32_bytes: bytes) -> Json:
    return {"vector": base64.b64encode(float32_bytes).decode()} if float32_bytes else {}


def token_labels(labels: Iterable[str], scores: Iterable[float]) -> Json:
    return {f"token_{key}": values for key, values in ranking(labels, scores).items()}


def conversation(entry: Json) -> list[Json]:
    """A plain text is what a user says."""
    return [dict(message) for message in entry.get("messages") or [{"role": "user", "content": entry["text"]}]]


def text_or_pair(entry: Json) -> Any:
    """An input as tokenizers take it: a string, or a tuple of two."""
    return (entry["text"], entry["pair"]) if "pair" in entry else entry["text"]
