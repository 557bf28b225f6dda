"""Stands for the user's script in a fresh interpreter, as a pool starts one, so that its functions can be unpickled."""

import os
from pathlib import Path

__file__ = os.environ["WISDOM_BENCH_SCRIPT"]
exec(compile(Path(__file__).read_bytes(), __file__, "exec"))
