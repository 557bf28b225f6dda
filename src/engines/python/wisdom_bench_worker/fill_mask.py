"""The best tokens for a text's first mask."""

from __future__ import annotations

import numpy as np

from .channel import Json
from .errors import failed
from .task import Array, Checkpoint, Network, Task, Tokens, rank, softmax
from .text_setup import TextSetup
from .tokenizer import Ids, Tokenizer


class FillMask(Task):
    def __init__(self, setup: TextSetup, tokenizer: Tokenizer, checkpoint: Checkpoint) -> None:
        super().__init__(setup, tokenizer)
        if checkpoint.training.slots is not None and "task" not in setup.request.settings:
            raise failed(
                f"cannot load the checkpoint {setup.request.path('weights')}",
                "it is a reverse dictionary, and holds no candidates to rank",
                "Add --candidates FILE, or time its language model alone with --task fill-mask.",
            )
        self.output_width = setup.size("vocab_size")
        self._mask = tokenizer.need("mask", "fill-mask")
        self._closers = {tokenizer.special("sep"), tokenizer.special("eos")}

    def encode(self, texts: list[str], limit: int) -> list[Ids]:
        return [ids if self._mask in ids else self._append_mask(ids, limit) for ids in super().encode(texts, limit)]

    def _append_mask(self, ids: Ids, limit: int) -> Ids:
        end = ids[-1:] if ids and ids[-1] in self._closers else []
        return [*ids[: min(len(ids), limit - 1) - len(end)], self._mask, *end]

    def input_facts(self, text: str, ids: Ids, limit: int) -> Json:
        appended = self._mask not in self.tokenizer.encode([text], limit)[0]
        facts: Json = {"cut_tokens": len(self.tokenizer.encode([text])[0]) - len(ids) + appended}
        if appended:
            ending = " before its cut" if facts["cut_tokens"] else ""
            facts["note"] = f"A mask was appended to input that had none{ending}"
        elif ids.count(self._mask) > 1:
            facts["note"] = "The answer is for the first of several masks"
        return facts

    def forward(self, network: Network, tokens: Tokens) -> Array:
        return network.logits_at(tokens, np.array([[ids.index(self._mask)] for ids in tokens.rows]))

    def decode(self, entry: Array) -> Json:
        return rank(softmax(entry[0]), lambda number: self.tokenizer.token(number) or f"<id {number}>")
