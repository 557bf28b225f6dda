"""CPU time, against work that burns a known amount of it, however fast the machine is."""

import pytest
from conftest import BUILD, ROOT
from records import read_cases

BRIEF = ["--text", "a", "--processes", 1, "--repeats", 20, "--out", "out"]
SCRIPT = """
import multiprocessing, time
from concurrent.futures import ThreadPoolExecutor

def burn():
    end = time.thread_time() + 0.005
    while time.thread_time() < end:
        pass

def in_a_new_process():
    child = multiprocessing.get_context("fork").Process(target=burn)
    child.start()
    child.join()

def in_a_lasting_process(pipe):
    while pipe.recv():
        burn()
        pipe.send(True)

def load_checkpoint(request, config):
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.get_context("fork").Process(target=in_a_lasting_process, args=[theirs], daemon=True).start()
    return ThreadPoolExecutor(1), ours

def infer(model, tokenizer, texts):
    threads, pipe = model
    time.sleep(0.02)
    {}
"""


def cpu_ms(folder):
    return read_cases(folder / "out")[0]["summary"]["calls"]["cpu_time_ns"]["median"] / 1e6


@pytest.mark.parametrize(
    "work", ["burn()", "threads.submit(burn).result()", "pipe.send(True), pipe.recv()", "in_a_new_process()"]
)
def test_a_script_is_charged_for_its_threads_and_children_but_not_for_sleep(bench, tmp_path, work):
    (tmp_path / "model.py").write_text(SCRIPT.format(work))
    assert "CPU time per call" in bench("--script", "model.py", *BRIEF)
    assert 5 <= cpu_ms(tmp_path) < (20 if "new_process" in work else 7)


def test_a_script_is_charged_for_a_helper_that_has_detached(bench, tmp_path):
    detach = "def in_a_lasting_process(pipe):\n    if __import__('os').fork():\n        return"
    script = SCRIPT.format("pipe.send(True), pipe.recv()").replace("def in_a_lasting_process(pipe):", detach)
    (tmp_path / "model.py").write_text(script)
    bench("--script", "model.py", *BRIEF)
    assert 5 <= cpu_ms(tmp_path) < 7


def test_a_native_worker_is_not_charged_for_sleep(bench, tmp_path):
    bench("--worker", f"'{BUILD}/tests/test_worker' sleep=forward:10", *BRIEF)
    assert 0 < cpu_ms(tmp_path) < 2


def test_a_worker_that_gives_none_has_none_and_fails_a_budget_on_it(bench, tmp_path):
    worker = f"python3 '{ROOT}/configs/example_worker.py'"
    assert "cpu_time has a budget" in bench("--worker", worker, "--budget", "cpu_time=1s", *BRIEF, code=1)
    assert "cpu_time_ns" not in read_cases(tmp_path / "out")[0]["summary"]["calls"]


def test_the_default_repeats_are_enough_for_a_budget_and_reports_tell_of_one_that_is_not_met(bench):
    worker = f"'{BUILD}/tests/test_worker' sleep=forward:5"
    assert "over its budget" in bench(
        "--worker", worker, "--processes", 1, "--budget", "p99=1ms", "--out", "out", code=1
    )
    assert "A budget is not met: p99 is" in bench("report", "out", "--format", "markdown")
    assert "replaces the record's own: p99=1ms" in bench("compare", "out", "out", "--budget", "load=1h")
