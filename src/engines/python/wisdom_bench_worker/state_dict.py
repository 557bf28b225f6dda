"""Reads a checkpoint that `from_pretrained` cannot find by itself, such as Lightning's."""

from __future__ import annotations

import os
import pickle
import re
import zipfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from .errors import Refusal, failed, list_some, need, unsupported
from .task import Training

CANDIDATE_TABLE = "wisdom2subwords"
CONTAINERS = ("state_dict", "model_state_dict", "model", "module")
TRUST = "If you trust the file, add --trust-remote-code, which lets it run any code."


def untrusted_pickle(path: Path, error: Exception) -> Refusal:
    named = re.search(r"GLOBAL (\S+)", str(error))
    if not named:
        cause = str(error).rpartition("WeightsUnpickler error:")[2].strip().partition("\n")[0]
        return failed(f"cannot load the checkpoint {path}", f"it is no pickle of tensors alone: {cause}", TRUST)
    return unsupported(f"cannot load the checkpoint {path}", f"its pickle names the code {named[1]}", TRUST)


def check_may_unpickle(path: Path, trusted: bool) -> None:
    if not trusted and torch.__version__ < "2.6":  # It compares as a version.
        cause = "before 2.6, torch cannot keep a pickle from running code"
        raise unsupported(f"cannot load the checkpoint {path}", cause, TRUST)


def read_file(path: Path, trusted: bool) -> Any:
    if path.suffix == ".safetensors":
        return need("safetensors.torch").load_file(path)
    check_may_unpickle(path, trusted)
    try:
        # Mapped, so that optimizer state is never read.
        return torch.load(str(path), map_location="cpu", weights_only=not trusted, mmap=zipfile.is_zipfile(path))
    except pickle.UnpicklingError as error:
        if trusted:
            raise
        raise untrusted_pickle(path, error) from error


def find_tensors(path: Path, content: Any) -> dict[str, Any]:
    if isinstance(content, torch.nn.Module):
        content = content.state_dict()
    if isinstance(content, Mapping):
        content = next((content[key] for key in CONTAINERS if isinstance(content.get(key), Mapping)), content)
        tensors = {str(name): value for name, value in content.items() if isinstance(value, torch.Tensor)}
        if tensors:
            return tensors
    raise failed(f"cannot load the checkpoint {path}", "it holds no state dict")


def find_wrapper(names: list[str], base_prefix: str) -> str:
    """The path from the object that was saved to the transformers model in it, as "bert_mlm."."""
    marker = f".{base_prefix}."
    before_base = Counter(f".{name}".rpartition(marker)[0][1:] for name in names if marker in f".{name}")
    if before_base:
        wrapper = before_base.most_common(1)[0][0]
        return f"{wrapper}." if wrapper else ""
    shared = os.path.commonprefix(names)
    return shared[: shared.rfind(".") + 1]


def read_state_dict(path: Path, base_prefix: str, trusted: bool) -> tuple[dict[str, Any], Training]:
    """The tensors, under the names that the model has for them."""
    content = read_file(path, trusted)
    tensors = {re.sub(r"(?<![^.])(module|_orig_mod)\.", "", name): t for name, t in find_tensors(path, content).items()}

    training = Training(is_wisdomify=any("bert_mlm." in name for name in tensors))
    options = content.get("hyper_parameters") if isinstance(content, Mapping) else None
    slots = options.get("k") if isinstance(options, Mapping) else getattr(options, "k", None)
    training.slots = slots if isinstance(slots, int) else None
    if (table := tensors.pop(CANDIDATE_TABLE, None)) is not None and table.dim() == 2:
        training.table, training.slots = table.numpy(), table.shape[1]

    wrapper = find_wrapper(list(tensors), base_prefix)
    if strangers := [name for name in tensors if not name.startswith(wrapper)]:
        raise would_ignore(path, strangers)
    return {name[len(wrapper) :]: tensor for name, tensor in tensors.items()}, training


def would_ignore(path: Path, names: list[str]) -> Refusal:
    marks = [name for name in names if name == "wiskeys" or name.startswith("pooler.")]
    kind = " of a figurative reverse dictionary" if marks else ""
    shown = list_some(list(dict.fromkeys([*marks, *names])))
    return unsupported(
        f"cannot load the checkpoint {path}",
        f"the model would ignore these weights{kind}, and so give wrong answers: {shown}",
        "Check that the weights and the config belong together; --script can time a model of your own.",
    )
