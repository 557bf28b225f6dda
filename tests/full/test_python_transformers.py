"""The transformers back end on the tiny models: its answers, its accounts and its refusals."""

import argparse
import json
import os
import sys

import pytest
import torch
from python_worker import BRIEF, FIXTURES, INPUTS, Refused, check_answers, expected_cases, stage_model, version_of
from records import read_cases
from safetensors.torch import load_file, save_file

TASKS = ["embedding", "classification", "fill-mask", "reverse-dictionary"]
CASES = [pytest.param(task, case, id=f"{task}: {case['name']}") for task in TASKS for case in expected_cases(task)]
CHECKPOINTS = FIXTURES / "checkpoints"
MLM = FIXTURES / "bert-mlm"
TEXTS, CANDIDATES = INPUTS["texts"], INPUTS["candidates"]


@pytest.fixture
def worker(transformers_worker):
    return transformers_worker


@pytest.mark.parametrize(("task", "case"), CASES)
def test_answers_are_the_references_alone_and_in_a_batch(worker, tmp_path, task, case):
    if case.get("weights") == "untied.safetensors" and version_of("transformers").startswith("4."):
        pytest.skip("transformers 4 has one bias where this checkpoint has two")
    folder = stage_model(tmp_path, case["folder"], case.get("patches"))
    weights = CHECKPOINTS / case["weights"] if "weights" in case else "model.safetensors"
    candidates = CANDIDATES if task == "reverse-dictionary" else []
    info = worker.load(folder, weights, candidates=candidates, **case.get("settings", {}))
    assert (info["task"], info["precision"], info["warnings"]) == (task, "fp32", [])
    texts = case.get("texts", TEXTS)
    inputs = [text if isinstance(text, str) else {"text": text[0], "pair": text[1]} for text in texts]
    check_answers(worker.infer(inputs), case["answers"])
    check_answers(worker.infer(inputs, batch=len(inputs)), case["answers"])


@pytest.mark.parametrize("case", expected_cases("text-generation"), ids=lambda case: case["name"])
def test_generated_texts_are_the_references(worker, tmp_path, case):
    folder = stage_model(tmp_path, case["folder"], case.get("patches"))
    weights = CHECKPOINTS / case["weights"] if "weights" in case else "model.safetensors"
    worker.load(folder, weights, **{"max-new-tokens": 32} | case.get("settings", {}))
    for answer, wanted in zip(worker.infer(case["texts"]), case["answers"], strict=True):
        assert {key: answer[key] for key in wanted} == wanted


@pytest.mark.parametrize(
    ("fixture", "candidates", "kept"),
    [("bert-classifier", [], 30), ("bert-mlm", [], 29), ("bert-mlm", ["hot tea"], 27)],
)
def test_an_answer_counts_the_tokens_that_were_cut_and_those_that_are_unknown(worker, fixture, candidates, kept):
    worker.load(FIXTURES / fixture, candidates=candidates)
    (answer,) = worker.infer(["☃ ☃ " + "tea " * 38])
    assert (answer["text_tokens"], answer["cut_tokens"], answer["unknown_tokens"]) == (kept, 40 - kept, 2)


def test_an_answer_says_when_a_mask_was_appended_or_was_one_of_several(worker):
    assert worker.load(MLM)["parameters"] == INPUTS["bert_mlm_parameters"]
    assert [answer.get("note") for answer in worker.infer(["hot [MASK]", "hot", "[MASK] [MASK]"])] == [
        None,
        "A mask was appended to input that had none",
        "The answer is for the first of several masks",
    ]


@pytest.mark.parametrize(("fixture", "candidates"), [("bert-embedding", []), ("bert-mlm", []), ("bert-mlm", ["tea"])])
def test_an_input_has_exactly_the_tokens_that_it_asks_for(worker, fixture, candidates):
    worker.load(FIXTURES / fixture, candidates=candidates)
    answers = worker.infer([{"text": "the kettle is singing", "tokens": length} for length in (5, 6, 19, 19)], batch=2)
    assert [(len(answer["token_ids"]), answer["cut_tokens"]) for answer in answers] == [
        (5, 0),
        (6, 0),
        (19, 0),
        (19, 0),
    ]
    for length in (1, 33):
        with pytest.raises(Refused, match=f"unsupported: cannot make an input of {length} tokens"):
            worker.infer([{"text": "tea", "tokens": length}])


