"""What a back end provides, and the loop that times a loaded model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from time import perf_counter_ns, thread_time_ns
from typing import Any

from .channel import Channel, Json
from .cpu_clock import cpu_clock
from .generation_clock import GenerationClock
from .gpu import Gpu
from .part_clock import PartClock
from .request import Request
from .stages import Stages

# Sending wakes the front end, so it is rare; yet an interrupt should lose little.
MOST_SAMPLES_IN_CHUNK = 4096
LONGEST_CHUNK_NS = 10**9

Batch = list[Json]
Step = Callable[[Any], Any]
# Times the tokenizer stage, in which it either calls the function or restores what another process built.
ObtainTokenizer = Callable[[Callable[[], Any]], Any]


class Model(ABC):
    info: Json
    steps: dict[str, Step]  # One call of the model, by part. Each takes the result of the one before.
    clock: GenerationClock | None = None  # If it generates.
    gpu: Gpu | None = None
    parts: PartClock | None = None  # Where its one step is a library's call, which has the parts inside it.
    fetch: Step | None = None  # Gives the first step its value anew for each call, before the clock starts.
    _fetching_ns = 0

    @abstractmethod
    def ready(self, batch: Batch) -> Any:
        """What the first step takes. It is made before the clock starts."""

    @abstractmethod
    def answers(self, job: Any, result: Any) -> list[Json]:
        """From what `ready` and the last step gave. It isn't timed."""

    def node_times(self) -> list[tuple[str, str, int]]:
        """Where the runtime counts for itself: each node's name, operator and mean nanoseconds over all calls."""
        return []

    def infer(self, channel: Channel, jobs: Sequence[Any], passes: int, answers: bool) -> None:
        steps = list(self.steps.values())
        chunk: list[list[int]] = []
        generated: list[tuple[int, dict[str, int]]] = []
        for number in range(passes):
            for job in jobs:
                if not chunk:
                    self._fetching_ns = 0
                    cpu_clock.start()
                value = self._fetched(job) if self.fetch else job
                marks = [perf_counter_ns()]
                for step in steps:
                    value = step(value)
                    marks.append(perf_counter_ns())
                chunk.append(self.parts.split(*marks) if self.parts else marks)
                if self.clock:
                    generated.append(self.clock.take(marks[0]))
                if answers and number == 0:
                    for answer in self.answers(job, value):
                        channel.send("answer", **answer)
                if len(chunk) == MOST_SAMPLES_IN_CHUNK or marks[-1] - chunk[0][0] > LONGEST_CHUNK_NS:
                    self._send_samples(channel, chunk, generated)
                    chunk, generated = [], []
        if chunk:
            self._send_samples(channel, chunk, generated)

    def _fetched(self, job: Any) -> Any:
        start = thread_time_ns()
        value = self.fetch(job) if self.fetch else job
        self._fetching_ns += thread_time_ns() - start
        return value

    def _send_samples(
        self, channel: Channel, chunk: list[list[int]], generated: list[tuple[int, dict[str, int]]]
    ) -> None:
        cpu_time = max(cpu_clock.stop() - self._fetching_ns, 0)
        names = self.parts.NAMES if self.parts else self.steps
        parts = {name: [marks[at + 1] - marks[at] for marks in chunk] for at, name in enumerate(names)}
        body: Json = {"samples_ns": [marks[-1] - marks[0] for marks in chunk], "parts_ns": parts}
        for steps, times in generated:
            body.setdefault("steps", []).append(steps)
            for name, time in times.items():
                body.setdefault("generation_ns", {}).setdefault(name, []).append(time)
        channel.send("samples", cpu_time_ns=cpu_time, **body)


class Backend(ABC):
    """Making one does its imports."""

    versions: dict[str, str]

    @abstractmethod
    def load(self, request: Request, stages: Stages, obtain_tokenizer: ObtainTokenizer) -> Model: ...

    def build_tokenizer(self, request: Request) -> Any:
        """For --tokenizer-restore: the library's own object, as a server would pickle it."""
        raise NotImplementedError

    def token_ids(self, tokenizer: Any, texts: list[str]) -> list[list[int]]:
        raise NotImplementedError
