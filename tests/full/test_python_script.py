"""The user's own code: --script, the examples in configs/, and what any Python worker does with an error."""

import sys
import venv

import pytest
from conftest import ROOT
from python_worker import BRIEF, FIXTURES, INPUTS, PythonWorker, Refused, expected_cases
from records import read_cases

SLEEP_NS = 200_000_000


def script(tmp_path, text):
    (tmp_path / "mine.py").write_text(text)
    return PythonWorker("script", tmp_path / "mine.py")


def test_each_function_is_its_stage_and_each_import_is_startup(bench, tmp_path):
    for name in ("early", "late"):
        (tmp_path / f"{name}.py").write_text(f"import time\ntime.sleep({SLEEP_NS / 1e9})")
    (tmp_path / "mine.py").write_text(
        "import early, time\n"
        "def load_config(request):\n    import late\n    return 'config'\n"
        f"def load_checkpoint(request, config):\n    time.sleep({SLEEP_NS / 1e9})\n    return config + ' model'\n"
        "def prepare(request, model, tokenizer): return model + ' prepared'\n"
        "def infer(model, tokenizer, texts): return [f'{model} {text}' for text in texts]\n"
    )
    bench("--script", "mine.py", "--text", "tea", *BRIEF)
    (case,) = read_cases(tmp_path / "out")
    stages = case["processes"][0]["stages_ns"]
    assert stages.keys() == {"startup", "config", "checkpoint", "prepare", "first_inference"}
    assert stages["startup"] >= 2 * SLEEP_NS
    assert stages["config"] < SLEEP_NS <= stages["checkpoint"]
    assert case["sentences"][0]["output"] == {"text": "config model prepared tea"}


def test_an_answer_is_a_text_a_ranking_or_a_vector(tmp_path):
    answers = "['a', {'low': 0.25, 'high': 0.75}, [1, 0.5], None]"
    with script(tmp_path, f"def infer(model, tokenizer, texts): return {answers}") as worker:
        worker.load(tmp_path)
        assert [answer["output"] for answer in worker.infer(["?"] * 4, batch=4)] == [
            {"text": "a"},
            {"labels": ["high", "low"], "scores": [0.75, 0.25]},
            {"vector": [1, 0.5]},
            {},
        ]
        with pytest.raises(Refused, match=r"failed: infer\(\) must return a list with an answer for each text"):
            worker.infer(["?"])
        with pytest.raises(Refused, match=r"unsupported: .* doesn't say that it obeys --precision bf16"):
            worker.load(tmp_path, precision="bf16")


def test_the_workers_files_hide_none_of_the_users_modules(tmp_path):
    names = ["worker", "model", "tokenizer", "errors"]
    for name in names:
        (tmp_path / f"{name}.py").write_text("OWNER = 'user'")
    owners = ", ".join(f"{name}.OWNER" for name in names)
    with script(tmp_path, f"import {', '.join(names)}\ndef infer(*_): return [{owners}]") as worker:
        worker.load(tmp_path)
        assert [answer["text"] for answer in worker.infer(names, batch=4)] == ["user"] * 4


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("bytearray(2**60)", "out_of_memory"),
        ("import torch; torch.empty(2**58)", "out_of_memory"),
        ("import no_such_library", r"(?s)unsupported: .*no_such_library.*pip install"),
        ("1 / 0", "failed: ZeroDivisionError"),
    ],
)
def test_an_exception_gets_the_status_of_its_cause(tmp_path, body, message):
    text = f"def load_checkpoint(request, config): {body}\ndef infer(*_): pass"
    with script(tmp_path, text) as worker, pytest.raises(Refused, match=message):
        worker.load(tmp_path)


@pytest.mark.parametrize(("backend", "packages"), [("transformers", "torch transformers"), ("openvino", "openvino")])
def test_a_missing_framework_is_unsupported_with_the_command_that_installs_it(tmp_path, backend, packages):
    venv.create(tmp_path, symlinks=True)
    with PythonWorker(backend, python=tmp_path / "bin/python") as worker:
        assert worker.hello["status"] == "unsupported"
        assert f"{tmp_path}/bin/python -m pip install {packages}\n" in worker.hello["message"]


def test_the_slow_reverse_dictionary_answers_rightly_and_says_what_its_way_costs(bench, tmp_path):
    model = ["--model", FIXTURES / "checkpoints/reverse-dictionary.ckpt", "--base-model", FIXTURES / "bert-mlm"]
    inputs = ["--candidates", FIXTURES / "candidates.txt", "--text", INPUTS["texts"][0]]
    report = bench("--script", ROOT / "configs/slow_reverse_dictionary.py", *model, *inputs, *BRIEF)
    assert "warning: Building the model from its config took" in report
    (case,) = read_cases(tmp_path / "out")
    (expected,) = (
        entry for entry in expected_cases("reverse-dictionary") if entry.get("weights", "").endswith(".ckpt")
    )
    assert case["sentences"][0]["output"]["labels"] == expected["answers"][0]["labels"]
    assert case["sentences"][0]["output"]["scores"] == pytest.approx(expected["answers"][0]["scores"], rel=1e-4)


def test_the_example_worker_is_measured(bench, tmp_path):
    command = f"'{sys.executable}' '{ROOT}/configs/example_worker.py'"
    texts = ["--text=Hello there.", "--text=왜", "--text=tea"]
    bench("--worker", command, *texts, "--batch", 2, "--processes", 2, "--repeats", 3, "--out", "out")
    (case,) = read_cases(tmp_path / "out")
    assert [sentence["output"]["text"] for sentence in case["sentences"]] == ["4 vowels", "0 vowels", "2 vowels"]
    assert [len(samples) for samples in case["sentences"][2]["samples_ns"]] == [3, 3]