def test_generated_candidates_join_the_given_ones_and_leave_their_odds_alone(worker):
    worker.load(MLM, candidates=CANDIDATES[:2])
    (alone,) = worker.infer(["tea"])
    info = worker.load(MLM, candidates=CANDIDATES[:2], candidate_count=5)
    (mixed,) = worker.infer(["tea"])
    assert set(mixed["labels"]) == {*CANDIDATES[:2], "generated #1", "generated #2", "generated #3"}
    assert info["candidates"] == 5
    first, second = (mixed["scores"][mixed["labels"].index(label)] for label in alone["labels"])
    assert first / second == pytest.approx(alone["scores"][0] / alone["scores"][1], rel=1e-4)


@pytest.mark.parametrize("precision", ["bf16", "fp16", "int8"])
def test_another_precision_gives_answers_that_are_near_but_not_equal(worker, precision):
    assert worker.load(FIXTURES / "bert-embedding", precision=precision)["precision"] == precision
    expected = torch.tensor([answer["vector"] for answer in expected_cases("embedding")[0]["answers"]])
    found = torch.tensor([answer["vector"] for answer in worker.infer(TEXTS)])
    assert 1e-5 < (found - expected).abs().max() < 0.1


def test_a_score_that_is_not_a_number_is_sent_as_null(worker, tmp_path):
    folder = stage_model(tmp_path, "bert-classifier")
    tensors = load_file(FIXTURES / "bert-classifier/model.safetensors")
    save_file(tensors | {"classifier.bias": torch.full([3], torch.nan)}, folder / "model.safetensors", {"format": "pt"})
    worker.load(folder)
    assert worker.infer(["tea"])[0]["scores"] == [None] * 3


@pytest.mark.parametrize(
    ("weights", "patch", "options", "message"),
    [
        ("missing-weight.safetensors", {}, {}, r"failed: .*lacks .*layer\.1\.output\.dense\.bias"),
        (None, {}, {"task": "classification"}, r"failed: .*lacks .*classifier\.weight"),
        (None, {"num_hidden_layers": 1}, {}, r"unsupported: .*would ignore .*layer\.1\."),
        (None, {"num_hidden_layers": 1}, {"task": "embedding"}, r"unsupported: .*would ignore .*layer\.1\."),
        (None, {"vocab_size": 90}, {}, "failed: .*other shapes .*word_embeddings"),
        (None, {"model_type": "unheard-of"}, {}, "unsupported: .*unheard-of"),
        (None, {"architectures": ["BertForSomethingNew"]}, {}, "unsupported: .*--task embedding"),
        (None, {}, {"beam": 2}, "unsupported: --beam means nothing"),
        (
            None,
            {},
            {"candidates": ["hot tea"], "slots": 1},
            'failed: .*"hot tea" has 2 tokens, but the model has 1 slot',
        ),
        ("variant-beta.ckpt", {}, {"candidates": ["tea"]}, "unsupported: .*figurative.*wiskeys"),
        ("variant-gamma.ckpt", {}, {"candidates": ["tea"]}, r"unsupported: .*figurative.*pooler\."),
        ("no-k.bin", {}, {"candidates": ["tea"]}, "failed: .*--slots"),
        ("reverse-dictionary.ckpt", {}, {"candidates": ["tea"], "slots": 2}, "failed: .*trained with K = 6"),
        ("reverse-dictionary.ckpt", {}, {}, "failed: .*Add --candidates"),
    ],
)
def test_a_model_that_would_answer_wrongly_is_refused(worker, tmp_path, weights, patch, options, message):
    folder = stage_model(tmp_path, "bert-mlm", {"config.json": patch})
    with pytest.raises(Refused, match=f"(?s){message}"):
        worker.load(folder, CHECKPOINTS / weights if weights else "model.safetensors", **options)


def test_a_model_with_no_vocabulary_is_refused(worker, tmp_path):
    with pytest.raises(Refused, match="failed"):
        worker.load(stage_model(tmp_path, "bert-mlm", {"vocab.txt": None}))


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_without_a_gpu_cuda_is_unsupported(worker):
    with pytest.raises(Refused, match=r"(?s)unsupported: cannot compute on cuda.*(pip install|nvidia-smi)"):
        worker.load(MLM, device="cuda")


