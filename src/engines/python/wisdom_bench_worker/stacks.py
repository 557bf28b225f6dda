"""Names what a stack of Python frames is doing: in which package and function, and whether it is a known cost."""

from __future__ import annotations

import opcode
import os
import sys
from pathlib import Path
from types import CodeType, FrameType
from typing import NamedTuple

STANDARD_FOLDER = str(Path(os.__file__).parent)
STANDARD = "standard library"
OURS = "called by wisdom-bench"  # Nearly all of it is native code, which has no frame.
SCRIPT_MODULE = "wisdom_bench_script"
RESUME = opcode.opmap.get("RESUME")

IMPORTS = "imports"
HUB = "hub requests"
NETWORK = "other network requests"
INITIALISATION = "weight initialisation"

HTTP_PACKAGES = ("httpx", "httpcore", "requests", "urllib", "http")  # As prefixes.
HTTP_FUNCTIONS = {"request", "send", "urlopen", "getresponse", "connect", "iter_content", "iter_bytes", "iter_raw"}
HUB_FUNCTIONS = {"http_backoff", "_http_backoff_base", "http_get", "xet_get", "get_session", "get_hf_file_metadata"}
INITIALISING_FUNCTIONS = {"reset_parameters", "_reset_parameters", "init_weights", "_init_weights"}


class Place(NamedTuple):
    package: str
    name: str
    activity: str = ""
    is_plumbing: bool = False  # Its time is its caller's, if it has one that isn't plumbing too.

    @property
    def is_import(self) -> bool:
        return self.activity == IMPORTS


def activity_of(module: str, function: str) -> str:
    if function in INITIALISING_FUNCTIONS or (module == "torch.nn.init" and function != "<module>"):
        return INITIALISATION
    if module.startswith("huggingface_hub") and function in HUB_FUNCTIONS:
        return HUB
    return NETWORK if module.startswith(HTTP_PACKAGES) and function in HTTP_FUNCTIONS else ""


def is_standard(file: str) -> bool:
    return file.startswith(("<frozen", STANDARD_FOLDER)) and "-packages/" not in file


def place_of(frame: FrameType) -> Place:
    code, module = frame.f_code, str(frame.f_globals.get("__name__") or "unnamed")
    package = module.partition(".")[0]
    activity = activity_of(module, code.co_name)
    if module == SCRIPT_MODULE:
        package = Path(code.co_filename).name
        module = Path(code.co_filename).stem
    ours = package in (__package__, "__main__")
    standard = is_standard(code.co_filename)
    name = f"{module}.{getattr(code, 'co_qualname', code.co_name)}"
    if code.co_name == "<module>":
        name = f"import {module}"
    # Code that a library compiles from a string, as dataclasses does, is that library's or its caller's.
    plumbing = standard or code.co_filename == "<string>" or module == f"{__package__}.stages"
    return Place(OURS if ours else STANDARD if standard else package, name, activity, plumbing)


def has_just_begun(frame: FrameType) -> bool:
    """A handler that native code kept waiting runs as the next function begins, which has then used no time."""
    return frame.f_lasti < 0 or frame.f_code.co_code[frame.f_lasti] == RESUME


class Stacks:
    def __init__(self) -> None:
        self._places: dict[int, tuple[CodeType, Place]] = {}  # Holding the code keeps its id from being reused.
        self._imports: dict[str, Place] = {}

    def of(self, frame: FrameType | None) -> list[Place]:
        """Outermost first. A module that is being found, read or run stands as one import."""
        stack = []
        if frame and has_just_begun(frame):
            frame = frame.f_back
        while frame:
            code = frame.f_code
            if code.co_name == "_find_and_load":
                stack.append(self._import(str(frame.f_locals.get("name"))))
            elif code.co_name != "<module>" or frame.f_globals.get("__name__") == SCRIPT_MODULE:
                if id(code) not in self._places:
                    self._places[id(code)] = code, place_of(frame)
                stack.append(self._places[id(code)][1])
            frame = frame.f_back
        return stack[::-1]

    def _import(self, module: str) -> Place:
        if module not in self._imports:
            package = module.partition(".")[0]
            owner = STANDARD if package in getattr(sys, "stdlib_module_names", ()) else package
            self._imports[module] = Place(owner, f"import {module}", IMPORTS)
        return self._imports[module]


def blame(stack: list[Place]) -> tuple[str, str, str]:
    """The package, the function and the activity, each by the innermost place that has one."""
    culprit = next((place for place in reversed(stack) if not place.is_plumbing), Place(STANDARD, "unknown"))
    activity = next((place.activity for place in reversed(stack) if place.activity), "")
    if activity == NETWORK and any(place.package == "huggingface_hub" for place in stack):
        activity = HUB
    return culprit.package, culprit.name, activity
