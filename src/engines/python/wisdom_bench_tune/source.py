"""The user's model, loaded as the transformers back end loads it, as one module from arrays to an array."""

from __future__ import annotations

import inspect
from pathlib import Path
from typing import Any

import torch

from wisdom_bench_worker.channel import Json
from wisdom_bench_worker.classification import label_names, scoring_of
from wisdom_bench_worker.errors import failed, need
from wisdom_bench_worker.pretrained import load_model
from wisdom_bench_worker.request import Request, read_object
from wisdom_bench_worker.sentence_modules import Dense, SentenceModules
from wisdom_bench_worker.state_dict import read_file
from wisdom_bench_worker.text_setup import TextSetup
from wisdom_bench_worker.tokenizer_files import build_tokenizer, describe_tokenizer
from wisdom_bench_worker.transformers_backend import in_our_flags, read_config

from .images import image_constants, image_probes
from .recipe import Recipe

ACTIVATIONS = {"gelu": torch.nn.GELU, "relu": torch.nn.ReLU, "tanh": torch.nn.Tanh, "none": torch.nn.Identity}
SENTENCE = "Café owners in Zürich don't open before 9:30, she said. "
# Each text's sentences. The first batch is traced, and has padding so that the graph keeps its mask.
PROBES = ([2, 1], [0], [3, 0, 5], [20])


def pooled(mode: str, states: Any, mask: Any) -> Any:
    """`mask` is [inputs, tokens, 1]."""
    if mode == "max":
        return (states - 1e9 * (1 - mask)).amax(1)
    if mode in ("cls", "lasttoken"):
        mask = mask * (mask.cumsum(1) == (1 if mode == "cls" else mask.sum(1, keepdim=True)))
    if mode == "weightedmean":
        mask = mask * torch.ones_like(mask).cumsum(1)
    return (states * mask).sum(1) / (mask.sum(1).sqrt() if mode == "mean_sqrt_len_tokens" else mask.sum(1))


def dense_layer(dense: Dense, trusted: bool) -> Any:
    tensors = read_file(dense.weights, trusted)
    linear = torch.nn.Linear(*reversed(tensors["linear.weight"].shape), bias=dense.bias)
    linear.load_state_dict({name.removeprefix("linear."): tensor for name, tensor in tensors.items()})
    return torch.nn.Sequential(linear, ACTIVATIONS[dense.activation]())


class Pooling(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, modules: SentenceModules, skipped: int, trusted: bool) -> None:
        super().__init__()
        self.described, self.skipped = modules, skipped
        self.dense = torch.nn.ModuleList(dense_layer(step, trusted) for step in modules.after_pooling if step)

    def forward(self, states: Any, attention_mask: Any) -> Any:
        mask = attention_mask[..., None].float()
        if self.skipped:
            mask = mask * (mask.cumsum(1) > self.skipped)
        rows = torch.cat([pooled(mode, states, mask) for mode in self.described.pooling], 1)
        dense = iter(self.dense)
        for step in self.described.after_pooling:
            rows = next(dense)(rows) if step else torch.nn.functional.normalize(rows)
        return rows[:, : self.described.kept_dimensions]


class Network(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any, names: list[str], pooling: Pooling | None) -> None:
        super().__init__()
        self.model, self.names, self.pooling = model, names, pooling

    def forward(self, *arrays: Any) -> Any:
        output = self.model(**dict(zip(self.names, arrays)))[0]
        return self.pooling(output, arrays[1]) if self.pooling else output


class Source:
    def __init__(self, request: Request) -> None:
        with in_our_flags(request):
            config = read_config(request)
            as_saved = read_object(request.path("config_folder") / "config.json")
            self.setup = setup = TextSetup.read(request, config.to_dict(), as_saved)
            self.model = load_model(setup, config)[0].eval()
            self.tokenizer: Any = None
            self.probes: list[Json] = []
            if setup.task == "image-classification":
                self.recipe = Recipe(setup.task, "image", image_constants(request))
                self.probes = image_probes(self.recipe.constants)
                self.network = Network(self.model, ["pixel_values"], None).eval()
            else:
                self._take_text(config)
        if setup.task != "embedding":
            self.recipe.labels = list(map(label_names(setup.config), range(config.num_labels)))
            self.recipe.scoring = self._scoring()

    def _scoring(self) -> str:
        if self.setup.task == "token-classification":
            return "softmax"
        by_library = self.setup.request.settings.get("backend") == "sentence-transformers"
        return scoring_of(self.setup, by_cross_encoder=by_library)

    def _take_text(self, config: Any) -> None:
        setup, request = self.setup, self.setup.request
        library = describe_tokenizer(request, build_tokenizer(request, config=config))
        tokenizers, limit, prompt = need("tokenizers"), setup.limit(library), setup.modules.prompt
        bare = getattr(library.raw, "backend_tokenizer", library.raw)
        if not isinstance(bare, tokenizers.Tokenizer):
            raise failed(f"{type(library.raw).__name__} is no tokenizer that the library tokenizers can run")
        self.tokenizer = bare = tokenizers.Tokenizer.from_str(bare.to_str())
        bare.no_padding()
        bare.enable_truncation(limit, direction=getattr(library.raw, "truncation_side", "right"))
        if bare.encode(SENTENCE).ids != library.encode([SENTENCE], limit)[0]:
            raise failed(f"{type(library.raw).__name__} gives other ids than its tokenizer.json alone")
        if setup.modules.lower_case:
            steps = [tokenizers.normalizers.Lowercase(), *([bare.normalizer] if bare.normalizer else [])]
            bare.normalizer = tokenizers.normalizers.Sequence(steps)

        names = ["input_ids", "attention_mask"]
        takes = inspect.signature(self.model.forward).parameters
        given = getattr(library.raw, "model_input_names", ["token_type_ids"])
        if "token_type_ids" in takes and "token_type_ids" in given and getattr(config, "type_vocab_size", 0) > 1:
            names.append("token_type_ids")
        pad = getattr(config, "pad_token_id", None)
        constants = {
            "PAIRS": setup.task != "embedding",
            "PROMPT": prompt,
            "PAD_ID": pad if pad is not None and pad >= 0 else library.special("pad") or 0,
            "PAD_SIDE": "left" if config.model_type == "xlnet" else "right",
            "INPUTS": names,
        }
        self.recipe = Recipe(setup.task, "text", constants)
        self.probes = [self._probe(lengths) for lengths in PROBES]
        ids = bare.encode(prompt).ids if prompt and not setup.modules.pool_prompt else []
        skipped = len(ids) - (ids[-1] in library.special_ids()) if ids else 0
        pooling = Pooling(setup.modules, skipped, request.trusted) if setup.task == "embedding" else None
        self.network = Network(self.model, names, pooling).eval()

    def _probe(self, lengths: list[int]) -> Json:
        constants = self.recipe.constants
        second = "Why?" if "token_type_ids" in constants["INPUTS"] else None
        rows = [self.tokenizer.encode(constants["PROMPT"] + (SENTENCE * count or "Tea"), second) for count in lengths]
        for row in rows:
            row.pad(max(map(len, rows)), direction=constants["PAD_SIDE"], pad_id=constants["PAD_ID"])
        fields = zip(constants["INPUTS"], ("ids", "attention_mask", "type_ids"))
        return {name: torch.tensor([getattr(row, field) for row in rows]) for name, field in fields}

    def save_tokenizer(self, folder: Path) -> None:
        if self.tokenizer:
            self.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
