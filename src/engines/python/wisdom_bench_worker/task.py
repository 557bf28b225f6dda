"""What the text tasks share, whichever runtime computes the network."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from .channel import MOST_LABELS, Json, ranking
from .errors import failed, unsuited
from .generation_clock import GenerationClock
from .text_setup import TextSetup
from .tokenizer import NO_LIMIT, Ids, Tokenizer

Array = Any  # NumPy's.


@dataclass
class Tokens:
    """A batch. The arrays are [inputs, longest]."""

    rows: list[Ids]
    ids: Array
    mask: Array
    segments: Array


@dataclass
class Training:
    """What a checkpoint says of its training as a reverse dictionary."""

    slots: int | None = None
    table: Array = None  # [candidates, slots]
    is_wisdomify: bool = False


@dataclass
class Checkpoint:
    """What a task may need of the back end that loaded the weights."""

    read_tensors: Callable[[Path], dict[str, Array]]  # Of another file, such as a Dense module's.
    training: Training = field(default_factory=Training)
    model: Any = None  # transformers' own.


class Network(Protocol):
    """Each result is float32 and in the host's memory, so that a device's work is over when it returns."""

    def hidden(self, tokens: Tokens) -> Array:
        """[inputs, longest, width]"""

    def embedded(self, tokens: Tokens) -> Array | None:
        """[inputs, width], from a graph that has the modules of sentence-transformers inside it."""

    def weighted_sums(self, tokens: Tokens, weights: Array) -> Array:
        """Sums of the hidden states: [inputs, sums, width], with `weights` of [inputs, sums, longest]."""

    def logits(self, tokens: Tokens) -> Array:
        """[inputs, labels], or from a head on each token [inputs, longest, labels]."""

    def logits_at(self, tokens: Tokens, positions: Array) -> Array:
        """[inputs, slots, vocabulary], for `positions` of [inputs, slots]."""


class Task(ABC):
    """A subclass takes `(setup, tokenizer, checkpoint)`, and is named in data/tasks.json."""

    output_width: int | None = None  # The last size of what the network gives it, where the config says.
    first_segment = NO_LIMIT  # Its length.
    pads_left = False
    takes = "text"
    chat_template: str | None = None  # "applied" or "unused", if it generates and has one.
    fixed_length = 0  # Of a graph that takes no other.
    clock: GenerationClock | None = None  # If it generates.

    def __init__(self, setup: TextSetup, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.limit = setup.limit(tokenizer)
        self._pad = tokenizer.special("pad") or 0
        self._config = setup.config

    def encode(self, texts: list[str], limit: int) -> list[Ids]:
        """What the model receives."""
        return self.tokenizer.encode(texts, limit)

    def input_facts(self, text: str, ids: Ids, limit: int) -> Json:
        """What was done to the text to give these ids, as keys of an answer."""
        return {"cut_tokens": len(self.encode([text], NO_LIMIT)[0]) - len(ids) if len(ids) == limit else 0}

    def pad(self, rows: list[Ids], row_segments: list[Ids] | None = None) -> Tokens:
        if not all(rows):
            raise failed("an input has no tokens, and this model adds none of its own", advice="Leave it out.")
        shape = len(rows), max(self.fixed_length, *map(len, rows))
        ids, mask, segments = np.full(shape, self._pad, np.int64), np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        for index, row in enumerate(rows):
            place = index, slice(-len(row), None) if self.pads_left else slice(len(row))
            ids[place] = row
            mask[place] = 1
            if row_segments:
                segments[place] = row_segments[index]
        if self.first_segment < shape[1]:
            segments[:, self.first_segment :] = mask[:, self.first_segment :]
        return Tokens(rows, ids, mask, segments)

    def check_ids(self, tokens: Tokens, takes_segments: bool) -> None:
        check_tables(self._config, int(tokens.ids.max()), takes_segments and bool(tokens.segments.any()))

    @abstractmethod
    def forward(self, network: Any, tokens: Tokens) -> Any:
        """An entry for each input."""

    @abstractmethod
    def decode(self, entry: Any) -> Any: ...

    def output(self, decoded: Any) -> Json:
        """The protocol's form of it, which isn't timed."""
        return dict(decoded)

    def output_facts(self, decoded: Any, reference: str | None) -> Json:
        """What else an answer says of it, which isn't timed either."""
        return {}


def check_tables(config: Json, largest_id: int, second_segment: bool) -> None:
    """Throws for what the embedding tables have no row for."""
    if largest_id >= (rows := config.get("vocab_size") or largest_id + 1):
        cause = f"the tokenizer gave the id {largest_id}, and the table has {rows} rows"
        raise failed("an input has a token that the model's embedding table lacks", cause, "Leave that input out.")
    if second_segment and config.get("type_vocab_size") == 1:
        raise unsuited(
            "this model cannot take a pair",
            "its tokenizer gives the second text a segment of its own, but its config sets type_vocab_size to 1",
            "Give single texts, or take token_type_ids out of model_input_names in its tokenizer_config.json.",
        )


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max())
    return powers / powers.sum()


def place_of(scores: Array, index: int) -> int:
    """From 1. Of those that tie, the earlier comes first."""
    return 1 + int((scores > scores[index]).sum()) + int((scores[:index] == scores[index]).sum())


def rank(scores: Array, label: Callable[[int], str]) -> Json:
    # NumPy sorts NaN above every number, so one cannot hide below the best.
    few = np.argpartition(scores, -MOST_LABELS)[-MOST_LABELS:] if len(scores) > MOST_LABELS else np.arange(len(scores))
    best = few[np.argsort(-scores[few], kind="stable")]
    return ranking(map(label, best.tolist()), scores[best].tolist())
