"""Saves a model that generates, with the options that the transformers back end gives its `generate`."""

from __future__ import annotations

from pathlib import Path

from wisdom_bench_worker.generation import Generation
from wisdom_bench_worker.pretrained import load_model
from wisdom_bench_worker.request import Request, read_object
from wisdom_bench_worker.task import Checkpoint
from wisdom_bench_worker.text_setup import TextSetup
from wisdom_bench_worker.tokenizer_files import build_tokenizer, describe_tokenizer
from wisdom_bench_worker.torch_setup import DTYPE_OPTION, check_quantizable
from wisdom_bench_worker.transformers_backend import read_config

from .recipe import Recipe


def save_generator(request: Request, folder: Path, precision: str) -> Recipe:
    request.settings["precision"] = "bf16" if precision == "bf16" else "stored"  # Its script widens as it loads.
    config = read_config(request)
    setup = TextSetup.read(request, config.to_dict(), read_object(request.path("config_folder") / "config.json"))
    tokenizer = describe_tokenizer(request, build_tokenizer(request, config=config))
    model = load_model(setup, config)[0]
    if precision == "int8":
        check_quantizable(model)
    task = Generation(setup, tokenizer, Checkpoint(lambda _: {}, model=model))
    if tokenizer.raw.pad_token is None:
        tokenizer.raw.pad_token = tokenizer.raw.eos_token
    model.save_pretrained(str(folder))
    tokenizer.raw.save_pretrained(str(folder))
    constants = {
        "CLASS": type(model).__name__,
        "DTYPE_OPTION": DTYPE_OPTION,
        "CHAT": task.chat_template == "applied",
        "LONGEST": task.limit,
        "PAD_SIDE": "left" if task.pads_left else "right",
        "GENERATION": task.options,
        "END_IDS": sorted(task.ends - {None}),
    }
    return Recipe(setup.task, "text", constants)
