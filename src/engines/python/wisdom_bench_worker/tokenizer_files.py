"""Builds the tokenizer that a folder or file holds, with the library that it is for."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Any

from .errors import failed, need
from .request import Request, read_object
from .tokenizer import BareTokenizer, KiwiTokenizer, Tokenizer, adapt

# Kiwi's file has the same name as Hugging Face's. Parsing it to tell them apart would double the stage.
KIWI_DECODER = re.compile(rb'"type"\s*:\s*"Kiwi"')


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
    if is_json and (prefer_bare or not described or file.name != "tokenizer.json"):
        return build_bare(file)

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


def build_bare(file: Path) -> Any:
    """Set up as transformers would: no stored padding, and tokenizer_config.json has the last word on case."""
    tokenizers = need("tokenizers")
    try:
        raw = tokenizers.Tokenizer.from_file(str(file))
    except Exception as error:  # The library raises nothing more specific.
        raise failed(f"cannot read the tokenizer {file}", str(error)) from error
    raw.no_padding()
    options = read_object(file.with_name("tokenizer_config.json"))
    if isinstance(raw.normalizer, tokenizers.normalizers.BertNormalizer) and "do_lower_case" in options:
        raw.normalizer.lowercase = options["do_lower_case"]
    return raw


def describe_tokenizer(request: Request, raw: Any) -> Tokenizer:
    tokenizer = adapt(raw)
    if isinstance(tokenizer, KiwiTokenizer):
        request.notes.append(f"The tokenizer is the SwTokenizer of kiwipiepy {sys.modules['kiwipiepy'].__version__}.")
    if isinstance(tokenizer, BareTokenizer):
        folder = tokenizer_file(request).parent
        options = {**read_object(folder / "special_tokens_map.json"), **read_object(folder / "tokenizer_config.json")}
        return adapt(raw, options)
    return tokenizer
