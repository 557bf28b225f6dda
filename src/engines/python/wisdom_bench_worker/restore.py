"""--tokenizer-restore: another process builds and saves the tokenizer, then stays to say which ids it gives."""

from __future__ import annotations

import base64
import socket
import subprocess
import sys
from collections.abc import Callable, Iterable
from typing import Any

from .channel import Channel, Json
from .errors import Refusal, failed, need, unsupported
from .model import Backend
from .request import Request
from .stages import Stages

ORIGINAL_FLAG = "--original-tokenizer"
SETTING = "tokenizer-restore"
IDS_SHOWN = 12


def serve_original(channel: Channel, backend: Backend) -> None:
    """The other process's side."""
    message = channel.receive()
    if message is None:
        return
    request = Request.from_message(message)
    method = request.settings[SETTING]
    saver, tokenizer = need(method), backend.build_tokenizer(request)
    try:
        saved = saver.dumps(tokenizer)
    except MemoryError:
        raise
    except Exception as error:
        raise failed(f"{method} cannot save this {type(tokenizer).__name__}", str(error)) from error
    channel.send("saved", data=base64.b64encode(saved).decode())
    while message := channel.receive():
        texts: list[Any] = [text if isinstance(text, str) else tuple(text) for text in message["texts"]]
        channel.send("ids", ids=backend.token_ids(tokenizer, texts))


class Original:
    """Our side. The process sleeps whenever a clock runs."""

    def __init__(self, program: str, words: list[str]) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, program, ORIGINAL_FLAG, str(theirs.fileno()), *words]
            self._process = subprocess.Popen(command, pass_fds=[theirs.fileno()])
        self._channel = Channel(self._socket.fileno())
        self.pid = self._process.pid

    def ask(self, kind: str, **body: object) -> Json:
        try:
            self._channel.send(kind, **body)
            reply = self._channel.receive()
        except ConnectionError:
            reply = None
        if reply is None:
            code = self._process.wait()
            end = f"died of signal {-code}" if code < 0 else f"exited with {code}"
            raise failed(f"the process that holds the original tokenizer {end}", advice=f"Try without --{SETTING}.")
        if reply["type"] == "error":
            raise Refusal(reply["status"], reply["message"])
        return reply

    def close(self) -> None:
        self._socket.shutdown(socket.SHUT_RDWR)
        try:
            self._process.wait(timeout=1)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._socket.close()


class TokenizerSource:
    def __init__(self, backend: Backend, program: str, words: list[str]) -> None:
        self._backend = backend
        self._program, self._words = program, words
        self._original: Original | None = None
        self._restored: Any = None
        self._checked: set[Any] = set()

    def obtain(self, message: Json, request: Request, stages: Stages, build: Callable[[], Any]) -> Any:
        self.close()
        method = request.settings.get(SETTING)
        with stages.timing("tokenizer"):
            if not method:
                return build()
            restorer = need(method)
            with stages.untimed():
                self._original = Original(self._program, self._words)
                stages.leave_out(self._original.pid)
                reply = self._original.ask("save", settings=message["settings"], paths=message.get("paths", {}))
                saved = base64.b64decode(reply["data"])
            self._restored = restorer.loads(saved)
        request.notes.append(
            f"The tokenizer stage restores {len(saved):,} bytes with {method}; every input must get the original's ids."
        )
        return self._restored

    def check_restored(self, request: Request) -> None:
        if request.settings.get(SETTING) and not self._original:
            raise unsupported("this model has no tokenizer to restore", advice=f"Leave out --{SETTING}.")

    def check(self, texts: Iterable[Any]) -> None:
        if not self._original:
            return
        fresh = [text for text in dict.fromkeys(texts) if text not in self._checked]
        if not fresh:
            return
        expected = self._original.ask("ids", texts=fresh)["ids"]
        for text, wanted, given in zip(fresh, expected, self._backend.token_ids(self._restored, fresh)):
            if given != wanted:
                first = next(
                    (at for at, (a, b) in enumerate(zip(given, wanted)) if a != b), min(map(len, (given, wanted)))
                )
                shown = slice(first, first + IDS_SHOWN)
                raise failed(
                    f'the restored tokenizer gives other ids than the original for "{text!s:.80}"',
                    f"from position {first}, it gives {given[shown]} and the original {wanted[shown]}",
                    "Build the tokenizer in each process instead of restoring it.",
                )
        self._checked.update(fresh)

    def close(self) -> None:
        if self._original:
            self._original.close()
        self._original, self._restored, self._checked = None, None, set()
