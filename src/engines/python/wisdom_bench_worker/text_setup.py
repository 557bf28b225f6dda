"""What a model's config and the flags say is to be done with it."""

from __future__ import annotations

from dataclasses import dataclass

from .channel import Json
from .errors import failed, unsupported
from .request import Request
from .sentence_modules import SentenceModules, read_sentence_modules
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
    def read(request: Request, config: Json) -> TextSetup:
        task = choose_task(request, config)
        for flag in ("max-new-tokens", "min-new-tokens", "beam", "source-lang", "target-lang"):
            applies = task == "translation" if flag.endswith("lang") else task_has(task, "generates")
            if flag in request.settings and not applies:
                raise unsupported(f"--{flag} means nothing to the task {task}", advice="Leave it out, or set --task.")
        if request.has_pairs and not task_has(task, "takes_pairs"):
            raise unsupported(f"the task {task} takes no pairs", advice="Give single texts, or use a cross-encoder.")
        modules = read_sentence_modules(request.path("folder")) if task == "embedding" else SentenceModules()
        return TextSetup(request, config, task, modules)

    def positions(self) -> int:
        config = self.config.get("text_config") or self.config
        count = int(config.get("max_position_embeddings") or config.get("n_positions") or 0)
        if config.get("model_type") in OFFSET_POSITIONS:
            count -= int(config.get("pad_token_id", 1)) + 1
        return count if count > 0 else NO_LIMIT

    def size(self, *keys: str) -> int | None:
        """The first of these that the config has."""
        return next((int(self.config[key]) for key in keys if key in self.config), None)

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
