"""The clocks of a load. Each nanosecond goes to one of: a stage, the imports, work that is only ours."""

from __future__ import annotations

import builtins
import importlib
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from time import perf_counter_ns
from typing import TYPE_CHECKING, Any

from .channel import Channel

if TYPE_CHECKING:
    from .sampler import Sampler


class Stages:
    def __init__(self, channel: Channel, sampler: Sampler | None = None) -> None:
        self.wait: Callable[[], None] = lambda: None  # For a GPU, whose work outlasts the call that starts it.
        self._sampler = sampler
        self._channel = channel
        self._set_aside_ns = 0
        self._imports_ns = 0
        self._stage: str | None = None
        self._watched_thread: int | None = None

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        """Within another stage, it takes its time out of that one."""
        outer, self._stage = self._stage, stage
        self._channel.send("stage", stage=stage)
        try:
            with self._sampled(stage):
                stop = self._start_clock()
                yield
                took = stop()
        finally:
            self._stage = outer
        self._report_imports()
        self._channel.send("stage_done", stage=stage, ns=took)
        if outer:
            self._set_aside_ns += took
            self._channel.send("stage", stage=outer)

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """A part of the stage around it, which is reported under its own name as well."""
        stop = self._start_clock()
        yield
        self._channel.send("step", name=name, ns=stop())

    def _start_clock(self) -> Callable[[], int]:
        def stop() -> int:
            self.wait()
            return perf_counter_ns() - start - (self._set_aside_ns - set_aside)

        self.wait()
        start, set_aside = perf_counter_ns(), self._set_aside_ns
        return stop

    def _sampled(self, stage: str | None) -> AbstractContextManager[None]:
        return self._sampler.during(stage) if self._sampler else nullcontext()

    @contextmanager
    def untimed(self) -> Iterator[None]:
        """For work that a deployment wouldn't do. It may stand inside a stage."""
        watched, self._watched_thread = self._watched_thread, None
        start = perf_counter_ns()
        try:
            with self._sampled(None):
                yield
        finally:
            self._watched_thread = watched
        self._channel.send("untimed", ns=perf_counter_ns() - start)
        self._set_aside_ns += perf_counter_ns() - start

    def leave_out(self, pid: int) -> None:
        """For a process that a deployment wouldn't have, so that its memory doesn't count."""
        self._channel.send("helper", pid=pid)

    @contextmanager
    def imports_as_startup(self) -> Iterator[None]:
        """Libraries import an architecture's code only once they know the model, in the middle of a stage."""
        hooks = [(builtins, "__import__"), (importlib, "import_module")]
        originals = [getattr(owner, name) for owner, name in hooks]
        wrappers = [self._watching(original) for original in originals]
        for (owner, name), wrapper in zip(hooks, wrappers):
            setattr(owner, name, wrapper)
        self._watched_thread = threading.get_ident()
        try:
            yield
        finally:
            self._watched_thread = None
            for (owner, name), wrapper, original in zip(hooks, wrappers, originals):
                if getattr(owner, name) is wrapper:
                    setattr(owner, name, original)
        self._report_imports()

    def _watching(self, load_module: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*arguments: Any, **options: Any) -> Any:
            thread = threading.get_ident()
            if thread != self._watched_thread:
                return load_module(*arguments, **options)
            self._watched_thread = None  # The imports within this one are part of it.
            start, modules = perf_counter_ns(), len(sys.modules)
            try:
                return load_module(*arguments, **options)
            finally:
                self._watched_thread = thread
                if len(sys.modules) > modules:
                    took = perf_counter_ns() - start
                    self._imports_ns += took
                    self._set_aside_ns += took

        return watched

    def _report_imports(self) -> None:
        if self._imports_ns:
            self._channel.send("imports", ns=self._imports_ns)
            self._imports_ns = 0