def test_a_pickle_that_names_code_is_loaded_only_when_trusted(worker, tmp_path):
    state = {f"bert_mlm.{name}": tensor for name, tensor in load_file(MLM / "model.safetensors").items()}
    torch.save({"state_dict": state, "hyper_parameters": argparse.Namespace(k=7)}, tmp_path / "old.ckpt")
    with pytest.raises(Refused, match=r"(?s)unsupported: .*argparse\.Namespace.*--trust-remote-code"):
        worker.load(MLM, tmp_path / "old.ckpt", candidates=CANDIDATES)
    worker.load(MLM, tmp_path / "old.ckpt", candidates=CANDIDATES, trust_remote_code=True)
    assert worker.infer([""])[0]["token_ids"] == [2, *[4] * 7, 3, 3]


@pytest.mark.parametrize("name", ["pytorch_model.bin", "last.ckpt", "shard.bin"])
@pytest.mark.parametrize("zipped", [True, False])
def test_a_pickle_that_names_os_system_runs_nothing(worker, tmp_path, name, zipped):
    class Command:
        def __reduce__(self):
            return os.system, (f"touch '{tmp_path}/ran'",)

    folder = stage_model(tmp_path, "bert-mlm")
    state = load_file(MLM / "model.safetensors")
    (folder / "model.safetensors").unlink()
    torch.save(state | {"more": Command()}, folder / name, _use_new_zipfile_serialization=zipped)
    if name == "shard.bin":
        index = {"metadata": {}, "weight_map": dict.fromkeys(state, name)}
        name = "pytorch_model.bin.index.json"
        (folder / name).write_text(json.dumps(index))
    with pytest.raises(Refused, match=r"(?s)posix\.system.*--trust-remote-code"):
        worker.load(folder, name)
    assert not (tmp_path / "ran").exists()


def test_a_config_cannot_swap_the_weights_that_the_record_names(worker, tmp_path):
    folder = stage_model(tmp_path, "bert-mlm", {"config.json": {"transformers_weights": "other.safetensors"}})
    save_file(load_file(MLM / "model.safetensors"), folder / "other.safetensors", {"format": "pt"})
    with pytest.raises(Refused, match=r"(?s)other\.safetensors.*--model"):
        worker.load(folder)
    assert worker.load(folder, "other.safetensors")["task"] == "fill-mask"


def test_a_models_own_code_runs_only_when_trusted(worker, tmp_path):
    classes = {"AutoConfig": "own.OwnConfig", "AutoModelForMaskedLM": "own.OwnForMaskedLM"}
    config = {"model_type": "own", "auto_map": classes, "architectures": ["OwnForMaskedLM"]}
    patches = {"config.json": config, "tokenizer_config.json": {"tokenizer_class": "BertTokenizer"}}
    folder = stage_model(tmp_path, "bert-mlm", patches)
    (folder / "own.py").write_text(
        f"from transformers import BertConfig, BertForMaskedLM\nopen({str(tmp_path / 'ran')!r}, 'w').close()\n"
        "class OwnConfig(BertConfig):\n    model_type = 'own'\n"
        "class OwnForMaskedLM(BertForMaskedLM):\n    config_class = OwnConfig\n"
    )
    with pytest.raises(Refused, match=r"(?s)unsupported: .*--trust-remote-code"):
        worker.load(folder)
    assert not (tmp_path / "ran").exists()
    assert worker.load(folder, trust_remote_code=True)["architecture"] == "own"
    check_answers(worker.infer(TEXTS), expected_cases("fill-mask")[0]["answers"])


def test_a_lightning_checkpoint_is_measured_in_seven_stages_with_no_time_between_them(bench, tmp_path):
    model = ["--model", CHECKPOINTS / "reverse-dictionary.ckpt", "--base-model", MLM]
    bench(*model, "--candidates", FIXTURES / "candidates.txt", "--backend", "transformers", "--text", TEXTS[0], *BRIEF)
    (case,) = read_cases(tmp_path / "out")
    assert case["engine"]["versions"]["python"] == sys.version.split()[0]
    assert len(case["processes"][0]["stages_ns"]) == 7
    assert not any("in no stage" in warning for warning in case["summary"]["warnings"])
    (expected,) = (
        entry for entry in expected_cases("reverse-dictionary") if entry.get("weights", "").endswith(".ckpt")
    )
    assert case["sentences"][0]["output"]["labels"] == expected["answers"][0]["labels"]
