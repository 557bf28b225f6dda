"""`tune` from end to end, on scripts that sleep and on a tiny model."""

import json
import shutil
import subprocess
import sys

import jsonschema
import numpy as np
import pytest
import transformers
from commands import PYTHON, snapshot, start, survivors, write
from conftest import ROOT

SLEEPS = """import time

def infer(model, tokenizer, texts):
    time.sleep({seconds})
    return [{answer} for text in texts]
"""
RIGHT = "[1.0, float(text)]"
QUICK = ["--repeats", 1, "--threads", 1, *PYTHON]


def tune(folder, *words, code=0):
    process = start(folder, "tune", "--out", "out", *words, "--json", stderr=subprocess.PIPE)
    out, err = process.communicate(timeout=600)
    assert process.returncode == code, err
    assert survivors(folder) == [] and not list(folder.glob("out/.wisdom-bench-tuning"))
    found = json.loads(out) if code == 0 else {}
    return found, {one["name"]: one for one in found.get("ranking", [])}, err


def test_a_contender_that_is_fast_and_wrong_is_rejected(tmp_path):
    write(tmp_path / "inputs.txt", "".join(f"{number / 100}\n" for number in range(120)))
    answers = {
        "turned.py": "[1.0, float(text) + 0.5]",
        "once.py": f"[-1.0, 0.0] if text == '1.17' else {RIGHT}",  # Beyond the vectors that a record keeps.
        "longer.py": "[2.0, 2 * float(text)]",
        "silent.py": "None",
    }
    for name, answer in answers.items():
        write(tmp_path / name, SLEEPS.format(seconds=0, answer=answer))
    write(tmp_path / "mine.py", SLEEPS.format(seconds=0.012, answer=RIGHT))
    write(tmp_path / "fast/helper.py", "SECONDS = 0.002\n")
    write(tmp_path / 'fast/it\'s "good".py', "import helper\n" + SLEEPS.format(seconds="helper.SECONDS", answer=RIGHT))
    tries = ["--try", "script=" + ",".join([*answers, 'fast/it\'s "good".py'])]
    found, ranking, _ = tune(tmp_path, "--script", "mine.py", "--sentences", "inputs.txt", *tries, *QUICK)
    assert [ranking[f"script={name}"]["fate"] for name in answers] == ["other_answers"] * 4
    assert "good" in found["best"]["name"] and found["warnings"] == []
    assert not any("agree less" in note for note in found["notes"])
    least = min((1 + x * (x + 0.5)) / np.hypot(1, x) / np.hypot(1, x + 0.5) for x in np.arange(120) / 100)
    turned = ranking["script=turned.py"]
    assert turned["agreement"] == pytest.approx(least) and turned["latency_ns"] > 0
    assert f"--min-agreement {int(1000 * least) / 1000} would admit it" in turned["reason"]
    record = json.loads((tmp_path / "out/run.json").read_text())
    jsonschema.validate(record, json.loads((ROOT / "schemas/run.schema.json").read_text()))

    call = "import model; print(model.infer(None, None, ['3']))"
    assert subprocess.check_output([sys.executable, "-c", call], cwd=tmp_path / "out/best") == b"[[1.0, 3.0]]\n"
    before = snapshot(tmp_path / "out")
    assert "would replace" in tune(tmp_path, "--script", "out/best/model.py", *QUICK, code=2)[2]
    assert "baseline does not run" in tune(tmp_path, "--script", "mine.py", "--text", "tea", *QUICK, code=2)[2]
    assert snapshot(tmp_path / "out") == before


def test_equal_labels_on_few_inputs_do_not_vouch_for_other_scores(tmp_path):
    write(tmp_path / "mine.py", SLEEPS.format(seconds=0.02, answer="{'yes': 0.9, 'no': 0.1}"))
    write(tmp_path / "rough.py", SLEEPS.format(seconds=0, answer="{'yes': 0.8, 'no': 0.2}"))
    flags = ["--script", "mine.py", "--try", "script=rough.py", "--text", "tea", *QUICK]
    found = tune(tmp_path, *flags)[0]
    assert found["best"]["agreement"] == 1 and "--min-agreement 1" in found["warnings"][0]
    assert (tmp_path / "out/best/model.py").read_text() == (tmp_path / "rough.py").read_text()
    write(tmp_path / "many.txt", "".join(f"{number}\n" for number in range(100)))
    many = tune(tmp_path, *flags[:4], "--sentences", "many.txt", *QUICK)[0]
    assert many["best"] and any("it may agree less" in note for note in many["notes"])
    assert tune(tmp_path, *flags, "--min-agreement", 1)[0]["best"] is None
    assert not (tmp_path / "out/best").exists() and (tmp_path / "out/earlier-best/model.py").exists()
    assert "no file typo.py" in tune(tmp_path, *flags, "--try", "script=typo.py", code=2)[2]


