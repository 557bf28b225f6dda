"""Builds the tokenizer that a folder or file holds, with the library that it is for."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Any

from .channel import Json
from .errors import failed, need
from .request import Request, read_object
from .tokenizer import BareTokenizer, KiwiTokenizer, Tokenizer, adapt

# Kiwi's file has the same name as Hugging Face's. Parsing it to tell them apart would double the stage.
KIWI_DECODER = re.compile(rb'"type"\s*:\s*"Kiwi"')
# These take tokenizer.json as it is. The others build their own from its vocabulary and their options.
PLAIN_CLASSES = ("PreTrainedTokenizerFast", "TokenizersBackend")


def tokenizer_file(request: Request) -> Path:
    return request.paths.get("tokenizer_file") or request.path("tokenizer_folder") / "tokenizer.json"


def build_tokenizer(request: Request, *, prefer_bare: bool = False, config: Any = None) -> Any:
    """`config` is the model's, as transformers read it. With `prefer_bare`, transformers is a last resort."""
    file = tokenizer_file(request)
    folder = file.parent
    is_json = file.suffix == ".json" and file.exists()
    if is_json and KIWI_DECODER.search(file.read_bytes()):
        return need("kiwipiepy.sw_tokenizer").SwTokenizer(str(file), num_workers=1)

    described = any((folder / name).exists() for name in ("tokenizer_config.json", "config.json"))
    if is_json and (not described or file.name != "tokenizer.json"):
        return build_bare(file)
    if is_json and prefer_bare:
        raw = build_bare(file)
        option = overriding_option(raw, read_options(folder))
        if not option:
            return raw
        request.notes.append(f"The tokenizer is transformers', since {option} overrides what tokenizer.json says.")
        request.corrections.append(f"its tokenizer obeys {option}")

    transformers = need("transformers")
    if "tokenizer_file" in request.paths and file.name not in ("tokenizer.json", "vocab.txt"):
        raise failed(f"cannot use the tokenizer {file}", advice="Name a JSON file, a vocab.txt, or their folder.")
    if not described and (folder / "vocab.txt").exists():
        return transformers.BertTokenizerFast.from_pretrained(folder)
    own_config = {"config": config} if config is not None and folder == request.paths.get("config_folder") else {}
    raw = transformers.AutoTokenizer.from_pretrained(str(folder), trust_remote_code=request.trusted, **own_config)
    # Where it finds no vocabulary, transformers 5 makes one of the special tokens alone.
    if raw.vocab_size <= len(raw.all_special_tokens):
        raise failed(f"cannot use the tokenizer in {folder}", "it has no vocabulary", "Name one with --tokenizer.")
    return raw


def read_options(folder: Path) -> Json:
    options = {**read_object(folder / "special_tokens_map.json"), **read_object(folder / "tokenizer_config.json")}
    return {**options, "added_tokens": list(read_object(folder / "added_tokens.json"))}


def overriding_option(raw: Any, options: Json) -> str | None:
    """One by which transformers may give other ids than the bare tokenizer. What it then does is left to it."""
    stored = {
        "strip_accents": getattr(raw.normalizer, "strip_accents", None),
        "tokenize_chinese_chars": getattr(raw.normalizer, "handle_chinese_chars", True),
        "do_lower_case": getattr(raw.normalizer, "lowercase", None),
        "add_prefix_space": getattr(raw.pre_tokenizer, "add_prefix_space", None),
    }
    if stored["do_lower_case"] is not None and options.get("tokenizer_class") not in PLAIN_CLASSES:
        options = {"do_lower_case": True, "strip_accents": None, "tokenize_chinese_chars": True, **options}
    for name, value in stored.items():
        if options.get(name, value) != value and (value is not None or name == "strip_accents"):
            return name
    for name in ("add_bos_token", "add_eos_token", "split_special_tokens", "auto_map"):
        if options.get(name):
            return name
    frame = raw.encode("").tokens
    in_use = {"unk_token": getattr(raw.model, "unk_token", None), **dict(zip(("cls_token", "sep_token"), frame))}
    for name, token in in_use.items():
        if token and len(frame) == 2 and spellings(options.get(name)) not in ([], [token]):
            return name
    known = {token.content for token in raw.get_added_tokens_decoder().values()}
    for name, value in options.items():
        if name.endswith(("_token", "_tokens", "_tokens_decoder")) and not set(spellings(value)) <= known:
            return name
    return None


def spellings(value: Any) -> list[str]:
    """Of a token, or of a list or table of tokens."""
    if isinstance(value, dict):
        value = value.get("content", list(value.values()))
    if isinstance(value, list):
        return [spelling for one in value for spelling in spellings(one)]
    return [value] if isinstance(value, str) else []


def build_bare(file: Path) -> Any:
    """Set up as transformers would: no stored padding, and tokenizer_config.json has the last word on case."""
    tokenizers = need("tokenizers")
    try:
        raw = tokenizers.Tokenizer.from_file(str(file))
    except Exception as error:  # The library raises nothing more specific.
        raise failed(f"cannot read the tokenizer {file}", str(error)) from error
    raw.no_padding()
    options = read_object(file.with_name("tokenizer_config.json"))
    is_bert = isinstance(raw.normalizer, tokenizers.normalizers.BertNormalizer)
    if is_bert and "do_lower_case" in options and options.get("tokenizer_class") not in PLAIN_CLASSES:
        raw.normalizer.lowercase = options["do_lower_case"]
    return raw


def describe_tokenizer(request: Request, raw: Any) -> Tokenizer:
    tokenizer = adapt(raw)
    if isinstance(tokenizer, KiwiTokenizer):
        request.notes.append(f"The tokenizer is the SwTokenizer of kiwipiepy {sys.modules['kiwipiepy'].__version__}.")
    if isinstance(tokenizer, BareTokenizer):
        return adapt(raw, read_options(tokenizer_file(request).parent))
    return tokenizer
