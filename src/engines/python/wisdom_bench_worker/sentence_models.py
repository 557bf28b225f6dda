"""Calls a `SentenceTransformer` or a `CrossEncoder`."""

from __future__ import annotations

from typing import Any

from .channel import Json, text_or_pair, vector
from .errors import unsuited
from .library_model import LibraryModel
from .model import Batch
from .request import Request
from .task import check_tables, rank
from .text_model import Preprocessor
from .tokenizer import TransformersTokenizer


class SentenceModel(LibraryModel):
    def __init__(self, model: Any, request: Request) -> None:
        super().__init__(request)
        self.model = model
        self._prompt = (getattr(model, "prompts", None) or {}).get(getattr(model, "default_prompt_name", None)) or ""
        if self._prompt:
            request.notes.append(f'The model\'s prompt "{self._prompt}" goes before each input.')
        raw = getattr(model, "tokenizer", None)
        self._tokenizer = TransformersTokenizer(raw) if hasattr(raw, "model_max_length") else None
        self._lengths = None
        if self._tokenizer:
            self._lengths = Preprocessor(self._tokenizer, self._tokenizer.encode, self._tokenizer.limit())
        self._preprocess = getattr(model, "preprocess", None)
        if self._preprocess or hasattr(model, "tokenize"):  # Its name before version 5.4.
            self.parts.watch(model, "preprocess" if self._preprocess else "tokenize", "tokenize")
            self.parts.watch(model, "forward", "forward")
        else:
            self.parts = None  # type: ignore[assignment]

    def ready(self, batch: Batch) -> Batch:
        if not batch[0].get("tokens") or not self._lengths:
            return super().ready(batch)
        texts = self._lengths.ready(batch).texts
        self.model.max_seq_length = batch[0]["tokens"]
        return [{**entry, "text": text} for entry, text in zip(batch, texts)]

    def _called(self, method: Any, values: list[Any]) -> Any:
        try:
            return method(values, batch_size=len(values))
        except (IndexError, RuntimeError):
            if self._preprocess and self._tokenizer:
                given = self._preprocess(values)
                segments = "token_type_ids" in given and bool(given["token_type_ids"].any())
                check_tables(self.model[0].auto_model.config.to_dict(), int(given["input_ids"].max()), segments)
            raise

    def token_facts(self, entry: Json) -> Json:
        if not self._preprocess:
            return {}
        ids = self._preprocess([text_or_pair(entry)], prompt=self._prompt or None)["input_ids"].flatten().tolist()
        if not self._tokenizer or not self._lengths:
            return {"token_ids": ids}
        whole = self._tokenizer.raw(self._prompt + entry["text"], entry.get("pair"), verbose=False)["input_ids"]
        cut = len(ids) == self._tokenizer.limit() and not entry.get("tokens")
        return {**self._lengths.counts(ids), "cut_tokens": max(len(whole) - len(ids), 0) if cut else 0}


class SentenceEmbedding(SentenceModel):
    def call(self, values: list[Any]) -> Any:
        return self._called(self.model.encode, values)

    def answer(self, entry: Json, result: Any) -> Json:
        return {**self.token_facts(entry), "output": vector(result.astype("<f4").tobytes())}


class CrossEncoding(SentenceModel):
    takes = "pairs"

    def ready(self, batch: Batch) -> Batch:
        if "pair" not in batch[0]:
            raise unsuited("a CrossEncoder takes pairs", advice="Give them with --pairs, or add --text-pair.")
        return batch

    def call(self, values: list[Any]) -> Any:
        return self._called(self.model.predict, values)

    def answer(self, entry: Json, result: Any) -> Json:
        names = getattr(getattr(self.model, "config", None), "id2label", None) or {}
        output = rank(result.reshape(-1), lambda index: str(names.get(index, f"LABEL_{index}")))
        return {**self.token_facts(entry), "output": output}
