"""The labels of an image, and its embedding."""

from __future__ import annotations

from typing import Any

from transformers import ImageFeatureExtractionPipeline

from .channel import MOST_LABELS, Json, ranking, vector
from .library_model import PipelineModel, load_processor
from .request import Request


class ImageModel(PipelineModel):
    takes = "image"

    @staticmethod
    def load_processors(request: Request, config: Any) -> Json:
        return {"image_processor": load_processor("AutoImageProcessor", request)}


class ImageClassification(ImageModel):
    pipeline_task = "image-classification"

    def build(self, model: Any, processors: Json) -> Any:
        self.options["top_k"] = MOST_LABELS
        return super().build(model, processors)

    def answer(self, entry: Json, result: Any) -> Json:
        return {"output": ranking((one["label"] for one in result), (one["score"] for one in result))}


class PooledFeatures(ImageFeatureExtractionPipeline):  # type: ignore[misc]
    """One vector an image, from models that have a pooler, a class token or a second tower for text alike."""

    def _forward(self, inputs: Any) -> Json:
        embed: Any = getattr(self.model, "get_image_features", self.model)
        output = embed(**inputs)
        pooled = getattr(output, "pooler_output", None) if isinstance(output, dict) else output
        if pooled is None:
            hidden = output.last_hidden_state
            pooled = hidden[:, 0] if hidden.ndim == 3 else hidden.mean((2, 3))
        return {"pooled": pooled}

    def postprocess(self, output: Json) -> Any:
        return output["pooled"].flatten().float().numpy()


class ImageEmbedding(ImageModel):
    def build(self, model: Any, processors: Json) -> Any:
        self.request.notes.append("The embedding is the model's pooled output, or without a pooler its first token's.")
        return PooledFeatures(model=model, device=model.device, **processors)

    def answer(self, entry: Json, result: Any) -> Json:
        return {"output": vector(result.tobytes())}
