"""Models that take text: the steps of a call, inputs of an exact length, and the answers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .channel import Json
from .errors import unsupported
from .model import Batch, Model
from .request import Request
from .task import Task, Tokens
from .tokenizer import NO_LIMIT, Ids, Pair, Tokenizer


@dataclass
class Texts:
    texts: list[Any]  # Or conversations.
    lengths: list[int] | None = None  # Where exact ones are asked for.
    pairs: list[Pair] | None = None  # Where each input is two texts.
    references: list[str | None] | None = None


class Preprocessor:
    """Turns a batch's texts into ids, and accounts for them."""

    def __init__(self, tokenizer: Tokenizer, encode: Callable[[list[str], int], list[Ids]], limit: int) -> None:
        self._tokenizer = tokenizer
        self._encode = encode
        self._limit = limit
        self._repeated: dict[tuple[str, int], str] = {}

    def ready(self, batch: Batch) -> Texts:
        if any("tensors" in entry for entry in batch):
            raise unsupported("this model takes text, not tensors", advice="Leave out --input and --shape.")
        if "pair" in batch[0]:
            return Texts([entry["text"] for entry in batch], pairs=[(entry["text"], entry["pair"]) for entry in batch])
        if not any(entry.get("tokens") for entry in batch):
            return Texts([entry["text"] for entry in batch])
        texts = [
            self._repeat(entry["text"], entry["tokens"]) if entry.get("tokens") else entry["text"] for entry in batch
        ]
        return Texts(texts, [entry.get("tokens") or self._limit for entry in batch])

    def __call__(self, job: Texts) -> list[Ids]:
        if job.lengths is None:
            return self._encode(job.texts, self._limit)
        if len(set(job.lengths)) == 1:
            return self._encode(job.texts, job.lengths[0])
        return [self._encode([text], length)[0] for text, length in zip(job.texts, job.lengths)]

    def counts(self, ids: Ids) -> Json:
        special = {self._tokenizer.special(role) for role in ("cls", "sep", "mask", "bos", "eos")}
        unknown = self._tokenizer.special("unk")
        return {
            "token_ids": ids,
            "text_tokens": sum(number not in special for number in ids),
            "unknown_tokens": 0 if unknown is None or unknown in special else ids.count(unknown),
        }

    def _repeat(self, text: str, length: int) -> str:
        if (text, length) in self._repeated:
            return self._repeated[text, length]
        what = f"cannot make an input of {length} tokens"
        least = len(self._encode([""], self._limit)[0])
        if not least <= length <= self._limit:
            most = f"to {self._limit}" if self._limit < NO_LIMIT else "or more"
            raise unsupported(what, f"this model takes {least} {most}, special ones included")
        pieces = len(self._tokenizer.pieces([text])[0])
        # As few copies as will do, since tokenizing the rest would be timed.
        copies = max((length - least) // max(pieces, 1), 1)
        while pieces and copies <= length:
            repeated = " ".join([text] * copies)
            found = len(self._encode([repeated], length)[0])
            if found == length:
                return self._repeated.setdefault((text, length), repeated)
            copies += max((length - found) // pieces, 1)
        raise unsupported(what, f'"{text[:40]}" has no tokens to repeat', "Use another text.")


class TextModel(Model):
    def __init__(self, task: Task, network: Any, info: Json) -> None:
        self.info = {**info, "takes": task.takes, "chat_template": task.chat_template}
        self.steps = {"tokenize": self.tokenize, "forward": self._forward, "decode": self.decode}
        self.task = task
        self.clock = task.clock
        self._network = network
        self._preprocessor = Preprocessor(task.tokenizer, task.encode, task.limit)

    def ready(self, batch: Batch) -> Texts:
        job = self._preprocessor.ready(batch)
        if self.task.chat_template == "applied" and "messages" in batch[0]:
            job.texts = [entry["messages"] for entry in batch]
        job.references = [entry.get("reference") for entry in batch]
        return job

    def tokenize(self, job: Texts) -> Tokens:
        if job.pairs:
            return self.task.pad(*self.task.tokenizer.encode_pairs(job.pairs, self.task.limit))
        return self.task.pad(self._preprocessor(job))

    def _forward(self, tokens: Tokens) -> tuple[Tokens, Any]:
        try:
            return tokens, self.task.forward(self._network, tokens)
        except (IndexError, RuntimeError):
            self.task.check_ids(tokens, self._network.has_segments)
            raise

    def decode(self, forwarded: tuple[Tokens, Any]) -> tuple[Tokens, list[Any]]:
        tokens, entries = forwarded
        return tokens, [self.task.decode(entry) for entry in entries]

    def answers(self, job: Texts, result: tuple[Tokens, list[Any]]) -> list[Json]:
        tokens, decoded = result
        answers = []
        for index, (text, ids) in enumerate(zip(job.texts, tokens.rows)):
            if job.pairs:
                (uncut,), _ = self.task.tokenizer.encode_pairs([job.pairs[index]])
                facts = {"cut_tokens": len(uncut) - len(ids)}
            else:
                facts = self.task.input_facts(text, ids, job.lengths[index] if job.lengths else self.task.limit)
            if job.lengths:
                facts["cut_tokens"] = 0  # This cut was asked for, so it draws no warning.
            facts.update(self.task.output_facts(decoded[index], job.references[index] if job.references else None))
            answers.append({**self._preprocessor.counts(ids), **facts, "output": self.task.output(decoded[index])})
        return answers


class TokenizerAlone(Model):
    def __init__(self, tokenizer: Tokenizer, request: Request) -> None:
        precision, device = request.settings["precision"], request.settings["device"]
        if (precision, device) != ("fp32", "cpu"):
            what = f"a tokenizer cannot compute in {precision} on {device}"
            raise unsupported(what, advice="Leave out --precision and --device.")
        self._tokenizer = tokenizer
        self._preprocessor = Preprocessor(tokenizer, tokenizer.encode, tokenizer.limit())
        self.info = {"task": "tokenize", "architecture": type(tokenizer.raw).__name__}
        self.steps = {"tokenize": self._tokenize}
        self._limit = tokenizer.limit()

    def ready(self, batch: Batch) -> Texts:
        return self._preprocessor.ready(batch)

    def _tokenize(self, job: Texts) -> list[Ids]:
        return self._tokenizer.encode_pairs(job.pairs, self._limit)[0] if job.pairs else self._preprocessor(job)

    def answers(self, job: Texts, result: list[Ids]) -> list[Json]:
        if job.pairs:
            uncut = self._tokenizer.encode_pairs(job.pairs)[0]
        else:
            uncut = result if job.lengths else self._tokenizer.encode(job.texts)
        return [
            {**self._preprocessor.counts(ids), "cut_tokens": len(whole) - len(ids)} for ids, whole in zip(result, uncut)
        ]
