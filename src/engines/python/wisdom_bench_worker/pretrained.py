"""Loads a transformers model with every weight from its checkpoint, and none of the checkpoint's ignored."""

from __future__ import annotations

import inspect
import pickle
import re
from typing import Any

import transformers
from transformers.dynamic_module_utils import get_class_from_dynamic_module

from .adapter import Adapter, without_adapter
from .channel import Json
from .errors import failed, list_some, unsupported
from .request import read_object
from .state_dict import check_may_unpickle, read_state_dict, untrusted_pickle, would_ignore
from .task import Training
from .task_choice import TASKS, task_has
from .text_setup import TextSetup
from .torch_setup import VERSION, dtype_option

STANDARD_NAMES = re.compile(r"(model\.safetensors|pytorch_model\.bin)(\.index\.json)?")
# What pre-training leaves in a checkpoint, and buffers that older versions saved.
LEFTOVERS = re.compile(r"(^|\.)(pooler\.dense\.|cls\.seq_relationship\.|(position_ids|token_type_ids|inv_freq)$)")
# Only training uses it.
UNUSED = re.compile(r"(^|\.)masked_spec_embed$")


def find_class(setup: TextSetup, config: Any) -> tuple[Any, Any]:
    """The model's class, and what to call `from_pretrained` on."""
    name = TASKS[setup.task]["auto_class"]
    if setup.task == "text-generation" and config.is_encoder_decoder:
        name = TASKS["translation"]["auto_class"]
    if setup.task == "embedding" and config.model_type in ("t5", "mt5", "umt5"):
        name = "AutoModelForTextEncoding"
    if setup.task == "speech-recognition" and config.is_encoder_decoder:
        name = "AutoModelForSpeechSeq2Seq"
    remote = (getattr(config, "auto_map", None) or {}).get(name)
    if remote and setup.request.trusted:
        found = get_class_from_dynamic_module(remote, str(setup.request.path("config_folder")))
        return found, found
    auto = getattr(transformers, name)
    if type(config) not in auto._model_mapping:
        advice = (
            "If you trust its code, add --trust-remote-code."
            if remote
            else "Check --task, or time it with a --script like configs/any_pipeline.py."
        )
        raise unsupported(
            f"transformers {transformers.__version__} has no {name} for {config.model_type}", advice=advice
        )
    if remote:
        setup.request.warnings.append(
            f"This is transformers' own {config.model_type}; --trust-remote-code would run the model's {remote}."
        )
    found = auto._model_mapping[type(config)]
    if isinstance(found, (tuple, list)):
        found = next((each for each in found if each.__name__ in (config.architectures or [])), found[0])
    return found, auto


def load_model(setup: TextSetup, config: Any) -> tuple[Any, Training]:
    request = setup.request
    path = request.path("weights")
    if getattr(config, "quantization_config", None):
        cause = "its weights are quantised, so it would compute in none of the precisions that can be asked for"
        raise unsupported(f"cannot load the checkpoint {path}", cause, "A --script can load it.")
    model_class, loader = find_class(setup, config)
    options: Json = {
        "config": config,
        **dtype_option(request),
        "output_loading_info": True,
        "ignore_mismatched_sizes": True,  # So that we can name them.
    }
    if setup.task == "embedding" and "add_pooling_layer" in inspect.signature(model_class.__init__).parameters:
        options["add_pooling_layer"] = False

    if not task_has(setup.task, "generates") and setup.task != "speech-recognition":
        for part in (config, getattr(config, "text_config", config)):
            if getattr(part, "use_cache", False):
                part.use_cache = False
    adapter = Adapter(request) if "adapter_folder" in request.paths else None
    if adapter:
        adapter.fit(config)
    training = Training()
    if STANDARD_NAMES.fullmatch(path.name):
        # transformers would load that file, while the record named this one.
        if (named := getattr(config, "transformers_weights", None)) not in (None, path.name):
            cause = f"its config names other weights in transformers_weights: {named}"
            raise unsupported(f"cannot load the checkpoint {path}", cause, "Name that file with --model.")
        files = (
            read_object(path, required=True).get("weight_map", {}).values() if path.suffix == ".json" else [path.name]
        )
        if not all(str(name).endswith(".safetensors") for name in files):
            check_may_unpickle(path, request.trusted)
        options["use_safetensors"] = path.name.startswith("model.")
        if loader is not model_class:
            options["trust_remote_code"] = False
        if request.trusted and VERSION >= (4, 46):
            options["weights_only"] = False
        try:
            with without_adapter(path.parent) as folder:
                model, report = loader.from_pretrained(str(folder), **options)
        except pickle.UnpicklingError as error:
            raise untrusted_pickle(path, error) from error
    else:
        tensors, training = read_state_dict(path, model_class.base_model_prefix, request.trusted)
        model, report = model_class.from_pretrained(None, state_dict=tensors, **options)
    missing = [
        key for key in report["missing_keys"] if not UNUSED.search(key) and not (adapter and adapter.supplies(key))
    ]
    if setup.task == "image-embedding" and missing and all(key.startswith("pooler.") for key in missing):
        model.pooler, missing = None, []  # As in the classifier that it was saved from.
    check_report(setup, model, {**report, "missing_keys": missing})
    if adapter:
        adapter.load_into(model)
    return model, training


def check_report(setup: TextSetup, model: Any, report: Json) -> None:
    path = setup.request.path("weights")
    what = f"cannot load the checkpoint {path}"
    if mismatched := sorted(key if isinstance(key, str) else key[0] for key in report["mismatched_keys"]):
        cause = f"these tensors have other shapes than the config gives them: {list_some(mismatched)}"
        raise failed(what, cause, "Use the config.json that was saved with this checkpoint.")
    if missing := sorted(report["missing_keys"]):
        advice = "Check that the weights, the config and the --task belong together. No weight is ever made up."
        raise failed(what, f"it lacks these tensors of {type(model).__name__}: {list_some(missing)}", advice)

    ignored = sorted(key for key in report["unexpected_keys"] if not LEFTOVERS.search(key))
    if type(model).__name__ not in (setup.config.get("architectures") or []):
        # The task leaves out the checkpoint's own head, which is all that lies outside the layers that we have.
        prefix = f"{model.base_model_prefix}."
        layers = tuple(f"{name}." for name, _ in model.base_model.named_children())
        timm_head = f"{prefix}{(setup.config.get('pretrained_cfg') or {}).get('classifier')}."
        head = [key for key in ignored if key.startswith(timm_head) or not key.startswith((prefix, *layers))]
        if head:
            parts = list_some(sorted({key.removeprefix(prefix).partition(".")[0] for key in head}))
            setup.request.notes.append(f"The task {setup.task} doesn't run the checkpoint's {parts}.")
        ignored = sorted(set(ignored) - set(head))
    if ignored:
        raise would_ignore(path, ignored)