def test_a_script_that_wins_by_a_setting_is_handed_over_with_that_setting(tmp_path):
    seconds = "0 if os.environ['OMP_NUM_THREADS'] == '1' else 0.02"
    write(tmp_path / "mine.py", "import os\n" + SLEEPS.format(seconds=seconds, answer="'yes'"))
    flags = ["--script", "mine.py", "--text", "tea", "--repeats", 1, "--threads", 2, *PYTHON]
    advice = tune(tmp_path, *flags)[0]["best"]["to_deploy"]
    assert "alone does not have this gain" in advice and "RAYON_NUM_THREADS set to 1" in advice
    assert "alone does not have this gain" in (tmp_path / "out/best/README.md").read_text()


def test_a_list_that_is_one_value_is_warned_of_and_a_changed_text_is_shown(tmp_path):
    write(tmp_path / "mine.py", "import os\n" + SLEEPS.format(seconds=0, answer="os.environ.get('MODE', 'usual')"))
    flags = ["--script", "mine.py", "--text", "tea", *QUICK]
    found = tune(tmp_path, *flags, "--try", "env=MODE=a,b")[0]
    assert any("one value with a comma" in warning for warning in found["warnings"])
    assert any("usual" in note and "a,b" in note and "tea" in note for note in found["notes"])
    assert "env=MODE=fast" in tune(tmp_path, *flags, "--try", "MODE=a", code=2)[2]


@pytest.mark.external  # It needs nothing from outside, but takes minutes.
def test_the_baseline_computes_in_the_type_that_its_library_would_choose(tmp_path):
    model = shutil.copytree(ROOT / "tests/fixtures/models/llama", tmp_path / "model")
    transformers.AutoModelForCausalLM.from_pretrained(model, dtype="bfloat16").save_pretrained(model)
    network = transformers.AutoModelForCausalLM.from_pretrained(model)
    assert str(network.dtype) == "torch.bfloat16"
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    ids = network.generate(tokenizer("tea", return_tensors="pt").input_ids, max_new_tokens=2, do_sample=False)[0, -2:]
    write(tmp_path / "other.py", SLEEPS.format(seconds=0, answer=repr(tokenizer.decode(ids, skip_special_tokens=True))))
    flags = ["--model", model, "--text", "tea", "--max-new-tokens", 2, "--try", "script=other.py", "--time-limit", "3m"]
    found, ranking, _ = tune(tmp_path, *flags, *QUICK)
    assert json.loads((tmp_path / "out/run.json").read_text())["cases"][0]["model"]["precision"] == "bf16"
    assert ranking["transformers fp32, 1 thread"]["latency_ns"] > 0
    assert found["best"]["name"] == "script=other.py" and found["best"]["to_deploy"] is None
    check = start(tmp_path, *found["best"]["check"][1:], "--processes", 1)
    printed = check.communicate(timeout=120)[0]
    assert check.returncode == 0 and "stored" in found["best"]["check"], printed


def test_each_contender_has_its_score(tmp_path):
    write(tmp_path / "rows.csv", "text,label\na,yes\nb,yes\nc,yes\nd,no\n")
    write(tmp_path / "mine.py", SLEEPS.format(seconds=0, answer="{'yes': 1}"))
    write(tmp_path / "other.py", SLEEPS.format(seconds=0, answer="{'no': 1}"))
    inputs = ["--sentences", "rows.csv", "--column", "text", "--reference-column", "label"]
    found, ranking, _ = tune(tmp_path, "--script", "mine.py", "--try", "script=other.py", *inputs, *QUICK)
    assert found["best"] is None
    assert [ranking[name]["scores"]["accuracy"] for name in ("yours (mine.py)", "script=other.py")] in (
        [0.75, 0.25],
        [75, 25],
    )


@pytest.mark.external  # It needs nothing from outside, but takes two minutes.
def test_a_converted_winner_runs_elsewhere_and_a_missing_runtime_costs_itself_alone(tmp_path):
    model = shutil.copytree(ROOT / "tests/fixtures/models/bert-embedding", tmp_path / "it's a model")
    before = snapshot(model)
    write(tmp_path / "hidden/openvino.py", "raise ModuleNotFoundError('No module named openvino', name='openvino')")
    flags = ["--model", model, "--goal", "first_answer", "--env", "PYTHONPATH=hidden", "--time-limit", "4m"]
    found, ranking, _ = tune(tmp_path, *flags, *QUICK)
    assert found["best"]["name"].startswith("ONNX Runtime") and "built-in" in found["warnings"][0]
    assert "has no openvino" in ranking["OpenVINO fp32, 1 thread"]["reason"]
    assert ranking["native engine"]["fate"] == "reference"
    assert snapshot(model) == before
    assert len(list(tmp_path.glob("cache/wisdom-bench/exports/*/model.onnx"))) == 1

    check = start(tmp_path, *found["best"]["check"][1:], "--processes", 1)
    printed = check.communicate(timeout=120)[0]
    assert check.returncode == 0 and "which meets --min-agreement" in printed, printed
    moved = shutil.move(tmp_path / "out/best", tmp_path / "elsewhere")
    shutil.rmtree(model)
    call = "import sys, model; model.infer(model.load_checkpoint(), model.load_tokenizer(), ['a']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", call], cwd=moved, text=True).split()
    assert "onnxruntime" in modules and not {"torch", "transformers"} & set(modules)
