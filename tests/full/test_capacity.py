"""`capacity` on real back ends, with its figures recomputed from the record's raw times."""

import sys

import numpy as np
import openpyxl
import pytest
from browser import chromium
from conftest import ROOT
from records import read_cases

MODELS = {
    "libtorch": ["--model", ROOT / "tests/fixtures/models/bert-classifier"],
    "tensors": ["--model", ROOT / "tests/fixtures/graphs/linear.onnx"],
    "python": ["--worker", f"'{sys.executable}' '{ROOT}/configs/example_worker.py'"],
}
EFFORT = ["--slo", "p90=10s", "--rate", "100,200", "--duration", "200ms", "--min-requests", 40, "--out", "out"]


@pytest.mark.parametrize("name", MODELS)
def test_batches_of_any_size_are_served_and_the_summary_is_numpys(bench, tmp_path, name):
    bench("capacity", *MODELS[name], "--replicas", 2, "--batch", 3, "--max-wait", "8ms", *EFFORT)
    capacity = read_cases(tmp_path / "out")[0]["capacity"]
    for trial, summary in zip(capacity["trials"], capacity["summary"]["trials"], strict=True):
        sizes = [call["requests"] for call in trial["calls"]]
        assert min(sizes) < max(sizes) <= 3
        latencies = np.repeat([call["answered_ns"] for call in trial["calls"]], sizes) - np.array(trial["due_ns"])
        assert summary["at_objective_ns"] == pytest.approx(np.percentile(latencies, 90), abs=1)
        assert summary["queueing_ns"] + summary["service_ns"] == pytest.approx(latencies.mean(), abs=2)


def test_the_workbook_shows_each_splits_trials(bench, tmp_path):
    bench("capacity", *MODELS["python"], "--replicas", "1,2", *EFFORT)
    trials = [trial for case in read_cases(tmp_path / "out") for trial in case["capacity"]["summary"]["trials"]]
    book = openpyxl.load_workbook(tmp_path / "out/report.xlsx")
    assert book.sheetnames == ["Capacity", "Trials", "Terms", "Charts"]
    head, *rows = book["Trials"].values
    assert [row[head.index("p90 (ms)")] for row in rows] == pytest.approx(
        [one["p90_ns"] / 1e6 for one in trials], abs=1e-6
    )


@pytest.mark.external
def test_the_page_draws_each_splits_trials(bench, tmp_path):
    bench("capacity", *MODELS["python"], "--replicas", "1,2", *EFFORT)
    with chromium() as browser:
        browser.open(tmp_path / "out/report.html", width=400)
        assert browser.complaints() == []
        assert browser.evaluate("document.querySelectorAll('figure').length") == 4
        assert browser.evaluate("document.documentElement.scrollWidth") <= 400
