"""The whole command on real models, with its three files read by other programs."""

import os
import subprocess

import numpy as np
import openpyxl
import pytest
from conftest import BUILD, ROOT
from records import read_cases
from scipy import stats

MINI = "sentence-transformers/all-MiniLM-L6-v2"
FIXTURES = ROOT / "tests/fixtures/models"
BRIEF = ["--processes", 1, "--repeats", 1, "--out", "out"]


@pytest.mark.external
@pytest.mark.parametrize(
    ("model", "text", "answer"),
    [
        (MINI, "Good morning.", "× 384"),
        ("distilbert/distilbert-base-uncased-finetuned-sst-2-english", "A wonderful film.", "POSITIVE"),
        ("google-bert/bert-base-uncased", "The capital of France is [MASK].", "paris"),
    ],
)
def test_a_hub_model_prints_its_answer_and_writes_three_files(bench, tmp_path, model, text, answer):
    assert answer in bench("--model", model, "--text", text, *BRIEF)
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "run.json",
        "report.html",
        "report.xlsx",
        ".wisdom-bench-files",
    }
    (case,) = read_cases(tmp_path / "out")
    assert len(case["processes"][0]["stages_ns"]) == 7
    assert len(case["model"]["commit"]) == 40


def test_a_lightning_checkpoint_is_a_reverse_dictionary(bench, tmp_path):
    candidates = FIXTURES / "candidates.txt"
    checkpoint = FIXTURES / "checkpoints/reverse-dictionary.ckpt"
    bench("--model", checkpoint, "--base-model", FIXTURES / "bert-mlm", "--candidates", candidates, *BRIEF)
    (case,) = read_cases(tmp_path / "out")
    assert set(case["sentences"][0]["output"]["labels"]) <= set(candidates.read_text().splitlines())


@pytest.mark.external
def test_a_cold_run_finds_the_files_out_of_memory_and_may_ask_the_hub(bench, tmp_path):
    assert "cold cache" in bench("--model", MINI, "--cache", "cold", "--revalidate", *BRIEF)
    assert read_cases(tmp_path / "out")[0]["processes"][0]["resident_share"] < 0.05


def test_no_worker_loads_google_benchmark_as_it_starts():
    workers = list(BUILD.glob("libexec/wisdom-bench/wisdom-worker-*"))
    assert workers
    assert "libbenchmark" not in subprocess.check_output(["ldd", *workers], text=True)


def test_a_failed_case_fits_the_schema(bench, tmp_path):
    bench("--worker", f"'{BUILD}/tests/test_worker' crash=checkpoint", *BRIEF, code=3)
    assert read_cases(tmp_path / "out")[0]["failure"]["stage"] == "checkpoint"


def test_default_threads_follow_the_affinity_mask(bench):
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert "· 1 thread ·" in bench("--model", "demo", *BRIEF)
    finally:
        os.sched_setaffinity(0, allowed)


def test_the_summary_and_the_workbook_hold_what_scipy_finds_in_the_samples(bench, tmp_path):
    texts = ["=1+1", "왜 하필이면 오늘이야", "a longer one, with more words in it"]
    bench("--model", "demo", *(f"--text={text}" for text in texts), "--processes", 9, "--repeats", 5, "--out", "out")
    (case,) = read_cases(tmp_path / "out")
    samples = np.array([sentence["samples_ns"] for sentence in case["sentences"]])
    loads = [sum(ns for name, ns in p["stages_ns"].items() if name != "first_inference") for p in case["processes"]]
    latency = np.median(stats.gmean(np.median(samples, axis=2), axis=0))

    summary = case["summary"]
    low, high = stats.quantile_test(loads).confidence_interval(0.95)
    assert summary["load_ns"] == {"median": np.median(loads), "low": low, "high": high}
    assert summary["sentence_latency_ns"]["median"] == pytest.approx(latency, abs=1)
    assert summary["calls"]["mean_ns"] == pytest.approx(samples.mean(), abs=1)
    for percent in (50, 90, 95):
        assert summary["calls"][f"p{percent}_ns"] == pytest.approx(np.percentile(samples, percent), abs=1)

    workbook = openpyxl.load_workbook(tmp_path / "out/report.xlsx")
    row = dict(zip(*workbook["Cases"].values, strict=True))
    assert row["load (ms)"] == pytest.approx(np.median(loads) / 1e6)
    assert row["sentence latency (ms)"] == pytest.approx(latency / 1e6)
    assert [(cell.value, cell.data_type) for cell in workbook["Sentences"]["E"][1:]] == [(text, "s") for text in texts]
