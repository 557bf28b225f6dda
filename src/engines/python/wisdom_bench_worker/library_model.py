"""A model that its library calls from end to end: a pipeline of transformers, or one of sentence-transformers."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, ClassVar

import transformers

from .channel import Json, text_or_pair
from .errors import failed, unsupported
from .media import Media
from .model import Batch, Model
from .part_clock import PartClock
from .request import Request
from .text_setup import TextSetup


class LibraryModel(Model):
    takes: ClassVar[str] = "text"
    parts: PartClock

    def __init__(self, request: Request) -> None:
        self.request = request
        self.steps = {"forward": self.call}
        self.parts = PartClock()
        self._media = Media(self.takes, request) if self.takes in ("image", "audio") else None
        self.fetch = self._media.values if self._media else lambda batch: [text_or_pair(entry) for entry in batch]

    @abstractmethod
    def call(self, values: list[Any]) -> Any:
        """A result for each text, pair, image or sound."""

    @abstractmethod
    def answer(self, entry: Json, result: Any) -> Json:
        """The protocol's form of it, which isn't timed."""

    def ready(self, batch: Batch) -> Batch:
        if any(entry.get("tokens") for entry in batch):
            raise unsupported(
                f"the task {self.info['task']} takes its inputs as they are", advice="Leave out --length."
            )
        return batch

    def answers(self, job: Batch, result: Any) -> list[Json]:
        facts = [self._media.facts(entry) if self._media else {} for entry in job]
        return [{**known, **self.answer(entry, one)} for entry, one, known in zip(job, result, facts)]


class PipelineModel(LibraryModel):
    """A subclass is a task in data/tasks.json."""

    pipeline_task: ClassVar[str]

    def __init__(self, setup: TextSetup, model: Any, processors: Json) -> None:
        super().__init__(setup.request)
        self.options: Json = {}  # Of each call.
        self.pipeline = self.build(model, processors)
        self.parts.watch(self.pipeline, "preprocess", "tokenize")
        self.parts.watch(self.pipeline, "forward", "forward")

    @staticmethod
    @abstractmethod
    def load_processors(request: Request, config: Any) -> Json:
        """The `tokenizer` stage. They are named as `pipeline` takes them."""

    def build(self, model: Any, processors: Json) -> Any:
        return transformers.pipeline(self.pipeline_task, model=model, device=model.device, **processors)

    def call(self, values: list[Any]) -> Any:
        if len(values) == 1:  # A list would go through a DataLoader.
            return [self.pipeline(values[0], **self.options)]
        return self.pipeline(values, batch_size=len(values), **self.options)


def load_processor(auto_class: str, request: Request) -> Any:
    folder = request.path("tokenizer_folder")
    try:
        return getattr(transformers, auto_class).from_pretrained(str(folder), trust_remote_code=request.trusted)
    except OSError as error:
        if (folder / "preprocessor_config.json").exists():
            raise
        advice = "Name the model that has it with --tokenizer."
        raise failed(f"cannot build the processor of {folder}", "it has no preprocessor_config.json", advice) from error
