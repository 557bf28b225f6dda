"""--backend sentence-transformers: that library's own classes, loaded and called as a user's program would."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import sentence_transformers
import torch
import transformers

from .adapter import note_adapter
from .errors import failed, list_some, unsuited, unsupported
from .model import Backend, Model, ObtainTokenizer
from .pretrained import STANDARD_NAMES
from .request import Request, read_object
from .sentence_models import CrossEncoding, SentenceEmbedding
from .sentence_modules import CROSS_ENCODER, architecture_of, list_modules, sentence_model_kind
from .stages import Stages
from .state_dict import check_may_unpickle
from .task_choice import choose_task, task_has
from .torch_setup import describe_model, dtype_option, place_model, start_gpu, wait_after_forward
from .transformers_backend import in_our_flags

USE_TRANSFORMERS = "Use --backend transformers."
# The library loads everything in one call, in which these stand for stages. Older versions import no AutoProcessor.
LOADERS = {
    ("configuration_auto", "AutoConfig"): "config",
    ("tokenization_auto", "AutoTokenizer"): "tokenizer",
    ("processing_auto", "AutoProcessor"): "tokenizer",
}


def check_request(request: Request) -> None:
    for flag in ("base-model", "tokenizer", "tokenizer-restore", "candidates"):
        if flag in request.settings:
            raise unsupported(f"--{flag} means nothing to sentence-transformers", advice=USE_TRANSFORMERS)
    weights, folder = request.paths.get("weights"), request.path("folder")
    if weights and not STANDARD_NAMES.fullmatch(weights.name):
        raise unsupported(f"sentence-transformers loads a folder, and not {weights.name}", advice=USE_TRANSFORMERS)
    if weights and "safetensors" not in weights.name:
        check_may_unpickle(weights, request.trusted)
    # Of a local folder, as we give it one, some versions would run such code unasked.
    foreign = [kind for kind, _ in (list_modules(folder) if sentence_model_kind(folder) else []) if "." in kind]
    if foreign and not request.trusted:
        what = f"{folder / 'modules.json'} names code that is not the library's: {list_some(foreign)}"
        raise unsuited(what, advice="If you trust that code, add --trust-remote-code.")


def is_cross_encoder(request: Request) -> bool:
    config = read_object(request.path("config_folder") / "config.json")
    task, kind = choose_task(request, config), sentence_model_kind(request.path("folder"))
    if kind not in (None, "SentenceTransformer", CROSS_ENCODER):
        advice = "Time it with --script: configs/any_pipeline.py is one to start from."
        raise unsuited(f"wisdom-bench has no task for a {kind}", advice=advice)
    if task not in ("embedding", "classification") and ("task" in request.settings or task_has(task, "pipeline")):
        raise unsupported(f"sentence-transformers has no task {task}", advice=USE_TRANSFORMERS)
    judges = request.has_pairs and task == "text-generation" and architecture_of(config).endswith("ForCausalLM")
    if request.has_pairs and task != "classification" and not judges:
        raise unsuited("the task embedding takes no pairs", advice="Give single texts, or use a cross-encoder.")
    return task == "classification" or judges


@contextmanager
def around_loading(owner: Any, wrapper: Callable[..., Any]) -> Iterator[None]:
    """`wrapper` gets the class's own `from_pretrained`, and then its arguments."""
    own = vars(owner)["from_pretrained"]
    owner.from_pretrained = classmethod(
        lambda kind, *words, **options: wrapper(own.__get__(None, kind), *words, **options)
    )
    try:
        yield
    finally:
        owner.from_pretrained = own


@contextmanager
def watching_load(stages: Stages) -> Iterator[None]:
    """Takes the config and the tokenizer out of the stage around it, and refuses weights that would be made up."""
    entered: list[str] = []

    def timing(stage: str) -> Callable[..., Any]:
        def timed(load: Callable[..., Any], *words: Any, **options: Any) -> Any:
            with ExitStack() as scope:
                if not entered:  # These call each other.
                    entered.append(stage)
                    scope.callback(entered.clear)
                    scope.enter_context(stages.timing(stage))
                return load(*words, **options)

        return timed

    def checked(load: Callable[..., Any], name: Any, *words: Any, **options: Any) -> Any:
        model, report = load(name, *words, **{**options, "output_loading_info": True})
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
            cause = f"it lacks these tensors of {type(model).__name__}: {list_some(missing)}"
            raise failed(f"cannot load the checkpoint in {name}", cause, "Check --task. No weight is ever made up.")
        return (model, report) if options.get("output_loading_info") else model

    with ExitStack() as watches:
        watches.enter_context(around_loading(transformers.PreTrainedModel, checked))
        for (module, name), stage in LOADERS.items():
            if imported := sys.modules.get(f"transformers.models.auto.{module}"):
                watches.enter_context(around_loading(getattr(imported, name), timing(stage)))
        yield


class SentenceBackend(Backend):
    def __init__(self) -> None:
        transformers.logging.disable_progress_bar()
        self.versions = {
            library.__name__: str(library.__version__) for library in (torch, transformers, sentence_transformers)
        }

    def load(self, request: Request, stages: Stages, obtain_tokenizer: ObtainTokenizer) -> Model:
        with stages.untimed():
            check_request(request)
            crosses = is_cross_encoder(request)
        if "adapter_folder" in request.paths:
            note_adapter(request)
        gpu = start_gpu(request, stages)
        library_class = sentence_transformers.CrossEncoder if crosses else sentence_transformers.SentenceTransformer
        options = {"device": "cpu", "trust_remote_code": request.trusted, "local_files_only": True}
        with in_our_flags(request), watching_load(stages), stages.timing("checkpoint"):
            torch.set_num_threads(request.settings["threads"])
            model = library_class(str(request.path("folder")), **options, model_kwargs=dtype_option(request))
        with stages.untimed():
            info = describe_model(model, request)
            info["architecture"] = read_object(request.path("config_folder") / "config.json").get("model_type")
        with stages.timing("prepare"):
            place_model(model, request, stages)
            loaded = (CrossEncoding if crosses else SentenceEmbedding)(model, request)
        loaded.info = {**info, "task": "classification" if crosses else "embedding", "takes": loaded.takes}
        return wait_after_forward(loaded, gpu)
