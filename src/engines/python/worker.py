"""Starts a Python back end: worker.py NAME, or worker.py script FILE. See docs/python.md."""

import faulthandler
import sys
from pathlib import Path

if __name__ == "__main__":
    faulthandler.enable()
    # This folder is on the path only while our package is found, so that this file hides no module of the user's.
    here = Path(__file__).resolve().parent
    others = [entry for entry in sys.path if entry != str(here)]
    sys.path.insert(0, str(here))
    import wisdom_bench_worker  # noqa: F401

    sys.path[:] = others
    from wisdom_bench_worker.serve import main

    sys.exit(main(str(here / "worker.py"), sys.argv[1:]))
