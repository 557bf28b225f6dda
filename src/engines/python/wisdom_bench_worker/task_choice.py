"""Which task a model has. The C++ engines read the same data file, by the same rules."""

from __future__ import annotations

import json
from pathlib import Path

from .channel import Json
from .errors import unsupported
from .request import Request
from .sentence_modules import declares_embedding

TASKS_FILE = json.loads((Path(__file__).parent / "data" / "tasks.json").read_bytes())
TASKS: dict[str, Json] = TASKS_FILE["tasks"]


def task_has(task: str | None, name: str) -> bool:
    return bool(TASKS.get(task or "", {}).get(name))


def task_of_head(architecture: str, config: Json, settings: Json) -> str | None:
    """That of the first rule that fits."""
    if not architecture:
        return "embedding"
    has_language = "source-lang" in settings or "target-lang" in settings
    for rule in TASKS_FILE["architectures"]:
        fits_type = "model_types" not in rule or config.get("model_type") in rule["model_types"]
        if architecture.endswith(rule["ending"]) and fits_type and (has_language or not rule.get("with_language")):
            return str(rule["task"])
    return None


def choose_task(request: Request, config: Json) -> str:
    """The task that the settings ask for, else the one that the model's files declare."""
    asked: str | None = request.settings.get("task")
    architecture = (config.get("architectures") or [""])[0]
    own = task_of_head(architecture, config, request.settings)

    # The weights of one "classifier" would fit another's task, and mean something else there.
    if asked != own and task_has(asked, "classifier") and task_has(own, "classifier"):
        raise unsupported(f"the head of {architecture} is not for {asked}", advice="Leave out --task.")
    if request.settings.get("candidates") or request.candidates:
        return "reverse-dictionary"
    if asked:
        return asked
    if declares_embedding(request.path("folder")):
        return "embedding"
    if own and not task_has(own, "unimplemented"):
        return own
    raise unsupported(
        f"there is no task for the head of {architecture}",
        advice="--task embedding would time its encoder alone, and --script any code of yours.",
    )
