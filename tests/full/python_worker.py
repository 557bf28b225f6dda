"""A Python back end that loads one model after another, since each start costs seconds of imports."""

import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
from conftest import ROOT
from patching import apply_patches
from worker_client import LONGEST_SILENCE_S, flatten

# Another interpreter, such as one with transformers 4, is then checked against this one's libraries.
PYTHON = os.environ.get("WISDOM_PYTHON", sys.executable)
WORKER = ROOT / "src/engines/python/worker.py"
FIXTURES = ROOT / "tests/fixtures/models"
INPUTS = json.loads((FIXTURES / "expected/inputs.json").read_text())
BRIEF = ["--python", sys.executable, "--processes", 1, "--repeats", 2, "--out", "out"]


class Refused(Exception):
    """Its text is the status and the message."""


class PythonWorker:
    def __init__(self, *words, python=PYTHON, program=None):
        """With a `program`, it is one of the C++ workers instead."""
        self.socket, theirs = socket.socketpair()
        self.socket.settimeout(LONGEST_SILENCE_S)
        with theirs:
            command = [
                "sh",
                "-c",
                'exec "$@" 3<&0 </dev/null',
                "sh",
                *([program] if program else [python, WORKER, *words]),
            ]
            self.process = subprocess.Popen(command, stdin=theirs)
        self.channel = self.socket.makefile("rw", encoding="utf-8")
        self.hello = json.loads(self.channel.readline())
        self.messages = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.channel.close()
        self.socket.close()
        self.process.wait()

    def request(self, kind, **body):
        print(json.dumps({"type": kind, "id": 1, **body}), file=self.channel, flush=True)
        self.messages = []
        for message in map(json.loads, self.channel):
            if message["type"] == "error":
                raise Refused(f"{message['status']}: {message['message']}")
            self.messages.append(message)
            if message["type"] == "done":
                return message
        raise AssertionError(f"the worker ended during {kind}")

    def sent(self, kind):
        return [message for message in self.messages if message["type"] == kind]

    def load(self, folder, weights="model.safetensors", *, candidates=(), paths=None, **settings):
        """Gives the model's description. Without a folder, the model takes tensors."""
        all_paths = dict.fromkeys(["folder", "config_folder", "tokenizer_folder"] if folder else [], folder)
        all_paths |= {"weights": folder / weights if folder else weights, **(paths or {})}
        flags = {"threads": 2, **{name.replace("_", "-"): value for name, value in settings.items()}}
        if candidates:
            flags["candidates"] = "candidates.txt"
        paths = {name: str(path) for name, path in all_paths.items()}
        return self.request("load", settings=flags, paths=paths, candidates=list(candidates))["model"]

    def infer(self, inputs, batch=1, passes=1):
        """Gives the answers, each with its output's keys among its own."""
        inputs = [{"text": entry} if isinstance(entry, str) else entry for entry in inputs]
        batches = [inputs[start : start + batch] for start in range(0, len(inputs), batch)]
        self.request("infer", batches=batches, passes=passes, answers=True)
        return [answer | flatten({"token_ids": None, "output": {}, **answer}) for answer in self.sent("answer")]


def version_of(package):
    """In the workers' interpreter."""
    code = f"import importlib.metadata; print(importlib.metadata.version({package!r}))"
    return subprocess.check_output([PYTHON, "-c", code], text=True).strip()


def stage_model(folder, fixture, patches=None):
    """A copy of a fixture, with the patches applied."""
    staged = shutil.copytree(FIXTURES / fixture, folder / "model")
    apply_patches(staged, patches)
    return staged


def expected_cases(task):
    return json.loads((FIXTURES / f"expected/{task}.json").read_text())


def check_answers(answers, expected):
    for answer, wanted in zip(answers, expected, strict=True):
        assert answer["token_ids"] == wanted["token_ids"]
        assert answer.get("labels") == wanted.get("labels")
        assert answer.get("scores", []) == pytest.approx(wanted.get("scores", []), rel=1e-4)
        assert answer.get("vector", []) == pytest.approx(wanted.get("vector", []), abs=1e-4)
