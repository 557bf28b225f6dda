"""What a back end is asked to load, and what it says about the result."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path

from .channel import Json
from .errors import failed

DEFAULTS = {"precision": "fp32", "device": "cpu", "batch": 1, "threads": 1}


@dataclass
class Request:
    settings: Json  # By flag name. Those that weren't given and have no default are absent.
    paths: dict[str, Path]
    candidates: list[str]
    replicas: int | None = None  # Under capacity, how many workers share the CPUs.
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    corrections: list[str] = field(default_factory=list)  # See docs/worker-protocol.md.
    conversations: bool = False  # Whether the inputs have messages.
    ranked: int | None = None  # How many candidates there are, once some have been generated.
    profiled: bool = False  # Whether this is the extra process of --profile.

    @staticmethod
    def from_message(message: Json) -> Request:
        settings = {name: value for name, value in message["settings"].items() if value is not None}
        paths = {name: Path(path) for name, path in message.get("paths", {}).items() if name != "graph_format"}
        request = Request({**DEFAULTS, **settings}, paths, message.get("candidates") or [], message.get("replicas"))
        request.conversations = bool(message.get("conversations"))
        return request

    @property
    def chats(self) -> bool:
        return self.conversations or bool(self.settings.get("chat"))

    @property
    def trusted(self) -> bool:
        return bool(self.settings.get("trust-remote-code"))

    @property
    def has_pairs(self) -> bool:
        return bool(self.settings.get("pairs") or self.settings.get("text-pair"))

    def path(self, name: str) -> Path:
        if name not in self.paths:
            raise failed(f"the model has no {name.replace('_', ' ')}", advice="Check --model and --base-model.")
        return self.paths[name]


def read_json(path: Path) -> object:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise failed(f"cannot read {path}", str(error), "Use the file that was saved with this model.") from error


def read_object(path: Path, *, required: bool = False) -> Json:
    """Without the keys that are null. A file that isn't there is empty."""
    content = read_json(path) if required or path.exists() else {}
    if not isinstance(content, dict):
        raise failed(f"cannot read {path}", "it holds no JSON object", "Use the file that was saved with this model.")
    return {key: value for key, value in content.items() if value is not None}
