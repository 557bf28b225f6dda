"""The folders that `tune` makes, held against sentence-transformers and the pipelines of transformers."""

import importlib.util
import json
import shutil
import sys

import numpy as np
import PIL.Image
import pytest
import tiny_models
import torch
import transformers
from conftest import ROOT
from safetensors.torch import load_file
from sentence_transformers import CrossEncoder, SentenceTransformer

sys.modules["openvino_telemetry"] = None
sys.path.append(str(ROOT / "src/engines/python"))

from wisdom_bench_tune import runtimes, steps  # noqa: E402
from wisdom_bench_worker.errors import Refusal  # noqa: E402
from wisdom_bench_worker.request import Request  # noqa: E402

MODELS = ROOT / "tests/fixtures/models"
TEXTS = ["rain", "The tea is hot, and the rain is cold.", "tea " * 700]
STEPS = ("onnxruntime", "openvino", "library")


def convert(model, task, top, step, precision="fp32", backend="transformers", weights="model.safetensors", **flags):
    """Gives the module of its model.py."""
    paths = dict.fromkeys(("folder", "config_folder", "tokenizer_folder"), model) | {"weights": model / weights}
    for name in ["export"] * (step != "library") + [step]:
        if not (folder := top / (name if name == "export" else name + precision)).exists():
            folder.mkdir()
            request = Request.from_message({"settings": {"task": task, "backend": backend, **flags}, "paths": paths})
            steps.make(name, steps.Order(request, top / "export", folder, precision, False))
    spec = importlib.util.spec_from_file_location("model", folder / "model.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def answers(module, inputs):
    return module.infer(module.load_checkpoint(), module.load_tokenizer(), inputs)


def assert_same_scores(ours, theirs, tolerance=1e-4):
    for one, other in zip(ours, theirs, strict=True):
        assert one == pytest.approx({entry["label"]: entry["score"] for entry in other}, abs=tolerance)


def test_an_embedding_keeps_its_modules_and_its_longest_input(tmp_path):
    expected = SentenceTransformer(str(MODELS / "bert-embedding")).encode(TEXTS)
    for step in STEPS:
        module = convert(MODELS / "bert-embedding", "embedding", tmp_path, step)
        np.testing.assert_allclose(answers(module, TEXTS), expected, atol=1e-4)
    for step, precision in (("onnxruntime", "int8"), ("onnxruntime", "mixed"), ("library", "bf16")):
        vectors = answers(convert(MODELS / "bert-embedding", "embedding", tmp_path, step, precision), TEXTS)
        assert 1e-4 < abs(vectors - expected).max() < 0.2
    packages = [line.split("==")[0] for line in (tmp_path / "onnxruntimeint8/requirements.txt").read_text().split()]
    assert packages == ["numpy", "onnxruntime", "tokenizers"]


@pytest.mark.parametrize("pool_prompt", [True, False])
def test_every_pooling_and_a_prompt_that_reads_like_code(tmp_path, pool_prompt):
    model = shutil.copytree(MODELS / "bert-embedding", tmp_path / "model")
    modes = ["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
    width = json.loads((model / "config.json").read_text())["hidden_size"]
    pooling = {"embedding_dimension": width, "pooling_mode": modes, "include_prompt": pool_prompt}
    (model / "1_Pooling/config.json").write_text(json.dumps(pooling))
    (model / "modules.json").write_text(json.dumps(json.loads((model / "modules.json").read_text())[:2]))
    prompts = {"prompts": {"query": '\'"""\nraise SystemExit #\\ '}, "default_prompt_name": "query"}
    (model / "config_sentence_transformers.json").write_text(json.dumps(prompts))
    vectors = answers(convert(model, "embedding", tmp_path, "onnxruntime"), TEXTS)
    np.testing.assert_allclose(vectors, SentenceTransformer(str(model)).encode(TEXTS), atol=1e-3)


@pytest.mark.parametrize("name", ["distilbert-classifier", "xlmr-classifier"])
def test_a_classifier_gives_its_pipelines_scores(tmp_path, name):
    pipeline = transformers.pipeline("text-classification", str(MODELS / name), top_k=None)
    for step in STEPS:
        assert_same_scores(
            answers(convert(MODELS / name, "classification", tmp_path, step), TEXTS[:2]), pipeline(TEXTS[:2])
        )


@pytest.mark.parametrize("activation", [None, "torch.nn.modules.linear.Identity"])
def test_a_reranker_gives_the_scores_of_its_library(tmp_path, activation):
    options = {"sbert_ce_default_activation_function": activation} if activation else {}
    model = tiny_models.bert(tmp_path / "model", transformers.BertForSequenceClassification, num_labels=1, **options)
    pairs = [(TEXTS[0], text) for text in TEXTS]
    ours = answers(convert(model, "classification", tmp_path, "onnxruntime", backend="sentence-transformers"), pairs)
    np.testing.assert_allclose([one["LABEL_0"] for one in ours], CrossEncoder(str(model)).predict(pairs), atol=1e-4)


def test_a_tagger_labels_each_token_and_no_padding(tmp_path):
    pipeline = transformers.pipeline("token-classification", str(MODELS / "bert-tagger"), ignore_labels=[])
    ours = answers(convert(MODELS / "bert-tagger", "token-classification", tmp_path, "onnxruntime"), TEXTS[:2])
    for one, other in zip(ours, pipeline(TEXTS[:2]), strict=True):
        assert one[1:-1] == [(token["entity"], pytest.approx(token["score"], abs=1e-4)) for token in other]


def resnet(folder):
    config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1], num_labels=3)
    processor = transformers.ConvNextImageProcessor(size={"shortest_edge": 32})
    return tiny_models.save(transformers.ResNetForImageClassification, config, folder, processor)


