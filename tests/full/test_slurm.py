"""Suites through a real one-node Slurm, which these tests start on loopback and stop."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import time

import pytest
from conftest import BUILD
from records import read_cases

pytestmark = pytest.mark.external

WORKER = f"'{BUILD}/tests/test_worker'"
CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
ReturnToService=2
SchedulerParameters=batch_sched_delay=0,sched_interval=1
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes=node Default=YES State=UP
"""


def eventually(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def ask(*words):
    return subprocess.run(words, capture_output=True, text=True, check=False).stdout.split()


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


@pytest.fixture(scope="module", autouse=True)
def slurm(tmp_path_factory):
    programs = [shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin") for name in ("slurmctld", "slurmd")]
    host = socket.gethostname().split(".")[0]
    if None in programs:
        pytest.skip("install Debian's slurmctld, slurmd and slurm-client")
    if os.geteuid() != 0:
        pytest.skip("slurmd must run as root")
    folder = tmp_path_factory.mktemp("slurm")
    for name in ("state", "spool"):
        (folder / name).mkdir()
    (folder / "slurm.conf").write_text(
        CONFIG.format(host=host, ports=free_ports(), user=getpass.getuser(), folder=folder)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        daemons = [subprocess.Popen([programs[0], "-D"]), subprocess.Popen([programs[1], "-D", "-N", "node"])]
        try:
            eventually(lambda: daemons[1].poll() or ask("sinfo", "--noheader", "--format=%t") == ["idle"])
            assert daemons[1].poll() is None
            yield
        finally:
            ask("scancel", "--partition=all")
            for daemon in daemons:
                daemon.terminate()
                daemon.wait()


@pytest.fixture
def command(tmp_path):
    """Of a suite of three models, whose second waits while the file `hold` exists."""
    (tmp_path / "worker.sh").write_text(
        f"echo $1 >>starts; while [ $1 = b -a -e hold ]; do sleep 0.1; done; exec {WORKER}"
    )
    cases = [{"name": name, "worker": f"sh worker.sh {name}", "batch": [1, 2]} for name in "abc"]
    (tmp_path / "suite.json").write_text(json.dumps({"defaults": {"processes": 1, "repeats": 1}, "cases": cases}))
    return ["suite", "suite.json", "--out", "the 결과 100%", "--executor", "slurm"]


def start_until_held(tmp_path, command):
    (tmp_path / "hold").touch()
    front_end = subprocess.Popen([BUILD / "bin/wisdom-bench", *command], cwd=tmp_path)
    eventually(lambda: (tmp_path / "starts").exists() and "b" in (tmp_path / "starts").read_text())
    return front_end


def statuses(tmp_path, command):
    return [case["status"] for case in read_cases(tmp_path / command[3])]


def test_a_cancelled_task_leaves_cases_that_resume_picks_up(bench, tmp_path, command):
    front_end = start_until_held(tmp_path, command)
    (task,) = ask("squeue", "--noheader", "--states=RUNNING", "--format=%i")
    assert ask("squeue", "--noheader", f"--jobs={task}", "--Format=OverSubscribe") in (["NO"], ["EXCLUSIVE"])
    ask("scancel", task)
    assert front_end.wait(90) == 3
    assert statuses(tmp_path, command) == ["ok", "ok", "not_run", "not_run", "ok", "ok"]
    assert task in read_cases(tmp_path / command[3])[2]["failure"]["message"]

    (tmp_path / "hold").unlink()
    bench(*command, "--resume")
    assert statuses(tmp_path, command) == ["ok"] * 6
    assert (tmp_path / "starts").read_text().split() == list("aabccbb")


def test_an_interrupt_cancels_the_job_and_keeps_what_it_finished(tmp_path, command):
    front_end = start_until_held(tmp_path, command)
    front_end.send_signal(signal.SIGINT)
    assert front_end.wait(90) == 130
    assert ask("squeue", "--noheader") == []
    assert statuses(tmp_path, command) == ["ok", "ok", *["not_run"] * 4]


def test_a_job_that_outlives_its_front_end_is_collected_and_not_repeated(bench, tmp_path, command):
    front_end = start_until_held(tmp_path, command)
    front_end.kill()
    front_end.wait()
    (tmp_path / "hold").unlink()
    bench(*command, "--resume")
    assert statuses(tmp_path, command) == ["ok"] * 6
    assert (tmp_path / "starts").read_text().split() == list("aabbcc")


def test_a_job_that_slurm_refuses_runs_nothing(bench, command):
    bench(*command, "--sbatch=--partition=absent", code=2)
