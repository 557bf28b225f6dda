"""A sentence-transformers model, as its card shows it."""

from typing import Any

from sentence_transformers import SentenceTransformer


def load_checkpoint(request: Any, config: None) -> Any:
    return SentenceTransformer(str(request.paths["folder"]), device="cpu")


def infer(model: Any, tokenizer: None, texts: list[str]) -> Any:
    return model.encode(texts)
