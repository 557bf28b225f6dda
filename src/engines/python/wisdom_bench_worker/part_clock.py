"""Times the parts of a call that a library makes by itself, by standing in for the methods that it calls."""

from __future__ import annotations

from time import perf_counter_ns
from types import GeneratorType
from typing import Any


class PartClock:
    """`decode` is all that the other two leave, so it holds the library's own work around them too."""

    NAMES = ("tokenize", "forward", "decode")

    def __init__(self) -> None:
        self.spans: list[tuple[str, int, int]] | None = None  # While they are wanted, for --profile.
        self._used = {"tokenize": 0, "forward": 0}

    def watch(self, owner: Any, method: str, part: str) -> None:
        call = getattr(owner, method)

        def timed(*arguments: Any, **options: Any) -> Any:
            start = perf_counter_ns()
            result = call(*arguments, **options)
            if type(result) is GeneratorType:
                result = iter(list(result))
            end = perf_counter_ns()
            self._used[part] += end - start
            if self.spans is not None:
                self.spans.append((part, start, end))
            return result

        setattr(owner, method, timed)

    def split(self, start: int, end: int) -> list[int]:
        """The moments at which the parts of that call would have begun and ended, had they come one by one."""
        used, self._used = self._used, dict.fromkeys(self._used, 0)
        return [start, start + used["tokenize"], start + used["tokenize"] + used["forward"], end]
