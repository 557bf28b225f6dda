"""Labels and their scores, as transformers' pipeline gives them."""

from __future__ import annotations

import numpy as np

from .channel import Json
from .errors import failed
from .task import Array, Network, Task, Tokens, rank, softmax
from .tokenizer import Tokenizer


class Classification(Task):
    def __init__(self, tokenizer: Tokenizer, limit: int, config: Json) -> None:
        super().__init__(tokenizer, limit)
        self._names = {int(index): str(name) for index, name in (config.get("id2label") or {}).items()}
        self._problem = config.get("problem_type")
        # A decoder finds its last token by the config's padding id, and XLNet reads the last position.
        if config.get("pad_token_id") is not None:
            self._pad = config["pad_token_id"]
        self.pads_left = config.get("model_type") == "xlnet"

    def forward(self, network: Network, tokens: Tokens) -> Array:
        logits = network.logits(tokens)
        if logits.ndim != 2:
            raise failed(f"the model's output has the shape {logits.shape}, not a row of labels for each input")
        return logits

    def decode(self, entry: Array) -> Json:
        return rank(self._scores(entry), lambda index: self._names.get(index, f"LABEL_{index}"))

    def _scores(self, logits: Array) -> Array:
        if self._problem == "regression":
            return logits
        if self._problem == "multi_label_classification" or len(logits) == 1:
            return np.exp(-np.logaddexp(0, -logits))
        return softmax(logits)
