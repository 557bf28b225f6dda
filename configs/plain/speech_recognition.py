"""A speech recogniser, through the pipeline of transformers."""

from typing import Any

import soxr
from transformers import pipeline

FILES = "audio"


def load_checkpoint(request: Any, config: None) -> Any:
    return pipeline("automatic-speech-recognition", model=str(request.paths["folder"]), device="cpu")


def infer(model: Any, tokenizer: None, sounds: list[tuple[Any, int]]) -> list[str]:
    wanted = model.feature_extractor.sampling_rate
    return [model(soxr.resample(samples, rate, wanted))["text"] for samples, rate in sounds]
