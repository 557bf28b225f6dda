"""Reads "[CLS] K masks [SEP] description [SEP]", and scores each candidate by the logits of its tokens in the slots."""

from __future__ import annotations

import unicodedata

import numpy as np

from .channel import Json
from .errors import Refusal, failed
from .seeded import seeded_bits
from .task import Array, Checkpoint, Network, Task, Tokens, Training, place_of, rank, softmax
from .text_setup import TextSetup
from .tokenizer import NO_LIMIT, Ids, Tokenizer

SPECIAL_TOKENS_AROUND_SLOTS = 3  # The start, and a separator after the slots and after the description.


class ReverseDictionary(Task):
    def __init__(self, setup: TextSetup, tokenizer: Tokenizer, checkpoint: Checkpoint) -> None:
        super().__init__(setup, tokenizer)
        self.output_width = setup.size("vocab_size")
        request, training, limit = setup.request, checkpoint.training, self.limit
        self._request = request
        self._candidates = request.candidates
        start, self._separator, self._mask = (
            tokenizer.need(role, "reverse-dictionary") for role in ("cls", "sep", "mask")
        )
        if not self._candidates:
            raise failed("a reverse dictionary needs candidates", advice="Add --candidates FILE.")

        spellings = tokenizer.pieces(self._candidates)
        slots = self._slots = self._choose_slots(training, spellings)
        if slots + SPECIAL_TOKENS_AROUND_SLOTS >= limit:
            raise self._bad_candidates(
                f"{slots} slots leave no room for a description in the model's {limit} positions"
            )
        self._opening = [start, *[self._mask] * slots, self._separator]
        # RoBERTa's kind has one segment, for pairs too.
        self.first_segment = len(self._opening) if setup.config.get("type_vocab_size", 2) >= 2 else NO_LIMIT

        table = self._spell(spellings)
        self._warn_of_unknown_tokens(spellings)
        if training.table is not None and not np.array_equal(training.table, table):
            request.warnings.append(
                "The candidates differ from those in the checkpoint's wisdom2subwords; yours are used."
            )
        self._table = np.ascontiguousarray(np.concatenate([table, self._generate()]).T)  # [slots, candidates]

    def encode(self, texts: list[str], limit: int) -> list[Ids]:
        room = limit - self._slots - SPECIAL_TOKENS_AROUND_SLOTS
        return [[*self._opening, *ids[:room], self._separator] for ids in self.tokenizer.pieces(texts)]

    def forward(self, network: Network, tokens: Tokens) -> Array:
        return network.logits_at(tokens, np.tile(np.arange(1, self._slots + 1), (len(tokens.rows), 1)))

    def decode(self, entry: Array) -> tuple[Json, Array]:
        logits = np.take_along_axis(entry, self._table, 1).sum(0)
        return rank(softmax(logits), self._label), logits

    def output(self, decoded: tuple[Json, Array]) -> Json:
        return decoded[0]

    def output_facts(self, decoded: tuple[Json, Array], reference: str | None) -> Json:
        # By the logits, since far from the best their softmax is 0 for all.
        return {} if reference is None else {"reference_rank": place_of(decoded[1], self._candidates.index(reference))}

    def _label(self, index: int) -> str:
        given = len(self._candidates)
        return self._candidates[index] if index < given else f"generated #{index - given + 1}"

    def _choose_slots(self, training: Training, spellings: list[Ids]) -> int:
        given: int | None = self._request.settings.get("slots")
        what = f"cannot load the checkpoint {self._request.path('weights')}"
        if training.slots is not None:
            if training.slots < 1 or given not in (None, training.slots):
                raise failed(what, f"it was trained with K = {training.slots}", "Leave out --slots, or check the file.")
            return training.slots
        if given:
            return given
        if training.is_wisdomify:
            advice = "Give that number, the k of its training config, with --slots."
            raise failed(what, "it doesn't say how many mask slots it was trained with", advice)
        longest = max(map(len, spellings))
        self._request.notes.append(f"K is {longest}, the tokens of the longest candidate; --slots sets another.")
        return longest

    def _spell(self, spellings: list[Ids]) -> Array:
        for candidate, ids in zip(self._candidates, spellings):
            if not 0 < len(ids) <= self._slots:
                raise self._bad_candidates(
                    f'"{candidate[:80]}" has {counted(len(ids), "token")}, '
                    f"but the model has {counted(self._slots, 'slot')}"
                )
        return np.array([ids + [self._mask] * (self._slots - len(ids)) for ids in spellings], np.int64)

    def _generate(self) -> Array:
        """Drawn from the whole vocabulary, since a few ids would stay in the cache and be gathered too fast."""
        wanted = self._request.settings.get("candidate-count", 0)
        count = wanted - len(self._candidates)
        if count <= 0:
            return np.zeros((0, self._slots), np.int64)
        ordinary = np.setdiff1d(np.arange(self.tokenizer.size()), list(self.tokenizer.special_ids()))
        self._request.ranked = wanted
        return ordinary[seeded_bits(0, count * self._slots) % np.uint64(len(ordinary))].reshape(count, self._slots)

    def _warn_of_unknown_tokens(self, spellings: list[Ids]) -> None:
        unknown = self.tokenizer.special("unk")
        affected = [candidate for candidate, ids in zip(self._candidates, spellings) if unknown in ids]
        if affected:
            composed = unicodedata.is_normalized("NFC", affected[0])
            cause = "" if composed else ", which is in decomposed Unicode (save the file as NFC)"
            self._request.warnings.append(
                f"{len(affected)} of {len(spellings)} candidates hold unknown tokens, so their scores mean little; "
                f'the first is "{affected[0][:40]}"{cause}.'
            )

    def _bad_candidates(self, cause: str) -> Refusal:
        what = f"cannot use the candidates in {self._request.settings.get('candidates')}"
        return failed(what, cause, "Shorten or remove such candidates: none is ever cut.")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
