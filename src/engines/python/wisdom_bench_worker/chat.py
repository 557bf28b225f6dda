"""Puts texts and conversations into a model's chat template."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from .channel import conversation
from .tokenizer import Ids, Tokenizer

MARK = "\ue000"  # Of private use, so that no template has it.


class ChatTemplate:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def encode(self, inputs: list[Any], limit: int) -> list[Ids]:
        """What is too long loses its end, but not the tokens that ask the model to answer."""
        rows = self._tokenizer.pieces([self._render(one) for one in inputs])
        return [ids if len(ids) <= limit else ids[: max(limit - len(self._tail), 0)] + self._tail for ids in rows]

    def _render(self, one: Any) -> str:
        messages = conversation({"text": one}) if isinstance(one, str) else one
        return str(self._tokenizer.raw.apply_chat_template(messages, add_generation_prompt=True, tokenize=False))

    @cached_property
    def _tail(self) -> Ids:
        return self._tokenizer.pieces([self._render(MARK).rpartition(MARK)[2]])[0]
