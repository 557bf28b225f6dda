"""`ab --base-ref` and `bisect`, on repositories that the tests make. The scripts sleep, so no speed matters."""

import json
import os
import signal
import subprocess

import pytest
from commands import PYTHON, WORKER, case_in, eventually, snapshot, start, survivors, write
from repositories import SCRIPT, commit, generate, git

SAYS = "import os\n\ndef answer(text):\n    return {!r}\n"
ONCE = ["--processes", 1, "--repeats", 1, "--text", "tea"]
BENCH = ["--script", "bench.py", *PYTHON]
# Its worker takes 2 ms, and 0.02 ms more for each round over 100.
SLEEPER = f"exec {WORKER} sleep=forward:$((2 + ({{rounds}} - 100) / 50)) # {{number}}\n"
SLEEPS = ["--worker", "sh work.py", "--text", "tea", "--repeats", 4, "--threshold", "25%", "--threshold", "load=900%"]


@pytest.fixture
def repository(tmp_path):
    return tmp_path / "the repository"


def launch(repository, *words, within="."):
    """The cache and the results lie outside the repository."""
    top = repository.parent
    return start(top, *words, "--out", top / "out", cwd=repository / within, stderr=subprocess.PIPE)


def run(repository, *words, code=0, **options):
    process = launch(repository, *words, **options)
    out, err = process.communicate(timeout=120)
    assert code is None or process.returncode == code, out + err
    assert_tidy(repository)
    return out, err


def assert_tidy(repository):
    assert list(repository.parent.glob("cache/wisdom-bench/worktrees/*")) == []
    assert list(repository.glob(".git/**/worktrees/*")) == []
    assert survivors(repository.parent) == []


def answers(repository):
    return [case_in(repository.parent / "out" / side)["sentences"][0]["output"]["text"] for side in "ab"]


def test_each_side_runs_its_own_tree_and_the_checkout_is_not_touched(repository, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    base = commit(repository, {"bench.py": SCRIPT, "work.py": SAYS.format("old"), "in.txt": "old input\n"})
    write(repository / "work.py", SAYS.format("stashed"))
    git(repository, "stash")
    write(repository / "work.py", SAYS.format("staged"))
    git(repository, "add", ".")
    write(repository / "work.py", SAYS.format("new"))
    write(repository / "in.txt", "new input\n")
    write(repository / ".git/hooks/post-checkout", f"#!/bin/sh\ntouch '{repository}/hooked'\n").chmod(0o755)
    monkeypatch.setenv("GIT_INDEX_FILE", str(repository / ".git/index"))  # As in a hook.
    before = snapshot(repository)
    for script in ("bench.py", repository / "bench.py"):
        flags = ["--script", script, *PYTHON, "--sentences", "in.txt", "--processes", 1, "--repeats", 1, "--json"]
        out, err = run(repository, "ab", "--base-ref", "main", *flags)
        assert answers(repository) == ["old", "new"]
        assert case_in(repository.parent / "out/a")["sentences"][0]["text"] == "new input"
        assert case_in(repository.parent / "out/a")["settings"]["script"] == str(script)
        assert json.loads(out)["commits"]["base"] == base
        assert "code that changed: work" in json.loads(out)["cases"][0]["notes"]
        assert "same files" not in err
    assert snapshot(repository) == before


def test_what_git_does_not_track_is_shared_but_the_set_up_never_writes_to_it(repository):
    reads = (
        "from pathlib import Path\n\ndef answer(text):\n    return ' '.join(Path(name).read_text() for name in {})\n"
    )
    commit(repository, {"app/work.py": reads.format(["../weights/w", "built"]), ".gitignore": "weights\nbuilt\n"})
    write(repository / "weights/w", "shared")
    write(repository / "app/built", "mine")
    write(repository / "app/bench.py", SCRIPT)
    run(repository, "ab", "--base-ref", "HEAD", "--setup", "printf theirs >built", *BENCH, *ONCE, within="app")
    assert answers(repository) == ["shared theirs", "shared mine"]


def test_paths_in_a_command_and_in_variables_are_that_sides_own(repository, monkeypatch):
    log = repository.parent / "log"
    worker = f'cat "${{1#*=}}" "$OWN" "$SOME_PATH" "$2" >>"{log}"; exec {WORKER}\n'
    commit(repository, {"worker.sh": worker, "data": "a"})
    write(repository / "data", "b")
    write(repository.parent / "outside", "-")
    monkeypatch.setenv("SOME_PATH", str(repository / "data"))
    command = f"sh '{repository}/worker.sh' '--data={repository}/data' ../outside"
    run(repository, "ab", "--base-ref", "main", "--worker", command, "--env", f"OWN={repository}/data", *ONCE)
    assert log.read_text() in ("aaa-bbb-", "bbb-aaa-")


def test_a_submodule_is_at_the_commit_that_the_base_pins(repository):
    library = repository.parent / "library"
    commit(library, {"work.py": SAYS.format("old")})
    commit(repository, {"bench.py": SCRIPT})
    git(repository, "submodule", "add", str(library), "lib")
    git(repository, "commit", "-m", "Add the library")
    commit(repository / "lib", {"work.py": SAYS.format("new")})
    run(repository, "ab", "--base-ref", "HEAD", *BENCH, "--env", "PYTHONPATH=lib", *ONCE)
    assert answers(repository) == ["old", "new"]


def test_an_editable_install_or_a_shared_build_draws_a_warning(repository):
    site = repository.parent / "site"
    write(site / "sitecustomize.py", f"import sys\nsys.path.append({str(repository / 'src')!r})\n")
    commit(repository, {"bench.py": SCRIPT, "src/work.py": SAYS.format("old"), ".gitignore": "build\n"})
    commit(repository, {"bench.py": SCRIPT + "# Edited.\n", "src/work.py": SAYS.format("new")})
    out, _ = run(
        repository, "ab", "--base-ref", "HEAD^", *BENCH, "--env", f"PYTHONPATH={site}", *ONCE, "--format=markdown"
    )
    assert "Both sides ran the same files" in out
    assert "src/work.py" in out
    write(repository / "build/worker", f"#!/bin/sh\nexec {WORKER}\n").chmod(0o755)
    _, err = run(repository, "ab", "--base-ref", "HEAD^", "--worker", "build/worker", *ONCE)
    assert "Both sides ran the same files" in err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_worktree_is_removed_after_an_interrupt_and_after_a_kill_by_the_next_run(repository, number):
    commit(repository, {"bench.py": SCRIPT, "work.py": SAYS.format("old")})
    mark = repository.parent / "begun"
    process = launch(repository, "ab", "--base-ref", "main", *BENCH, "--setup", f"touch '{mark}'; sleep 100")
    eventually(mark.exists)
    process.send_signal(number)
    process.communicate(timeout=30)
    if number == signal.SIGKILL:
        run(repository, "ab", "--base-ref", "main", *BENCH, *ONCE)
    assert_tidy(repository)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ab", "--base-ref", "mian"], "Check its spelling"),
        (["ab", "--base-ref=--output=owned"], "there is no commit"),
        (["ab", "--base-ref", "$(touch owned)"], "there is no commit"),
        (["ab", "--base-ref", "main", "--setup", "echo no compiler; false"], "no compiler"),
        (["ab", "--base-ref", "main", "--setup", "sleep 100", "--timeout", "300ms"], "raise --timeout"),
        (["ab", "--base-ref", "HEAD^", "--model", "late.ckpt"], "it has no late.ckpt"),
        (["ab", "--setup", "make"], "--base-ref"),
        (["bisect", "HEAD", "HEAD^"], "Name the older commit first"),
        (["bisect", "main", "HEAD"], "the same commit"),
        (["bisect", "side-2", "HEAD"], "side branch"),
        (["bisect", "HEAD^", "HEAD", "--setup", "false"], "cannot run --setup"),
        (["bisect", "HEAD^", "HEAD", "--setup", "exit 7"], "exited with code 7"),
        (["ab", "--base-ref", "main", "--setup", "kill -KILL $$"], "exited with code 137"),
    ],
)
def test_bad_input_is_refused_with_the_way_out(repository, words, message):
    generate(repository, 3, {}, merges=[2])
    commit(repository, {"late.ckpt": "weights"})
    assert message in run(repository, *words, *BENCH, code=2)[1]
    assert not (repository / "owned").exists()


