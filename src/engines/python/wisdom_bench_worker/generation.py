"""Text generation and translation with transformers' `generate`, which never samples here."""

from __future__ import annotations

from typing import Any

import torch
from transformers import StoppingCriteria, StoppingCriteriaList

from .channel import Json
from .chat import ChatTemplate
from .errors import failed, list_some, unsupported
from .generation_clock import GenerationClock
from .task import Checkpoint, Task, Tokens
from .text_setup import TextSetup
from .tokenizer import Ids, Tokenizer
from .torch_network import TorchNetwork

DEFAULT_NEW_TOKENS = {"text-generation": 32, "translation": 128}


def direct_translation(setup: TextSetup, raw: Any) -> tuple[str, Json]:
    """The prefix of each text and the options of `generate` that choose the languages."""
    source, target = (setup.request.settings.get(f"{side}-lang") for side in ("source", "target"))
    offered = setup.config.get("task_specific_params") or {}
    prefixes = {
        tuple(name.split("_")[1::2]): options["prefix"]
        for name, options in offered.items()
        if name.startswith("translation_") and "prefix" in options
    }
    if prefixes:  # T5
        if (source, target) not in prefixes:
            pairs = list_some([" to ".join(pair) for pair in prefixes])
            raise unsupported(f"this model translates {pairs}", advice="Choose with --source-lang and --target-lang.")
        return prefixes[source, target], {}

    if hasattr(type(raw), "src_lang"):  # M2M100, mBART, NLLB
        if not source or not target:
            raise failed("this model knows many languages", advice="Give both --source-lang and --target-lang.")
        raw_ids = getattr(raw, "lang_code_to_id", None) or raw.get_added_vocab()
        for code in (source, target):
            if code not in raw_ids:
                raise unsupported(f"this model has no language {code}", f"it has {list_some(sorted(raw_ids))}")
        raw.src_lang = source
        return "", {"forced_bos_token_id": raw_ids[target]}

    if codes := getattr(raw, "supported_language_codes", None):  # Marian with several targets
        if f">>{target}<<" not in codes:
            raise unsupported("--target-lang must be one of " + list_some([code[2:-2] for code in codes]))
        return f">>{target}<< ", {}

    own = setup.config.get("langs") or [getattr(raw, f"{side}_lang", None) for side in ("source", "target")]
    if any(asked not in (None, fixed) for asked, fixed in zip((source, target), own)):
        cause = f"it translates {own[0]} to {own[1]}" if all(own) else "its files name no languages"
        raise unsupported(
            "this model's languages cannot be chosen", cause, "Leave out --source-lang and --target-lang."
        )
    return "", {}


class StepCounter(StoppingCriteria):  # type: ignore[misc]
    """Every search asks whether to stop as soon as a step has chosen its tokens; a streamer would refuse a beam."""

    def __init__(self, clock: GenerationClock) -> None:
        self._clock = clock
        self.count = 0

    def __call__(self, *_arguments: Any, **_keywords: Any) -> bool:
        self._clock.step()
        self.count += 1
        return False


class Generation(Task):
    clock: GenerationClock

    def __init__(self, setup: TextSetup, tokenizer: Tokenizer, checkpoint: Checkpoint) -> None:
        super().__init__(setup, tokenizer)
        model = checkpoint.model
        settings, defaults = setup.request.settings, model.generation_config
        fewest = settings.get("min-new-tokens", 0)
        new_tokens = settings.get("max-new-tokens", max(DEFAULT_NEW_TOKENS[setup.task], fewest))
        beams = settings.get("beam", defaults.num_beams or 1)
        self.pads_left = self._continues = not model.config.is_encoder_decoder
        # A decoder alone has one set of positions for what it reads and what it writes.
        room = setup.positions() - (new_tokens if self._continues else 0)
        if new_tokens >= setup.positions():
            cause = f"the model has {setup.positions()} positions"
            raise unsupported(f"cannot generate {new_tokens} tokens", cause, "Lower --max-new-tokens.")
        self.limit = min(self.limit, room)

        translates = setup.task == "translation"
        self._prefix, languages = direct_translation(setup, tokenizer.raw) if translates else ("", {})
        self.options = {"max_new_tokens": new_tokens, "num_beams": beams, "do_sample": False, **languages}
        self.options["num_return_sequences"] = 1
        if fewest:
            self.options["min_new_tokens"] = fewest
        self.clock = GenerationClock(torch.cuda.synchronize if settings["device"] == "cuda" else lambda: None)
        self._counter = StepCounter(self.clock)
        if not self._continues:
            model.get_encoder().register_forward_pre_hook(lambda *_: self.clock.begin_encoder())
            model.get_encoder().register_forward_hook(lambda *_: self.clock.end_encoder())
        ends = defaults.eos_token_id
        self.ends = set(ends if isinstance(ends, list) else [ends])
        if defaults.pad_token_id is None:
            self.options["pad_token_id"] = ends[0] if isinstance(ends, list) else ends
        self._counted_options = {**self.options, "stopping_criteria": StoppingCriteriaList([self._counter])}
        start = tokenizer.special("bos")
        self._empty = [] if start is None else [start]

        self._chat = None
        if not translates and getattr(tokenizer.raw, "chat_template", None):
            self.chat_template = "applied" if setup.request.chats else "unused"
        if self.chat_template == "applied":
            self._chat = ChatTemplate(tokenizer)
            setup.request.notes.append("Each input is put into the model's chat template, whose tokens count.")
        search = "greedily" if beams == 1 else f"with a beam of {beams}"
        bounds = f"at least {fewest} and " if fewest else ""
        setup.request.notes.append(f"Each answer is {bounds}at most {new_tokens} new tokens, found {search}.")
        if self._prefix:
            setup.request.notes.append(f'The prefix "{self._prefix}" goes before each input.')

    def encode(self, texts: list[Any], limit: int) -> list[Ids]:
        if self._chat:
            return self._chat.encode(texts, limit)
        return [ids or self._empty for ids in super().encode([self._prefix + text for text in texts], limit)]

    def forward(self, network: TorchNetwork, tokens: Tokens) -> list[Ids]:
        first_new = tokens.ids.shape[1] if self._continues else 1
        self._counter.count = 0
        rows = [ids[first_new:] for ids in network.generate(tokens, self._counted_options)]
        # The beam search of transformers 4 doesn't ask after the step that ends it.
        for _ in range(self._counter.count, len(rows[0])):
            self.clock.step()
        self.clock.finish()
        return rows

    def decode(self, entry: Ids) -> tuple[str, int]:
        end = next((at for at, number in enumerate(entry) if number in self.ends), len(entry))
        return self.tokenizer.decode(entry[:end]), min(end + 1, len(entry))

    def output(self, decoded: tuple[str, int]) -> Json:
        return {"text": decoded[0]}

    def output_facts(self, decoded: tuple[str, int], reference: str | None) -> Json:
        return {"output_tokens": decoded[1]}
