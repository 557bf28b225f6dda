"""Reads what sentence-transformers' files say comes after the encoder."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from .channel import Json
from .errors import Refusal, failed, unsupported
from .request import read_json, read_object

FLAGS = {
    "cls": "pooling_mode_cls_token",
    "max": "pooling_mode_max_tokens",
    "mean": "pooling_mode_mean_tokens",
    "mean_sqrt_len_tokens": "pooling_mode_mean_sqrt_len_tokens",
    "weightedmean": "pooling_mode_weightedmean_tokens",
    "lasttoken": "pooling_mode_lasttoken",
}
# Old models name the file after their family.
FAMILIES = ("bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet")
ACTIVATIONS = {
    "torch.nn.modules.activation.GELU": "gelu",
    "torch.nn.modules.activation.ReLU": "relu",
    "torch.nn.modules.activation.Tanh": "tanh",
    "torch.nn.modules.linear.Identity": "none",
}


CROSS_ENCODER = "CrossEncoder"
SCORINGS = {"torch.nn.modules.linear.Identity": "raw", "torch.nn.modules.activation.Sigmoid": "sigmoid"}
LOADING_OPTIONS = (
    *("processing_kwargs", "model_kwargs", "config_kwargs", "processor_kwargs"),
    *("model_args", "config_args", "tokenizer_args"),
)


@dataclass
class Dense:
    weights: Path
    bias: bool
    activation: str


@dataclass
class SentenceModules:
    declared: bool = False
    max_length: int | None = None
    lower_case: bool = False
    pooling: list[str] = field(default_factory=lambda: ["mean"])
    pool_prompt: bool = True
    after_pooling: list[Dense | None] = field(default_factory=list)  # None stands for Normalize.
    kept_dimensions: int | None = None
    prompt: str = ""
    cross_encoder: bool = False
    scoring: str | None = None  # A cross-encoder's, where its files name an activation.
    corrections: list[str] = field(default_factory=list)


def not_implemented(file: Path, cause: str) -> Refusal:
    return unsupported(f"cannot run {file}", cause, "--backend sentence-transformers runs the model's own weights.")


def read_checked(file: Path, **only: object) -> Json:
    """Refuses a file in which one of these keys has another value."""
    config = read_object(file)
    for key, value in only.items():
        if isinstance(config.get(key), dict):
            config[key].pop("trust_remote_code", None)  # As the library does.
        if config.get(key, value) != value:
            raise not_implemented(file, f"{key} is {config[key]!r}, which is not implemented")
    return config


def architecture_of(config: Json) -> str:
    return str((config.get("architectures") or [""])[0])


def sentence_model_kind(folder: Path) -> str | None:
    """The class of sentence-transformers that saved the folder, if one did."""
    if not (folder / "modules.json").exists():
        return None
    return str(read_object(folder / "config_sentence_transformers.json").get("model_type", "SentenceTransformer"))


def list_modules(folder: Path) -> list[tuple[str, Path]]:
    """Each has its class alone where it is one of sentence-transformers' own, whose paths change."""
    file = folder / "modules.json"
    entries = read_json(file)
    if not isinstance(entries, list) or not all(isinstance(e, dict) and {"type", "path"} <= e.keys() for e in entries):
        raise failed(f"cannot read {file}", "it is no list of modules", "Use the file that was saved with this model.")
    return [
        (kind.rpartition(".")[2] if kind.startswith("sentence_transformers.") else kind, folder / path)
        for kind, path in ((str(entry["type"]), str(entry["path"])) for entry in entries)
    ]


def read_transformer(folder: Path, modules: SentenceModules) -> None:
    files = [folder / f"sentence_{family}_config.json" for family in FAMILIES]
    scores = modules.cross_encoder
    config = read_checked(
        next((file for file in files if file.exists()), files[0]),
        transformer_task="sequence-classification" if scores else "feature-extraction",
        module_output_name="scores" if scores else "token_embeddings",
        modality_config={
            "text": {"method": "forward", "method_output_name": "logits" if scores else "last_hidden_state"}
        },
        **{key: {} for key in LOADING_OPTIONS},
        **dict.fromkeys(("query_length", "document_length", "query_expansion", "tokenizer_name_or_path")),
    )
    modules.max_length = config.get("max_seq_length")
    modules.lower_case = config.get("do_lower_case", False)


