"""An image processor of transformers, as the few numbers with which Pillow and NumPy do the same."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from wisdom_bench_worker.channel import Json
from wisdom_bench_worker.errors import failed, need
from wisdom_bench_worker.library_model import load_processor
from wisdom_bench_worker.request import Request

from .script import read_part

TIMM_FILTERS = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3}
# In steps of an 8-bit colour, on average. Two libraries round a resized image differently.
MOST_DIFFERENCE = 1


def size_of(sizes: Any) -> Any:
    """The length of the shorter side, or [width, height]."""
    sizes = dict(sizes)
    return sizes.get("shortest_edge") or [sizes["width"], sizes["height"]]


def read_constants(processor: Any) -> Json:
    steps: tuple[Any, ...]
    if timm := getattr(processor, "data_config", None):
        side = timm["input_size"][-1]
        scaled = int(side / timm["crop_pct"])
        size = [scaled, scaled] if timm.get("crop_mode") == "squash" else scaled
        steps = size, [side, side], TIMM_FILTERS[timm["interpolation"]], timm["mean"], timm["std"]
    else:
        size = size_of(processor.size)
        crop = size_of(processor.crop_size) if getattr(processor, "do_center_crop", False) else None
        if (share := getattr(processor, "crop_pct", None)) and isinstance(size, int):  # As ConvNeXT and ResNet do.
            size, crop = (int(size / share), [size, size]) if size < 384 else ([size, size], None)
        mean, deviation = (processor.image_mean, processor.image_std) if processor.do_normalize else (0, 1)
        steps = size, crop, int(processor.resample), mean, deviation
    constants = dict(zip(("SIZE", "CROP", "FILTER", "MEAN", "DEVIATION"), steps))
    return {"FILES": "image", **{name: np.asarray(value).tolist() for name, value in constants.items()}}


def image_constants(request: Request) -> Json:
    processor = load_processor("AutoImageProcessor", request)
    refusal = failed(f"{type(processor).__name__} does more than resize, crop and normalise an image")
    try:
        constants = read_constants(processor)
    except (AttributeError, KeyError, TypeError) as error:
        raise refusal from error
    script = dict(constants)
    exec(read_part("image"), script)
    noise = need("PIL.Image", "pillow").fromarray(np.random.default_rng(1).integers(0, 256, (9, 12, 3), np.uint8))
    for size in ((640, 480), (301, 419)):
        image = noise.resize(size)
        ours, theirs = script["pixels_of"](image), processor(image, return_tensors="pt")["pixel_values"][0].numpy()
        if (
            ours.shape != theirs.shape
            or abs(ours - theirs).mean() * np.max(script["DEVIATION"]) > MOST_DIFFERENCE / 255
        ):
            raise refusal
    return constants


def image_probes(constants: Json) -> list[Json]:
    size = constants["CROP"] or constants["SIZE"]
    if isinstance(size, int):
        raise failed("its processor gives images of many sizes")
    seeded = torch.Generator().manual_seed(1)
    return [{"pixel_values": torch.randn(count, 3, size[1], size[0], generator=seeded)} for count in (2, 1, 3)]
