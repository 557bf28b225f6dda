"""A folder of results loses only what we wrote, and is never read as other than it is."""

import json
import shutil

import pytest
from commands import BRIEF, WORKER, case_in, eventually, run, snapshot, start, write

ONE = ["--worker", WORKER, "--text", "a", *BRIEF]
TWO_MODELS = [*ONE, "--worker", f"{WORKER} sleep=decode:0"]
CAPACITY = ["capacity", "--slo", "p50=30s", "--rate", 200, "--duration", "100ms", "--min-requests", 20, "--text", "a"]
AB = ["ab", "--processes", 2, "--repeats", 2, "--text", "a"]


def as_released(folder):
    for listing in folder.rglob(".wisdom-bench-files"):
        listing.unlink()


@pytest.mark.parametrize("released", [False, True])
def test_other_runs_links_and_the_user_s_files_outlast_a_new_run(tmp_path, released):
    run(tmp_path, *TWO_MODELS, "--out", "res")
    ours = {path.name for path in (tmp_path / "res/models").iterdir()}
    run(tmp_path, *ONE, "--out", "res/models/baseline")
    run(tmp_path, *ONE, "--out", "outside")
    (tmp_path / "res/models/linked").symlink_to(tmp_path / "outside")
    write(tmp_path / "res/failed.json", "mine")
    if released:
        as_released(tmp_path)
    before = [snapshot(tmp_path / name) for name in ("outside", "res/models/baseline")]
    run(tmp_path, *ONE, "--out", "res")
    assert [snapshot(tmp_path / name) for name in ("outside", "res/models/baseline")] == before
    assert (tmp_path / "res/failed.json").read_text() == "mine"
    assert len(ours) == 2
    assert {path.name for path in (tmp_path / "res/models").iterdir()} == {"baseline", "linked"}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (ONE, "report.xlsx"),
        (ONE, "run.json"),
        ([*CAPACITY, "--worker", WORKER], "report.html"),
        ([*AB, "--worker", WORKER], "comparison.md"),
        ([*AB, "--worker", WORKER], "b/report.xlsx"),
        (["compare", "base", "base"], "comparison.json"),
        (["report", "base", "--format", "html,markdown"], "report.md"),
        (["merge", "base", "--overwrite"], "report.html"),
    ],
)
@pytest.mark.parametrize("link", [False, True])
def test_no_command_replaces_a_file_that_is_not_ours(tmp_path, command, name, link):
    run(tmp_path, *ONE, "--out", "base")
    mine = write(tmp_path / "res" / name, "{}")
    if link:
        mine.symlink_to(mine.rename(tmp_path / "target"))
    before = snapshot(tmp_path)
    assert name in run(tmp_path, *command, "--out", "res", code=2)
    assert snapshot(tmp_path) == before


def test_an_export_replaces_no_record(tmp_path):
    run(tmp_path, *ONE, "--out", "base")
    run(tmp_path, *ONE, "--out", "new")
    run(tmp_path, "export", "new", "--out", "base/run.json", code=2)
    assert case_in(tmp_path / "base")["status"] == "ok"


def test_a_run_that_took_one_of_our_model_folders_keeps_it(tmp_path):
    run(tmp_path, *TWO_MODELS, "--out", "res")
    taken = next((tmp_path / "res/models").iterdir())
    run(tmp_path, *ONE, "--out", taken)
    before = snapshot(taken)
    run(tmp_path, *TWO_MODELS, "--out", "res", code=2)
    run(tmp_path, *ONE, "--out", "res")
    assert snapshot(taken) == before


@pytest.mark.parametrize("command", [BRIEF, CAPACITY, AB])
@pytest.mark.parametrize(
    "slip",
    [["--worker", "./typo"], ["--worker", "sh typo.sh"], ["--model", "demo", "--backend=openvino", "--python=typo"]],
)
def test_a_slip_in_the_command_leaves_the_earlier_run(tmp_path, command, slip):
    run(tmp_path, *command, "--worker", WORKER, "--out", "res", code=None)
    before = snapshot(tmp_path / "res")
    assert "keeps its earlier run" in run(tmp_path, *command, *slip, "--out", "res", code=2)
    assert snapshot(tmp_path / "res") == before


