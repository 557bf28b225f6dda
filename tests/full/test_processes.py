"""No process outlives a run, however it detaches and however the run ends."""

import contextlib
import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest
from commands import BRIEF, PYTHON, WORKER, case_in, eventually, run, snapshot, start, survivors, write
from conftest import ROOT

DETACHING = "(setsid sh -c 'env sleep 300 & exec sleep 300' </dev/null >/dev/null 2>&1 3>&- &)\n"
KILLS = int(os.environ.get("WISDOM_KILLS", "16"))


@pytest.fixture(autouse=True)
def no_survivor(tmp_path):
    yield
    for pid in survivors(tmp_path):
        os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize("end", ["finished", "timeout", "killed", "group killed"])
def test_workers_that_detach_end_with_the_run(tmp_path, end):
    orders = "" if end == "finished" else "say=prepare:1 hang=first_inference"
    write(tmp_path / "worker.sh", f"{DETACHING}timeout 300 {WORKER} {orders}")
    bystander = subprocess.Popen(["sleep", "300"])
    limit = ["--timeout", 1] if end == "timeout" else []
    process = start(
        tmp_path, "--worker", "sh worker.sh", *BRIEF, *limit, start_new_session=True, stdout=subprocess.DEVNULL
    )
    if "killed" in end:
        eventually((tmp_path / "calls.txt").exists)
        (os.kill if end == "killed" else os.killpg)(process.pid, signal.SIGKILL)
    process.wait()
    alive = bystander.poll() is None
    bystander.kill()
    bystander.wait()
    eventually(lambda: not survivors(tmp_path), seconds=5)
    assert alive


def test_ab_stops_a_detached_worker_while_the_other_side_runs(tmp_path):
    write(
        tmp_path / "model.py",
        """
import os, subprocess
from pathlib import Path
child = subprocess.Popen(["sleep", "300"], start_new_session=True)
Path(f"{child.pid}.pid").touch()
def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2]
    except OSError:
        return ""
def infer(model, tokenizer, texts):
    others = [state(file.stem) for file in Path().glob("*.pid") if file.stem != str(child.pid)]
    with open("states.txt", "a") as states:
        print(state(child.pid) == "T", "".join(others), file=states)
""",
    )
    run(tmp_path, "ab", "--script", "model.py", *PYTHON, "--text", "a", "--processes", 1, "--repeats", 4, code=None)
    last = (tmp_path / "states.txt").read_text().splitlines()[-8:]
    assert "False T" in last
    assert not any(line.startswith("True") or line.endswith("S") for line in last)


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_script_can_give_its_own_function_to_a_pool(tmp_path, method):
    write(
        tmp_path / "my model.py",
        f"""
import multiprocessing
def shout(text):
    return text.upper()
def load_checkpoint(request, config):
    return multiprocessing.get_context("{method}").Pool(1)
def infer(pool, tokenizer, texts):
    return pool.map(shout, texts)
""",
    )
    run(tmp_path, "--script", "my model.py", *PYTHON, "--text", "tea", *BRIEF, "--timeout", 15, "--out", "out")
    assert case_in(tmp_path / "out")["sentences"][0]["output"]["text"] == "TEA"


