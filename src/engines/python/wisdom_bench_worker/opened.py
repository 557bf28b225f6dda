"""Lists the files that this process reads, for --cache all-cold. Those that it maps are seen from outside."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from .channel import Json


def watch_opened() -> set[str] | None:
    """The set grows from now on. There is none unless this is the untimed process that is asked for them."""
    if os.environ.pop("WISDOM_BENCH_LIST_OPENED", "") != "1":
        return None
    paths: set[str] = set()

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int) and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            paths.add(os.fsdecode(arguments[0]))

    sys.addaudithook(hear)
    return paths


def list_opened(paths: set[str], request: Json) -> list[str]:
    """With the modules that were imported before the watch began, and without the request's inputs."""
    # Not through getattr, at which a lazy module would import more.
    cached = {vars(module).get("__cached__") for module in list(sys.modules.values()) if type(module) is ModuleType}
    inputs = {entry.get("path") for batch in request.get("batches", []) for entry in batch}
    return sorted(str(Path(path).absolute()) for path in (paths | cached) - inputs if isinstance(path, str))
