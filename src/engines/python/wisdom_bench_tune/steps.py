"""What the front end can order, and how it hears of a failure."""

from __future__ import annotations

import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from wisdom_bench_worker.errors import as_refusal, need
from wisdom_bench_worker.request import Request, read_object

from . import runtimes
from .recipe import Recipe
from .script import write_script

# The last line of the output follows it.
FAILURE_MARK = "\nwisdom-bench: "


@dataclass
class Order:
    request: Request  # As the baseline's worker got it.
    export: Path  # Has the fp32 graph, its tokenizer and its recipe.
    folder: Path
    precision: str
    for_pairs: bool  # Whether the baseline said that its model is made for them.


def make(step: str, order: Order) -> None:
    if step in ("export", "library"):
        need("torch", "torch transformers")
        need("transformers")
        from .export import export
        from .library import save_library
        from .source import Source

        if step == "export":
            need("onnx")
            return export(Source(order.request), order.folder)
        recipe, step = save_library(order.request, order.folder, order.precision)
    else:
        recipe = Recipe.read(order.export)
        recipe.copy_tokenizer(order.export, order.folder)
        convert = {"onnxruntime": runtimes.for_onnxruntime, "openvino": runtimes.for_openvino}[step]
        convert(order.export, order.folder, order.precision)
    if order.for_pairs:
        recipe.constants["PAIRS"] = "always"
    write_script(order.folder, recipe, step, order.precision, order.request.settings["threads"])
    for weights in order.folder.rglob("*.safetensors"):  # That library lets only their owner read them.
        shutil.copymode(order.folder / "model.py", weights)


def main(step: str, order_file: str) -> int:
    os.environ.update(HF_HUB_OFFLINE="1", TRANSFORMERS_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")
    os.environ.setdefault("USE_HUB_KERNELS", "NO")
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    try:
        order = read_object(Path(order_file), required=True)
        request = Request.from_message(order["load"])
        request.settings.update(precision="fp32")
        folders = Path(order["export"]), Path(order["folder"])
        make(step, Order(request, *folders, order["precision"], order.get("for_pairs", False)))
    except Exception as error:
        refusal = as_refusal(error)
        print(FAILURE_MARK + json.dumps({"message": str(refusal)[:600], "lacks": refusal.lacks}), file=sys.stderr)
        sys.stderr.flush()
        os._exit(1)  # Before a library's exit handler can say more.
    return 0
