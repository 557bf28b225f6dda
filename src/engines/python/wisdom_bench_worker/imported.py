"""Says which installed distributions, and which other files, this process has imported."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from types import ModuleType

from .channel import Json
from .stacks import SCRIPT_MODULE, is_standard

OUR_FOLDER = Path(__file__).resolve().parents[1]
MOST_MODULES = 2000


def files_of(modules: dict[str, ModuleType]) -> dict[str, str]:
    """Each file with a name of its module."""
    files: dict[str, str] = {}
    for name, module in modules.items():
        # Not through getattr, at which a lazy module would import more.
        file = (
            object.__getattribute__(module, "__dict__").get("__file__")
            if issubclass(type(module), ModuleType)
            else None
        )
        if isinstance(file, str) and not is_standard(file) and Path(file).is_file():
            files.setdefault(
                os.path.normpath(Path(file).absolute()), Path(file).name if name == SCRIPT_MODULE else name
            )
    return files


def owned_by(distribution: metadata.Distribution, files: set[str]) -> set[str]:
    folder = os.path.normpath(Path(str(distribution.locate_file(""))).absolute()) + os.sep
    if listed := distribution.read_text("RECORD"):
        return files & {folder + line.partition(",")[0] for line in listed.splitlines()}
    # Debian's packages and eggs name only their top modules.
    tops = (distribution.read_text("top_level.txt") or "").split()
    starts = tuple(folder + top + end for top in tops for end in (os.sep, "."))
    return {file for file in files if file.startswith(starts)}


def own_modules(files: dict[str, str]) -> Iterator[Json]:
    for file, name in sorted(files.items())[:MOST_MODULES]:
        path = Path(file).resolve()
        if OUR_FOLDER not in path.parents and os.access(path, os.R_OK):
            yield {"name": name, "path": str(path), "digest": hashlib.sha256(path.read_bytes()).hexdigest()[:16]}


def describe(modules: dict[str, ModuleType]) -> Json:
    files = files_of(modules)
    unclaimed, packages = set(files), {}
    for distribution in metadata.distributions(path=[entry for entry in sys.path if isinstance(entry, str)]):
        try:
            owned = owned_by(distribution, unclaimed)
            if owned and (name := distribution.metadata["Name"]):
                packages[name.lower().replace("_", "-")] = str(distribution.version)
        except (OSError, ValueError, KeyError):  # One damaged install must not cost the measurement.
            continue
        # An egg's description may lie beside sources that are being edited.
        unclaimed -= owned if owned and distribution.read_text("RECORD") else {f for f in owned if "-packages/" in f}
    return {"packages": packages, "modules": list(own_modules({file: files[file] for file in unclaimed}))}
