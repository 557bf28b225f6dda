"""--script: the user's own functions, each timed as its stage."""

from __future__ import annotations

import array
import importlib.machinery
import importlib.util
import inspect
import math
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from .channel import MOST_LABELS, Json, conversation, ranking, text_or_pair, token_labels, vector
from .errors import failed, unsupported
from .evaluation import evaluated
from .generation_clock import GenerationClock
from .gpu import Gpu
from .media import Media
from .model import Backend, Batch, Model, ObtainTokenizer
from .request import Request
from .stages import Stages

LIBRARIES = ("torch", "transformers", "tokenizers", "sentence_transformers", "onnxruntime", "openvino", "kiwipiepy")
SEE_DOCS = "See docs/python.md for a script's functions."


def import_script(path: Path) -> ModuleType:
    """As `python FILE` would, but not as `__main__`, and never under the name of a module that exists."""
    if not path.is_file():
        raise failed(f"cannot read the script {path}", "there is no such file")
    name = "wisdom_bench_script"
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(name, loader, origin=str(path)))
    module.__file__ = str(path)
    sys.modules[name] = module
    sys.argv = [str(path)]
    sys.path.insert(0, str(path.resolve().parent))
    os.environ["WISDOM_BENCH_SCRIPT"] = str(path.resolve())
    sys.path.append(str(Path(__file__).parents[1] / "importable"))
    exec(loader.source_to_code(path.read_bytes(), str(path)), module.__dict__)
    return module


def as_output(answer: Any) -> Json:
    if hasattr(answer, "tolist"):
        answer = answer.tolist()
    if answer is None:
        return {}
    if isinstance(answer, (str, int, float)):
        return {"text": str(answer)}
    try:
        if isinstance(answer, list) and answer and isinstance(answer[0], tuple) and isinstance(answer[0][0], str):
            return token_labels((str(label) for label, _ in answer), (float(score) for _, score in answer))
        if not isinstance(answer, Mapping):
            return vector(array.array("f", answer).tobytes())
        scores = {str(label): float(score) for label, score in answer.items()}
    except (TypeError, ValueError, IndexError) as error:
        advice = "An answer is a text, a dict of scores by label, a list of numbers or of (label, score), or None."
        raise failed(f"infer() gave the answer {answer!r:.80}", advice=advice) from error
    best = sorted(scores, key=lambda label: (math.isfinite(scores[label]), -scores[label]))[:MOST_LABELS]
    return ranking(best, (scores[label] for label in best))


def place_among(answer: Any, candidates: list[str], reference: str | None) -> int | None:
    """From 1, if the answer scores every candidate. Of those that tie, the earlier comes first."""
    if reference is None or not isinstance(answer, Mapping) or any(name not in answer for name in candidates):
        return None
    return 1 + sorted(candidates, key=lambda name: -float(answer[name])).index(reference)


def wait_for(device: str) -> None:
    """A GPU's work outlasts the call that starts it."""
    if device == "cuda" and "torch" in sys.modules:
        sys.modules["torch"].cuda.synchronize()


class Texts(list[Any]):
    """To a script, a plain list."""

    entries: Batch


class ScriptModel(Model):
    def __init__(self, part: str, call: Callable[[list[str]], Any], ids: Callable[[list[str]], Any] | None) -> None:
        self.info = {}
        self.steps = {part: call}
        self.candidates: list[str] = []
        self.media: Media | None = None
        self.chats = False
        self._ids = ids

    def ready(self, batch: Batch) -> Texts:
        if any(entry.get("tokens") or "tensors" in entry for entry in batch):
            raise unsupported("a script takes texts as they are", advice="Leave out --length, --input and --shape.")
        job = Texts(map(conversation if self.chats else text_or_pair, batch))
        job.entries = batch
        return job

    def answers(self, job: Texts, result: Any) -> list[Json]:
        outputs = [None] * len(job) if result is None or "tokenize" in self.steps else result
        if isinstance(outputs, (str, Mapping)) or not hasattr(outputs, "__len__") or len(outputs) != len(job):
            raise failed(f"infer() must return a list with an answer for each text, but gave {result!r:.80}", SEE_DOCS)
        answers: list[Json] = [{"output": as_output(output)} for output in outputs]
        for answer, ids in zip(answers, self._ids(job) if self._ids and not self.media else []):
            answer["token_ids"] = ids
        for answer, output, entry in zip(answers, outputs, job.entries):
            answer["reference_rank"] = place_among(output, self.candidates, entry.get("reference"))
            answer.update(self.media.facts(entry) if self.media else {})
        if self.clock and (lengths := self.clock.output_tokens) is not None:
            if not hasattr(lengths, "__len__") or len(lengths) != len(job):
                raise failed(f"generation.output_tokens must have a count for each text, but is {lengths!r:.80}")
            for answer, length in zip(answers, lengths):
                answer["output_tokens"] = int(length)
        return answers


