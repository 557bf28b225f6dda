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
LACKED_LIBRARY = re.compile(r"requires the (\w+) library")  # In the words of transformers.
PACKAGES = {"pil": "pillow", "PIL": "pillow", "cv2": "opencv-python", "sklearn": "scikit-learn", "yaml": "pyyaml"}
NAMES_SHOWN = 6


class Refusal(Exception):
    def __init__(self, status: str, *lines: str) -> None:
        super().__init__("\n  ".join(line for line in lines if line))
        self.status = status
        self.lacks: str | None = None  # A package. Another interpreter may have it.
        self.final = False  # No other back end would do better.


def failed(what: str, cause: str = "", advice: str = "") -> Refusal:
    return Refusal("failed", what, cause, advice)


def unsupported(what: str, cause: str = "", advice: str = "") -> Refusal:
    return Refusal("unsupported", what, cause, advice)


def unsuited(what: str, cause: str = "", advice: str = "") -> Refusal:
    """For flags or inputs that don't suit the model, whichever back end runs it."""
    refusal = unsupported(what, cause, advice)
    refusal.final = True
    return refusal


def lacking(module: str, what: str, install: str) -> Refusal:
    advice = f"Install it with: {shlex.quote(sys.executable)} -m pip install {install}"
    refusal = unsupported(what, advice, "Or name another interpreter with --python.")
    refusal.lacks = module
    return refusal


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
    raise lacking(library, f"{sys.executable} has no {library}", install or library)


def as_refusal(error: Exception) -> Refusal:
    """Leaves the traceback of an error that we didn't foresee in the log."""
    if isinstance(error, Refusal):
        return error
    traceback.print_exception(type(error), error, error.__traceback__)
    words = f"{type(error).__name__}: {str(error).strip()}".rstrip(": ")
    if isinstance(error, MemoryError) or ALLOCATION_FAILED.search(words):
        return Refusal("out_of_memory", "an allocation failed", words, "Lower --batch, or free some memory.")
    if isinstance(error, ImportError):
        named = LACKED_LIBRARY.search(words)
        module = (named[1].lower() if named else error.name or "").partition(".")[0]
        return lacking(module, words, PACKAGES.get(module, module) or "PACKAGE")
    return failed(words)
