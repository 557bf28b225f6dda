"""Downloads from a stand-in on loopback that answers as huggingface_hub 2.8 allows a hub to."""

import hashlib
import json
import os
import shutil
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from commands import BRIEF, PROGRAM, PYTHON, case_in, eventually, run, start, write
from conftest import ROOT
from terminal import progress_of

MODEL = ROOT / "tests/fixtures/models/bert-embedding"
FILES = {str(path.relative_to(MODEL)): path.read_bytes() for path in MODEL.rglob("*") if path.is_file()}
WEIGHTS = "model.safetensors"
RUN = ["--model", "acme/tiny", "--text", "a", *BRIEF]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def do_HEAD(self):
        hub, name = self.server, self.path.split("/", 5)[5]
        if refusal := hub.refuse(self.headers):
            return self.reply(*refusal)
        headers = {"X-Repo-Commit": "a" * (64 if hub.digest is hashlib.sha256 else 40)}
        if name not in FILES:
            return self.reply(404, headers | {"X-Error-Code": "EntryNotFound"})
        content = FILES[name]
        etag = hashlib.sha256(content) if name == WEIGHTS else hub.digest(b"blob %d\0" % len(content) + content)
        self.reply(200, headers | {"ETag": etag.hexdigest()} | ({"Content-Length": len(content)} if hub.sizes else {}))
        return content

    def do_GET(self):
        content = self.do_HEAD() or b""
        for at in range(0, len(content), 4000):
            self.wfile.write(content[at : at + 4000])
            time.sleep(self.server.pause)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.digest, server.sizes, server.pause, server.refuse = hashlib.sha1, True, 0, lambda _: None
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING"))]:
        monkeypatch.delenv(name)
    for name, value in {
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        "HF_HOME": tmp_path / "hf",
        "no_proxy": "*",
    }.items():
        monkeypatch.setenv(name, str(value))
    yield server
    server.shutdown()
    server.server_close()


def test_commits_and_checksums_may_have_64_digits(hub, tmp_path):
    hub.digest = hashlib.sha256
    run(tmp_path, *RUN)


def test_a_size_may_be_missing(hub, tmp_path):
    hub.sizes = False
    run(tmp_path, *RUN)


def test_an_expired_token_blocks_no_public_model_and_is_named_by_its_place(hub, tmp_path):
    token = write(tmp_path / "hf/token", "hf_expired")
    expired = (401, {"X-Error-Message": "User Access Token is expired"})
    hub.refuse = lambda headers: expired if "Authorization" in headers else (401, {"X-Error-Code": "RepoNotFound"})
    assert str(token) in run(tmp_path, *RUN, code=2)
    hub.refuse = lambda headers: expired if "Authorization" in headers else None
    assert str(token) in run(tmp_path, *RUN)


def test_a_402_is_named(hub, tmp_path):
    hub.refuse = lambda _: (402, {})
    assert "allowance" in run(tmp_path, *RUN, code=2)


@pytest.mark.parametrize(
    ("refuse", "words"),
    [
        (lambda _: (429, {"Retry-After": 280}), "too many requests"),
        (lambda _: time.sleep(4), "waiting for http://127.0.0.1"),
    ],
)
def test_a_wait_says_what_it_is_for(hub, tmp_path, refuse, words):
    hub.refuse = refuse
    with (tmp_path / "printed").open("w") as printed:
        process = start(tmp_path, *RUN, stdout=printed)
        try:
            eventually(lambda: words in (tmp_path / "printed").read_text(), seconds=6)
        finally:
            process.kill()
            process.wait()


@pytest.mark.parametrize("result", ["0", "(errno = ENOSYS, -1)"])
def test_two_downloads_need_no_working_lock(hub, tmp_path, monkeypatch, result):
    compiler = next(
        line
        for line in (ROOT / "build/CMakeCache.txt").read_text().splitlines()
        if line.startswith("CMAKE_CXX_COMPILER:")
    )
    source = write(tmp_path / "flock.cpp", f'#include <cerrno>\nextern "C" int flock(int, int) {{ return {result}; }}')
    subprocess.run(
        [shutil.which(compiler.partition("=")[2]), "-shared", "-fPIC", source, "-o", tmp_path / "flock.so"], check=True
    )
    monkeypatch.setenv("LD_PRELOAD", str(tmp_path / "flock.so"))
    hub.pause = 0.05
    processes = [start(tmp_path, *RUN, "--out", name) for name in "abc"]
    for process in processes:
        printed = process.communicate()[0]
        assert process.returncode == 0, printed
    assert next(tmp_path.rglob(WEIGHTS)).read_bytes() == FILES[WEIGHTS]
    assert not list(tmp_path.rglob("*.incomplete"))


@pytest.fixture
def large_file(monkeypatch):
    monkeypatch.setitem(FILES, "tokenizer.json", FILES["tokenizer.json"].ljust(2_000_000))


@pytest.mark.parametrize("sizes", [True, False])
def test_a_log_has_one_line_for_a_large_file_and_none_for_a_small_one(hub, large_file, tmp_path, sizes):
    hub.sizes = sizes
    [line] = [line for line in run(tmp_path, *RUN).splitlines() if "downloading" in line]
    assert line.startswith("downloading tokenizer.json")


def test_a_terminal_shows_a_download_as_a_bar(hub, large_file, tmp_path):
    lines = [line for line in progress_of([PROGRAM, *RUN], tmp_path) if "downloading tokenizer.json" in line]
    assert "  0%" in lines[0]
    assert "100%" in lines[-1]


@pytest.mark.parametrize("backend", [["libtorch"], ["transformers", *PYTHON]])
def test_an_error_names_the_model_as_it_was_typed(hub, tmp_path, monkeypatch, backend):
    monkeypatch.setitem(FILES, "config.json", json.dumps(json.loads(FILES["config.json"]) | {"vocab_size": 7}).encode())
    printed = run(tmp_path, *RUN, "--backend", *backend, "--out", "out", code=3)
    assert "acme/tiny/" in case_in(tmp_path / "out")["failure"]["message"]
    assert "models--acme" not in printed