class ScriptBackend(Backend):
    def __init__(self, path: str) -> None:
        self._path = path
        self._script = import_script(Path(path))
        imported = (name for name in LIBRARIES if name in sys.modules)
        self.versions = {name: str(getattr(sys.modules[name], "__version__", "")) for name in imported}

    def load(self, request: Request, stages: Stages, obtain_tokenizer: ObtainTokenizer) -> Model:
        script, settings = self._script, request.settings
        tokenize_only = settings.get("task") == "tokenize"
        self._check(request, tokenize_only)
        device = settings["device"]

        def run(stage: str, function: str, *arguments: Any) -> Any:
            if not hasattr(script, function):
                return None
            with stages.timing(stage):
                result = getattr(script, function)(request, *arguments)
                wait_for(device)
            return result

        config = run("config", "load_config")
        tokenizer = None
        if hasattr(script, "load_tokenizer"):
            tokenizer = obtain_tokenizer(lambda: script.load_tokenizer(request, config))
        ids = (lambda texts: self.token_ids(tokenizer, texts)) if hasattr(script, "token_ids") else None
        if tokenize_only:
            loaded = ScriptModel("tokenize", lambda texts: evaluated(script.token_ids(tokenizer, texts)), ids)
            loaded.info = {"task": "tokenize"}
            return loaded

        model = run("checkpoint", "load_checkpoint", config)
        prepared = run("prepare", "prepare", model, tokenizer)
        model = model if prepared is None else prepared

        generates = "generation" in inspect.signature(script.infer).parameters
        keywords = {"generation": GenerationClock(lambda: wait_for(device), every_step=True)} if generates else {}

        def infer(texts: list[str]) -> Any:
            result = script.infer(model, tokenizer, texts, **keywords)
            result = [evaluated(answer) for answer in result] if type(result) is list else evaluated(result)
            wait_for(device)
            return result

        loaded = ScriptModel("forward", infer, ids)
        loaded.clock, loaded.candidates = keywords.get("generation"), request.candidates
        if device == "cuda" and "torch" in sys.modules:
            loaded.gpu = Gpu(sys.modules["torch"])
        if medium := getattr(script, "FILES", None):
            media = loaded.media = Media(medium, request)
            loaded.info["takes"], loaded.fetch = medium, lambda job: media.values(job.entries)
        if getattr(script, "PAIRS", False) == "always":
            loaded.info["takes"] = "pairs"
        if type(own := getattr(script, "THREADS", None)) is int and own != settings["threads"]:
            request.warnings.append(
                f"The script sets THREADS = {own}, so it probably uses that many and not {settings['threads']}. "
                "To change it, edit the script."
            )
        if getattr(script, "CHAT", False) and request.chats:
            loaded.info["chat_template"], loaded.chats = "applied", True
        if hasattr(script, "TASK"):
            loaded.info["task"] = str(script.TASK)
        if hasattr(script, "PRECISIONS"):
            loaded.info["precision"] = settings["precision"]
        return loaded

    def build_tokenizer(self, request: Request) -> Any:
        config = self._script.load_config(request) if hasattr(self._script, "load_config") else None
        return self._script.load_tokenizer(request, config)

    def token_ids(self, tokenizer: Any, texts: list[str]) -> list[list[int]]:
        ids = [[int(number) for number in row] for row in self._script.token_ids(tokenizer, texts)]
        if len(ids) != len(texts):
            raise failed(f"token_ids() must return a list of ids for each text, but gave {len(ids)} for {len(texts)}")
        return ids

    def _check(self, request: Request, tokenize_only: bool) -> None:
        needed = [] if tokenize_only else ["infer"]
        if tokenize_only or request.settings.get("tokenizer-restore"):
            needed += ["load_tokenizer", "token_ids"]
        for function in needed:
            if not callable(getattr(self._script, function, None)):
                raise failed(f"the script {self._path} has no function {function}()", SEE_DOCS)
        for flag, name, default in [("precision", "PRECISIONS", "fp32"), ("device", "DEVICES", "cpu")]:
            asked = request.settings[flag]
            if asked not in getattr(self._script, name, [default]):
                raise unsupported(
                    f"the script {self._path} doesn't say that it obeys --{flag} {asked}",
                    f'Have it read request.settings["{flag}"], and list what it obeys in {name}.',
                )
        if request.has_pairs and not getattr(self._script, "PAIRS", False):
            raise unsupported(
                f"the script {self._path} doesn't say that it takes pairs",
                "Have it take each input as a tuple of two texts, and set PAIRS = True.",
            )
        medium = getattr(self._script, "FILES", None)
        if medium not in (None, "image", "audio"):
            raise failed(
                f"the script {self._path} sets FILES to {medium!r:.40}", advice='Set it to "image" or "audio".'
            )
        if request.settings.get("files") and not medium:
            raise unsupported(
                f"the script {self._path} doesn't say that it takes files",
                'Set FILES = "image" or FILES = "audio", and have infer() take what docs/python.md says.',
            )
        if request.settings.get("chat") and not getattr(self._script, "CHAT", False):
            raise unsupported(
                f"the script {self._path} doesn't say that it obeys --chat",
                "Have it take each input as a list of messages, and set CHAT = True.",
            )
        if request.settings.get("candidate-count", 0) > len(request.candidates):
            raise unsupported("candidates cannot be generated for a script", advice="Lower --candidate-count.")
