"""Tells `wisdom-bench doctor` whether this interpreter has the packages named. Importing them would take seconds."""

import json
import sys
from importlib import metadata, util


def version_of(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "of unknown version"


def describe(needs: list[str]) -> object:
    found = [package for package in needs if util.find_spec(package)]
    missing = [package for package in needs if package not in found]
    versions = {"python": sys.version.split()[0], **{package: version_of(package) for package in found}}
    if not missing:
        return {"versions": versions}
    advice = f"Run pip install {' '.join(missing)} there, or name another interpreter with --python."
    return {"versions": versions, "problem": f"{sys.executable} lacks {' and '.join(missing)}\n  {advice}"}


if __name__ == "__main__":
    if sys.version_info[:2] < (3, 9):  # noqa: UP036
        sys.exit(f"it is Python {sys.version.split()[0]}")
    print(json.dumps(describe(sys.argv[1:])))
