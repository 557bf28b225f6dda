"""Obeys a `profile` request: calls the model under its runtime's profiler, and sends all that was learnt."""

from __future__ import annotations

import re
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from time import perf_counter_ns, time_ns
from typing import Any

from .channel import Channel, Json
from .model import Model, Step
from .sampler import Sampler, span

MOST_SPANS_IN_MESSAGE = 10_000
FUNCTION_SCOPE = 0  # Of at::RecordScope.
EXPORTED_NODE = re.compile(r"/(.+)/[^/]+")  # As PyTorch names it for ONNX: /encoder/layer.0/output/dense/MatMul
CONVERTED_NODE = re.compile(r"__module\.([^/]+)/")  # As OpenVINO converts it: __module.encoder.layer.0/aten::add/Add

Spans = dict[str, list[Json]]  # By kind.


@contextmanager
def watching_parts(model: Model, spans: list[Json]) -> Iterator[None]:
    def watching(name: str, step: Step) -> Step:
        def watched(value: Any) -> Any:
            start = perf_counter_ns()
            result = step(value)
            spans.append(span(name, start, perf_counter_ns()))
            return result

        return watched

    if model.parts:
        seen: list[tuple[str, int, int]] = []
        model.parts.spans = seen
        yield
        model.parts.spans = None
        spans += (span(*part) for part in seen)
        return
    steps = getattr(model, "steps", {})
    model.steps = {name: watching(name, step) for name, step in steps.items()}
    try:
        yield
    finally:
        model.steps = steps


@contextmanager
def watching_modules(torch: Any, spans: list[Json]) -> Iterator[None]:
    """A layer is a module, under the name that it has in the module that called it, else under its class."""
    thread = threading.get_ident()
    members: dict[Any, dict[Any, str]] = {}
    entered: list[tuple[Any, int]] = []
    left: list[tuple[Any, Any, int, int]] = []

    def enter(module: Any, _arguments: Any) -> None:
        if threading.get_ident() == thread:
            entered.append((module, perf_counter_ns()))

    def leave(module: Any, _arguments: Any, _output: Any) -> None:
        end = perf_counter_ns()
        while entered and threading.get_ident() == thread:
            last, start = entered.pop()
            if last is module:  # One that raised was never left.
                left.append((entered[-1][0] if entered else None, module, start, end))
                return

    hooks = torch.nn.modules.module
    with hooks.register_module_forward_pre_hook(enter), hooks.register_module_forward_hook(leave):
        yield
    for caller, module, start, end in left:
        if caller not in members:
            members[caller] = {} if caller is None else {member: name for name, member in caller.named_modules()}
        spans.append(span(members[caller].get(module) or type(module).__name__, start, end))


@contextmanager
def watching_operators(torch: Any, spans: list[Json]) -> Iterator[None]:
    with torch.autograd.profiler.profile(use_kineto=True) as profiler:
        yield
    offset = perf_counter_ns() - time_ns()  # Its clock is the calendar's.
    events = [event for event in profiler.kineto_results.events() if event.scope() == FUNCTION_SCOPE]
    threads = Counter(event.start_thread_id() for event in events)
    busiest = max(threads, key=threads.__getitem__, default=None)
    for event in events:
        if event.start_thread_id() == busiest:
            in_ns = hasattr(event, "start_ns")
            start = offset + (event.start_ns() if in_ns else 1000 * event.start_us())
            took = event.duration_ns() if in_ns else 1000 * event.duration_us()
            spans.append(span(event.name(), start, start + max(took, 0)))


@contextmanager
def watching_nodes(model: Model, spans: Spans, earlier_calls: int, calls: int) -> Iterator[None]:
    """The runtime gives only means, so these spans have no start."""
    before = {name: ns for name, _, ns in model.node_times()}
    yield
    for name, operator, mean in model.node_times():
        total = mean * (earlier_calls + calls) - before[name] * earlier_calls
        if total > 0:
            spans["operator"].append({"name": operator, "ns": total, "count": calls})
            if layer := EXPORTED_NODE.match(name) or CONVERTED_NODE.match(name):
                spans["layer"].append({"name": layer[1], "ns": total, "count": calls})


def profile(channel: Channel, model: Model, sampler: Sampler, request: Json, earlier_calls: int) -> Json:
    """The body of the `done` message."""
    jobs = [model.ready(batch) for batch in request["batches"]]
    spans: Spans = defaultdict(list)
    with ExitStack() as watches:
        watches.enter_context(watching_nodes(model, spans, earlier_calls, len(jobs) * request["passes"]))
        if torch := sys.modules.get("torch"):
            watches.enter_context(watching_modules(torch, spans["layer"]))
            watches.enter_context(watching_operators(torch, spans["operator"]))
        watches.enter_context(watching_parts(model, spans["part"]))
        with sampler.during("inference"):
            model.infer(channel, jobs, request["passes"], False)

    for costs in sampler.costs():
        channel.send("costs", **costs)
    for kind, entries in {**spans, "stage": sampler.stage_spans, "function": sampler.function_spans}.items():
        for first in range(0, len(entries), MOST_SPANS_IN_MESSAGE):
            channel.send("spans", kind=kind, spans=entries[first : first + MOST_SPANS_IN_MESSAGE])
    return {} if spans["part"] else {"notes": ["Calls that overlap have no layers or operators: leave out --requests."]}