def read_pooling(folder: Path, modules: SentenceModules) -> None:
    file = folder / "config.json"
    config = read_object(file, required=True)
    named = config.get("pooling_mode", [mode for mode, flag in FLAGS.items() if config.get(flag)] or ["mean"])
    if named != ["mean"] and not {"pooling_mode", FLAGS["mean"]} & config.keys():
        modules.corrections.append("its pooling has no mean")
    modules.pooling = [named] if isinstance(named, str) else named
    if not modules.pooling or not set(modules.pooling) <= FLAGS.keys():
        raise not_implemented(file, f"no pooling {named} is implemented")
    modules.pool_prompt = config.get("include_prompt", True)
    modules.declared = True


def read_later_module(kind: str, folder: Path) -> Dense | None:
    file = folder / "config.json"
    config = read_checked(
        file, module_input_name="sentence_embedding", module_output_name="sentence_embedding", use_residual=False
    )
    if kind == "Normalize":
        return None
    activation = config.get("activation_function", "torch.nn.modules.activation.Tanh")
    if activation not in ACTIVATIONS:
        raise not_implemented(file, f"the activation {activation} is not implemented")
    weights = folder / ("model.safetensors" if (folder / "model.safetensors").exists() else "pytorch_model.bin")
    return Dense(weights, config.get("bias", True), ACTIVATIONS[activation])


def read_cross_encoder(folder: Path, config: Json) -> SentenceModules:
    """Of a classifier. It has none, unless `CrossEncoder` saved it."""
    modules = SentenceModules(cross_encoder=sentence_model_kind(folder) == CROSS_ENCODER)
    if not modules.cross_encoder:
        return modules
    listed = list_modules(folder)
    if [kind for kind, _ in listed] != ["Transformer"]:
        raise not_implemented(folder / "modules.json", "the head of this CrossEncoder is made of modules")
    read_transformer(listed[0][1], modules)
    file = folder / "config_sentence_transformers.json"
    older = config.get("sentence_transformers") or {}
    if activation := read_checked(file, default_prompt_name=None).get("activation_fn", older.get("activation_fn")):
        if activation not in SCORINGS:
            raise not_implemented(file, f"the activation {activation} is not implemented")
        modules.scoring = SCORINGS[activation]
    modules.corrections.append("its scores are those of CrossEncoder")
    return modules


def read_sentence_modules(folder: Path, config: Json) -> SentenceModules:
    modules = SentenceModules()
    if sentence_model_kind(folder) in (None, CROSS_ENCODER):
        if architecture_of(config).endswith("ForCausalLM") and config.get("is_causal", True):
            modules.pooling = ["lasttoken"]
            modules.corrections.append("a causal model's embedding is its last token's")
        return modules
    file = folder / "config_sentence_transformers.json"
    options = read_checked(file, model_type="SentenceTransformer")
    for place, (kind, path) in enumerate(list_modules(folder)):
        if place == 0 and kind == "Transformer":
            read_transformer(path, modules)
        elif place == 1 and kind == "Pooling":
            read_pooling(path, modules)
        elif place > 1 and kind in ("Dense", "Normalize"):
            modules.after_pooling.append(read_later_module(kind, path))
        else:
            cause = f"module {place} is {kind}; implemented: Transformer, Pooling, then any Dense and Normalize"
            raise not_implemented(folder / "modules.json", cause)
    if not modules.declared:
        raise not_implemented(folder / "modules.json", "it lists no Pooling module")

    modules.kept_dimensions = options.get("truncate_dim")
    if name := options.get("default_prompt_name"):
        if name not in options.get("prompts", {}):
            raise failed(f"cannot read {file}", "default_prompt_name names no prompt")
        modules.prompt = options["prompts"][name]
    return modules
