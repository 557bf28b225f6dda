"""--backend transformers: the Auto classes, as a program of the user's would call them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

# These are lazy, and most of the library's start-up.
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel  # noqa: F401
from transformers.dynamic_module_utils import init_hf_modules

from .errors import unsupported
from .model import Backend, Model, ObtainTokenizer
from .pretrained import load_model
from .request import Request, read_object
from .stages import Stages
from .state_dict import read_file
from .task import Checkpoint
from .task_choice import task_class, task_has
from .text_model import TextModel, TokenizerAlone
from .text_setup import TextSetup
from .tokenizer import adapt
from .tokenizer_files import build_tokenizer, describe_tokenizer
from .torch_network import TorchNetwork
from .torch_setup import describe_model, place_model, start_gpu, wait_after_forward


@contextmanager
def in_our_flags(request: Request) -> Iterator[None]:
    """The library's advice names its own arguments."""
    try:
        yield
    except ValueError as error:
        if "trust_remote_code" in str(error) and not request.trusted:
            what = f"{request.settings.get('model', 'the model')} comes with code of its own"
            raise unsupported(what, advice="If you trust that code, add --trust-remote-code.") from error
        if "does not recognize this architecture" in str(error):
            cause = str(error).partition(". ")[0]
            advice = "Upgrade it, or name another interpreter with --python."
            raise unsupported(
                f"transformers {transformers.__version__} cannot load this model", cause, advice
            ) from error
        raise


def read_config(request: Request) -> Any:
    folder = request.path("config_folder")
    try:
        return AutoConfig.from_pretrained(str(folder), trust_remote_code=request.trusted, return_dict=True)
    except (OSError, TypeError):
        read_object(folder / "config.json", required=True)  # It says better what is wrong with a damaged file.
        raise


class TransformersBackend(Backend):
    def __init__(self) -> None:
        transformers.logging.disable_progress_bar()
        self.versions = {"torch": str(torch.__version__), "transformers": transformers.__version__}

    def load(self, request: Request, stages: Stages, obtain_tokenizer: ObtainTokenizer) -> Model:
        if request.trusted:
            init_hf_modules()  # A restored tokenizer's class may be there.
        with in_our_flags(request):
            if request.settings.get("task") == "tokenize":
                raw = obtain_tokenizer(lambda: build_tokenizer(request))
                return TokenizerAlone(describe_tokenizer(request, raw), request)
            return self._load_model(request, stages, obtain_tokenizer)

    def _load_model(self, request: Request, stages: Stages, obtain_tokenizer: ObtainTokenizer) -> Model:
        gpu = start_gpu(request, stages)
        with stages.timing("config"):
            config = read_config(request)
            setup = TextSetup.read(
                request, config.to_dict(), read_object(request.path("config_folder") / "config.json")
            )
        kind, is_pipeline = task_class(setup.task), task_has(setup.task, "pipeline")
        if is_pipeline:
            with stages.timing("tokenizer"):
                processors = kind.load_processors(request, config)
        else:
            tokenizer = describe_tokenizer(request, obtain_tokenizer(lambda: build_tokenizer(request, config=config)))
            with stages.untimed():
                setup.check_vocabulary(tokenizer)
        with stages.timing("checkpoint"):
            torch.set_num_threads(request.settings["threads"])
            model, training = load_model(setup, config)

        def read_tensors(path: Any) -> dict[str, Any]:
            return {name: tensor.float().numpy() for name, tensor in read_file(path, request.trusted).items()}

        with stages.untimed():
            info = {"task": setup.task, "architecture": config.model_type, **describe_model(model, request)}
        if setup.modules.declared or setup.modules.cross_encoder:
            request.notes.append(
                "This imitates sentence-transformers, whose own imports take longer. "
                "For that library's times, use --backend sentence-transformers."
            )
        with stages.timing("prepare"):
            place_model(model, request, stages)
            if is_pipeline:
                loaded: Model = kind(setup, model, processors)
                loaded.info = {**info, "takes": kind.takes}
            else:
                network = TorchNetwork(model, request, head_on_slots=setup.task == "reverse-dictionary")
                loaded = TextModel(kind(setup, tokenizer, Checkpoint(read_tensors, training, model)), network, info)
        return wait_after_forward(loaded, gpu)

    def build_tokenizer(self, request: Request) -> Any:
        with in_our_flags(request):
            return build_tokenizer(request)

    def token_ids(self, tokenizer: Any, texts: list[str]) -> list[list[int]]:
        return adapt(tokenizer).encode(texts)
