"""Compiles a graph for the CPU, and checks that it computes as was asked."""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

from .errors import unsupported
from .request import Request

# Left to itself, OpenVINO computes in bf16 on a CPU that has it.
HINTS = {"fp32": "f32", "bf16": "bf16", "fp16": "f16", "int8": "f32"}
SMALL_INTEGERS = ("i8", "u8", "i4", "u4")
QUANTISED_SHARE = 0.05  # Far below half, since a text model's embeddings usually stay floats.
MATRIX_LAYERS = ("FullyConnected", "Convolution", "Deconvolution", "MatMul")


def count_weights(graph: Any) -> Counter[str]:
    """Elements by type, leaving out the integers that are shapes and indices."""
    counts: Counter[str] = Counter()
    for node in graph.get_ops():
        if node.get_type_name() == "Constant":
            kind = node.get_output_element_type(0)
            if kind.is_real() or kind.get_type_name() in SMALL_INTEGERS:
                counts[kind.get_type_name()] += math.prod(node.get_output_shape(0))
    return counts


def compile_graph(core: Any, graph: Any, request: Request) -> Any:
    settings = request.settings
    options = {
        "PERFORMANCE_HINT": "THROUGHPUT" if "requests" in settings else "LATENCY",
        "INFERENCE_PRECISION_HINT": HINTS[settings["precision"]],
        "INFERENCE_NUM_THREADS": settings["threads"],
        "ENABLE_HYPER_THREADING": True,  # Otherwise it quietly takes fewer threads than it is given.
    }
    if "requests" in settings:
        options["PERFORMANCE_HINT_NUM_REQUESTS"] = str(settings["requests"])
    if request.replicas:
        options["ENABLE_CPU_PINNING"] = False  # Or each replica would choose the same cores.
    if request.profiled:
        options["PERF_COUNT"] = True
    return core.compile_model(graph, "CPU", options)


def check_precision(compiled: Any, weights: Counter[str], request: Request) -> str:
    """What really runs: a quantised graph stays int8 under the default precision."""
    precision = request.settings["precision"]
    what = f"cannot compute {request.path('weights').name} in {precision}"
    if compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name() != HINTS[precision]:
        raise unsupported(what, "OpenVINO doesn't offer that on this CPU")

    details = (node.get_rt_info() for node in compiled.get_runtime_model().get_ops())
    layers = [
        info["runtimePrecision"].astype(str) for info in details if info["layerType"].astype(str) in MATRIX_LAYERS
    ]
    in_int8 = sum(kind in SMALL_INTEGERS for kind in layers)
    quantised = sum(weights[kind] for kind in SMALL_INTEGERS) > QUANTISED_SHARE * sum(weights.values())
    if in_int8 and HINTS[precision] == "f32":
        request.notes.append(f"{in_int8} of {len(layers)} matrix layers compute in int8, and the rest in fp32.")
        return "int8"
    if in_int8:
        raise unsupported(what, "the graph is quantised", "Use --precision int8.")
    if precision == "int8":
        cause = "OpenVINO would compute with its weights as floats" if quantised else "the graph isn't quantised"
        raise unsupported(what, cause, "Quantise it statically first, as NNCF does.")
    if layers and HINTS[precision] not in layers:
        raise unsupported(what, f"OpenVINO would compute its layers in {layers[0]}")
    if quantised:
        request.notes.append(f"The graph is quantised, but OpenVINO computes with its rounded weights in {precision}.")
    elif weights and (stored := weights.most_common(1)[0][0]) not in ("f32", HINTS[precision]):
        request.notes.append(f"The graph stores its weights as {stored}, and computes in {precision}.")
    return str(precision)


def describe_threads(compiled: Any, request: Request) -> None:
    threads, asked = compiled.get_property("INFERENCE_NUM_THREADS"), request.settings["threads"]
    if threads != asked:
        request.warnings.append(f"OpenVINO took {threads} of the {asked} threads that it was given.")
    if "requests" in request.settings:
        request.notes.append(
            f"Throughput mode, with {request.settings['requests']} requests in flight on "
            f"{compiled.get_property('NUM_STREAMS')} streams: a latency includes its wait for a stream, "
            "and the rate comes from the elapsed time."
        )
