"""The inputs and the answer of a graph that takes tensors, as docs/worker-protocol.md has them."""

from __future__ import annotations

import base64
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .channel import Json, vector
from .errors import failed, list_some
from .model import Batch
from .seeded import seeded_bits
from .task import Array

OPEN = -1
MOST_VALUES = 4096  # Of each output, in an input's answer.


@dataclass
class Port:
    """An input of the graph."""

    name: str
    dtype: Any
    shape: list[int] | None  # None where not even the number of dimensions is known.


def check_names(names: Any, ports: list[Port]) -> None:
    known = [port.name for port in ports]
    for name in names:
        if name not in known:
            raise failed(f'the graph has no input "{name}"', f"it has {list_some(known)}")


def want_shapes(declared: list[Port], settings: Json) -> list[Port]:
    """The same inputs, with the shapes for a batch of one."""
    given = {}
    for entry in settings.get("shape", []):
        name, _, sizes = entry.rpartition("=")
        given[name] = [int(size) for size in sizes.split("x") if size]
    check_names(given, declared)

    def wanted(port: Port) -> list[int] | None:
        if port.name in given:
            return given[port.name]
        if port.shape and port.shape[0] in (OPEN, settings["batch"]):
            return [1, *port.shape[1:]]
        return port.shape

    return [Port(port.name, port.dtype, wanted(port)) for port in declared]


def seed(port: Port, number: int) -> Array:
    if port.shape is None or OPEN in port.shape:
        shape = "unknown" if port.shape is None else "x".join("?" if size == OPEN else str(size) for size in port.shape)
        advice = f"Give it with --shape {port.name}=SIZES, or a file with --input {port.name}=FILE."
        raise failed(f'the shape of the input "{port.name}" is {shape}', advice=advice)
    bits = seeded_bits(number, math.prod(port.shape)).reshape(port.shape)
    if port.dtype.kind == "f":
        return np.asarray((bits >> np.uint64(40)) / 2**24, port.dtype)
    if port.dtype in (np.uint8, np.int8):
        return np.asarray(bits >> np.uint64(56 if port.dtype == np.uint8 else 57), port.dtype)
    return np.ones(port.shape, port.dtype)


def lay_out_image(pixels: Array, port: Port) -> Array:
    """From [height, width, 3]."""
    sizes = ([OPEN] * 3 + (port.shape or []))[-3:]
    channels_last = sizes[0] not in (1, 3) and sizes[2] in (1, 3)
    channels, *extent = [sizes[2], *sizes[:2]] if channels_last else sizes
    for axis, fixed in enumerate(extent):
        if fixed != OPEN:
            pixels = pixels.take((2 * np.arange(fixed) + 1) * pixels.shape[axis] // (2 * fixed), axis)
    if channels == 1:
        pixels = ((pixels * np.array([299, 587, 114])).sum(2, keepdims=True) + 500) // 1000
    if port.dtype.kind == "f":
        pixels = pixels.astype(np.float32) / np.float32(255)
    pixels = pixels if channels_last else pixels.transpose(2, 0, 1)
    return pixels[None] if port.shape is None else pixels


def fit(tensor: Json, port: Port) -> Array:
    values = np.frombuffer(base64.b64decode(tensor["data"]), tensor["dtype"]).reshape(tensor["shape"])
    if tensor.get("image"):
        values = lay_out_image(values, port)
    given, values = values, values.astype(port.dtype)
    if port.dtype.kind != "f" and not np.array_equal(given, values):
        raise failed(
            f'cannot feed the input "{port.name}"', f"it takes {port.dtype}, which cannot hold the file's values"
        )
    if port.shape is None:
        return values
    if OPEN not in port.shape and values.size == math.prod(port.shape):
        return values.reshape(port.shape)
    return values.reshape((1,) * (len(port.shape) - values.ndim) + values.shape)


def make_batch(batch: Batch, ports: list[Port]) -> list[Array]:
    """A value for each input of the graph."""
    inputs = [entry.get("tensors", {}) for entry in batch]
    for given in inputs:
        check_names(given, ports)
    joined = []
    for number, port in enumerate(ports):
        seeded = None if all(port.name in given for given in inputs) else seed(port, number)
        values: list[Array] = [fit(given[port.name], port) if port.name in given else seeded for given in inputs]
        if len({value.shape[1:] for value in values}) > 1:
            raise failed(
                f'the tensors for "{port.name}" differ in shape, so they make no batch', advice="Use --batch 1."
            )
        joined.append(np.array(np.concatenate(values) if values[0].ndim else values[0], order="C"))
    return joined


def tensor_answers(outputs: list[Array], batch_size: int) -> list[Json]:
    shares = [
        output.reshape(batch_size, output.size // batch_size)[:, :MOST_VALUES]
        for output in outputs
        if output.dtype.kind in "biuf" and (batch_size == 1 or (output.ndim > 0 and len(output) % batch_size == 0))
    ]
    rows = np.concatenate([np.zeros((batch_size, 0)), *shares], axis=1).astype("<f4")
    return [{"output": vector(row.tobytes())} for row in rows]
