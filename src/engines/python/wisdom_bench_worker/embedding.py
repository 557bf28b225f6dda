"""A vector for each text, after sentence-transformers' pooling, Dense and Normalize modules."""

from __future__ import annotations

import math
import re
from collections.abc import Callable

import numpy as np

from .channel import Json, vector
from .errors import failed
from .sentence_modules import Dense
from .task import Array, Checkpoint, Network, Task, Tokens
from .text_setup import TextSetup
from .tokenizer import Ids, Tokenizer

ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "gelu": lambda rows: rows * (1 + np.vectorize(math.erf, "f")(rows / math.sqrt(2))) / 2,
    "relu": lambda rows: np.maximum(rows, 0),
    "tanh": np.tanh,
    "none": lambda rows: rows,
}


def normalize(rows: Array) -> Array:
    return rows / np.maximum(np.sqrt((rows * rows).sum(1, keepdims=True)), 1e-12)


def load_dense(dense: Dense, tensors: dict[str, Array]) -> Callable[[Array], Array]:
    expected = {"linear.weight", "linear.bias"} if dense.bias else {"linear.weight"}
    if tensors.keys() != expected:
        raise failed(f"cannot load the checkpoint {dense.weights}", f"it has {sorted(tensors)}, not {sorted(expected)}")
    weight, bias, activate = tensors["linear.weight"], tensors.get("linear.bias", 0), ACTIVATIONS[dense.activation]
    # Not a matrix product, which would wake a second pool of threads to spin against the runtime's.
    return lambda rows: activate(np.einsum("bi,oi->bo", rows, weight) + bias)


def write_pooling_weights(weights: Array, mode: str, first: int, end: int) -> None:
    """Writes the weight that one of the linear poolings gives to each token."""
    if mode == "cls":
        weights[first] = 1
    elif mode == "lasttoken":
        weights[end - 1] = 1
    elif mode == "weightedmean":
        places = np.arange(first + 1, end + 1)
        weights[first:end] = places / places.sum()
    else:
        weights[first:end] = 1 / (end - first if mode == "mean" else math.sqrt(end - first))


class Embedding(Task):
    def __init__(self, setup: TextSetup, tokenizer: Tokenizer, checkpoint: Checkpoint) -> None:
        super().__init__(setup, tokenizer)
        self.output_width = setup.size("hidden_size", "dim", "d_model", "n_embd")
        request, modules = setup.request, setup.modules
        self._modules = modules
        self._later = [
            load_dense(step, checkpoint.read_tensors(step.weights)) if step else normalize
            for step in modules.after_pooling
        ]
        self._special_tokens = None
        if modules.lower_case:
            spellings = (re.escape(tokenizer.token(number) or "") for number in tokenizer.special_ids())
            self._special_tokens = re.compile(f"({'|'.join(spellings) or '$^'})")
        if not modules.declared:
            taken = "tokens are averaged" if modules.pooling == ["mean"] else "last token is taken"
            request.notes.append(f"The model's files set no pooling, so its {taken}.")
        self._skipped = 0
        if modules.prompt:
            request.notes.append(f'The model\'s prompt "{modules.prompt}" goes before each input.')
        if modules.prompt and not modules.pool_prompt:
            ids = self.encode([""], self.limit)[0]
            self._skipped = len(ids) - (ids[-1] in tokenizer.special_ids())

    def encode(self, texts: list[str], limit: int) -> list[Ids]:
        texts = [self._modules.prompt + text for text in texts]
        if self._special_tokens:
            cut_up = map(self._special_tokens.split, texts)
            texts = ["".join(part if at % 2 else part.lower() for at, part in enumerate(parts)) for parts in cut_up]
        return super().encode(texts, limit)

    def forward(self, network: Network, tokens: Tokens) -> Array:
        rows = network.embedded(tokens)
        if rows is None:
            rows = self._pool(network, tokens).reshape(len(tokens.rows), -1)
            for step in self._later:
                rows = step(rows)
        return rows[:, : self._modules.kept_dimensions]

    def _pool(self, network: Network, tokens: Tokens) -> Array:
        modes = self._modules.pooling
        spans = [(min(self._skipped, len(ids) - 1), len(ids)) for ids in tokens.rows]
        weights = np.zeros((len(spans), len(modes), tokens.ids.shape[1]), np.float32)
        for row, (first, end) in enumerate(spans):
            for place, mode in enumerate(modes):
                write_pooling_weights(weights[row, place], mode, first, end)
        if "max" not in modes:
            return network.weighted_sums(tokens, weights)
        hidden = network.hidden(tokens)
        pooled = np.einsum("bst,btw->bsw", weights, hidden)
        pooled[:, modes.index("max")] = [hidden[row, first:end].max(0) for row, (first, end) in enumerate(spans)]
        return pooled

    def decode(self, entry: Array) -> Array:
        return entry.astype("<f4")

    def output(self, decoded: Array) -> Json:
        return vector(decoded.tobytes())
