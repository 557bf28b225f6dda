"""A figure is of the work that the user means, or it comes with a warning."""

import json
import os
import resource
import subprocess
import sys

import pytest
from commands import BRIEF, PROGRAM, PYTHON, WORKER, case_in, eventually, run, start, write
from conftest import ROOT

MB = 1e6
TEXTS = [f"--text={text}" for text in "abcd"]
CHILDREN = """
import mmap, multiprocessing, subprocess, sys, threading, time
HOLD = "data = b'x' * 200_000_000; print(flush=True); "
def soon():
    time.sleep(2)
def python(code):
    child = subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, start_new_session=True)
    child.stdout.readline()
    return child
def load_checkpoint(request, config):
    {}
def infer(model, tokenizer, texts):
    pass
"""
MAP = "import mmap, time; f = open('weights', 'rb'); m = mmap.mmap(f.fileno(), 0, prot=1); m[::4096]; print(flush=True)"
CACHED = """
import functools, time
@functools.lru_cache
def answer(text):
    time.sleep({})
    return text
def infer(model, tokenizer, texts):
    return [answer(text) for text in texts]
"""


def script(folder, text, *words, name="model.py", code=0):
    write(folder / name, text)
    return run(folder, *words, "--script", name, *PYTHON, "--out", "out", code=code)


def edit_record(folder, change):
    record = json.loads((folder / "run.json").read_text())
    change(record["cases"][0])
    return json.dumps(record)


@pytest.mark.parametrize(
    ("load", "held"),
    [
        ('return python(HOLD + "import time; time.sleep(60)")', 200),
        ('python(HOLD + "import time; time.sleep(0.5)").wait()', 200),
        (
            'threading.Thread(target=lambda: python(HOLD + "import time; time.sleep(60)").wait()).start(); soon()',
            200,
        ),
        ('return b"x" * 200_000_000, multiprocessing.get_context("fork").Pool(3)', 200),
        (f'return [python("{MAP}; time.sleep(60)") for _ in range(3)]', 200),
    ],
    ids=["lasting child", "passing child", "child of a thread", "forks of one model", "one file in three"],
)
def test_memory_counts_each_page_of_the_tree_once(tmp_path, load, held):
    (tmp_path / "weights").write_bytes(b"x" * 200_000_000)
    printed = script(tmp_path, CHILDREN.format(load), "--text", "a", *BRIEF, "--budget", "memory=100MB", code=1)
    assert "over its budget" in printed
    assert held * MB < case_in(tmp_path / "out")["processes"][0]["peak_rss_bytes"] < (held + 70) * MB


def test_under_ab_each_side_has_the_whole_of_a_file_that_both_map(tmp_path):
    (tmp_path / "weights").write_bytes(b"x" * 200_000_000)
    script(tmp_path, CHILDREN.format(f'return python("{MAP}; time.sleep(60)")'), "ab", "--text", "a", *BRIEF)
    for side in "ab":
        assert 200 * MB < case_in(tmp_path / "out" / side)["processes"][0]["peak_rss_bytes"] < 250 * MB


def test_a_limit_does_not_count_shared_pages_twice(tmp_path):
    load = 'return b"x" * 200_000_000, multiprocessing.get_context("fork").Pool(3), time.sleep(0.5)'
    script(tmp_path, CHILDREN.format(load), "--text", "a", *BRIEF, "--memory-limit", "400MB")


def test_a_tree_s_memory_has_no_verdict_against_a_record_that_did_not_count_it(tmp_path):
    load = 'return python(HOLD + "import time; time.sleep(60)")'
    script(tmp_path, CHILDREN.format(load), "--text", "a", "--repeats", 2)

    def as_released(case):
        for process in case["processes"]:
            process["peak_rss_bytes"] -= process.pop("descendants_bytes")

    write(tmp_path / "base/run.json", edit_record(tmp_path / "out", as_released))
    printed = run(
        tmp_path, "compare", "base", "out", "--strict", "--threshold", "latency=900%", "--threshold", "load=900%"
    )
    assert "memory has no verdict" in printed


def test_a_cache_draws_a_warning_with_both_latencies_in_every_report(tmp_path):
    printed = script(tmp_path, CACHED.format(0.02), *TEXTS, *BRIEF)
    run(tmp_path, "report", "out", "--format", "markdown,csv")
    for text in [
        printed,
        *((tmp_path / "out" / name).read_text() for name in ("report.html", "report.md", "report-cases.csv")),
    ]:
        assert all(words in text for words in ("first call took 2", "and its repeats", "cached", "each new shape"))
    assert [len(one.get("first_calls_ns", [])) for one in case_in(tmp_path / "out")["sentences"]] == [0, 1, 1, 1]
    capacity = ["capacity", "--slo", "p50=1s", "--rate", 200, "--duration", "100ms", "--min-requests", 20]
    assert "first call took 2" in script(tmp_path, CACHED.format(0.02), *capacity, *TEXTS)


