"""What goes before and after a network, in a form that needs neither torch nor transformers."""

from __future__ import annotations

import json
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path

from wisdom_bench_worker.channel import Json
from wisdom_bench_worker.request import read_object


@dataclass
class Recipe:
    task: str
    takes: str  # "text" or "image".
    constants: Json  # Those that the part of model.py for that kind of input reads.
    labels: list[str] = field(default_factory=list)
    scoring: str = "raw"  # Or "sigmoid" or "softmax".

    @staticmethod
    def read(folder: Path) -> Recipe:
        return Recipe(**read_object(folder / "recipe.json", required=True))

    def write(self, folder: Path) -> None:
        (folder / "recipe.json").write_text(json.dumps(asdict(self)))

    def copy_tokenizer(self, source: Path, folder: Path) -> None:
        if self.takes == "text":
            shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
