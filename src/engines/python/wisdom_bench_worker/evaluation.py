"""Finishes, inside the timer, whatever a script's result would only compute once it is read."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from typing import Any

PLAIN = frozenset([str, float, int, bool, bytes, type(None)])


def evaluated(value: Any) -> Any:
    """A list or dict that begins with a plain value is taken to hold no other kind, which keeps this cheap."""
    kind = type(value)
    if kind in PLAIN:
        return value
    if kind is list or kind is tuple:
        return value if not value or type(value[0]) in PLAIN else kind([evaluated(inner) for inner in value])
    if kind is dict:
        plain = type(next(iter(value.values()), None)) in PLAIN
        return value if plain else {key: evaluated(inner) for key, inner in value.items()}
    return evaluated_object(value)


def evaluated_object(value: Any) -> Any:
    numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
    if numpy and isinstance(value, (numpy.ndarray, numpy.generic)) and value.dtype != object:
        return value
    if torch and isinstance(value, torch.Tensor):
        return value.cpu()
    if isinstance(value, (str, int, float)):
        return value
    if hasattr(value, "block_until_ready"):  # JAX's.
        return value.block_until_ready()
    if hasattr(value, "tolist"):
        return evaluated(value.tolist())
    if hasattr(value, "add_done_callback"):  # A future.
        return evaluated(value.result())
    if hasattr(value, "successful"):  # A pool's.
        return evaluated(value.get())
    if isinstance(value, Mapping):
        return {key: evaluated(value[key]) for key in value}
    if isinstance(value, Iterable) or (hasattr(value, "__getitem__") and hasattr(value, "__len__")):
        return [evaluated(inner) for inner in value]
    return float(value) if hasattr(value, "__float__") else value