def test_a_cache_on_disk_leaves_the_gate_inconclusive(tmp_path):
    text = """
import os, time
def infer(model, tokenizer, texts):
    if not os.path.exists(texts[0]):
        time.sleep(0.02)
        os.mkdir(texts[0])
"""
    assert "cache on disk" in script(tmp_path, text, *TEXTS, "--repeats", 3)
    assert "cached on disk" in run(tmp_path, "compare", "out", "out", "--strict", code=5)


def test_a_model_without_a_cache_draws_none(tmp_path):
    assert "first call took" not in script(
        tmp_path, CACHED.format(0.002).replace("@functools.lru_cache", ""), *TEXTS, *BRIEF
    )


def test_the_gate_judges_first_calls_behind_a_cache_or_says_that_it_cannot(tmp_path):
    write(tmp_path / "slow.py", CACHED.format(0.02))
    printed = script(
        tmp_path,
        CACHED.format(0.005),
        "ab",
        *TEXTS,
        "--vs",
        "script=slow.py",
        "--processes",
        10,
        "--repeats",
        2,
        code=1,
    )
    assert "first_call +" in printed

    def as_released(case):
        for sentence in case["sentences"]:
            sentence.pop("first_calls_ns", None)

    write(tmp_path / "base/run.json", edit_record(tmp_path / "out/a", as_released))
    assert "one side lacks them" in run(tmp_path, "compare", "base", "out/b", code=None)


@pytest.mark.parametrize(
    "result",
    [
        "[map(work, [0])]",
        "(work(0) for _ in texts)",
        "[Lazy()]",
        "Lazy()",
        "[{'a': Number()}]",
        "[pool.submit(work, 0)]",
    ],
)
def test_a_result_that_is_evaluated_later_is_evaluated_inside_the_timer(tmp_path, result):
    text = f"""
import time
from concurrent.futures import ThreadPoolExecutor
pool = ThreadPoolExecutor(1)
def work(_):
    time.sleep(0.01)
    return 1.0
class Lazy:
    def __len__(self):
        return 1
    def __iter__(self):
        yield work(0)
class Number:
    __float__ = work
def infer(model, tokenizer, texts):
    return {result}
"""
    script(tmp_path, text, "--text", "a", *BRIEF)
    assert min(case_in(tmp_path / "out")["sentences"][0]["samples_ns"][0]) >= 10e6


@pytest.mark.parametrize(
    ("sample", "more", "warning"),
    [
        ("* 1000", "", "its times are wrong"),
        ("// 1000", "", "may be too short"),
        ("", "", None),
        ("* 4", ", elapsed_ns=max(samples)", None),
    ],
)
def test_a_worker_s_times_are_held_against_our_clock(tmp_path, sample, more, warning):
    text = (ROOT / "configs/example_worker.py").read_text()
    text = text.replace("outputs = predict", "__import__('time').sleep(0.01); outputs = predict")
    text = text.replace("append(perf_counter_ns() - start)", f"append((perf_counter_ns() - start) {sample})")
    if more:  # As if four calls overlapped.
        text = text.replace(
            "samples_ns=samples",
            "samples_ns=[min(one, sum(samples) // 4) for one in samples], elapsed_ns=sum(samples) // 4",
        )
    write(tmp_path / "worker.py", text)
    printed = run(tmp_path, "--worker", f"{sys.executable} worker.py", "--text", "a", "--processes", 1, "--repeats", 20)
    assert (warning in printed) if warning else ("our own clock" not in printed)


@pytest.mark.parametrize(
    ("work", "warning"),
    [
        ("time.sleep(0.0005 * len(kept)); kept.append(0)", "Latency climbed"),
        ("kept.append(b'x' * 1_000_000)", "Memory climbed"),
        ("time.sleep(0.001)", None),
    ],
)
def test_what_climbs_within_a_process_draws_a_warning(tmp_path, work, warning):
    text = f"import time\nkept = []\ndef infer(model, tokenizer, texts):\n    {work}"
    printed = script(tmp_path, text, "--text", "a", "--processes", 3, "--repeats", 30)
    assert (warning in printed) if warning else ("climbed" not in printed)


