"""Times any pipeline of transformers. Copy it, and set the three names below.

wisdom-bench --model facebook/detr-resnet-50 --script configs/any_pipeline.py --files photos

For a model that no pipeline loads, as TrOCR in transformers 5, put the code of its card into these two functions.
"""

from typing import Any

import transformers

TASK = "object-detection"  # As `transformers.pipeline` calls it.
FILES = "image"  # Or "audio". For texts, remove this line.
OPTIONS: dict[str, Any] = {}  # Of each call.


def load_checkpoint(request: Any, config: None) -> Any:
    """The pipeline loads config, processor and weights in one call, so they count as one stage."""
    return transformers.pipeline(TASK, model=str(request.paths["folder"]), device="cpu")


def infer(pipeline: Any, tokenizer: None, inputs: list[Any]) -> list[str]:
    """An image comes as PIL's, and audio as its samples and their rate."""
    inputs = [{"raw": one[0], "sampling_rate": one[1]} if isinstance(one, tuple) else one for one in inputs]
    return [summary(pipeline(one, **OPTIONS)) for one in inputs]


def summary(result: Any) -> str:
    """Answers are compared as texts, so this leaves out scores, whose last digits vary."""
    parts = result if isinstance(result, list) else [result]
    return ", ".join(str(part[key]) for part in parts for key in ("label", "generated_text", "text") if key in part)
