"""An image classifier, through the pipeline of transformers."""

from typing import Any

from transformers import pipeline

FILES = "image"


def load_checkpoint(request: Any, config: None) -> Any:
    return pipeline("image-classification", model=str(request.paths["folder"]), device="cpu")


def infer(model: Any, tokenizer: None, images: list[Any]) -> list[dict[str, float]]:
    return [{one["label"]: one["score"] for one in model(image, top_k=10)} for image in images]
