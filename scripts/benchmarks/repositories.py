"""Generated git repositories, in which known commits add known work to a script."""

import os
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

SCRIPT = """import work


def infer(model, tokenizer, texts):
    return [work.answer(text) for text in texts]
"""
WORK = """import hashlib

BLOCK = bytes(4096)


def answer(text):  # Commit {number}.
    for _ in range({rounds}):
        hashlib.sha256(BLOCK).digest()
    return text
"""
USUAL_ROUNDS = 100


def git(folder: Path, *words: str) -> str:
    person = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(["git", *person, *words], cwd=folder, env=environment, capture_output=True, check=True)
    return done.stdout.decode().strip()


def commit(folder: Path, files: Mapping[str, str], subject: str = "A change") -> str:
    if not (folder / ".git").exists():
        folder.mkdir(parents=True, exist_ok=True)
        git(folder, "init", "--initial-branch=main")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "add", "--", *files)
    git(folder, "commit", "--allow-empty", "-m", subject)
    return git(folder, "rev-parse", "HEAD")


def generate(
    folder: Path,
    count: int,
    added: Mapping[int, int],
    *,
    broken: Collection[int] = (),
    merges: Collection[int] = (),
    work: str = WORK,
    script: str = SCRIPT,
) -> list[str]:
    """The first parents' hashes. `added` has the percent of work that a commit adds. A merge brings two commits."""
    hashes, rounds = [], USUAL_ROUNDS
    for number in range(count):
        rounds += added.get(number, 0)
        code = work.format(number=number, rounds=rounds) + ("raise ValueError('broken')\n" if number in broken else "")
        files = {"bench.py": script, "work.py": code, ".gitignore": "__pycache__\nresults\n"}
        if number in merges:
            git(folder, "switch", "--create", f"side-{number}")
            commit(folder, files, "On a branch")
            commit(folder, {"notes.txt": str(number)}, "Notes")
            git(folder, "switch", "main")
            git(folder, "merge", "--no-ff", "-m", f"Merge {number}", f"side-{number}")
        else:
            commit(folder, files, f"Commit {number}")
        hashes.append(git(folder, "rev-parse", "HEAD"))
    return hashes
