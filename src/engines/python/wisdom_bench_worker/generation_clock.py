"""Times the steps of a model that generates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter_ns

from .errors import failed


class GenerationClock:
    """A script's `infer` gets one as `generation`. It waits for the device only where a reading needs that."""

    def __init__(self, wait_for_device: Callable[[], None], *, every_step: bool = False) -> None:
        """`every_step` is for a loop that may never wait by itself."""
        self._every_step = every_step
        self.output_tokens: list[int] | None = None
        self._wait = wait_for_device
        self._forget()

    @contextmanager
    def encoder(self) -> Iterator[None]:
        self.begin_encoder()
        yield
        self.end_encoder()

    def begin_encoder(self) -> None:
        self._wait()
        self._encoding = perf_counter_ns()

    def end_encoder(self) -> None:
        self._wait()
        self._encoded = perf_counter_ns()

    def step(self) -> None:
        """After each step of the decoder has chosen its tokens."""
        if self._every_step or not self._steps:
            self._wait()
        if not self._steps:
            self._first = perf_counter_ns()
        self._steps += 1
        self._last = perf_counter_ns()

    def finish(self) -> None:
        """Counts what the search does after its last step as the decoder's."""
        self._last = perf_counter_ns()

    def take(self, start: int) -> tuple[int, dict[str, int]]:
        """The steps and times of the call that began at `start`, as the protocol has them."""
        if not self._steps:
            raise failed("no step of the decoder was timed", advice="Call generation.step() after each one.")
        steps, times = self._steps, {"first_token": self._first - start, "last_token": self._last - start}
        if self._encoded:
            times.update(encoder=self._encoded - self._encoding, decoder=self._last - self._encoded)
        self._forget()
        return steps, times

    def _forget(self) -> None:
        self._encoding = self._encoded = self._first = self._last = self._steps = 0
