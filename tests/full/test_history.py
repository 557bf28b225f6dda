"""`history` on files, and the shell steps of the example workflows."""

import json
import os
import shutil
import subprocess

import pytest
import yaml
from commands import BRIEF, PROGRAM, WORKER, case_in, run, write
from conftest import ROOT
from nights import scaled, write_night
from repositories import commit, git


@pytest.fixture
def nights(tmp_path):
    run(tmp_path, "--worker", f"{WORKER} sleep=forward:1", *BRIEF, "--out", "one")
    case = case_in(tmp_path / "one")
    factors = [(1.3 if night >= 8 else 1) + night % 3 / 100 for night in range(12)]
    return [write_night(tmp_path, night, [scaled(case, "<b>", factor)]).name for night, factor in enumerate(factors)]


def test_a_step_is_given_with_its_run_and_commit_and_exits_with_1(tmp_path, nights):
    [change] = json.loads(run(tmp_path, "history", *nights, "--json", code=1))["changes"]
    assert [change[key] for key in ("case", "figure", "run")] == ["<b>", "latency", "0008.json"]
    assert change["commit"].startswith("0000008")
    assert change["change"] == pytest.approx(0.3, abs=0.02)
    assert "bisect 0000007 0000008" in run(tmp_path, "history", *nights, code=1)
    assert "No lasting change" in run(tmp_path, "history", *nights[:8])
    assert "takes 6 comparable runs" in run(tmp_path, "history", *nights[7:9])


def test_one_run_and_a_cut_off_record_are_refused_with_the_way_out(tmp_path, nights):
    assert "name them all" in run(tmp_path, "history", nights[0], f"./{nights[0]}", code=2)
    write(tmp_path / nights[3], (tmp_path / nights[3]).read_text()[:500])
    printed = run(tmp_path, "history", *nights, code=2)
    assert nights[3] in printed
    assert "leave that run out" in printed


def run_workflow(name, workspace, origin, number=1, offline_from=None):
    """Its shell steps, as GitHub runs them once it has checked out. Gives the failed step's name, and the summary."""
    workflow = yaml.safe_load((ROOT / "configs" / name).read_text())
    [job] = workflow["jobs"].values()
    measures = (
        f'case "$1" in ab) more="--processes 7";; --model) more="--processes 1";; esac\nexec "{PROGRAM}" "$@" $more'
    )
    write(workspace / "wisdom-bench/scripts/run", f"#!/bin/sh\n{measures} ${{more:+--repeats 4}}\n").chmod(0o755)
    depth = next(
        step["with"].get("fetch-depth", 1) for step in job["steps"] if step.get("with", {}).get("path") == "head"
    )
    git(workspace, "clone", f"--depth={depth}", f"file://{origin}", "head")
    if (workspace / "head/.gitattributes").exists():  # What `lfs: true` does.
        git(workspace / "head", "lfs", "install", "--local")
        git(workspace / "head", "lfs", "pull")
    summary = write(workspace / "summary", "")
    given = {
        "GITHUB_STEP_SUMMARY": summary,
        "GITHUB_RUN_NUMBER": number,
        "GITHUB_SHA": "0",
        "XDG_CACHE_HOME": workspace,
    }
    environment = os.environ | workflow["env"] | {key: str(value) for key, value in given.items()}
    failed = None
    for step in job["steps"]:
        condition = step.get("if", "")
        if "run" not in step or condition.startswith("vars.") or (failed and "cancelled" not in condition):
            continue
        if step["name"] == offline_from:
            git(workspace / "head", "remote", "set-url", "origin", f"file://{workspace}/gone")
        folder = workspace / step.get("working-directory", ".")
        if subprocess.run(["bash", "-e", "-c", step["run"]], cwd=folder, env=environment).returncode != 0:
            failed = failed or step["name"]
    return failed, summary.read_text()


def origin_with_model(folder):
    shutil.copytree(ROOT / "tests/fixtures/models/bert-embedding", folder / "model")
    commit(folder, {"README": "A model."})
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Add the model")
    return folder


def test_the_gates_summary_has_the_verdict_the_cause_and_the_warnings(tmp_path):
    import torch
    from transformers import AutoConfig, AutoModel

    origin = origin_with_model(tmp_path / "origin")
    commit(origin, {"README": "Only words."})
    assert "Both sides ran the same files" in run_workflow("github-actions.yml", tmp_path / "words", origin)[1]
    torch.manual_seed(0)
    config = AutoConfig.from_pretrained(origin / "model", intermediate_size=16384)
    AutoModel.from_config(config).save_pretrained(origin / "model")
    git(origin, "commit", "--all", "-m", "Widen it")
    failed, summary = run_workflow("github-actions.yml", tmp_path / "wider", origin)
    assert failed == "Measure both sides"
    for part in ("regression: latency", "The largest part of the change in latency", "the weights are new", "Commits"):
        assert part in summary


@pytest.mark.external
def test_the_gate_fetches_the_bases_large_files_while_it_may(tmp_path):
    from safetensors.torch import load_file, save_file

    commit(tmp_path / "origin", {".gitattributes": "*.safetensors filter=lfs -text\n"})
    git(tmp_path / "origin", "lfs", "install", "--local")
    origin = origin_with_model(tmp_path / "origin")
    weights = origin / "model/model.safetensors"
    save_file({name: 1.001 * tensor for name, tensor in load_file(weights).items()}, weights)
    git(origin, "commit", "--all", "-m", "Train it further")
    assert git(origin, "show", "HEAD^:model/model.safetensors").startswith("version https://git-lfs")
    _, summary = run_workflow("github-actions.yml", tmp_path / "job", origin, offline_from="Measure both sides")
    assert "the weights are new" in summary
    assert [case_in(tmp_path / "job/gate" / side)["status"] for side in "ab"] == ["ok", "ok"]


def test_the_nightly_job_keeps_its_records_and_fails_while_a_slowdown_stands(tmp_path):
    origin = origin_with_model(tmp_path / "origin")
    assert run_workflow("github-nightly.yml", tmp_path / "1", origin) == (
        None,
        "This is the first record. A history begins with the next.\n",
    )
    failed, summary = run_workflow("github-nightly.yml", tmp_path / "2", origin, 2)
    assert (failed, "2 runs" in summary) == (None, True)
    records, case = tmp_path / "2/records", case_in(tmp_path / "2/tonight")
    for process in case["processes"]:
        process.pop("yardstick_ns", None)
    for night in range(20):
        write_night(records, night, [scaled(case, case["id"], (0.02 if night < 10 else 1) * (1 + night % 3 / 100))])
    git(records, "add", ".")
    git(records, "commit", "-m", "Earlier nights")
    git(records, "push", "origin", "HEAD:wisdom-bench-records")
    failed, summary = run_workflow("github-nightly.yml", tmp_path / "3", origin, 3)
    assert failed == "Look for lasting changes"
    assert summary.lstrip("*").startswith("Slower since 2024")
    assert "Slower since" in (tmp_path / "3/trend/report.html").read_text()
    assert len(git(origin, "ls-tree", "wisdom-bench-records").splitlines()) == 23
