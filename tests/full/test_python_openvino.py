"""The OpenVINO back end: text tasks against transformers' answers, and tensors against NumPy's."""

import base64
import sys

import numpy as np
import onnx
import pytest
import torch
from onnx import parser
from python_worker import BRIEF, INPUTS, PythonWorker, Refused, check_answers, expected_cases, stage_model
from records import read_cases
from transformers import AutoModel, AutoModelForMaskedLM, AutoModelForSequenceClassification, AutoTokenizer

AUTO_CLASSES = {
    "embedding": AutoModel,
    "classification": AutoModelForSequenceClassification,
    "fill-mask": AutoModelForMaskedLM,
    "reverse-dictionary": AutoModelForMaskedLM,
}
TOKEN_INPUTS = ["input_ids", "attention_mask", "token_type_ids"]
WEIGHTS = np.random.default_rng(0).normal(size=(64, 64)).astype(np.float32)


@pytest.fixture(scope="module")
def worker():
    with PythonWorker("openvino") as started:
        yield started


class FirstOutput(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, *inputs):
        return self.model(**dict(zip(TOKEN_INPUTS, inputs, strict=True)))[0]


def write_graph(path, text, **weights):
    model = parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> graph {text}')
    model.graph.initializer.extend(onnx.numpy_helper.from_array(values, name) for name, values in weights.items())
    onnx.save(model, path)
    return path


@pytest.fixture
def product(tmp_path):
    return write_graph(tmp_path / "product.onnx", "(float[N, 64] x) => (float[N, 64] y) {y = MatMul(x, w)}", w=WEIGHTS)


def item(image=False, **tensors):
    def encoded(values):
        data = base64.b64encode(values.tobytes()).decode()
        return {"dtype": values.dtype.name, "shape": values.shape, "data": data, "image": image}

    return {"text": "an item", "tensors": {name: encoded(values) for name, values in tensors.items()}}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("task", AUTO_CLASSES)
def test_a_text_graph_answers_as_transformers_does_in_both_modes(worker, tmp_path, task):
    case = expected_cases(task)[0]
    folder = stage_model(tmp_path, case["folder"])
    AutoTokenizer.from_pretrained(folder).backend_tokenizer.save(str(folder / "tokenizer.json"))
    model = FirstOutput(AUTO_CLASSES[task].from_pretrained(folder, attn_implementation="eager"))
    example = torch.ones(2, 5, dtype=torch.long), torch.ones(2, 5, dtype=torch.long).tril(3), torch.zeros(2, 5).long()
    axes = dict.fromkeys(TOKEN_INPUTS, {0: "batch", 1: "length"})  # noqa: RUF024
    torch.onnx.export(model, example, folder / "model.onnx", input_names=TOKEN_INPUTS, dynamic_axes=axes, dynamo=False)

    candidates = INPUTS["candidates"] if task == "reverse-dictionary" else []
    for mode in ({}, {"requests": 3}):
        assert worker.load(folder, "model.onnx", candidates=candidates, **mode)["task"] == task
        check_answers(worker.infer(INPUTS["texts"], passes=2), case["answers"])
        check_answers(worker.infer(INPUTS["texts"], batch=7), case["answers"])


def test_fp32_is_fp32_from_onnx_and_from_ir_and_no_other_precision_falls_back_to_it(worker, product):
    sys.modules["openvino_telemetry"] = None  # Or the import sends a usage report.
    import openvino

    openvino.save_model(openvino.Core().read_model(product), product.with_suffix(".xml"), compress_to_fp16=False)
    rows = np.random.default_rng(1).normal(size=(4, 64))
    items = [item(x=row) for row in rows]
    for path in (product, product.with_suffix(".xml")):
        assert worker.load(None, path)["precision"] == "fp32"
        assert [message["stage"] for message in worker.sent("stage_done")] == ["checkpoint", "prepare"]
        found = [answer["vector"] for answer in worker.infer(items, batch=2)]
        np.testing.assert_allclose(found, rows @ WEIGHTS, atol=2e-5)

    for precision, hint in (("bf16", "bf16"), ("fp16", "f16")):
        # Not by its list of capabilities: with AVX-512 it emulates bf16, and doesn't list that.
        compiled = openvino.Core().compile_model(product, "CPU", {"INFERENCE_PRECISION_HINT": hint})
        if compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name() == hint:
            assert worker.load(None, product, precision=precision)["precision"] == precision
            assert 1e-4 < abs([answer["vector"] for answer in worker.infer(items)] - rows @ WEIGHTS).max() < 0.5
        else:
            with pytest.raises(Refused, match=rf"^unsupported: cannot compute product\.onnx in {precision}"):
                worker.load(None, product, precision=precision)
    with pytest.raises(Refused, match=r"(?s)unsupported: .*isn't quantised"):
        worker.load(None, product, precision="int8")


