"""The processor time of this process's threads, and of the processes that it started.

The kernel's sum for a process lags by up to a tick for each other thread that is running, which is longer than many
calls. Asking for a thread's own time brings it up to date.
"""

from __future__ import annotations

import os
import resource
from contextlib import suppress
from pathlib import Path
from time import clock_gettime_ns, process_time_ns


def _threads_of(process: int) -> list[int]:
    try:
        return [int(entry.name) for entry in Path(f"/proc/{process}/task").iterdir()]
    except OSError:
        return []


def _read(clock: int) -> int:
    try:
        return clock_gettime_ns(clock)
    except OSError:  # It has ended.
        return 0


def _children_of(process: int, threads: list[int]) -> list[int]:
    children: list[int] = []
    for thread in threads:
        with suppress(OSError):
            children += map(int, Path(f"/proc/{process}/task/{thread}/children").read_bytes().split())
    return children


def _trees_ns(processes: list[int]) -> int:
    """Of those and their descendants, with what they have waited for. This process's own tree is left out."""
    total = 0
    for process in set(processes) - {os.getpid()}:
        with suppress(OSError):
            ticks = sum(map(int, Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].split()[13:15]))
            total += ticks * 10**9 // os.sysconf("SC_CLK_TCK") + _read(~process << 3 | 2)
            total += _trees_ns(_children_of(process, _threads_of(process)))
    return total


class CpuClock:
    """What is slow to find out is found out before `start` reads the clock, or after `stop` has."""

    def __init__(self) -> None:
        self._threads: list[int] = []
        self._others = self._own = 0
        self._keeper = int(os.environ.get("WISDOM_BENCH_KEEPER", "0"))

    def start(self) -> None:
        self._others = self._others_ns()
        self._own = self._own_ns()

    def stop(self) -> int:
        used = self._own_ns() - self._own
        self._threads = _threads_of(os.getpid())
        return used + max(self._others_ns() - self._others, 0)

    def _own_ns(self) -> int:
        for thread in self._threads:
            _read(~thread << 3 | 6)  # How Linux names a thread's clock; with 2, a process's.
        return process_time_ns()

    def _others_ns(self) -> int:
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        total = round((ended.ru_utime + ended.ru_stime) * 1e9)
        # What has detached from us is now the keeper's child.
        others = _children_of(self._keeper, [self._keeper])
        with suppress(ChildProcessError):
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            others += _children_of(os.getpid(), _threads_of(os.getpid()))
        return total + _trees_ns(others)


cpu_clock = CpuClock()
