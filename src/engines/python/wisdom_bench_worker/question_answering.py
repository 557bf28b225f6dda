"""The span of a passage that answers a question. transformers 5 has no pipeline for it."""

from __future__ import annotations

from typing import Any

import torch

from .channel import Json
from .errors import failed, unsuited, unsupported
from .library_model import PipelineModel
from .model import Batch
from .request import Request
from .tokenizer import Pair
from .tokenizer_files import build_tokenizer

# In tokens, as such models are trained on SQuAD. A longer passage is read in windows that overlap.
WINDOW, OVERLAP, LONGEST_ANSWER = 384, 128, 30


class SpanFinder:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self._model = model
        self.window = min(WINDOW, tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", WINDOW))
        self.overlap = min(OVERLAP, self.window // 3)

    def __call__(self, pairs: list[Pair]) -> list[str]:
        windows = self.preprocess(pairs)
        return self.postprocess(pairs, windows, *self.forward(windows))

    def preprocess(self, pairs: list[Pair]) -> Any:
        cut = {"truncation": "only_second", "max_length": self.window, "stride": self.overlap}
        return self.tokenizer(pairs, **cut, return_overflowing_tokens=True, padding=True, return_tensors="pt")

    def forward(self, windows: Any) -> tuple[Any, Any]:
        inputs = {name: windows[name].to(self._model.device) for name in self.tokenizer.model_input_names}
        with torch.inference_mode():
            output = self._model(**inputs)
        return output.start_logits.float().cpu(), output.end_logits.float().cpu()

    def postprocess(self, pairs: list[Pair], windows: Any, starts: Any, ends: Any) -> list[str]:
        best = [(-float("inf"), "")] * len(pairs)
        for row, owner in enumerate(windows["overflow_to_sample_mapping"].tolist()):
            places = [at for at, text in enumerate(windows.sequence_ids(row)) if text == 1]
            if not places:
                continue
            sums = starts[row, places, None] + ends[row, None, places]
            if not sums.isfinite().all():
                raise failed(
                    "the model's output holds NaN or infinity", advice="Check its weights, and any --precision."
                )
            allowed = torch.ones_like(sums, dtype=torch.bool).triu().tril(LONGEST_ANSWER - 1)
            first, last = divmod(int(sums.masked_fill(~allowed, -float("inf")).argmax()), len(places))
            offsets = windows.encodings[row].offsets
            text = pairs[owner][1][offsets[places[first]][0] : offsets[places[last]][1]]
            best[owner] = max(best[owner], (float(sums[first, last]), text))
        return [text for _, text in best]


class QuestionAnswering(PipelineModel):
    takes = "pairs"

    @staticmethod
    def load_processors(request: Request, config: Any) -> Json:
        tokenizer = build_tokenizer(request, config=config)
        if not getattr(tokenizer, "is_fast", False):
            cause = f"{type(tokenizer).__name__} doesn't tell where in a text its tokens are"
            raise unsupported("cannot answer questions with this tokenizer", cause, "A --script can.")
        return {"tokenizer": tokenizer}

    def build(self, model: Any, processors: Json) -> Any:
        return SpanFinder(model, **processors)

    def ready(self, batch: Batch) -> Batch:
        if "pair" not in batch[0]:
            advice = "Give both with --pairs, or the passage with --text-pair."
            raise unsuited("this model answers a question from a passage, so it takes pairs", advice=advice)
        room = self.pipeline.window - self.pipeline.overlap - 8
        for question in (entry["text"] for entry in batch if len(entry["text"]) > room):
            if len(self.pipeline.tokenizer.tokenize(question)) > room:
                what = f'the question "{question[:40]}" is over the limit of {room} tokens'
                raise unsuited(what, advice="Put the question first, and the passage second.")
        return super().ready(batch)

    def call(self, values: list[Pair]) -> Any:
        return self.pipeline(values)

    def answer(self, entry: Json, result: str) -> Json:
        ids = self.pipeline.tokenizer(entry["text"], entry["pair"], verbose=False)["input_ids"]
        note = "The passage was read in windows that overlap" if len(ids) > self.pipeline.window else None
        return {"output": {"text": result}, "token_ids": ids, "note": note}