def test_other_inputs_are_compared_by_those_that_both_runs_have(tmp_path):
    run(tmp_path, "--worker", WORKER, "--text=a", "--text=the slowest", "--text=b", "--repeats", 1, "--out", "out")

    def with_times(case, milliseconds):
        case["sentences"] = [one for one in case["sentences"] if one["text"] in milliseconds]
        for one in case["sentences"]:
            one["samples_ns"] = [[round(milliseconds[one["text"]] * (1000 + at) * 1000)] for at in range(6)]

    write(
        tmp_path / "base/run.json",
        edit_record(tmp_path / "out", lambda case: with_times(case, {"a": 10, "the slowest": 80, "b": 10})),
    )
    write(tmp_path / "new/run.json", edit_record(tmp_path / "out", lambda case: with_times(case, {"a": 13, "b": 13})))
    printed = run(tmp_path, "compare", "base", "new", "--accept", "inputs", code=1)
    assert "latency +30%" in printed
    assert 'left out of the baseline: "the slowest"' in printed
    write(tmp_path / "other/run.json", edit_record(tmp_path / "out", lambda case: with_times(case, {"the slowest": 1})))
    assert "different work" in run(tmp_path, "compare", "new", "other", "--accept", "inputs", "--strict", code=5)


def test_each_side_of_ab_has_the_commit_of_its_own_checkout(tmp_path):
    commits = {}
    for name in ("base", "head"):
        write(tmp_path / name / "worker.sh", f"exec {WORKER} # {name}")
        git = "git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qm a; git rev-parse HEAD"
        commits[name] = subprocess.check_output(["sh", "-c", git], cwd=tmp_path / name, text=True).strip()
    run(
        tmp_path / "head",
        "ab",
        "--worker",
        "sh ../base/worker.sh",
        "--vs",
        "worker=sh worker.sh",
        *BRIEF,
        "--out",
        "out",
    )
    origins = [json.loads((tmp_path / "head/out" / side / "run.json").read_text())["origin"] for side in "ab"]
    assert [origin["commit"] for origin in origins] == [commits["base"], commits["head"]]


def test_our_own_worker_is_never_told_to_put_its_work_in_a_stage(tmp_path):
    run(tmp_path, "--model", ROOT / "tests/fixtures/graphs/linear.onnx", *BRIEF, "--out", "out")
    write(
        tmp_path / "busy/run.json",
        edit_record(tmp_path / "out", lambda case: case["processes"][0].update(unstaged_ns=10**8)),
    )
    printed = run(tmp_path, "report", "busy", "--format", "markdown")
    assert "when the machine is idle" in printed
    assert "inside a stage" not in printed


def test_the_sampler_is_not_charged_for_what_it_waits_for(tmp_path):
    text = """
import threading, time
def spin(end):
    while time.monotonic() < end:
        pass
end = time.monotonic() + 0.5
threading.Thread(target=spin, args=[end]).start()
spin(end)
def infer(model, tokenizer, texts):
    pass
"""
    script(tmp_path, text, "--text", "a", *BRIEF, "--profile")
    startup = case_in(tmp_path / "out")["profile"]["stages"]["startup"]
    assert sum(one["ns"] for one in startup["functions"] if one["name"] == "(the sampler)") < 0.05 * startup["ns"]


def test_the_default_threads_say_that_they_replace_the_user_s_variable(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "97")
    assert "--threads 97" in run(tmp_path, "--worker", WORKER, *BRIEF)
    assert "OMP_NUM_THREADS" not in run(tmp_path, "--worker", WORKER, *BRIEF, "--threads", 1)


def test_a_long_case_tells_its_end_and_what_shortens_it(tmp_path):
    with (tmp_path / "printed").open("w") as printed:
        process = start(
            tmp_path, "--worker", f"{WORKER} sleep=forward:100", "--text", "a", "--repeats", 1000, stdout=printed
        )
        try:
            eventually(lambda: "fewer --processes" in (tmp_path / "printed").read_text(), seconds=10)
        finally:
            process.kill()
            process.wait()
    assert "process 1 of 6, about 1" in (tmp_path / "printed").read_text()


def test_running_out_of_memory_says_so_and_blames_no_record(tmp_path):
    run(tmp_path, "--worker", WORKER, "--text", "a", *BRIEF, "--out", "out")
    write(
        tmp_path / "big/run.json",
        edit_record(tmp_path / "out", lambda case: case["sentences"][0].update(samples_ns=[[1] * 4_000_000])),
    )
    messages = set()
    for megabytes in range(60, 260, 12):
        done = subprocess.run(
            [PROGRAM, "export", "big"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            env=os.environ | {"MALLOC_ARENA_MAX": "1"},
            preexec_fn=lambda limit=megabytes << 20: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
        )
        messages.add((done.returncode, done.stderr.partition("\n")[0]))
    assert messages - {(0, "")} == {(2, "error: wisdom-bench ran out of memory")}
