"""One interface over the tokenizers of transformers, of `tokenizers` and of Kiwi."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

from .channel import Json
from .errors import failed, unsupported

Ids = list[int]
Pair = tuple[str, str]

NO_LIMIT = 2**30


class Tokenizer(ABC):
    """Making one calls nothing of the library's, so that it adds nothing to a stage."""

    def __init__(self, raw: Any) -> None:
        self.raw = raw

    @abstractmethod
    def encode(self, texts: list[str], limit: int = NO_LIMIT) -> list[Ids]:
        """With the special tokens, and at most `limit` in all."""

    def encode_pairs(self, pairs: list[Pair], limit: int = NO_LIMIT) -> tuple[list[Ids], list[Ids] | None]:
        """As `encode`, cutting the longer text first. With the ids come their segments, where the model has any."""
        raise unsupported(f"{type(self.raw).__name__} cannot join a pair", advice="Give single texts.")

    @abstractmethod
    def pieces(self, texts: list[str]) -> list[Ids]:
        """Without special tokens, and never cut."""

    @abstractmethod
    def special(self, role: str) -> int | None:
        """The id of "cls", "sep", "mask", "pad", "unk", "bos" or "eos"."""

    @abstractmethod
    def token(self, number: int) -> str | None: ...

    @abstractmethod
    def decode(self, ids: Ids) -> str: ...

    @abstractmethod
    def size(self) -> int: ...

    def limit(self) -> int:
        return NO_LIMIT

    def special_ids(self) -> set[int]:
        found = map(self.special, ("cls", "sep", "mask", "pad", "unk", "bos", "eos"))
        return {number for number in found if number is not None}

    def need(self, role: str, task: str) -> int:
        number = self.special(role)
        if number is None:
            advice = "Use the tokenizer that the model was trained with: see --tokenizer."
            raise failed(f"the tokenizer has no {role} token, which {task} needs", advice=advice)
        return number


class TransformersTokenizer(Tokenizer):
    def encode(self, texts: list[str], limit: int = NO_LIMIT) -> list[Ids]:
        return list(self._call(texts, limit)["input_ids"])

    def encode_pairs(self, pairs: list[Pair], limit: int = NO_LIMIT) -> tuple[list[Ids], list[Ids] | None]:
        encoded = self._call(pairs, limit)
        return encoded["input_ids"], encoded.get("token_type_ids")

    def _call(self, inputs: list[str] | list[Pair], limit: int) -> Any:
        cut = {"truncation": True, "max_length": limit} if limit < NO_LIMIT else {"verbose": False}
        return self.raw(inputs, **cut)

    def pieces(self, texts: list[str]) -> list[Ids]:
        return list(self.raw(texts, add_special_tokens=False, verbose=False)["input_ids"])

    def special(self, role: str) -> int | None:
        number: int | None = getattr(self.raw, f"{role}_token_id")
        return number

    def special_ids(self) -> set[int]:
        return set(self.raw.all_special_ids)

    def token(self, number: int) -> str | None:
        token: str | None = self.raw.convert_ids_to_tokens(number)
        return token

    def decode(self, ids: Ids) -> str:
        return str(self.raw.decode(ids, skip_special_tokens=True))

    def size(self) -> int:
        return len(self.raw)

    def limit(self) -> int:
        return min(int(self.raw.model_max_length), NO_LIMIT)


class BareTokenizer(Tokenizer):
    """A tokenizer.json doesn't say what its special tokens are for: `options` does, or their usual spelling."""

    SPELLINGS = (
        {"cls": "[CLS]", "sep": "[SEP]", "mask": "[MASK]", "pad": "[PAD]", "unk": "[UNK]"},
        {"cls": "<s>", "sep": "</s>", "mask": "<mask>", "pad": "<pad>", "unk": "<unk>"},
    )

    def __init__(self, raw: Any, options: Json) -> None:
        super().__init__(raw)
        self._options = options

    def encode(self, texts: list[str], limit: int = NO_LIMIT) -> list[Ids]:
        return [encoding.ids for encoding in self._encode(texts, limit, add_special_tokens=True)]

    def encode_pairs(self, pairs: list[Pair], limit: int = NO_LIMIT) -> tuple[list[Ids], list[Ids] | None]:
        encodings = self._encode(pairs, limit, add_special_tokens=True)
        segments = "token_type_ids" in self._options.get("model_input_names", ["token_type_ids"])
        return [one.ids for one in encodings], [one.type_ids for one in encodings] if segments else None

    def pieces(self, texts: list[str]) -> list[Ids]:
        return [encoding.ids for encoding in self._encode(texts, NO_LIMIT, add_special_tokens=False)]

    def _encode(self, inputs: list[str] | list[Pair], limit: int, add_special_tokens: bool) -> Any:
        if limit != (self.raw.truncation or {}).get("max_length"):
            self.raw.enable_truncation(limit, direction=self._options.get("truncation_side", "right"))
        return self.raw.encode_batch(inputs, add_special_tokens=add_special_tokens)

    def special(self, role: str) -> int | None:
        named = self._options.get(f"{role}_token")
        named = named.get("content") if isinstance(named, dict) else named
        spellings = [named] if named else [usual[role] for usual in self.SPELLINGS if role in usual]
        return next((number for number in map(self.raw.token_to_id, spellings) if number is not None), None)

    def token(self, number: int) -> str | None:
        token: str | None = self.raw.id_to_token(number)
        return token

    def decode(self, ids: Ids) -> str:
        return str(self.raw.decode(ids))

    def size(self) -> int:
        return int(self.raw.get_vocab_size())

    def limit(self) -> int:
        return min(int(self._options.get("model_max_length", NO_LIMIT)), NO_LIMIT)


class KiwiTokenizer(Tokenizer):
    @cached_property
    def _frame(self) -> tuple[Ids, Ids]:
        additional = getattr(self.raw.config, "additional", None)
        if isinstance(additional, dict) and additional.get("post_processor") == "bert":
            return [self.need("cls", "its post-processor")], [self.need("sep", "its post-processor")]
        return [], []

    def encode(self, texts: list[str], limit: int = NO_LIMIT) -> list[Ids]:
        before, after = self._frame
        return [before + ids[: limit - len(before) - len(after)] + after for ids in self.pieces(texts)]

    def pieces(self, texts: list[str]) -> list[Ids]:
        return [self.raw.encode(text).tolist() for text in texts]

    def special(self, role: str) -> int | None:
        token = getattr(self.raw.config, f"{role}_token")
        return int(self.raw.vocab[token]) if token else None

    def token(self, number: int) -> str | None:
        return self.raw.id2vocab[number] if number < self.size() else None

    def decode(self, ids: Ids) -> str:
        return str(self.raw.decode(ids))

    def size(self) -> int:
        return len(self.raw)


def adapt(raw: Any, options: Json | None = None) -> Tokenizer:
    def is_a(module: str, name: str) -> bool:
        return module in sys.modules and isinstance(raw, getattr(sys.modules[module], name))

    if is_a("kiwipiepy.sw_tokenizer", "SwTokenizer"):
        return KiwiTokenizer(raw)
    return BareTokenizer(raw, options or {}) if is_a("tokenizers", "Tokenizer") else TransformersTokenizer(raw)
