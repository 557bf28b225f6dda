"""A --script that loads a reverse dictionary the slow way: it builds the model from its config, then overwrites it.

wisdom-bench --model wisdomify.ckpt --base-model beomi/kcbert-base --candidates proverbs.txt \\
    --backend script,transformers --script configs/slow_reverse_dictionary.py

The script's `checkpoint` holds a random initialisation that transformers' doesn't, and its warning says how long it is.
"""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any

import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoTokenizer, BertForMaskedLM

TASK = "reverse-dictionary"
PRECISIONS = ["fp32"]
SPARE_WEIGHTS = ("bert.pooler.", "cls.seq_relationship.", "bert.embeddings.position_ids", "wisdom2subwords")


@dataclass
class Dictionary:
    bert_mlm: Any
    slots: int
    candidates: list[str]
    table: Any = None  # [slots, candidates]: each candidate's ids, then masks.


def load_config(request: Any) -> Any:
    return AutoConfig.from_pretrained(request.paths["config_folder"])


def load_tokenizer(request: Any, config: Any) -> Any:
    return AutoTokenizer.from_pretrained(request.paths["tokenizer_folder"], config=config)


def load_checkpoint(request: Any, config: Any) -> Dictionary:
    start = time.perf_counter()
    bert_mlm = BertForMaskedLM(config).eval()
    built = time.perf_counter()

    path = request.paths["weights"]
    saved = (
        load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=not request.trusted)
    )
    overwrite(bert_mlm, saved.get("state_dict", saved))
    request.warnings.append(
        f"Building the model from its config took {(built - start) / (time.perf_counter() - start):.0%} of checkpoint "
        "in the last process, to make random weights that were then overwritten. from_pretrained skips that."
    )
    slots = saved.get("hyper_parameters", {}).get("k", request.settings.get("slots", 0))
    return Dictionary(bert_mlm, slots, request.candidates)


def overwrite(bert_mlm: Any, saved: dict[str, Any]) -> None:
    state = {
        name.removeprefix("bert_mlm.").replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias"): tensor
        for name, tensor in saved.items()
    }
    missing, unexpected = bert_mlm.load_state_dict(state, strict=False)
    # The decoder is tied to weights that were loaded under their other names.
    wrong = [
        name for name in [*missing, *unexpected] if not name.startswith(("cls.predictions.decoder.", *SPARE_WEIGHTS))
    ]
    if wrong:
        raise ValueError(f"the checkpoint and the config differ in {', '.join(wrong[:6])}")


def prepare(request: Any, model: Dictionary, tokenizer: Any) -> None:
    if not model.candidates:
        raise ValueError("a reverse dictionary needs --candidates")
    spellings = tokenizer(model.candidates, add_special_tokens=False).input_ids
    longest = max(map(len, spellings))
    model.slots = model.slots or longest
    if longest > model.slots:
        raise ValueError(f"a candidate has {longest} tokens, but the model has {model.slots} slots")
    model.table = torch.tensor([ids + [tokenizer.mask_token_id] * (model.slots - len(ids)) for ids in spellings]).T


def infer(model: Dictionary, tokenizer: Any, texts: list[str]) -> list[dict[str, float]]:
    inputs = tokenizer(
        [(tokenizer.mask_token * model.slots, text) for text in texts],
        padding=True,
        truncation="only_second",
        max_length=model.bert_mlm.config.max_position_embeddings,
        return_tensors="pt",
    )
    with torch.inference_mode():
        logits = model.bert_mlm.cls(model.bert_mlm.bert(**inputs).last_hidden_state[:, 1 : model.slots + 1])
    scores = logits.gather(2, model.table.expand(len(texts), -1, -1)).sum(1).softmax(1)
    return [dict(zip(model.candidates, row)) for row in scores.tolist()]
