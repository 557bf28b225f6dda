"""--device cuda: answers against the CPU's, and times against CUDA events."""

import base64
import statistics
import sys

import numpy as np
import pytest
import torch
import transformers
from records import read_cases

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU, so CUDA is unverified")
each_backend = pytest.mark.parametrize("backend", ["transformers", "libtorch"])

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# So much work that a clock which stops once the kernels are launched would be several times too short.
BATCH, LENGTH = 256, 256


@pytest.fixture
def run(bench, tmp_path, download):
    def case_of(backend, *words):
        python = ["--python", sys.executable] if backend == "transformers" else []
        bench("--model", download(MODEL), "--backend", backend, *python, *words, "--processes", 1, "--out", "out")
        return read_cases(tmp_path / "out")[0]

    return case_of


def vectors_of(case):
    return np.array([np.frombuffer(base64.b64decode(entry["output"]["vector"]), "<f4") for entry in case["sentences"]])


def event_ns(work):
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    work()
    end.record()
    end.synchronize()
    return start.elapsed_time(end) * 1e6


@each_backend
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("fp16", 3e-3), ("bf16", 2e-2)])
def test_answers_agree_with_the_cpus_and_the_record_describes_the_gpu(run, backend, precision, tolerance):
    if precision == "bf16" and torch.cuda.get_device_capability() < (8, 0):
        pytest.skip("this GPU has no bf16")
    case = run(backend, "--device", "cuda", "--precision", precision, "--repeats", 1)
    assert vectors_of(case) == pytest.approx(vectors_of(run(backend, "--repeats", 1)), abs=tolerance)

    model, (process,) = case["model"], case["processes"]
    assert model["precision"] == precision
    assert model["device"] == torch.cuda.get_device_name()
    assert model["driver"][0].isdigit()
    steps = process["steps_ns"]["prepare"]
    assert steps.keys() >= {"context", "copy to device"}
    assert sum(steps.values()) <= process["stages_ns"]["prepare"]
    assert process["peak_device_bytes"] >= model["parameters"] * (4 if precision == "fp32" else 2)


@each_backend
def test_forward_lasts_as_long_as_cuda_events_say(run, download, backend):
    case = run(backend, "--device", "cuda", "--text", "tea", "--batch", BATCH, "--length", LENGTH, "--repeats", 10)
    model = transformers.AutoModel.from_pretrained(download(MODEL)).to("cuda")
    ids = torch.tensor([case["sentences"][0]["token_ids"]] * BATCH, device="cuda")
    with torch.inference_mode():
        expected = statistics.median([event_ns(lambda: model(ids)) for _ in range(13)][3:])
    # The native engine has other kernels, but the same products of matrices.
    slack = 1.25 if backend == "transformers" else 2
    assert expected / slack < case["sentences"][0]["parts_ns"]["forward"][0] < expected * slack
