"""SplitMix64, as docs/worker-protocol.md has it, so that every back end gets the same made-up values."""

from __future__ import annotations

import numpy as np

from .task import Array


def seeded_bits(stream: int, count: int) -> Array:
    bits = (np.arange(count, dtype=np.uint64) + np.uint64(stream * 2**32 + 1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)
