"""Ranks labels for a text, by how much the text entails "This example is LABEL."."""

from __future__ import annotations

from typing import Any

from .channel import MOST_LABELS, Json, ranking
from .errors import list_some, unsuited
from .library_model import PipelineModel
from .request import Request
from .tokenizer_files import build_tokenizer

HYPOTHESIS = "This example is {}."  # The pipeline's default.


class ZeroShot(PipelineModel):
    pipeline_task = "zero-shot-classification"

    @staticmethod
    def load_processors(request: Request, config: Any) -> Json:
        # The pipeline would take its last label for that, whatever it means.
        if not any(label.lower().startswith("entail") for label in config.label2id):
            cause = (
                f"that takes a model with a label for entailment, and this one has {list_some(list(config.label2id))}"
            )
            raise unsuited("cannot rank candidates with this model", cause, "Leave out --candidates and --task.")
        return {"tokenizer": build_tokenizer(request, config=config)}

    def build(self, model: Any, processors: Json) -> Any:
        labels = self.request.candidates
        self.options.update(candidate_labels=labels, hypothesis_template=HYPOTHESIS)
        self.request.notes.append(f"Each input goes through the model once for each label, {len(labels)} in all.")
        return super().build(model, processors)

    def answer(self, entry: Json, result: Any) -> Json:
        pair = entry["text"], HYPOTHESIS.format(self.request.candidates[0])
        ids = self.pipeline.tokenizer(*pair, truncation=True)["input_ids"]
        labels, reference = result["labels"], entry.get("reference")
        return {
            "output": ranking(labels[:MOST_LABELS], result["scores"][:MOST_LABELS]),
            "token_ids": ids,
            "cut_tokens": len(self.pipeline.tokenizer(*pair, verbose=False)["input_ids"]) - len(ids),
            "reference_rank": labels.index(reference) + 1 if reference else None,
        }
