"""What a model's config and the flags say is to be done with it."""

from __future__ import annotations

from dataclasses import dataclass

from .channel import Json
from .errors import failed, unsuited
from .request import Request
from .sentence_modules import SentenceModules, read_cross_encoder, read_sentence_modules
from .task_choice import choose_task, task_has
from .tokenizer import NO_LIMIT, Tokenizer

# Their first position is the one after the padding id.
OFFSET_POSITIONS = (
    *("roberta", "roberta-prelayernorm", "xlm-roberta", "xlm-roberta-xl", "camembert", "mpnet"),
    *("longformer", "data2vec-text", "ibert", "luke", "xmod"),
)


@dataclass
class TextSetup:
    request: Request
    config: Json
    task: str
    modules: SentenceModules

    @staticmethod
    def read(request: Request, config: Json, as_saved: Json) -> TextSetup:
        """`config` may have the library's defaults beside what was saved."""
        task = choose_task(request, as_saved)
        writers = ("text-generation", "translation", "speech-recognition")
        takers = {"chat": writers[:1], "source-lang": writers[1:], "target-lang": writers[1:2]}
        for flag in ("max-new-tokens", "min-new-tokens", "beam", *takers):
            if request.settings.get(flag) and task not in takers.get(flag, writers):
                raise unsuited(f"--{flag} means nothing to the task {task}", advice="Leave it out.")
        if request.has_pairs and not task_has(task, "takes_pairs"):
            raise unsuited(f"the task {task} takes no pairs", advice="Give single texts, or use a cross-encoder.")
        read = {"embedding": read_sentence_modules, "classification": read_cross_encoder}.get(task)
        modules = read(request.path("folder"), config) if read else SentenceModules()
        request.corrections += modules.corrections
        return TextSetup(request, config, task, modules)

    def first_position(self) -> int:
        return int(self.config.get("pad_token_id", 1)) + 1 if self.config.get("model_type") in OFFSET_POSITIONS else 0

    def positions(self) -> int:
        config = self.config.get("text_config") or self.config
        count = int(config.get("max_position_embeddings") or config.get("n_positions") or 0)
        count -= self.first_position()
        return count if count > 0 else NO_LIMIT

    def size(self, *keys: str) -> int | None:
        """The first of these that the config has."""
        return next((int(self.config[key]) for key in keys if self.config.get(key) is not None), None)

    def limit(self, tokenizer: Tokenizer) -> int:
        return min(self.positions(), self.modules.max_length or tokenizer.limit())

    def check_vocabulary(self, tokenizer: Tokenizer) -> None:
        """A model's own tokenizer is trusted: several have added tokens that their model lacks and never gets."""
        rows = self.config.get("vocab_size")
        if "tokenizer" in self.request.settings and rows and (size := tokenizer.size()) > rows:
            raise failed(
                f"cannot use the tokenizer {self.request.settings['tokenizer']}",
                f"its vocabulary of {size} tokens is larger than the embedding table of {rows}",
                "Use the tokenizer that the model was trained with: see --tokenizer.",
            )