def test_a_shallow_clone_and_a_plain_folder_are_named_as_such(repository, monkeypatch):
    first = generate(repository.parent / "origin", 3, {})[0]
    git(repository.parent, "clone", "--depth", "1", f"file://{repository.parent}/origin", repository.name)
    assert "git fetch --unshallow" in run(repository, "ab", "--base-ref", "HEAD^", *BENCH, code=2)[1]
    assert "git fetch --unshallow" in run(repository, "bisect", first, "HEAD", *BENCH, code=2)[1]
    (repository / ".git").rename(repository.parent / "away")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", os.fspath(repository.parent))
    assert "cannot find a git repository" in run(repository, "ab", "--base-ref", "main", *BENCH, code=2)[1]


def test_bisect_names_a_merge_past_broken_commits_and_goes_on_where_it_was_stopped(repository):
    hashes = generate(repository, 9, {6: 200}, merges=[6], work=SLEEPER)
    log = repository.parent / "log"
    broken = f"git log -1 --format=%s | tee -a '{log}' | grep -qv -e 'Commit 4' -e 'Commit 3' -e 'Commit 2'"
    words = ["bisect", hashes[0], hashes[-1], *SLEEPS, "--setup", broken, "--json"]
    process = launch(repository, *words)
    eventually(lambda: log.exists() and len(log.read_text().splitlines()) >= 3, 60)
    process.send_signal(signal.SIGINT)
    assert "The same command goes on" in process.communicate(timeout=30)[1]
    assert_tidy(repository)
    log.unlink()
    out, err = run(repository, *words)
    found = json.loads(out)
    assert (found["commit"], found["subject"], found["figure"]) == (hashes[6], "Merge 6", "latency")
    assert found["interval"][0] > 0.5
    assert {one["commit"] for one in found["skipped"]} <= set(hashes[2:5])
    assert found["skipped"]
    assert "Going on from" in err
    assert "Commit 8" not in log.read_text()
    assert not list(repository.parent.glob("cache/wisdom-bench/bisect/*"))


def test_bisect_names_none_where_the_ends_do_not_differ(repository):
    hashes = generate(repository, 3, {}, work=SLEEPER)
    out, _ = run(repository, "bisect", hashes[0], hashes[-1], *SLEEPS, code=5)
    assert "not clearly slower" in out
    assert json.loads((repository.parent / "out/bisect.json").read_text())["commit"] is None


def test_a_subject_stays_text(repository):
    commit(repository, {"work.py": SLEEPER.format(rounds=100, number=0)})
    commit(repository, {"work.py": SLEEPER.format(rounds=300, number=1)}, "::error::<script>x</script> \x1b[2J [a](b)")
    out, _ = run(repository, "bisect", "HEAD^", "HEAD", *SLEEPS)
    assert "This commit made it slower" in out
    assert "\x1b" not in out
    assert "<script>x" not in (repository.parent / "out/bisect.html").read_text()
    assert "[a](b)" not in (repository.parent / "out/bisect.md").read_text()
