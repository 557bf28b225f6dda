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
from .gpu import Gpu
from .model import Backend, Model, ObtainTokenizer
from .pretrained import load_model
from .request import Request, read_object
from .stages import Stages
from .state_dict import read_file
from .task import Checkpoint, make_task
from .text_model import TextModel, TokenizerAlone
from .text_setup import TextSetup
from .tokenizer import adapt
from .tokenizer_files import build_tokenizer, describe_tokenizer
from .torch_network import TorchNetwork, check_precision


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
        gpu = None
        if request.settings["device"] == "cuda":
            # First, so that a missing GPU is refused before any weight is read.
            with stages.timing("prepare"), stages.step("context"):
                gpu = Gpu.start(torch, request.settings["precision"])
            stages.wait = gpu.wait
        with stages.timing("config"):
            config = read_config(request)
            setup = TextSetup.read(request, config.to_dict())
        tokenizer = describe_tokenizer(request, obtain_tokenizer(lambda: build_tokenizer(request, config=config)))
        with stages.untimed():
            setup.check_vocabulary(tokenizer)
        with stages.timing("checkpoint"):
            torch.set_num_threads(request.settings["threads"])
            model, training = load_model(setup, config)

        def read_tensors(path: Any) -> dict[str, Any]:
            return {name: tensor.float().numpy() for name, tensor in read_file(path, request.trusted).items()}

        with stages.untimed():
            check_precision(model, request)
            info = {
                "task": setup.task,
                "architecture": config.model_type,
                "precision": request.settings["precision"],
                "parameters": sum(weight.numel() for weight in model.parameters()),
            }
        with stages.timing("prepare"):
            if gpu:
                with stages.step("copy to device"):
                    model.to("cuda")
            network = TorchNetwork(model, request, head_on_slots=setup.task == "reverse-dictionary")
            loaded = TextModel(make_task(setup, tokenizer, Checkpoint(read_tensors, training, model)), network, info)
            if gpu:
                loaded.gpu = gpu
                loaded.steps["forward"] = gpu.waiting(loaded.steps["forward"])
            return loaded

    def build_tokenizer(self, request: Request) -> Any:
        with in_our_flags(request):
            return build_tokenizer(request)

    def token_ids(self, tokenizer: Any, texts: list[str]) -> list[list[int]]:
        return adapt(tokenizer).encode(texts)
