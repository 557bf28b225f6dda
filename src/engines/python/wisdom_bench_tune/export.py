"""Exports a network to ONNX in fp32, with PyTorch's own exporters."""

from __future__ import annotations

import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnx
import torch

from wisdom_bench_worker.errors import need

from . import runtimes
from .source import Source


def trace(source: Source, file: Path, dynamo: bool) -> None:
    names, example = source.network.names, tuple(source.probes[0].values())
    axes = {0: "batch", 1: "tokens"} if source.recipe.takes == "text" else {0: "batch"}
    if dynamo:
        need("onnxscript")
        options = {"dynamic_shapes": (tuple(dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for _ in names),)}
    else:
        per_token = source.recipe.task == "token-classification"
        sizes = {**dict.fromkeys(names, axes), "output": axes if per_token else {0: "batch"}}
        options = {"dynamic_axes": sizes, "opset_version": 17}  # type: ignore[dict-item]
    with tempfile.TemporaryDirectory(dir=file.parent) as folder:
        traced = str(Path(folder) / file.name)
        torch.onnx.export(
            source.network, example, traced, input_names=names, output_names=["output"], dynamo=dynamo, **options
        )
        runtimes.save_graph(onnx.load(traced), file)


def export(source: Source, folder: Path) -> None:
    arrays = {}
    with torch.no_grad():
        for number, probe in enumerate(source.probes):
            tensors = {**probe, "output": source.network(*probe.values())}
            arrays.update({f"{number} {name}": tensor.numpy() for name, tensor in tensors.items()})
    np.savez(folder / runtimes.PROBES, **arrays)
    # Runtimes know this form of attention, and fuse it.
    if hasattr(source.model, "set_attn_implementation"):
        source.model.set_attn_implementation("eager")
    graph = folder / runtimes.GRAPH
    run = runtimes.run_onnxruntime if find_spec("onnxruntime") or not find_spec("openvino") else runtimes.run_openvino
    try:
        trace(source, graph, dynamo=False)
        runtimes.check(run(graph), folder)
    except OSError:
        raise
    except Exception as error:
        # Tracing takes a fifth of the time, but keeps only the branches that its one batch took.
        print(f"Tracing failed: {error}", file=sys.stderr)
        trace(source, graph, dynamo=True)
        runtimes.check(run(graph), folder)
    source.save_tokenizer(folder)
    source.recipe.write(folder)
