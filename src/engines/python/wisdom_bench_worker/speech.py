"""The words in a recording."""

from __future__ import annotations

from typing import Any

from .channel import Json
from .errors import need, unsuited
from .library_model import PipelineModel, load_processor
from .media import Sound
from .request import Request
from .tokenizer_files import build_tokenizer

GENERATION_FLAGS = {
    "beam": "num_beams",
    "max-new-tokens": "max_new_tokens",
    "min-new-tokens": "min_new_tokens",
    "source-lang": "language",
}


class SpeechRecognition(PipelineModel):
    takes = "audio"
    pipeline_task = "automatic-speech-recognition"

    @staticmethod
    def load_processors(request: Request, config: Any) -> Json:
        extractor = load_processor("AutoFeatureExtractor", request)
        return {"feature_extractor": extractor, "tokenizer": build_tokenizer(request, config=config)}

    def build(self, model: Any, processors: Json) -> Any:
        given = {flag: value for flag, value in self.request.settings.items() if flag in GENERATION_FLAGS}
        if given and not model.can_generate():
            cause = "it labels each frame of the audio, and generates nothing"
            raise unsuited(f"--{min(given)} means nothing to {type(model).__name__}", cause, "Leave it out.")
        if given:
            self.options["generate_kwargs"] = {GENERATION_FLAGS[flag]: value for flag, value in given.items()}
        if model.can_generate() and "beam" not in given:
            self.request.notes.append("The search is the pipeline's own, which may keep 5 beams; --beam 1 is greedy.")
        pipeline = super().build(model, processors)
        extractor = pipeline.feature_extractor
        self._rate = extractor.sampling_rate
        self._window_s = extractor.chunk_length if model.config.model_type == "whisper" else float("inf")
        preprocess = pipeline.preprocess
        pipeline.preprocess = lambda sound, **options: preprocess(self._resampled(sound["sound"]), **options)
        return pipeline

    def _resampled(self, sound: Sound) -> Any:
        """The pipeline would need torchaudio for this."""
        samples, rate = sound
        return samples if rate == self._rate else need("soxr").resample(samples, rate, self._rate)

    def call(self, values: list[Sound]) -> Any:
        # Whisper goes on beyond its window only by its timestamps.
        is_long = any(len(samples) > self._window_s * rate for samples, rate in values)
        if is_long and len({len(samples) / rate for samples, rate in values}) > 1:
            cause = f"the pipeline cannot pad a batch in which a clip is over {self._window_s} s"
            raise unsuited("cannot transcribe these clips together", cause, "Use --batch 1, or shorter clips.")
        self.options["return_timestamps"] = is_long or None
        return super().call([{"sound": sound} for sound in values])

    def answer(self, entry: Json, result: Any) -> Json:
        return {"output": {"text": result["text"]}}