@pytest.mark.parametrize("make", [tiny_models.vit, resnet])
def test_an_image_model_needs_no_processor(tmp_path, make):
    model = make(tmp_path / "model")
    photo = PIL.Image.open(ROOT / "tests/fixtures/graphs/photo.jpg")
    images = [photo.resize((90, 60)), photo.resize((41, 77)).convert("L")]
    expected = transformers.pipeline("image-classification", str(model))(images)
    for step in STEPS:
        assert_same_scores(answers(convert(model, "image-classification", tmp_path, step), images), expected, 0.01)


@pytest.mark.parametrize(("name", "chat"), [("gpt2", False), ("llama", False), ("llama", True)])
def test_a_generator_writes_what_transformers_does_alone_and_in_a_batch(tmp_path, name, chat):
    model = shutil.copytree(MODELS / name, tmp_path / "model")
    (model / "chat_template.jinja").write_text("{% for one in messages %}rain {{ one.content }}{% endfor %} tea")
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
    expected = []
    for text in TEXTS[:2]:
        ids = tokenizer(
            f"rain {text} tea" if chat else text, add_special_tokens=not chat, return_tensors="pt"
        ).input_ids
        row = network.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=5, do_sample=False)[0]
        expected.append(tokenizer.decode(row[ids.shape[1] :], skip_special_tokens=True))
    module = convert(model, "text-generation", tmp_path, "library", chat=chat, **{"max-new-tokens": 5})
    shutil.rmtree(model)
    assert all(expected) and answers(module, TEXTS[:2]) == expected
    assert answers(module, TEXTS[:1]) == expected[:1]


def test_a_generator_has_the_precision_that_it_is_named_for(tmp_path):
    networks = {
        precision: convert(MODELS / "llama", "text-generation", tmp_path, "library", precision).load_checkpoint()
        for precision in ("bf16", "int8")
    }
    assert networks["bf16"].dtype == torch.bfloat16
    weights = tmp_path / "librarybf16/model.safetensors"
    assert {tensor.dtype for tensor in load_file(weights).values()} == {torch.bfloat16}
    assert weights.stat().st_mode == weights.with_name("model.py").stat().st_mode
    assert networks["int8"].model.layers[0].mlp.up_proj.weight().dtype == torch.qint8
    with pytest.raises(Refusal, match="in int8"):
        convert(MODELS / "gpt2", "text-generation", tmp_path / "librarybf16", "library", "int8")


def test_a_pickle_becomes_safetensors(tmp_path):
    model = shutil.copytree(MODELS / "distilbert-classifier", tmp_path / "model")
    torch.save(
        transformers.AutoModelForSequenceClassification.from_pretrained(model).state_dict(), model / "pytorch_model.bin"
    )
    (model / "model.safetensors").unlink()
    module = convert(model, "classification", tmp_path, "library", weights="pytorch_model.bin")
    assert (module.HERE / "model.safetensors").exists() and not (model / "model.safetensors").exists()


def test_a_trace_that_holds_for_one_length_alone_is_exported_the_other_way(tmp_path, monkeypatch):
    forward = transformers.BertModel.forward

    def by_length(self, input_ids, **rest):
        length = int(input_ids.shape[1]) if torch.jit.is_tracing() else input_ids.shape[1]
        return (forward(self, input_ids, **rest)[0] * length,)

    monkeypatch.setattr(transformers.BertModel, "forward", by_length)
    model = tiny_models.bert(tmp_path / "model")
    vectors = answers(convert(model, "embedding", tmp_path, "onnxruntime"), TEXTS[:1])
    states = transformers.BertModel.from_pretrained(model)(**tiny_models.tokenizer()(TEXTS[:1], return_tensors="pt"))[0]
    np.testing.assert_allclose(vectors, states.mean(1).detach(), atol=1e-3)

    run = runtimes.run_onnxruntime(tmp_path / "export/model.onnx")
    with pytest.raises(Refusal, match="other answers"):
        runtimes.check(lambda arrays: run(arrays) * (1.1 if len(arrays["input_ids"]) == 3 else 1), tmp_path / "export")


def test_a_full_disk_is_named_as_the_cause(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(Refusal, match="no space is left"):
        convert(MODELS / "bert-embedding", "embedding", tmp_path, "openvino")
