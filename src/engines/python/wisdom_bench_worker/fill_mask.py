"""The best tokens for a text's first mask."""

from __future__ import annotations

import numpy as np

from .channel import Json
from .task import Array, Network, Task, Tokens, rank, softmax
from .tokenizer import Ids, Tokenizer


class FillMask(Task):
    def __init__(self, tokenizer: Tokenizer, limit: int) -> None:
        super().__init__(tokenizer, limit)
        self._mask = tokenizer.need("mask", "fill-mask")
        self._closers = {tokenizer.special("sep"), tokenizer.special("eos")}

    def frame(self, texts: list[str], limit: int) -> list[Ids]:
        return [ids if self._mask in ids else self._append_mask(ids, limit) for ids in super().frame(texts, limit)]

    def _append_mask(self, ids: Ids, limit: int) -> Ids:
        end = ids[-1:] if ids and ids[-1] in self._closers else []
        return [*ids[: min(len(ids), limit - 1) - len(end)], self._mask, *end]

    def remarks(self, text: str, ids: Ids, limit: int) -> Json:
        appended = self._mask not in self.tokenizer.encode([text], limit)[0]
        remarks: Json = {"cut_tokens": len(self.tokenizer.encode([text])[0]) - len(ids) + appended}
        if appended:
            ending = " before its cut" if remarks["cut_tokens"] else ""
            remarks["note"] = f"A mask was appended to input that had none{ending}"
        elif ids.count(self._mask) > 1:
            remarks["note"] = "The answer is for the first of several masks"
        return remarks

    def forward(self, network: Network, tokens: Tokens) -> Array:
        return network.logits_at(tokens, np.array([[ids.index(self._mask)] for ids in tokens.rows]))

    def decode(self, entry: Array) -> Json:
        return rank(softmax(entry[0]), lambda number: self.tokenizer.token(number) or f"<id {number}>")
