"""The worker's side of docs/worker-protocol.md."""

from __future__ import annotations

import os
import sys
from contextlib import closing, nullcontext
from typing import TYPE_CHECKING

from .channel import Channel, Json, text_or_pair
from .errors import as_refusal, need, unsupported
from .model import Backend, Model
from .opened import list_opened, watch_opened
from .request import Request
from .restore import ORIGINAL_FLAG, TokenizerSource, serve_original
from .stages import Stages

if TYPE_CHECKING:
    from .sampler import Sampler

PROTOCOL = 1
DESCRIPTOR = 3


def import_backend(words: list[str]) -> Backend:
    if len(words) == 2 and words[0] == "script":
        from .script_backend import ScriptBackend

        return ScriptBackend(words[1])

    # The front end has fetched every file. The hub's kernels are code that it hasn't.
    os.environ.update(HF_HUB_OFFLINE="1", TRANSFORMERS_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")
    os.environ.setdefault("USE_HUB_KERNELS", "NO")
    if words == ["transformers"]:
        need("torch", "torch transformers")
        need("transformers")
        from .transformers_backend import TransformersBackend

        return TransformersBackend()
    if words == ["sentence-transformers"]:
        need("sentence_transformers", "sentence-transformers")
        from .sentence_backend import SentenceBackend

        return SentenceBackend()
    if words == ["openvino"]:
        # Importing openvino would otherwise send a usage report, and the request would count as startup.
        sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
        need("openvino")
        from .openvino_backend import OpenVinoBackend

        return OpenVinoBackend()
    raise unsupported(
        f"there is no Python back end {' '.join(words)}",
        "Choose transformers, sentence-transformers, openvino or script FILE.",
    )


class Server:
    def __init__(
        self, channel: Channel, backend: Backend, tokenizers: TokenizerSource, sampler: Sampler | None
    ) -> None:
        self._sampler = sampler
        self._calls = 0
        self._channel = channel
        self._backend = backend
        self._tokenizers = tokenizers
        self._model: Model | None = None

    def obey(self, message: Json) -> Json:
        """The body of the `done` message."""
        if message["type"] == "load":
            return {"model": self._load(message)}
        if message["type"] == "infer" and self._model:
            batches = message["batches"]
            jobs = [self._model.ready(batch) for batch in batches]
            with self._sampler.during("first_inference") if self._sampler and not self._calls else nullcontext():
                self._model.infer(self._channel, jobs, message["passes"], message.get("answers", False))
            self._calls += len(jobs) * message["passes"]
            # Afterwards, so that the first use of a restored tokenizer is a timed one.
            self._tokenizers.check(text_or_pair(entry) for batch in batches for entry in batch)
            return {"peak_device_bytes": self._model.gpu.peak_bytes()} if self._model.gpu else {}
        if message["type"] == "profile" and self._model and self._sampler:
            from .profiling import profile

            return profile(self._channel, self._model, self._sampler, message, self._calls)
        if message["type"] == "imported":
            modules = dict(sys.modules)  # Before we import more.
            from .imported import describe

            return describe(modules)
        raise unsupported(f'this worker cannot obey "{message["type"]}" now')

    def _load(self, message: Json) -> Json:
        self._model = None
        request, stages = Request.from_message(message), Stages(self._channel, self._sampler)
        request.profiled = self._sampler is not None
        with stages.imports_as_startup():
            self._model = self._backend.load(
                request, stages, lambda build: self._tokenizers.obtain(message, request, stages, build)
            )
        self._tokenizers.check_restored(request)
        if self._model.gpu:
            with stages.untimed():
                self._model.info.update(self._model.gpu.describe())
        said = {"notes": request.notes, "warnings": request.warnings, "corrections": request.corrections}
        return {**self._model.info, "candidates": request.ranked, **said}


def send_error(channel: Channel, error: Exception, **body: object) -> None:
    refusal = as_refusal(error)
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    channel.send("error", status=refusal.status, message=str(refusal), lacks=refusal.lacks, final=refusal.final, **body)


def start_sampler() -> Sampler | None:
    """The variable is taken away, so that a process that we start isn't sampled."""
    if os.environ.pop("WISDOM_BENCH_PROFILE", "") != "1":
        return None
    from .sampler import Sampler

    return Sampler()


def main(program: str, words: list[str]) -> int:
    original = words[:1] == [ORIGINAL_FLAG]
    descriptor, words = (int(words[1]), words[2:]) if original else (DESCRIPTOR, words)
    try:
        channel = Channel(descriptor)
    except OSError:
        print("This is a worker of wisdom-bench, which starts it: see --backend.", file=sys.stderr)
        return 2
    sampler, opened = start_sampler(), watch_opened()
    try:
        with sampler.during("startup") if sampler else nullcontext():
            backend = import_backend(words)
        if original:
            serve_original(channel, backend)
            return 0
    except Exception as error:
        send_error(channel, error)
        return 1

    versions = {"python": sys.version.split()[0], **backend.versions}
    channel.send(
        "hello",
        protocol=PROTOCOL,
        engine={"name": words[0], "versions": versions},
        capabilities=["pairs", "files", "profile", "imported"],
    )
    with closing(TokenizerSource(backend, program, words)) as tokenizers:
        server = Server(channel, backend, tokenizers, sampler)
        while (message := channel.receive()) and message["type"] != "quit":
            try:
                body = server.obey(message)
                if opened is not None:
                    channel.send("opened", paths=list_opened(opened, message))
                channel.send("done", id=message["id"], **body)
            except Exception as error:
                send_error(channel, error, id=message["id"])
    return 0
