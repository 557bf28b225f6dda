"""The checks in the Python of scripts/environments/reference.yml. CI runs those that lack the marker `external`."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from catalogues import LOCALES, real_lines
from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import EntryNotFoundError

ROOT = Path(__file__).parents[2]
BUILD = ROOT / os.environ.get("WISDOM_BUILD", "build")
sys.path += [str(ROOT / "tests" / "fixtures"), str(ROOT / "scripts" / "benchmarks")]
EXTERNAL_FIXTURES = {"browser", "download", "ggufs", "lines"}


def download_files(name, files, optional=()):
    """Gives their folder. It asks for no listing, which not every mirror has."""
    for file in optional:
        with suppress(EntryNotFoundError):
            hf_hub_download(name, file)
    [folder] = {Path(hf_hub_download(name, file)).parent for file in files}
    return folder


def pytest_configure(config):
    config.addinivalue_line("markers", "external: needs a real model, a system package, fairseq or a GPU")


@pytest.hookimpl(tryfirst=True)  # Before -m selects.
def pytest_collection_modifyitems(items):
    for test in items:
        if EXTERNAL_FIXTURES.intersection(test.fixturenames):
            test.add_marker(pytest.mark.external)


@pytest.fixture(scope="session")
def worker_program():
    program = BUILD / "libexec/wisdom-bench/wisdom-worker-libtorch"
    assert program.exists(), f"build {program} first, or name the build folder in WISDOM_BUILD"
    return program


@pytest.fixture(scope="session")
def lines():
    """Gives `count` lines of at most `longest` characters."""

    def take(count, longest):
        try:
            return real_lines(count, longest)
        except FileNotFoundError as error:
            pytest.skip(f"{error}: install Debian's libglib2.0-data, with its files under {LOCALES}")

    return take


@pytest.fixture(scope="session")
def download():
    """Gives a hub model's folder. A download that fails is a failure, as it is for the tests that give us the name."""

    def folder_of(name):
        files = ["*.json", "vocab.txt", "merges.txt", "model.safetensors"]
        return Path(snapshot_download(name, allow_patterns=files, ignore_patterns=["onnx/*", "coreml/*"]))

    return folder_of


@pytest.fixture
def bench(tmp_path):
    """Runs wisdom-bench in the test's folder, checks its exit code, and gives what it printed."""

    def run(*words, code=0):
        done = subprocess.run(
            [BUILD / "bin/wisdom-bench", *map(str, words)], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def transformers_worker():
    from python_worker import PythonWorker  # It imports this file.

    with PythonWorker("transformers") as worker:
        yield worker
