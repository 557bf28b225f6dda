"""Looks at the main thread's stack on a timer, for --profile.

Python runs a signal's handler between two bytecodes, so a long call of native code delays it. Each look therefore
stands for all the time since the last, which charges that call to the function that made it.
"""

from __future__ import annotations

import gc
import os
import resource
import signal
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter_ns, process_time_ns, thread_time_ns
from types import FrameType

from .channel import Json
from .stacks import Place, Stacks, blame

INTERVAL_S = 0.004
LOAD_STAGES = ("config", "tokenizer", "checkpoint", "prepare")
MOST_FUNCTIONS = 5000
ITSELF = ("(the sampler)", "(the sampler)", "")
PAGE_BYTES = resource.getpagesize()


def span(name: str, start: int, end: int) -> Json:
    return {"name": name, "start_ns": start, "ns": end - start}


class Counters:
    """What this process has used since it began. Reading them is left out."""

    def __init__(self) -> None:
        self._looked_bytes = 0
        self._files = {}
        for name in ("io", "statm"):
            try:
                self._files[name] = os.open(f"/proc/self/{name}", os.O_RDONLY)
            except OSError:
                continue

    def read(self) -> dict[str, int]:
        used = resource.getrusage(resource.RUSAGE_SELF)
        counts = {"cpu_ns": process_time_ns(), "minor_faults": used.ru_minflt, "major_faults": used.ru_majflt}
        for name, descriptor in self._files.items():
            text = os.pread(descriptor, 512, 0)
            words = text.split()
            if name == "io":
                counts.update(read_bytes=int(words[1]) - self._looked_bytes, disk_bytes=int(words[9]))
            else:
                counts["rss_gained_bytes"] = int(words[1]) * PAGE_BYTES
            self._looked_bytes += len(text)
        return counts


class Sampler:
    def __init__(self) -> None:
        self.stage_spans: list[Json] = []
        self.function_spans: list[Json] = []
        self._stacks = Stacks()
        self._counters = Counters()
        self._counts = self._counters.read()
        self._usage: dict[str, Counter[str]] = defaultdict(Counter, startup=Counter(self._counts))
        self._times: dict[str, Counter[tuple[str, str, str]]] = defaultdict(Counter)
        self._open: list[tuple[Place, int]] = []  # The last stack, outermost first, and since when each was on it.
        self._stage: str | None = None
        self._last = 0
        self._busy = False

    @contextmanager
    def during(self, stage: str | None) -> Iterator[None]:
        """Within another, it takes that one's place. What happens during None counts nowhere."""
        outer, start = self._stage, perf_counter_ns()
        self._switch(stage)
        try:
            yield
        finally:
            end = perf_counter_ns()
            self._switch(outer)
        if stage not in (None, "startup", "inference"):
            self.stage_spans.append(span(str(stage), start, end))

    def costs(self) -> Iterator[Json]:
        for stage, usage in self._usage.items():
            functions = [
                {"package": package, "name": name, "ns": ns, **({"activity": activity} if activity else {})}
                for (package, name, activity), ns in self._times[stage].most_common(MOST_FUNCTIONS)
            ]
            yield {"stage": stage, "functions": functions, **({} if stage == "inference" else {"usage": usage})}

    def _switch(self, stage: str | None) -> None:
        self._busy = True
        signal.setitimer(signal.ITIMER_REAL, 0)
        self._draw([])
        self._charge(self._stage)
        self._stage, self._last = stage, perf_counter_ns()
        if stage:
            signal.signal(signal.SIGALRM, self._look)
            signal.siginterrupt(signal.SIGALRM, False)  # Or a read in native code would fail with EINTR.
            signal.setitimer(signal.ITIMER_REAL, INTERVAL_S, INTERVAL_S)
        self._busy = False

    def _look(self, _number: int, frame: FrameType | None) -> None:
        if self._busy or not self._stage:
            return
        self._busy = True
        # A collection that happens to fall due here is the program's.
        collecting = gc.isenabled()
        gc.disable()
        try:
            now, used = perf_counter_ns(), thread_time_ns()
            stack = self._stacks.of(frame)
            # As `Stages.imports_as_startup` has it.
            late_import = self._stage in LOAD_STAGES and any(place.is_import for place in stack)
            stage = "startup" if late_import else self._stage
            self._draw(stack)
            if stage != "inference":
                self._charge(stage)
            culprit = blame(stack)
            # Nor is a wait ours: for the disk, a CPU or the interpreter's lock, the program would have waited too.
            used, end = thread_time_ns() - used, perf_counter_ns()
            own = min(used, end - now)
            self._times[stage][ITSELF] += own
            self._times[stage][culprit] += end - self._last - own
            self._last = end
        finally:
            if collecting:
                gc.enable()
            self._busy = False

    def _charge(self, stage: str | None) -> None:
        before, self._counts = self._counts, self._counters.read()
        if stage:
            self._usage[stage].update({name: count - before[name] for name, count in self._counts.items()})

    def _draw(self, stack: list[Place]) -> None:
        """Ends the spans of what has left the stack, and begins those of what is new on it."""
        shown = [place for place in stack if not place.is_plumbing]
        kept = 0
        while kept < min(len(shown), len(self._open)) and self._open[kept][0] is shown[kept]:
            kept += 1
        self.function_spans += (span(place.name, since, self._last) for place, since in self._open[kept:])
        self._open[kept:] = ((place, self._last) for place in shown[kept:])