@pytest.mark.parametrize("command", ["run", "ab"])
def test_time_under_ctrl_z_does_not_count_against_the_timeout(tmp_path, command):
    worker = f"{WORKER} say=inference:1 sleep=forward:50"
    process = start(tmp_path, command, "--worker", worker, "--text", "a", *BRIEF, "--timeout", 2, "--out", "out")
    eventually((tmp_path / "calls.txt").exists)
    process.send_signal(signal.SIGSTOP)
    time.sleep(2.5)
    process.send_signal(signal.SIGCONT)
    printed = process.communicate()[0]
    assert process.returncode == 0, printed


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="with one CPU there is no other to be pinned away from")
def test_capacity_pins_no_thread_of_openvino(tmp_path):
    flags = ["--model", ROOT / "tests/fixtures/graphs/linear.onnx", "--backend", "openvino", *PYTHON, "--threads", 1]
    with (tmp_path / "printed").open("w") as printed:
        process = start(
            tmp_path,
            "capacity",
            *flags,
            "--replicas",
            2,
            "--slo",
            "p50=1s",
            "--rate",
            500,
            "--duration",
            "1s",
            stdout=printed,
        )
        # Once they are loaded, since libraries visit each CPU as they learn the machine's layout.
        eventually(lambda: (tmp_path / "printed").read_text().partition("starting the workers\n")[2])
        masks = set()
        while process.poll() is None:
            for pid in survivors(tmp_path):
                with contextlib.suppress(OSError):
                    masks |= {
                        len(os.sched_getaffinity(int(thread.name))) for thread in Path(f"/proc/{pid}/task").iterdir()
                    }
    assert process.returncode == 0
    assert masks == {len(os.sched_getaffinity(0))}


def finished_ids(folder):
    records = [*folder.glob("run.json"), *folder.glob("cases/case-*.json")]
    return {one["id"] for file in records for one in json.loads(file.read_text())["cases"] if one["status"] == "ok"}


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_kill_loses_no_finished_case_no_file_and_leaves_no_process(tmp_path, seed):
    for name in ("one", "two"):
        write(tmp_path / f"{name}.sh", f"{DETACHING}echo a log; timeout 300 {WORKER} sleep=forward:1")
    write(
        tmp_path / "suite.json",
        json.dumps({"cases": [{"worker": ["sh one.sh", "sh two.sh"], "text": "a", "batch": [1, 2]}]}),
    )
    one = ["--worker", "sh one.sh", "--text", "a"]
    command = [
        ["run", *one, "--worker", "sh two.sh", "--batch", "1,2", *BRIEF],
        ["suite", "suite.json", *BRIEF, "--resume"],
        ["ab", *one, "--processes", 2, "--repeats", 2],
        [
            "capacity",
            *one,
            "--slo",
            "p50=30s",
            "--rate",
            400,
            "--duration",
            "50ms",
            "--min-requests",
            20,
            "--replicas",
            "1,2",
        ],
    ][seed % 4]
    out = tmp_path / "out"
    for name in (
        "notes.txt",
        "failed.json",
        "logs/mine.log",
        "cases/mine.json",
        "models/mine/run.json",
        "../outside/run.json",
    ):
        out.mkdir(exist_ok=True)
        write(out / name, "mine")
    (out / "models/linked").symlink_to(tmp_path / "outside")
    (out / "report.md").symlink_to(tmp_path / "outside/run.json")
    mine = snapshot(tmp_path)
    began = time.monotonic()
    run(tmp_path, *command, "--out", "out")
    whole = time.monotonic() - began
    earlier = finished_ids(out)
    if command[0] == "suite":
        mine["two.sh"] += b" sleep=decode:0"
        (tmp_path / "two.sh").write_bytes(mine["two.sh"])

    with (tmp_path / "printed").open("w") as printed:
        process = start(tmp_path, *command, "--out", "out", stdout=printed)
        time.sleep(random.Random(seed).uniform(0, whole))
        process.kill()
        process.wait()
    eventually(lambda: not survivors(tmp_path), seconds=5)
    lines = (tmp_path / "printed").read_text().splitlines()
    told = {line.partition("] ")[2].partition(": ok")[0] for line in lines if line.startswith("[") and ": ok" in line}
    told = {name.replace(", batch ", " batch=") for name in told}
    told = {next(one for one in earlier if one.startswith(name)) for name in told}
    if any(line.startswith("2 workers") for line in lines):
        told = {min(earlier)}
    assert finished_ids(out) >= (earlier if command[0] == "suite" else told)
    assert snapshot(tmp_path).items() >= mine.items()

    run(tmp_path, *command, "--out", "out")
    assert finished_ids(out) == earlier
    assert snapshot(tmp_path).items() >= mine.items()
    assert not list(out.rglob("*.tmp"))
