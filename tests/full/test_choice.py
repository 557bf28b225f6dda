"""Which code runs a model that is only named, and what a user reads where none can."""

import json
import os
import shutil
import subprocess
import sys

import peft
import pytest
import tiny_models
import transformers
from commands import BRIEF, PYTHON, case_in, run, write
from patching import apply_patches
from sentence_transformers import SentenceTransformer

OUT = [*BRIEF, "--out", "out"]


@pytest.fixture
def bare_python(tmp_path, monkeypatch):
    """python3 has no package at all."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    monkeypatch.setenv("PATH", f"{tmp_path}/bare/bin:/usr/bin:/bin")


def test_the_native_engine_runs_what_it_can_and_pairs_are_built_in(tmp_path, bare_python):
    printed = run(tmp_path, "--model", tiny_models.cross_encoder(tmp_path / "model"), *OUT)
    assert "native fp32 on own AVX" in printed and "--optimize none" in printed
    assert all("pair" in sentence for sentence in case_in(tmp_path / "out")["sentences"])


def test_a_baseline_on_another_back_end_gets_a_warning_with_the_flag_that_pins_it(tmp_path):
    model = ["--model", tiny_models.llama(tmp_path / "model"), "--max-new-tokens", 2, *BRIEF]
    run(tmp_path, *model, "--backend", "transformers", *PYTHON, "--out", "before")
    run(tmp_path, *model, "--out", "after")
    assert "generation_config.json" in [file["name"] for file in case_in(tmp_path / "after")["model"]["files"]]
    assert "give --backend transformers" in run(tmp_path, "compare", "before", "after", code=None)


def test_without_a_python_both_ways_out_are_named_and_setups_is_then_taken(tmp_path, bare_python):
    tiny_models.vit(tmp_path / "model")
    printed = run(tmp_path, "--model", "model", *OUT, code=3)
    assert "image-classification" in printed and "pip install torch" in printed and "wisdom-bench setup" in printed
    made = tmp_path / "cache/wisdom-bench/python"
    assert not made.exists()
    write(made / "bin/python", f'#!/bin/sh\nexec {sys.executable} "$@"\n').chmod(0o755)
    write(made / ".complete", "")
    printed = run(tmp_path, "--model", "model", *OUT, "--profile")
    case = case_in(tmp_path / "out")
    assert (case["id"], case["settings"]["backend"], case["medium"]) == ("model", "transformers", "image")
    assert "preprocessor_config.json" in [file["name"] for file in case["model"]["files"]]
    assert "images/s" in printed and "preprocess" in printed and "generated" in printed and "sentence" not in printed
    assert case["profile"]["inference"]["layers"]


def test_setup_says_its_size_first_and_a_failed_one_is_never_used(tmp_path, monkeypatch):
    write(
        tmp_path / "bin/uv",
        '#!/bin/sh\necho "uv $*"\n[ "$1" = venv ] || exit $FAILS\nfor last; do :; done\n'
        'mkdir -p "$last/bin" && ln -s /bin/true "$last/bin/python"\n',
    ).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("FAILS", "1")
    printed = run(tmp_path, "setup", code=2)
    assert printed.index("GB") < printed.index("uv venv") < printed.index("uv pip install") < printed.index("error")
    monkeypatch.setenv("FAILS", "0")
    assert "uv pip install" in run(tmp_path, "setup")
    assert json.loads(run(tmp_path, "setup", "--json"))["python"] == f"{tmp_path}/cache/wisdom-bench/python/bin/python"


def test_a_flag_or_a_task_that_no_back_end_takes_does_not_advise_python(tmp_path, bare_python):
    folder = tiny_models.bert(tmp_path / "model")
    assert "setup" not in run(tmp_path, "--model", folder, "--beam", 2, *OUT, code=3)
    apply_patches(folder, {"config.json": {"architectures": ["DetrForObjectDetection"], "model_type": "detr"}})
    printed = run(tmp_path, "--model", folder, *BRIEF, code=3)
    assert "object detection" in printed and "any_pipeline.py" in printed and "setup" not in printed


def test_a_folder_with_a_graph_alone_runs_on_onnxruntime(tmp_path, bare_python):
    folder = tiny_models.embedder(tmp_path / "model")
    tiny_models.export(folder, folder / "model.onnx")
    (folder / "model.safetensors").unlink()
    run(tmp_path, "--model", folder, *OUT)
    assert case_in(tmp_path / "out")["settings"]["backend"] == "onnxruntime"


def test_what_only_sentence_transformers_obeys_goes_to_it(tmp_path):
    folder = tiny_models.embedder(tmp_path / "model")
    apply_patches(folder, {"sentence_bert_config.json": {"config_kwargs": {"hidden_act": "relu"}}})
    write(folder / "config_setfit.json", "{}")
    printed = run(tmp_path, "--model", folder, "--text", "rain", "--length", 9, *PYTHON, *OUT)
    case = case_in(tmp_path / "out")
    assert "sentence-transformers fp32" in printed and "config_kwargs" in printed and "config_setfit.json" in printed
    assert case["sentences"][0]["token_ids"] == SentenceTransformer(str(folder)).tokenizer("rain " * 7)["input_ids"]
    assert {"config", "tokenizer", "checkpoint"} <= case["processes"][0]["stages_ns"].keys()


def test_an_adapter_is_recorded_and_engines_that_cannot_load_it_name_it(tmp_path):
    base = tiny_models.bert(tmp_path / "base", transformers.BertForSequenceClassification)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(base)
    peft.get_peft_model(model, peft.LoraConfig(task_type="SEQ_CLS")).save_pretrained(tmp_path / "alone")
    run(tmp_path, "--model", "alone", *PYTHON, *OUT)
    files = {file["name"] for file in case_in(tmp_path / "out")["model"]["files"]}
    assert {"adapter_model.safetensors", "adapter_config.json", "model.safetensors"} <= files
    shutil.copytree(tmp_path / "alone", base, dirs_exist_ok=True)
    for backend in ("libtorch", "onnxruntime", "openvino"):
        assert "adapter_config.json" in run(tmp_path, "--model", base, "--backend", backend, *BRIEF, code=3)


def test_conversations_imply_the_template(tmp_path):
    folder = tiny_models.llama(tmp_path / "model")
    turns = [{"from": "human", "value": "rain ?"}, {"from": "gpt", "value": "no"}]
    write(tmp_path / "chats.jsonl", json.dumps({"id": 7, "conversations": turns}))
    flags = ["--sentences", "chats.jsonl", *OUT]
    printed = run(tmp_path, "--model", folder, "--max-new-tokens", 3, *PYTHON, *flags)
    assert "prompt tokens per second" in printed and "later tokens per second" in printed
    tokens = [tiny_models.TOKENS[number] for number in case_in(tmp_path / "out")["sentences"][0]["token_ids"]]
    assert " ".join(tokens) == "user : rain ? [SEP] assistant :"
    assert "No chat template was applied" in run(tmp_path, "--model", "demo", *flags)
