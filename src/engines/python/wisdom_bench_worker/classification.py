"""Labels and their scores, for a text or for each of its tokens, as transformers' pipelines give them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .channel import Json, token_labels
from .errors import failed
from .task import Array, Checkpoint, Network, Task, Tokens, rank, softmax
from .text_setup import TextSetup
from .tokenizer import Tokenizer


def label_names(config: Json) -> Callable[[int], str]:
    names = {int(index): str(name) for index, name in (config.get("id2label") or {}).items()}
    return lambda index: names.get(index, f"LABEL_{index}")


def count_labels(config: Json) -> int | None:
    return len(config.get("id2label") or {}) or None


def is_single(config: Json) -> bool:
    return (count_labels(config) or config.get("num_labels")) == 1


def own_activation(config: Json) -> str:
    """Whatever an older `CrossEncoder` left in the config."""
    return str([config.get("sbert_ce_default_activation_function"), config.get("sentence_transformers")])


def scoring_of(setup: TextSetup, *, by_cross_encoder: bool = False) -> str:
    """What turns logits into scores: "raw", "sigmoid" or "softmax"."""
    config, single = setup.config, is_single(setup.config)
    if setup.modules.cross_encoder:
        return setup.modules.scoring or ("sigmoid" if single else "raw")
    if by_cross_encoder:
        named = own_activation(config)
        return "sigmoid" if "Sigmoid" in named or (single and "Identity" not in named) else "raw"
    by_problem = {"regression": "raw", "multi_label_classification": "sigmoid"}
    return by_problem.get(config.get("problem_type") or "", "sigmoid" if single else "softmax")


class Classification(Task):
    def __init__(self, setup: TextSetup, tokenizer: Tokenizer, checkpoint: Checkpoint) -> None:
        super().__init__(setup, tokenizer)
        config = setup.config
        self.output_width = count_labels(config)
        self._name = label_names(config)
        single, own, self._scoring = is_single(config), own_activation(config), scoring_of(setup)
        if not setup.modules.cross_encoder and "Identity" in own and self._scoring != "raw":
            setup.request.notes.append(
                "The scores are those of transformers' pipeline. CrossEncoder would give the logits, in the same order."
            )
        entails = any(self._name(index).lower().startswith("entail") for index in range(3))
        if setup.modules.cross_encoder or "torch.nn" in own or entails or (single and self._scoring != "raw"):
            self.takes = "pairs"
        # A decoder finds its last token by the config's padding id, and XLNet reads the last position.
        if config.get("pad_token_id") is not None and config["pad_token_id"] >= 0:
            self._pad = config["pad_token_id"]
        self.pads_left = config.get("model_type") == "xlnet"

    def forward(self, network: Network, tokens: Tokens) -> Array:
        logits = network.logits(tokens)
        if logits.ndim != 2:
            raise failed(f"the model's output has the shape {logits.shape}, not a row of labels for each input")
        return logits

    def decode(self, entry: Array) -> Json:
        return rank(self._scores(entry), self._name)

    def _scores(self, logits: Array) -> Array:
        if self._scoring == "raw":
            return logits
        if self._scoring == "sigmoid" or len(logits) == 1:
            return np.exp(-np.logaddexp(0, -logits))
        return softmax(logits)


class TokenClassification(Task):
    def __init__(self, setup: TextSetup, tokenizer: Tokenizer, checkpoint: Checkpoint) -> None:
        super().__init__(setup, tokenizer)
        config = setup.config
        self.output_width = count_labels(config)
        self._name = label_names(config)

    def forward(self, network: Network, tokens: Tokens) -> list[Array]:
        logits = network.logits(tokens)
        if logits.ndim != 3 or logits.shape[:2] != tokens.ids.shape:
            raise failed(f"the model's output has the shape {logits.shape}, not a row of labels for each token")
        return [rows[: len(ids)] for rows, ids in zip(logits, tokens.rows)]

    def decode(self, entry: Array) -> Json:
        best_scores = 1 / np.exp(entry - entry.max(axis=1, keepdims=True)).sum(axis=1)
        return token_labels(map(self._name, entry.argmax(axis=1).tolist()), best_scores.tolist())
