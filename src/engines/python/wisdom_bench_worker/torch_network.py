"""Calls a transformers model, on the device that was asked for."""

from __future__ import annotations

import inspect
from typing import Any

import torch

from .channel import Json
from .request import Request
from .task import Array, Tokens
from .tokenizer import Ids


class TorchNetwork:
    """See `Network`. Copying a result to the host waits for the device."""

    def __init__(self, model: Any, request: Request, *, head_on_slots: bool) -> None:
        self._device = torch.device(request.settings["device"])
        self._model = model
        # GPT-2 takes segments too, and would add them to its input as tokens.
        takes = inspect.signature(model.forward).parameters
        self.has_segments = "token_type_ids" in takes and getattr(model.config, "type_vocab_size", 0) > 0
        self._slots: Any = None
        if head_on_slots and model.base_model is not model:
            model.base_model.register_forward_hook(self._keep_slots)

    def hidden(self, tokens: Tokens) -> Array:
        with torch.inference_mode():
            return to_host(self._call(tokens))

    def embedded(self, tokens: Tokens) -> None:
        return None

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
        if self.has_segments:
            inputs["token_type_ids"] = self._put(tokens.segments)
        return self._model(**inputs)[0]

    def _put(self, array: Array) -> Any:
        return torch.from_numpy(array).to(self._device)


def to_host(tensor: Any) -> Array:
    return tensor.cpu().float().numpy()
