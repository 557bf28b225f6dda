"""Runs wisdom-bench on small scripts and workers, and finds what it leaves behind."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from conftest import BUILD

PROGRAM = BUILD / "bin/wisdom-bench"
WORKER = f"'{BUILD}/tests/test_worker'"
BRIEF = ["--processes", 1, "--repeats", 2]
PYTHON = ["--python", sys.executable]


def start(folder, *words, **options):
    """Every process that comes of it has the folder in its environment, for `survivors`."""
    environment = os.environ | {"WISDOM_TEST_FOLDER": str(folder), "XDG_CACHE_HOME": str(folder / "cache")}
    streams = {"cwd": folder, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([PROGRAM, *map(str, words)], env=environment, **(streams | options))


def run(folder, *words, code=0):
    """Gives stdout and stderr together."""
    process = start(folder, *words)
    try:
        printed = process.communicate(timeout=60)[0]
    finally:
        process.kill()
    assert code is None or process.returncode == code, printed
    return printed


def case_in(folder):
    return json.loads((folder / "run.json").read_text())["cases"][0]


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.005)


def survivors(folder):
    mark = f"WISDOM_TEST_FOLDER={folder}\0".encode()
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if mark in (process / "environ").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


def snapshot(folder):
    """Each file's content and each link's target."""
    paths = (path for path in folder.rglob("*") if path.is_symlink() or path.is_file())
    return {
        str(path.relative_to(folder)): path.readlink() if path.is_symlink() else path.read_bytes() for path in paths
    }


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path
