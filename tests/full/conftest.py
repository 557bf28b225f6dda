"""The checks on real models, which need the hub or its cache, and the Python of scripts/environments/reference.yml."""

import os
import sys
from pathlib import Path

import pytest
from catalogues import LOCALES, real_lines
from huggingface_hub import snapshot_download

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tests" / "fixtures"))


@pytest.fixture(scope="session")
def worker_program():
    program = ROOT / os.environ.get("WISDOM_BUILD", "build") / "libexec/wisdom-bench/wisdom-worker-libtorch"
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
    """Gives a hub model's folder."""

    def folder_of(name):
        files = ["*.json", "vocab.txt", "model.safetensors"]
        try:
            return Path(snapshot_download(name, allow_patterns=files, ignore_patterns=["onnx/*", "coreml/*"]))
        except OSError as error:
            pytest.skip(f"cannot download {name}: {error}")

    return folder_of
