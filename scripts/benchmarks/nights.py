"""Made-up nightly records, from one real case."""

import copy
import json
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def scaled(case: Json, name: str, latency: float, load: float = 1, memory: float = 1) -> Json:
    processes = copy.deepcopy(case["processes"])
    for process in processes:
        process["stages_ns"] = {stage: round(ns * load) for stage, ns in process["stages_ns"].items()}
        process["peak_rss_bytes"] = round(process["peak_rss_bytes"] * memory)
    sentences = [
        sentence | {"samples_ns": [[round(ns * latency) for ns in samples] for samples in sentence["samples_ns"]]}
        for sentence in case["sentences"]
    ]
    return case | {"id": name, "processes": processes, "sentences": sentences}


def write_night(folder: Path, night: int, cases: Sequence[Json]) -> Path:
    started = datetime(2024, 1, 1, 3, tzinfo=UTC) + timedelta(days=night)
    origin = {"started": started.strftime("%Y-%m-%dT%H:%M:%SZ"), "commit": f"{night:07}" + "c" * 33}
    path = folder / f"{night:04}.json"
    path.write_text(json.dumps({"format": 1, "origin": origin, "cases": cases}, separators=(",", ":")))
    return path
