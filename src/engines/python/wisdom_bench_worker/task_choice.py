"""Which task a model has. The C++ engines read the same data file, by the same rules."""

from __future__ import annotations

import importlib
import json
from pathlib import Path
from typing import Any

from .channel import Json
from .errors import unsuited, unsupported
from .request import Request, read_object
from .sentence_modules import CROSS_ENCODER, architecture_of, sentence_model_kind

TASKS_FILE = json.loads((Path(__file__).parent / "data" / "tasks.json").read_bytes())
TASKS: dict[str, Json] = TASKS_FILE["tasks"]


def task_has(task: str | None, name: str) -> bool:
    return bool(TASKS.get(task or "", {}).get(name))


def takes(task: str | None) -> str:
    return str(TASKS.get(task or "", {}).get("takes", "text"))


def fits(rule: Json, architecture: str, config: Json, settings: Json) -> bool:
    return (
        architecture.endswith(tuple(rule["endings"]))
        and ("model_types" not in rule or config.get("model_type") in rule["model_types"])
        and ("keys" not in rule or any(key in config for key in rule["keys"]))
        and rule.get("lacks") not in config
        and ("zero" not in rule or config.get(rule["zero"]) == 0)
        and (not rule.get("with_language") or "source-lang" in settings or "target-lang" in settings)
    )


def task_of_head(architecture: str, config: Json, settings: Json) -> str | None:
    """That of the first rule that fits."""
    fitting = (str(rule["task"]) for rule in TASKS_FILE["architectures"] if fits(rule, architecture, config, settings))
    return next(fitting, None if architecture else "embedding")


def task_of_adapter(request: Request) -> str | None:
    """Its base model may have any head, or none."""
    folder = request.paths.get("adapter_folder")
    kind = read_object(folder / "adapter_config.json").get("task_type") if folder else None
    return next((name for name, task in TASKS.items() if kind and task.get("peft_type") == kind), None)


def task_class(task: str) -> Any:
    module, _, name = TASKS[task]["python_class"].partition(".")
    return getattr(importlib.import_module(f".{module}", __package__), name)


def choose_task(request: Request, config: Json) -> str:
    """The task that the settings ask for, else the one that the model's files declare, as they were saved."""
    asked: str | None = request.settings.get("task")
    architecture = architecture_of(config)
    own = task_of_adapter(request) or task_of_head(architecture, config, request.settings)
    # The weights of one "classifier" would fit another's task, and mean something else there.
    if asked != own and task_has(asked, "classifier") and task_has(own, "classifier"):
        raise unsuited(f"the head of {architecture} is not for {asked}", advice="Leave out --task.")
    if asked and task_has(own, "python_class") and (architecture or own != "embedding") and takes(asked) != takes(own):
        fitting = [name for name in TASKS if task_has(name, "python_class") and takes(name) == takes(own)]
        advice = "Leave out --task" + (f", or use {' or '.join(fitting)}." if takes(own) != "text" else ".")
        raise unsuited(f"--task {asked} is for {takes(asked)}, and this model takes {takes(own)}", advice=advice)
    if asked:
        return asked
    if request.settings.get("candidates") or request.candidates:
        return "zero-shot-classification" if own == "classification" else "reverse-dictionary"
    if kind := sentence_model_kind(request.path("folder")):
        return "classification" if kind == CROSS_ENCODER else "embedding"
    if not own:
        advice = "--task embedding would time its encoder alone, and --script any code of yours."
        raise unsupported(f"there is no task for the head of {architecture}", advice=advice)
    if not task_has(own, "python_class"):
        advice = "Time it with --script: configs/any_pipeline.py is one to start from."
        raise unsuited(f"wisdom-bench has no task for {own}", f"that is what {architecture} is for", advice)
    return own
