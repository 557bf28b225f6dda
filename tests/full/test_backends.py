"""One real model on every back end, with the same answers."""

import base64
import sys

import numpy as np
import openvino
import pytest
import torch
import transformers
from PIL import Image
from records import read_cases

pytestmark = pytest.mark.external

MINI = ["--model", "sentence-transformers/all-MiniLM-L6-v2", "--onnx", "Xenova/all-MiniLM-L6-v2"]
BRIEF = ["--processes", 1, "--repeats", 1, "--out", "out"]
PYTHON = ["--python", sys.executable]


def vectors_of(case):
    rows = [base64.b64decode(sentence["output"]["vector"]) for sentence in case["sentences"]]
    return np.array([np.frombuffer(row, "<f4") for row in rows])


@pytest.fixture
def run(bench, tmp_path):
    """Gives the case, and its answers as the rows of a matrix."""

    def case_and_vectors(*words):
        bench(*words, *BRIEF)
        (case,) = read_cases(tmp_path / "out")
        return case, vectors_of(case)

    return case_and_vectors


def least_cosine(ours, theirs):
    return ((ours * theirs).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)).min()


def test_one_command_shows_that_the_four_back_ends_agree(bench, tmp_path, run):
    said = bench(*MINI, "--backend", "transformers,libtorch,onnxruntime,openvino", *PYTHON, *BRIEF)
    assert said.count("agree (least cosine") == 3
    reference, *others = read_cases(tmp_path / "out")
    for case in [*others, run(*MINI, "--backend", "onnxruntime", "--batch", 5)[0]]:
        assert case["model"]["precision"] == "fp32", case["id"]
        assert least_cosine(vectors_of(case), vectors_of(reference)) >= 0.9999, case["id"]


def test_int8_takes_the_quantised_graph_and_stays_near_fp32(run):
    words = ["--model", "Xenova/all-MiniLM-L6-v2", "--backend", "onnxruntime"]
    _, reference = run(*words)
    case, vectors = run(*words, "--precision", "int8")
    assert case["model"]["precision"] == "int8"
    assert "onnx/model_quantized.onnx" in [file["name"] for file in case["model"]["files"]]
    assert 0.9 < least_cosine(vectors, reference) < 0.9999


def test_auto_hands_a_model_that_the_native_engine_lacks_to_transformers(bench, tmp_path):
    bench("--model", "google-t5/t5-small", "--backend", "auto", "--text", "Tea.", *BRIEF, *PYTHON)
    (case,) = read_cases(tmp_path / "out")
    assert case["settings"]["backend"] == "transformers"
    assert "backend=auto" in case["id"]


class Logits(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, image):
        return self.model(image).logits


@pytest.fixture(scope="module")
def resnet(download, tmp_path_factory):
    """A folder with ResNet-50 in three formats and a photo, and PyTorch's answer to that photo."""
    folder = tmp_path_factory.mktemp("resnet")
    model = Logits(transformers.AutoModelForImageClassification.from_pretrained(download("microsoft/resnet-50"))).eval()
    pixels = np.random.default_rng(0).integers(0, 256, (224, 224, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(folder / "photo.png")
    image = torch.from_numpy(pixels).permute(2, 0, 1)[None].contiguous() / 255
    with torch.no_grad():
        torch.jit.trace(model, image).save(folder / "resnet.pt")
        axes = {"image": {0: "batch"}}
        torch.onnx.export(
            model, (image,), folder / "resnet.onnx", input_names=["image"], dynamic_axes=axes, dynamo=False
        )
        ir = openvino.Core().read_model(folder / "resnet.onnx")
        openvino.save_model(ir, folder / "resnet.xml", compress_to_fp16=False)
        return folder, model(image).numpy()


@pytest.mark.parametrize(("name", "backend"), [("onnx", "onnxruntime"), ("xml", "openvino"), ("pt", "libtorch")])
def test_resnet_gives_pytorchs_answer_at_batch_1_and_8(run, resnet, name, backend):
    folder, expected = resnet
    words = ["--model", folder / f"resnet.{name}", "--input", f"image={folder / 'photo.png'}"]
    for batch in (1, 8):
        case, vectors = run(*words, "--batch", batch, *(PYTHON if backend == "openvino" else []))
        assert case["settings"]["backend"] == backend
        np.testing.assert_allclose(vectors, expected, atol=1e-3)


def test_three_runtimes_seed_the_same_input(run, resnet):
    folder, _ = resnet
    _, reference = run("--model", folder / "resnet.onnx")
    for words in (["resnet.pt"], ["resnet.onnx", "--backend", "openvino", *PYTHON]):
        _, vectors = run("--model", folder / words[0], *words[1:])
        np.testing.assert_allclose(vectors, reference, atol=1e-3)
