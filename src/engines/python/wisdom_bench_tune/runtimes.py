"""From the fp32 export to the files of a runtime, with that runtime's own tools."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from wisdom_bench_worker.channel import Json
from wisdom_bench_worker.errors import failed, need

GRAPH, PROBES = "model.onnx", "probes.npz"
# Of the largest output. Rounding leaves about a hundredth of it.
TOLERANCE = 1e-3

Run = Callable[[Json], Any]


def save_graph(graph: Any, file: Path) -> None:
    """With its weights in a file of their own, which has no limit of 2 GB and is mapped in place of being parsed."""
    weights = file.with_name(file.name + "_data")
    weights.unlink(missing_ok=True)
    need("onnx").save(graph, str(file), save_as_external_data=True, location=weights.name)
    if weights.exists():
        weights.chmod(file.stat().st_mode)  # The library makes it for its owner alone.


def run_onnxruntime(file: Path) -> Run:
    session = need("onnxruntime").InferenceSession(str(file), providers=["CPUExecutionProvider"])
    return lambda arrays: session.run(None, arrays)[0]


def run_openvino(file: Path) -> Run:
    compiled = need("openvino").Core().compile_model(str(file), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return lambda arrays: compiled(arrays)[0]


def check(run: Run, export: Path) -> None:
    """Against what PyTorch gave, at other lengths and batch sizes than were traced."""
    probes: dict[str, Json] = {}
    for key, array in need("numpy").load(export / PROBES).items():
        probes.setdefault(key.split()[0], {})[key.split()[1]] = array
    for arrays in probes.values():
        expected, output = arrays.pop("output"), run(arrays)
        shape = " × ".join(map(str, next(iter(arrays.values())).shape))
        if output.shape != expected.shape:
            raise failed(f"for inputs of {shape}, the export's output has the shape {output.shape}")
        if output.ndim == 3:  # What a padding token gets is never read.
            output, expected = (one[arrays["attention_mask"] == 1] for one in (output, expected))
        if not (off := abs(output - expected).max() / abs(expected).max()) <= TOLERANCE:
            raise failed(f"the export gives other answers than the model: for inputs of {shape}, by {off:.1%}")


def fused(file: Path) -> Any:
    """With attention, normalisation and activations as single operators, where their patterns are found."""
    optimizer = need("onnxruntime.transformers.optimizer")
    options = need("onnxruntime.transformers.fusion_options").FusionOptions("bert")
    options.enable_embed_layer_norm = False
    graph = optimizer.optimize_model(str(file), opt_level=0, optimization_options=options).model
    if all(opset.domain != "com.microsoft" for opset in graph.opset_import):
        graph.opset_import.append(need("onnx").helper.make_opsetid("com.microsoft", 1))
    return graph


def narrowing_products(graph: Any) -> list[str]:
    """The second products of the feed-forward layers. Their inputs have outliers, which leave int8 few steps."""
    shapes = {tensor.name: tensor.dims for tensor in graph.initializer}
    weights = {node.name: shapes.get(node.input[1], ()) for node in graph.node if node.op_type == "MatMul"}
    return [name for name, shape in weights.items() if len(shape) == 2 and shape[0] > shape[1]]


def for_onnxruntime(export: Path, folder: Path, precision: str) -> None:
    if precision != "fp32" and find_spec("torch"):
        need("torch")  # The quantiser imports it, by when an older C++ library than conda's may have been loaded.
    need("onnxruntime")
    onnx, file = need("onnx"), folder / GRAPH
    graph = fused(export / GRAPH)
    save_graph(graph, file)
    check(run_onnxruntime(file), export)
    if precision == "fp32":
        return
    with tempfile.TemporaryDirectory(dir=folder) as temporary:
        quantized = Path(temporary) / GRAPH
        need("onnxruntime.quantization").quantize_dynamic(
            file,
            quantized,
            op_types_to_quantize=["MatMul", "Attention"],
            nodes_to_exclude=narrowing_products(graph.graph) if precision == "mixed" else [],
            per_channel=True,
            # Without VNNI, the sum of two products of full bytes can overflow.
            reduce_range=True,
            use_external_data_format=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        graph = onnx.load(str(quantized))
    if not any("Integer" in node.op_type for node in graph.graph.node):
        raise failed("the quantiser found no matrix product to put into int8")
    save_graph(graph, file)


def for_openvino(export: Path, folder: Path, _precision: str) -> None:
    openvino, file = need("openvino"), folder / "model.xml"
    # OpenVINO would only report an "iostream error".
    if shutil.disk_usage(folder).free < sum(part.stat().st_size for part in export.glob(f"{GRAPH}*")):
        raise failed(f"no space is left for it on the disk of {folder.parent}")
    openvino.save_model(openvino.Core().read_model(str(export / GRAPH)), str(file), compress_to_fp16=False)
    check(run_openvino(file), export)