def test_a_quantised_graph_is_recorded_as_int8(worker, tmp_path):
    body = "q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z) v = DequantizeLinear(w, s) y = MatMul(d, v)"
    weights = {"w": (WEIGHTS * 20).astype(np.int8), "s": np.array(0.05, np.float32), "z": np.array(0, np.uint8)}
    path = write_graph(tmp_path / "int8.onnx", f"(float[1, 64] x) => (float[1, 64] y) {{{body}}}", **weights)
    assert worker.load(None, path)["precision"] == "int8"


def test_a_dynamically_quantised_graph_is_not_passed_off_as_fp32(tmp_path):
    from commands import BRIEF, run

    body = """r = Gather(table, row) s = Add(x, r) q, scale, zero = DynamicQuantizeLinear(s)
        p = MatMulInteger(q, w, zero) f = Cast<to = 1>(p) y = Mul(f, scale)"""
    table = np.random.default_rng(2).normal(size=(4 * WEIGHTS.shape[1], 64)).astype(np.float32)
    weights = {"w": (WEIGHTS * 20).astype(np.int8), "table": table}
    path = write_graph(
        tmp_path / "dynamic.onnx", f"(float[1, 64] x, int64[1] row) => (float[1, N] y) {{{body}}}", **weights
    )
    shown = run(tmp_path, "--model", path, "--backend", "onnxruntime,openvino", "--python", sys.executable, *BRIEF)
    assert "(onnxruntime): The graph is quantised, so these are the times and answers of int8" in shown
    assert "(openvino): The graph is quantised, but" in shown or "compute in int8" in shown


def test_inputs_that_no_file_gives_are_seeded_as_the_protocol_says(worker, tmp_path):
    text = "(float[N, M] x, int64[1] n) => (float[N, M] y, int64[1] m) {y = Relu(x) m = Neg(n)}"
    path = write_graph(tmp_path / "open.onnx", text)
    worker.load(None, path)
    with pytest.raises(Refused, match=r"(?s)failed: .*1x\?.*--shape x="):
        worker.infer([item()])
    with pytest.raises(Refused, match=r'(?s)failed: .*no input "z".*x, n'):
        worker.load(None, path, shape=["z=1"])
    worker.load(None, path, shape=["x=1x2"])
    assert worker.infer([item()])[0]["vector"] == pytest.approx([0.8833108, 0.43152797, -1])


def test_an_image_is_laid_out_for_the_graph_beside_a_second_input(worker, tmp_path):
    text = "(float[1, 3, 2, 2] image, float[N, 4] boxes) => (float[1, 3, 2, 2] a, float[N, 4] b)"
    worker.load(None, write_graph(tmp_path / "two.onnx", text + "{a = Relu(image) b = Neg(boxes)}"))
    pixels, boxes = np.arange(4 * 6 * 3, dtype=np.uint8).reshape(4, 6, 3), np.arange(8.0).reshape(2, 4)
    both = item(boxes=boxes)
    both["tensors"]["image"] = item(True, pixels=pixels)["tensors"]["pixels"]
    expected = [*(pixels[1::2, 1::3].transpose(2, 0, 1) / 255).flat, *(-boxes).flat]
    assert worker.infer([both])[0]["vector"] == pytest.approx(expected)
    with pytest.raises(Refused, match=r"(?s)failed: .*\[1,3,2,2\]"):
        worker.infer([both, both], batch=2)


def test_external_data_is_read_behind_links_as_in_the_hubs_cache(worker, tmp_path, product):
    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshot"
    blobs.mkdir()
    snapshot.mkdir()
    onnx.save(onnx.load(product), blobs / "model.onnx", save_as_external_data=True, location="model.data")
    for name in ("model.onnx", "model.data"):
        (snapshot / name).symlink_to((blobs / name).rename(blobs / name[-4:]))
    worker.load(None, snapshot / "model.onnx")
    values = np.ones((1, 64), np.float32)
    assert worker.infer([item(x=values)])[0]["vector"] == pytest.approx((values @ WEIGHTS)[0], abs=1e-4)
    assert sorted(file.name for file in blobs.iterdir()) == ["data", "onnx"]


def test_a_damaged_graph_fails_by_name(worker, tmp_path):
    (tmp_path / "damaged.onnx").write_bytes(b"\x08\x08 and no more")
    with pytest.raises(Refused, match=r"failed: cannot read the graph .*damaged\.onnx"):
        worker.load(None, tmp_path / "damaged.onnx")


def test_overlapping_calls_are_counted_by_the_time_that_passed(bench, tmp_path, product):
    bench("--model", product, "--backend", "openvino", "--requests", 4, "--batch", 8, *BRIEF[:4], "--out", "out")
    (case,) = read_cases(tmp_path / "out")
    (samples,), elapsed = case["sentences"][0]["samples_ns"], case["processes"][0]["elapsed_ns"]
    assert sum(samples) / 4 <= elapsed
    assert case["summary"]["calls"]["items_per_second"] == pytest.approx(8 * len(samples) / elapsed * 1e9)