@pytest.mark.parametrize("flag", ["--overwrite", "--resume"])
def test_so_does_a_suite_whose_worker_no_longer_starts(tmp_path, flag):
    write(tmp_path / "suite.json", json.dumps({"cases": [{"worker": "sh worker.sh", "batch": [1, 2]}]}))
    write(tmp_path / "worker.sh", f"exec {WORKER}")
    run(tmp_path, "suite", "suite.json", *BRIEF, "--out", "res")
    before = snapshot(tmp_path / "res")
    write(tmp_path / "worker.sh", "exec ./typo")
    assert "typo" in run(tmp_path, "suite", "suite.json", *BRIEF, "--out", "res", flag, code=2)
    assert snapshot(tmp_path / "res") == before


def test_a_model_that_fails_is_still_a_result_with_its_log(tmp_path):
    run(tmp_path, *ONE, "--out", "res")
    run(tmp_path, "--worker", "sh typo.sh", *ONE, "--out", "res", code=3)
    assert "typo.sh" in (tmp_path / "res" / case_in(tmp_path / "res")["log_file"]).read_text()
    run(tmp_path, "--worker", f"{WORKER} crash=checkpoint", "--out", "res", code=3)
    assert case_in(tmp_path / "res")["status"] == "crashed"


@pytest.mark.parametrize("released", [False, True])
def test_no_report_of_the_earlier_run_stays(tmp_path, released):
    run(tmp_path, *ONE, "--out", "res")
    run(tmp_path, "report", "res", "--format", "markdown,csv")
    write(tmp_path / "res/report-mine.csv", "mine")
    if released:
        as_released(tmp_path)
    run(tmp_path, *ONE, "--out", "res")
    assert {path.name for path in (tmp_path / "res").glob("report*")} == {
        "report.html",
        "report.xlsx",
        "report-mine.csv",
    }


def test_nor_does_one_of_another_run_in_a_folder_of_reports(tmp_path):
    run(tmp_path, *ONE, "--out", "one")
    run(tmp_path, *ONE, "--out", "two")
    run(tmp_path, "report", "one", "--out", "review", "--format", "markdown")
    run(tmp_path, "report", "one", "--out", "review", "--format", "html")
    assert (tmp_path / "review/report.md").exists()
    run(tmp_path, "report", "two", "--out", "review")
    assert not (tmp_path / "review/report.md").exists()


def test_a_killed_resume_is_refused_by_every_reader_until_it_is_merged(tmp_path):
    write(tmp_path / "suite.json", json.dumps({"cases": [{"worker": ["sh one.sh", "sh two.sh"], "text": "a"}]}))
    for name in ("one.sh", "two.sh"):
        write(tmp_path / name, f"exec {WORKER} sleep=forward:1")
    suite = ["suite", "suite.json", *BRIEF, "--out", "res"]
    run(tmp_path, *suite)
    shutil.copytree(tmp_path / "res", tmp_path / "base")
    write(tmp_path / "one.sh", f"exec {WORKER} sleep=forward:30")
    write(tmp_path / "two.sh", "touch reached; exec sleep 60")
    process = start(tmp_path, *suite, "--resume")
    eventually((tmp_path / "reached").exists)
    process.kill()
    process.communicate()
    for words in (
        ["compare", "base", "res"],
        ["compare", "res/run.json", "base"],
        ["report", "res"],
        ["export", "res"],
    ):
        assert "the run in res is under way or was killed" in run(tmp_path, *words, code=2)
    left = [
        write(tmp_path / "res" / name, "half")
        for name in (".run.json.77.tmp", "cases/.case-0123456789abcdef.json.7.tmp")
    ]
    mine = write(tmp_path / "res/.notes.txt.77.tmp", "mine")
    run(tmp_path, "merge", "res", "--out", "res", code=3)
    assert min(case_in(tmp_path / "res")["sentences"][0]["samples_ns"][0]) >= 30e6
    assert mine.exists()
    assert not any(path.exists() for path in left)
