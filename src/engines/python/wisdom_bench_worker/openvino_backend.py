"""--backend openvino: IR and ONNX files, through OpenVINO's Python package."""

from __future__ import annotations

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import openvino

from .errors import ALLOCATION_FAILED, failed, need, unsupported
from .model import Backend, Model, ObtainTokenizer
from .openvino_compile import check_precision, compile_graph, count_weights, describe_threads
from .openvino_models import Overlapped, TensorGraph, TextGraph
from .request import Request, read_object
from .stages import Stages
from .task import Array, Checkpoint
from .task_choice import task_class, task_has
from .text_model import TokenizerAlone
from .text_setup import TextSetup
from .tokenizer import adapt
from .tokenizer_files import build_tokenizer, describe_tokenizer


def read_tensors(path: Path) -> dict[str, Array]:
    if path.suffix != ".safetensors":
        raise unsupported(f"cannot read {path} without PyTorch", advice="Save the module as safetensors.")
    return {name: values.astype(np.float32) for name, values in need("safetensors.numpy").load_file(path).items()}


def read_setup(request: Request) -> TextSetup:
    folder = request.paths.get("config_folder")  # A graph needs none.
    request.paths.setdefault("folder", request.path("weights").parent)
    config = read_object(folder / "config.json") if folder else {}
    setup = TextSetup.read(request, config, config)
    if task_has(setup.task, "generates") or task_has(setup.task, "pipeline"):
        raise unsupported(f"the openvino back end has no task {setup.task}", advice="Use --backend transformers.")
    return setup


class OpenVinoBackend(Backend):
    def __init__(self) -> None:
        self._core = openvino.Core()
        self.versions = {"openvino": openvino.get_version()}

    def load(self, request: Request, stages: Stages, obtain_tokenizer: ObtainTokenizer) -> Model:
        settings = request.settings
        if settings["device"] != "cpu":
            raise unsupported(f"OpenVINO cannot compute on {settings['device']}", advice="Leave out --device.")
        if settings["precision"] == "stored":
            settings["precision"] = "fp32"  # Under which a quantised graph stays as it is.
        if settings.get("task") == "tokenize":
            raw = obtain_tokenizer(lambda: self.build_tokenizer(request))
            return TokenizerAlone(describe_tokenizer(request, raw), request)

        text = None
        if "tokenizer_folder" in request.paths:
            with stages.timing("config"):
                setup = read_setup(request)
            tokenizer = describe_tokenizer(request, obtain_tokenizer(lambda: self.build_tokenizer(request)))
            with stages.untimed():
                setup.check_vocabulary(tokenizer)
            text = setup, tokenizer
        with stages.timing("checkpoint"):
            graph = self._read_graph(request.path("weights"))
        with stages.timing("prepare"):
            compiled = compile_graph(self._core, graph, request)
            with stages.untimed():
                weights = count_weights(graph)
                precision = check_precision(compiled, weights, request)
                describe_threads(compiled, request)
            info = {"task": "tensors", "precision": precision, "parameters": sum(weights.values())}
            model: TextGraph | TensorGraph
            if text:
                setup, tokenizer = text
                info.update(task=setup.task, architecture=setup.config.get("model_type"))
                model = TextGraph(
                    compiled, setup, task_class(setup.task)(setup, tokenizer, Checkpoint(read_tensors)), info
                )
            else:
                model = TensorGraph(compiled, settings, info)
            return Overlapped(model, compiled, settings["requests"]) if "requests" in settings else model

    def _read_graph(self, path: Path) -> Any:
        if path.suffix not in (".xml", ".onnx"):
            raise unsupported(f"cannot run {path}", "OpenVINO takes an .xml or .onnx file", "Export the model first.")
        try:
            return self._core.read_model(str(path))
        except Exception as error:  # Each of its readers has errors of its own.
            if isinstance(error, MemoryError) or ALLOCATION_FAILED.search(str(error)):
                raise
            if path.is_symlink() and "outside the base directory" in str(error):
                return self._read_behind_links(path)
            raise failed(f"cannot read the graph {path}", str(error).strip()) from error

    def _read_behind_links(self, path: Path) -> Any:
        """OpenVINO refuses external data behind a symbolic link, which is how the hub's cache holds every file."""
        try:
            with TemporaryDirectory(prefix=".wisdom-bench-", dir=path.resolve().parent) as folder:
                for file in filter(Path.is_file, path.parent.rglob("*")):
                    place = folder / file.relative_to(path.parent)
                    place.parent.mkdir(parents=True, exist_ok=True)
                    os.link(file.resolve(), place)
                return self._read_graph(Path(folder, path.name))
        except OSError as error:
            cause = f"OpenVINO refuses symbolic links to its data, and hard ones cannot be made: {error.strerror}"
            raise failed(f"cannot read the graph {path}", cause, "Copy its folder with cp -rL.") from error

    def build_tokenizer(self, request: Request) -> Any:
        return build_tokenizer(request, prefer_bare=True)

    def token_ids(self, tokenizer: Any, texts: list[str]) -> list[list[int]]:
        return adapt(tokenizer).encode(texts)
