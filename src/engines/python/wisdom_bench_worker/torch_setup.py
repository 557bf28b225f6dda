"""Gives a PyTorch model the precision and the device that were asked for."""

from __future__ import annotations

from typing import Any

import torch
import transformers

from .channel import Json
from .errors import need, unsupported
from .gpu import Gpu
from .model import Model
from .request import Request, read_object
from .stages import Stages

VERSION = tuple(int(part) for part in transformers.__version__.split(".")[:2])
DTYPE_OPTION = "dtype" if VERSION >= (4, 56) else "torch_dtype"
NAMES = {"bfloat16": "bf16", "BF16": "bf16", "float16": "fp16", "F16": "fp16", "float32": "fp32", "F32": "fp32"}
DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16, "int8": torch.float32}


def check_quantizable(model: Any) -> None:
    """GPT-2's layers, for one, are no `Linear`; quantising its head alone would be int8 in name only."""
    body = [
        module for module in getattr(model, "base_model", model).modules() if not isinstance(module, torch.nn.Embedding)
    ]
    sizes = [(type(module), weight.numel()) for module in body for weight in module.parameters(recurse=False)]
    share = sum(size for kind, size in sizes if kind is torch.nn.Linear) / max(sum(size for _, size in sizes), 1)
    if share < 0.5:
        cause = f"PyTorch quantises Linear layers, which hold {share:.0%} of its layers' weights"
        raise unsupported(f"cannot compute {type(model).__name__} in int8", cause)


def quantize(model: Any, request: Request) -> None:
    """Dynamically: weights once, activations in each call."""
    check_quantizable(model)
    quantize_dynamic = getattr(need("torch.ao.quantization"), "quantize_dynamic", None)
    if quantize_dynamic is None:
        raise unsupported("cannot compute in int8", f"torch {torch.__version__} has no dynamic quantisation")
    quantize_dynamic(model, {torch.nn.Linear}, dtype=torch.qint8, inplace=True)
    request.notes.append("int8 is PyTorch's dynamic quantisation of the Linear layers; the rest computes in fp32.")


def check_precision(model: Any, request: Request) -> None:
    """A model may hold some layers in fp32, whatever it is asked."""
    precision = request.settings["precision"]
    sizes = [(weight.dtype, weight.numel()) for weight in model.parameters() if weight.is_floating_point()]
    other = sum(size for dtype, size in sizes if dtype != DTYPES[precision]) / max(sum(size for _, size in sizes), 1)
    if other >= 0.5:
        raise unsupported(
            f"cannot compute in {precision}", f"the model keeps {other:.0%} of its weights in another type"
        )
    if other > 0:
        request.notes.append(f"The model keeps {other:.1%} of its weights in another type than {precision}.")


def dtype_option(request: Request) -> Json:
    """For `from_pretrained`."""
    return {DTYPE_OPTION: DTYPES.get(request.settings["precision"], "auto")}


def stored_precision(request: Request) -> str | None:
    """That of the config, else that of the weights, as `from_pretrained` takes it. A pickle is not read again."""
    config = read_object(request.path("config_folder") / "config.json")
    if declared := config.get("dtype", config.get("torch_dtype")):
        return NAMES.get(str(declared))
    path = request.paths.get("weights")
    if path and path.name.endswith(".safetensors.index.json"):
        path = path.with_name(min(read_object(path)["weight_map"].values()))
    if not path or path.suffix != ".safetensors":
        return None
    with need("safetensors").safe_open(path, "pt") as file:
        return next(filter(None, (NAMES.get(file.get_slice(name).get_dtype()) for name in list(file.keys()))), None)


def start_gpu(request: Request, stages: Stages) -> Gpu | None:
    """Before all else, so that a missing GPU is refused before any weight is read."""
    if request.settings["device"] != "cuda":
        return None
    with stages.timing("prepare"), stages.step("context"):
        gpu = Gpu.start(torch, request.settings["precision"])
    stages.wait = gpu.wait
    return gpu


def describe_model(model: Any, request: Request) -> Json:
    """Of a model as it was loaded. From here on, the precision `stored` goes by its name."""
    if request.settings["precision"] == "stored":
        dtype = next(weight.dtype for weight in model.parameters() if weight.is_floating_point())
        request.settings["precision"] = NAMES.get(str(dtype).removeprefix("torch."), "fp32")
    check_precision(model, request)
    return {
        "precision": request.settings["precision"],
        "stored_precision": stored_precision(request),
        "parameters": sum(weight.numel() for weight in model.parameters()),
    }


def place_model(model: Any, request: Request, stages: Stages) -> None:
    """Within `prepare`."""
    if request.settings["precision"] == "int8":
        quantize(model, request)
    if request.settings["device"] == "cuda":
        with stages.step("copy to device"):
            model.to("cuda")


def wait_after_forward(loaded: Model, gpu: Gpu | None) -> Model:
    if gpu:
        loaded.gpu = gpu
        loaded.steps["forward"] = gpu.waiting(loaded.steps["forward"])
    return loaded
