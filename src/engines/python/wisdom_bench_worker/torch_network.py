"""Calls a transformers model, in the precision and on the device that were asked for."""

from __future__ import annotations

import inspect
from typing import Any

import torch

from .channel import Json
from .errors import need, unsupported
from .request import Request
from .task import Array, Tokens
from .tokenizer import Ids

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16, "int8": torch.float32}


def quantize(model: Any, request: Request) -> None:
    """Dynamically: weights once, activations in each call."""
    # GPT-2's layers, for one, are no `Linear`; quantising its head alone would be int8 in name only.
    body = [module for module in model.base_model.modules() if not isinstance(module, torch.nn.Embedding)]
    sizes = [(type(module), weight.numel()) for module in body for weight in module.parameters(recurse=False)]
    share = sum(size for kind, size in sizes if kind is torch.nn.Linear) / max(sum(size for _, size in sizes), 1)
    if share < 0.5:
        cause = f"PyTorch quantises Linear layers, which hold {share:.0%} of its layers' weights"
        raise unsupported(f"cannot compute {type(model).__name__} in int8", cause)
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


class TorchNetwork:
    """See `Network`. Copying a result to the host waits for the device."""

    def __init__(self, model: Any, request: Request, *, head_on_slots: bool) -> None:
        if request.settings["precision"] == "int8":
            quantize(model, request)
        self._device = torch.device(request.settings["device"])
        self._model = model
        # GPT-2 takes segments too, and would add them to its input as tokens.
        takes = inspect.signature(model.forward).parameters
        self._has_segments = "token_type_ids" in takes and getattr(model.config, "type_vocab_size", 0) > 0
        self._slots: Any = None
        if head_on_slots and model.base_model is not model:
            model.base_model.register_forward_hook(self._keep_slots)

    def hidden(self, tokens: Tokens) -> Array:
        with torch.inference_mode():
            return to_host(self._call(tokens))

    def weighted_sums(self, tokens: Tokens, weights: Array) -> Array:
        with torch.inference_mode():
            return to_host(self._put(weights) @ self._call(tokens).float())

    logits = hidden

    def logits_at(self, tokens: Tokens, positions: Array) -> Array:
        with torch.inference_mode():
            self._slots = torch.arange(len(positions), device=self._device)[:, None], self._put(positions)
            logits = self._call(tokens)
            return to_host(logits if self._slots is None else logits[self._slots])

    def generate(self, tokens: Tokens, options: Json) -> list[Ids]:
        with torch.inference_mode():
            inputs = {"input_ids": self._put(tokens.ids), "attention_mask": self._put(tokens.mask)}
            return list(self._model.generate(**inputs, **options, return_dict_in_generate=False).tolist())

    def _keep_slots(self, _module: Any, _arguments: Any, output: Any) -> None:
        if getattr(output, "last_hidden_state", None) is not None:
            output.last_hidden_state, self._slots = output.last_hidden_state[self._slots], None

    def _call(self, tokens: Tokens) -> Any:
        inputs = {"input_ids": self._put(tokens.ids), "attention_mask": self._put(tokens.mask)}
        if self._has_segments:
            inputs["token_type_ids"] = self._put(tokens.segments)
        return self._model(**inputs)[0]

    def _put(self, array: Array) -> Any:
        return torch.from_numpy(array).to(self._device)


def to_host(tensor: Any) -> Array:
    return tensor.cpu().float().numpy()
