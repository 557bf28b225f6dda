"""Calls a compiled graph: one request at a time, or several in flight."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter_ns
from typing import Any

import numpy as np
import openvino

from .channel import Channel, Json
from .cpu_clock import cpu_clock
from .errors import failed, list_some, unsupported
from .model import MOST_SAMPLES_IN_CHUNK, Batch, Model
from .task import Array, Task, Tokens
from .tensors import OPEN, Port, make_batch, tensor_answers, want_shapes
from .text_model import TextModel, Texts
from .text_setup import TextSetup

TOKEN_INPUTS = {"input_ids": "ids", "attention_mask": "mask", "token_type_ids": "segments", "position_ids": "positions"}
POOLED = "sentence_embedding"
HEADS = {"logits", "pooler_output"}
EMBEDDINGS = (POOLED, "last_hidden_state", "token_embeddings")
# The queue runs dry at the end of a chunk, so chunks are long.
LONGEST_OVERLAPPED_CHUNK_NS = 30 * 10**9

Feed = list[Any]  # A value for each input of the graph.


def name_of(port: Any) -> str:
    """An exporter may leave several names on a tensor."""
    names = port.get_names()
    own = port.get_node().get_friendly_name()
    return str(next(iter(names & TOKEN_INPUTS.keys()), own if own in names or not names else port.get_any_name()))


def declared_ports(compiled: Any) -> list[Port]:
    def sizes(shape: Any) -> list[int] | None:
        return [size.get_length() if size.is_static else OPEN for size in shape] if shape.rank.is_static else None

    for port in compiled.inputs:
        # NumPy has no such type, and the library would take float16's bits for it.
        if port.get_element_type() in (openvino.Type.bf16, openvino.Type.string):
            raise unsupported(f'the input "{name_of(port)}" takes {port.get_element_type().get_type_name()}')
    return [
        Port(name_of(port), np.dtype(port.get_element_type().to_dtype()), sizes(port.get_partial_shape()))
        for port in compiled.inputs
    ]


def node_times(request: Any) -> list[tuple[str, str, int]]:
    nodes = request.profiling_info
    return [(node.node_name, node.node_type, round(node.real_time.total_seconds() * 1e9)) for node in nodes]


class RequestOutput:
    """See `Network`: this one reads one output of a request that has run."""

    def __init__(self, request: Any, index: int, pooled: bool, width: int | None) -> None:
        self._output, self._pooled = request.get_output_tensor(index).data, pooled
        if width is not None and not pooled and self._output.shape[-1] != width:
            cause = f"its output has rows of {self._output.shape[-1]}, where the config gives {width}"
            raise failed("the graph doesn't fit the task", cause, "Check --task, and that the graph has its head.")

    def hidden(self, tokens: Tokens) -> Array:
        if self._output.shape[:2] != tokens.ids.shape or self._output.ndim != 3:
            cause = f"its output has the shape {self._output.shape}, not a row for each token"
            raise failed("the graph doesn't fit the task", cause, "Check --task.")
        return self._output.astype(np.float32, copy=False)

    def embedded(self, tokens: Tokens) -> Array | None:
        return self._output.astype(np.float32) if self._pooled else None

    def weighted_sums(self, tokens: Tokens, weights: Array) -> Array:
        return np.einsum("bst,btw->bsw", weights, self.hidden(tokens))

    def logits(self, tokens: Tokens) -> Array:
        return self._output.astype(np.float32)

    def logits_at(self, tokens: Tokens, positions: Array) -> Array:
        return self.hidden(tokens)[np.arange(len(positions))[:, None], positions]


class TextGraph(TextModel):
    def __init__(self, compiled: Any, setup: TextSetup, task: Task, info: Json) -> None:
        self._ports = declared_ports(compiled)
        task.fixed_length = max([0, *(port.shape[1] for port in self._ports if port.shape and len(port.shape) == 2)])
        if task.fixed_length:
            task.limit = min(task.limit, task.fixed_length)
            setup.request.notes.append(
                f"The graph takes exactly {task.fixed_length} tokens, so each input is padded to that."
            )
        super().__init__(task, None, info)
        names = [port.get_names() for port in compiled.outputs]
        wanted = EMBEDDINGS if setup.task == "embedding" else ("logits",)
        self._index = next((at for name in wanted for at, own in enumerate(names) if name in own), 0)
        one_row = compiled.outputs[self._index].get_partial_shape().rank == 2 and not names[self._index] & HEADS
        self._pooled = setup.task == "embedding" and (POOLED in names[self._index] or one_row)
        if self._index:
            setup.request.corrections.append("the graph's output is taken by its name")
        self._first_position = setup.first_position()
        self._segments = any(port.name == "token_type_ids" for port in self._ports)
        if others := [port.name for port in self._ports if port.name not in TOKEN_INPUTS]:
            raise unsupported(f"the graph takes {list_some(others)}", f"text gives only {', '.join(TOKEN_INPUTS)}")
        self._masks = any(port.name == "attention_mask" for port in self._ports)
        self._request = compiled.create_infer_request()

    def _forward(self, tokens: Tokens) -> tuple[Tokens, Any]:
        self._request.infer(self._feed(tokens), share_inputs=True, share_outputs=True)
        return tokens, self._read(self._request, tokens)

    def _read(self, request: Any, tokens: Tokens) -> Any:
        return self.task.forward(RequestOutput(request, self._index, self._pooled, self.task.output_width), tokens)

    def _values(self, port: Port, tokens: Tokens) -> Array:
        if port.name == "position_ids":
            return np.indices(tokens.ids.shape)[1] + self._first_position
        return getattr(tokens, TOKEN_INPUTS[port.name])

    def _feed(self, tokens: Tokens) -> Feed:
        self.task.check_ids(tokens, self._segments)  # The runtime would take zeros for a row that isn't there.
        if not self._masks and not tokens.mask.all():
            raise unsupported(
                "cannot pad this batch", "the graph takes no attention_mask", "Use --batch 1 or --length."
            )
        return [self._values(port, tokens).astype(port.dtype, copy=False) for port in self._ports]

    def node_times(self) -> list[tuple[str, str, int]]:
        return node_times(self._request)

    def begin(self, job: Texts) -> tuple[Feed, Tokens]:
        tokens = self.tokenize(job)
        return self._feed(tokens), tokens

    def finish(self, request: Any, tokens: Tokens) -> Any:
        return self.decode((tokens, self._read(request, tokens)))


@dataclass
class TensorBatch:
    feed: Feed
    count: int


class TensorGraph(Model):
    def __init__(self, compiled: Any, settings: Json, info: Json) -> None:
        self.info = info
        self.steps = {"forward": self._forward}
        self._ports = want_shapes(declared_ports(compiled), settings)
        self._request = compiled.create_infer_request()

    def ready(self, batch: Batch) -> TensorBatch:
        return TensorBatch([openvino.Tensor(values) for values in make_batch(batch, self._ports)], len(batch))

    def _forward(self, job: TensorBatch) -> Any:
        self._request.infer(job.feed, share_inputs=True, share_outputs=True)
        return self._request

    def node_times(self) -> list[tuple[str, str, int]]:
        return node_times(self._request)

    def begin(self, job: TensorBatch) -> tuple[Feed, None]:
        return job.feed, None

    def finish(self, request: Any, _state: None) -> Any:
        return request

    def answers(self, job: TensorBatch, result: Any) -> list[Json]:
        return tensor_answers([tensor.data for tensor in result.output_tensors], job.count)


class Overlapped(Model):
    """A call lasts from when a request is free for it until its answer is decoded."""

    def __init__(self, graph: TextGraph | TensorGraph, compiled: Any, requests: int) -> None:
        self.info = graph.info
        self._graph: Any = graph
        self._queue = openvino.AsyncInferQueue(compiled, requests)
        self._queue.set_callback(self._finish)
        self._ends: dict[int, int] = {}
        self._results: dict[int, Any] = {}
        self._errors: list[Exception] = []

    def ready(self, batch: Batch) -> Any:
        return self._graph.ready(batch)

    def answers(self, job: Any, result: Any) -> list[Json]:
        """A request's outputs last only until its next call, and a tokenizer is for one thread."""
        return list(result if isinstance(self._graph, TensorGraph) else self._graph.answers(job, result))

    def infer(self, channel: Channel, jobs: Sequence[Any], passes: int, answers: bool) -> None:
        starts: dict[int, int] = {}
        calls = passes * len(jobs)
        for call in range(calls):
            job = jobs[call % len(jobs)]
            self._queue.get_idle_request_id()
            if not starts:
                cpu_clock.start()
            starts[call] = perf_counter_ns()
            feed, state = self._graph.begin(job)
            self._queue.start_async(feed, (call, job, state, answers and call < len(jobs), feed), share_inputs=True)
            long = starts[call] - next(iter(starts.values())) > LONGEST_OVERLAPPED_CHUNK_NS
            if long or len(starts) == 16 * MOST_SAMPLES_IN_CHUNK or call == calls - 1 or self._errors:
                self._drain(channel, jobs, starts)

    def _finish(self, request: Any, call_data: tuple[int, Any, Any, bool, Feed]) -> None:
        """Runs on one of OpenVINO's threads."""
        call, job, state, answered, _kept_alive = call_data
        try:
            result = self._graph.finish(request, state)
            self._ends[call] = perf_counter_ns()
            if answered:
                is_tensors = isinstance(self._graph, TensorGraph)
                self._results[call] = self._graph.answers(job, result) if is_tensors else result
        except Exception as error:
            self._errors.append(error)

    def _drain(self, channel: Channel, jobs: Sequence[Any], starts: dict[int, int]) -> None:
        self._queue.wait_all()
        cpu_time = cpu_clock.stop()
        if self._errors:
            raise self._errors.pop()
        for call in sorted(self._results):
            for answer in self.answers(jobs[call], self._results[call]):
                channel.send("answer", **answer)
        samples = [self._ends[call] - start for call, start in starts.items()]
        elapsed = max(self._ends.values()) - min(starts.values())
        channel.send("samples", samples_ns=samples, elapsed_ns=elapsed, cpu_time_ns=cpu_time)
        for times in (starts, self._ends, self._results):
            times.clear()
