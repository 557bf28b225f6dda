"""Puts a PEFT adapter, such as LoRA, on a model."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .errors import failed, list_some, need, unsupported
from .request import Request, read_object
from .state_dict import read_file

HEAD = re.compile(r"\.(classifier|classifier\.out_proj|score)\.weight$")


@contextmanager
def without_adapter(folder: Path) -> Iterator[Path]:
    """The same files. `from_pretrained` would load an adapter among them, and not tell which weights it made up."""
    if not (folder / "adapter_config.json").exists():
        yield folder
        return
    with TemporaryDirectory(prefix="wisdom-bench-") as links:
        for file in folder.iterdir():
            if not file.name.startswith("adapter_"):
                Path(links, file.name).symlink_to(file)
        yield Path(links)


def note_adapter(request: Request) -> None:
    need("peft")
    kind = read_object(request.path("adapter_folder") / "adapter_config.json").get("peft_type", "PEFT")
    request.notes.append(f"The {kind} adapter is loaded through peft, and not merged into the weights.")
    request.corrections.append("its adapter is loaded")


class Adapter:
    def __init__(self, request: Request) -> None:
        note_adapter(request)
        self._folder = request.path("adapter_folder")
        safe = self._folder / "adapter_model.safetensors"
        self._file = safe if safe.exists() else self._folder / "adapter_model.bin"
        self._shapes = {name: tensor.shape for name, tensor in read_file(self._file, request.trusted).items()}
        if "num_virtual_tokens" in read_object(self._folder / "adapter_config.json"):
            cause = "it tunes a prompt, which transformers cannot load"
            raise unsupported(
                f"cannot load the adapter {self._folder}", cause, "A --script can, with peft's PeftModel."
            )

    def fit(self, config: Any) -> None:
        """A head that was trained with it may have more labels than the base model's config."""
        for name, shape in self._shapes.items():
            if HEAD.search(name) and config.num_labels != shape[0]:
                config.num_labels = shape[0]

    def supplies(self, name: str) -> bool:
        return any(own.endswith(f".{name}") for own in self._shapes)

    def load_into(self, model: Any) -> None:
        report = model.load_adapter(str(self._folder))
        missing = sorted(name for name in getattr(report, "missing_keys", []) if "lora_" in name)
        unused = sorted(name for name in getattr(report, "unexpected_keys", []) if "pooler." not in name)
        if missing or unused:
            cause = f"it lacks {list_some(missing)}" if missing else f"the model has no place for {list_some(unused)}"
            raise failed(f"cannot load the adapter {self._file}", cause, "Check that it is for this model and --task.")
        model.eval()
