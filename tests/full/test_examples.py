"""The commands of the README and the manual, taken from the pages and run on stand-ins."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from commands import eventually
from conftest import BUILD, ROOT
from stand_ins import fit_to, lay_out

pytestmark = pytest.mark.external

# By how a command starts.
SKIPPED = {
    r"(wisdom-bench/)?scripts/|cmake ": "it builds: .ci/run and test_install.py do that",
    r"git clone |tar ": "it fetches or unpacks this project",
    r"wisdom-bench setup": "it installs gigabytes: test_common_models.py runs it",
    r"build-cuda/": "it needs a GPU: see test_cuda.py",
    r"wisdom-bench .*--executor slurm": "it needs a cluster: test_slurm.py starts one",
    r"python3 tests/full/browser.py": "it needs Chromium: test_reports.py drives it",
}
RUNNING = "http://127.0.0.1:8000"  # A server of our own, on a free port, stands for it.
ONCE = "--processes 1 --repeats 1"
# By subcommand. These flags replace an example's own.
LEAST_EFFORT = {
    "run": ONCE,
    "ab": ONCE,
    "bisect": "--processes 10 --repeats 2 --text tea",
    "tune": "--time-limit 1s --repeats 1",
    "suite": f"{ONCE} --only backend=libtorch",
    "capacity": "--duration 50ms --min-requests 400 --rate 2000 --text tea",
    "micro": "--benchmark_min_time=1x",
}


def examples_of(page):
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
        start = "" if language in ("sh", "bash", "shell") else r"(?:\$| *- run:) "
        for line in re.findall(f"^{start}(.*)", re.sub(r"\\\n *", "", block), re.M):
            if command := re.sub(r"(^|\s+)#.*", "", line).replace("${{ matrix.shard }}", "1"):
                yield command


PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
EXAMPLES = list(dict.fromkeys(command for page in PAGES for command in examples_of(page)))


def reason_to_skip(command):
    if command.startswith("jq ") and not shutil.which("jq"):
        return "jq is not installed"
    return next((reason for start, reason in SKIPPED.items() if re.match(start, command)), None)


def with_least_effort(command):
    program, first, *_ = [*command.split(), ""]
    if program != "wisdom-bench" or first in ("--version", "--help"):
        return command
    flags = LEAST_EFFORT.get("run" if first.startswith("-") else first, "")
    if flags and "--beam" in command:
        flags += " --max-new-tokens 2"
    if "--sentences" in command:
        flags = flags.replace(" --text tea", "")
    for flag in re.findall(r"--[\w-]+", flags):
        command = re.sub(rf' {flag}[ =]("[^"]*"|\S+)', "", command)
    return f"{command} {flags}"


@pytest.fixture(scope="module")
def outcomes(request, tmp_path_factory):
    """Starts the selected examples side by side, each in its own copy of the stand-ins."""
    top = tmp_path_factory.mktemp("examples")
    variables = {
        "PATH": f"{BUILD}/bin:{top}/stand-ins/bin:{os.environ['PATH']}",
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(top / "hub"),
    }
    environment = os.environ | variables | {"XDG_CACHE_HOME": str(top / "cache")}

    def shell(command, folder):
        return subprocess.run(["bash", "-c", command], cwd=folder, env=environment, capture_output=True, text=True)

    def run(command):
        folder = shutil.copytree(top / "stand-ins", top / str(EXAMPLES.index(command)), symlinks=True)
        fit_to(command, folder)
        if RUNNING not in command:
            return shell(with_least_effort(command), folder)
        with subprocess.Popen([BUILD / "tests/test_server", "port_file=port", "later_ms=1"], cwd=folder) as server:
            try:
                eventually((folder / "port").exists)
                address = f"http://127.0.0.1:{(folder / 'port').read_text()}"
                return shell(with_least_effort(command.replace(RUNNING, address)), folder)
            finally:
                server.kill()

    lay_out(top / "stand-ins", lambda command: shell(with_least_effort(command), top / "stand-ins").check_returncode())
    tests = [item for item in request.session.items if "outcomes" in item.fixturenames]
    commands = [test.callspec.params["command"] for test in tests]
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), 4)) as pool:
        yield {command: pool.submit(run, command) for command in commands if not reason_to_skip(command)}


@pytest.mark.parametrize("command", EXAMPLES)
def test_the_example_runs(command, outcomes):
    if reason := reason_to_skip(command):
        pytest.skip(reason)
    done = outcomes[command].result()
    # A verdict depends on the machine's speed.
    gives_verdict = re.match("wisdom-bench (ab |compare |.*--budget |suite .*--baseline )|jq -e ", command)
    assert done.returncode in ((0, 1) if gives_verdict else (0,)), done.stdout + done.stderr


def test_each_reason_to_skip_has_an_example_and_no_command_escapes_in_another_kind_of_block():
    assert all(any(re.match(start, command) for command in EXAMPLES) for start in SKIPPED)
    for page in PAGES:
        for start in re.findall(r"^\s*(wisdom-bench (?:--\w+|\w+ --\w+))", page.read_text(), re.M):
            assert any(command.startswith(start) for command in examples_of(page)), f"{page}: {start}"
