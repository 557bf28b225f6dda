"""What went wrong, as a status and a message: what failed, why, and what to do."""

from __future__ import annotations

import importlib
import re
import shlex
import sys
import traceback
from collections.abc import Sequence
from types import ModuleType

# These libraries report a failed allocation as any other error.
ALLOCATION_FAILED = re.compile(
    r"can(?:'t|not) allocate memory|out of memory|bad_alloc|failed to allocate", re.IGNORECASE
)
NAMES_SHOWN = 6


class Refusal(Exception):
    def __init__(self, status: str, *lines: str) -> None:
        super().__init__("\n  ".join(line for line in lines if line))
        self.status = status


def failed(what: str, cause: str = "", advice: str = "") -> Refusal:
    return Refusal("failed", what, cause, advice)


def unsupported(what: str, cause: str = "", advice: str = "") -> Refusal:
    return Refusal("unsupported", what, cause, advice)


def list_some(names: Sequence[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def need(module: str, install: str = "") -> ModuleType:
    """Imports a library. `install` names the packages for pip, where they aren't the module's own."""
    library = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != library:
            raise
    raise unsupported(
        f"{sys.executable} has no {library}",
        f"Install it with: {shlex.quote(sys.executable)} -m pip install {install or library}",
        "Or name another interpreter with --python.",
    )


def as_refusal(error: Exception) -> Refusal:
    """Leaves the traceback of an error that we didn't foresee in the log."""
    if isinstance(error, Refusal):
        return error
    traceback.print_exception(type(error), error, error.__traceback__)
    words = f"{type(error).__name__}: {str(error).strip()}".rstrip(": ")
    if isinstance(error, MemoryError) or ALLOCATION_FAILED.search(words):
        return Refusal("out_of_memory", "an allocation failed", words, "Lower --batch, or free some memory.")
    if isinstance(error, ImportError):
        advice = f"Install what it names with: {shlex.quote(sys.executable)} -m pip install PACKAGE"
        return unsupported(words, advice, "Or name another interpreter with --python.")
    return failed(words)
