"""Saves a model for its own library: in safetensors, and whole, so that loading it asks no hub."""

from __future__ import annotations

from pathlib import Path

import torch

from wisdom_bench_worker.errors import failed, need
from wisdom_bench_worker.request import Request

from .generator import save_generator
from .recipe import Recipe
from .source import Source


def save_library(request: Request, folder: Path, precision: str) -> tuple[Recipe, str]:
    """With the name of the library that is to load it."""
    if request.trusted or "adapter_folder" in request.paths:
        raise failed("a model with code of its own or an adapter is not saved anew")
    narrowed = {"dtype": torch.bfloat16} if precision == "bf16" else {}  # Or loading would hold both types at once.
    if request.settings["task"] == "embedding":
        library = need("sentence_transformers", "sentence-transformers")
        model = library.SentenceTransformer(str(request.path("folder")), device="cpu", local_files_only=True)
        model.to(**narrowed).save(str(folder), create_model_card=False)
        return Recipe("embedding", "text", {}), "sentence_transformers"
    if request.settings["task"] == "text-generation":
        return save_generator(request, folder, precision), "transformers"
    source = Source(request)
    source.model.to(**narrowed).save_pretrained(str(folder))
    source.save_tokenizer(folder)
    source.recipe.constants["CLASS"] = type(source.model).__name__
    return source.recipe, "transformers"
