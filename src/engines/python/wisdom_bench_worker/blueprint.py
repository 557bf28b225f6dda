"""What a model's config and the flags say is to be done with it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .channel import Json
from .classification import Classification, TokenClassification
from .embedding import Embedding
from .errors import failed, unsupported
from .fill_mask import FillMask
from .request import Request
from .reverse_dictionary import ReverseDictionary, Training
from .sentence_modules import SentenceModules, declares_embedding, read_sentence_modules
from .task import Array, Task
from .tokenizer import NO_LIMIT, Tokenizer

GENERATIVE = ("text-generation", "translation")
# Each has a "classifier", whose weights would fit another's task and mean something else there.
CLASSIFIERS = {
    "ForSequenceClassification": "classification",
    "ForTokenClassification": "token-classification",
    "ForMultipleChoice": None,
}
TRANSLATORS = ("marian", "m2m_100", "mbart", "fsmt", "nllb-moe")
# Their first position is the one after the padding id.
OFFSET_POSITIONS = (
    *("roberta", "roberta-prelayernorm", "xlm-roberta", "xlm-roberta-xl", "camembert", "mpnet"),
    *("longformer", "data2vec-text", "ibert", "luke", "xmod"),
)


def choose_task(request: Request, config: Json) -> str:
    settings = request.settings
    asked: str | None = settings.get("task")
    architecture = (config.get("architectures") or [""])[0]
    head = next((ending for ending in CLASSIFIERS if architecture.endswith(ending)), "")

    if settings.get("candidates") or request.candidates:
        return "reverse-dictionary"
    if head and asked and asked in CLASSIFIERS.values() and asked != CLASSIFIERS[head]:
        raise unsupported(f"the head of {architecture} is not for {asked}", advice="Leave out --task.")
    if asked:
        return asked
    if declares_embedding(request.path("folder")):
        return "embedding"
    if classifying := CLASSIFIERS.get(head):
        return classifying
    if architecture.endswith(("ForMaskedLM", "ForPreTraining")):
        return "fill-mask"
    if architecture.endswith(("ForCausalLM", "LMHeadModel", "ForConditionalGeneration", "MTModel")):
        languages = settings.get("source-lang") or settings.get("target-lang")
        return "translation" if languages or config.get("model_type") in TRANSLATORS else "text-generation"
    if not architecture or architecture.endswith("Model"):
        return "embedding"
    raise unsupported(
        f"there is no task for the head of {architecture}",
        advice="--task embedding would time its encoder alone, and --script any code of yours.",
    )


@dataclass
class Blueprint:
    request: Request
    config: Json
    task: str
    modules: SentenceModules

    @staticmethod
    def read(request: Request, config: Json) -> Blueprint:
        task = choose_task(request, config)
        for flag in ("max-new-tokens", "min-new-tokens", "beam", "source-lang", "target-lang"):
            if flag in request.settings and task not in (["translation"] if flag.endswith("lang") else GENERATIVE):
                raise unsupported(f"--{flag} means nothing to the task {task}", advice="Leave it out, or set --task.")
        if request.has_pairs and task not in CLASSIFIERS.values():
            raise unsupported(f"the task {task} takes no pairs", advice="Give single texts, or use a cross-encoder.")
        modules = read_sentence_modules(request.path("folder")) if task == "embedding" else SentenceModules()
        return Blueprint(request, config, task, modules)

    def positions(self) -> int:
        config = self.config.get("text_config") or self.config
        count = int(config.get("max_position_embeddings") or config.get("n_positions") or 0)
        if config.get("model_type") in OFFSET_POSITIONS:
            count -= int(config.get("pad_token_id", 1)) + 1
        return count if count > 0 else NO_LIMIT

    def output_width(self) -> int | None:
        """The last size of what the network gives the task, where the config says."""
        if self.task in CLASSIFIERS.values():
            return len(self.config.get("id2label") or {}) or None
        keys = ("hidden_size", "dim", "d_model", "n_embd") if self.task == "embedding" else ("vocab_size",)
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

    def make_task(
        self, tokenizer: Tokenizer, training: Training, read_tensors: Callable[[Path], dict[str, Array]]
    ) -> Task:
        """Any but the generative ones."""
        limit = self.limit(tokenizer)
        if self.task == "embedding":
            return Embedding(tokenizer, limit, self.modules, self.request, read_tensors)
        if self.task == "classification":
            return Classification(tokenizer, limit, self.config)
        if self.task == "token-classification":
            return TokenClassification(tokenizer, limit, self.config)
        if self.task == "fill-mask":
            if training.slots is not None and "task" not in self.request.settings:
                raise failed(
                    f"cannot load the checkpoint {self.request.path('weights')}",
                    "it is a reverse dictionary, and holds no candidates to rank",
                    "Add --candidates FILE, or time its language model alone with --task fill-mask.",
                )
            return FillMask(tokenizer, limit)
        task = ReverseDictionary(tokenizer, limit, self.request, training)
        if self.config.get("type_vocab_size", 2) < 2:
            task.first_segment = NO_LIMIT  # RoBERTa's kind has one segment, for pairs too.
        return task
