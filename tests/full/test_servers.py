"""llama.cpp, Ollama and a Python server on real models, against transformers and sentence-transformers."""

import base64
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import transformers
from commands import WORKER, eventually, run, survivors
from conftest import ROOT, download_files
from records import read_cases
from sentence_transformers import SentenceTransformer

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MINI = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["What is the capital of France?", "Name 3 colours."]
INPUTS = [word for text in TEXTS for word in ("--text", text)]
BRIEF = ["--processes", 1, "--repeats", 1, "--out", "out"]
TOKENS = 6


def folder_in(variable):
    if variable not in os.environ:
        pytest.skip(f"{variable} is not set: run scripts/test --full")
    return Path(os.environ[variable])


@pytest.fixture(scope="module")
def llama():
    return folder_in("LLAMA_BIN")


@pytest.fixture(scope="module")
def ggufs(llama, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gguf")
    for name, file in ((SMOL, "smol-f16.gguf"), (MINI, "mini-f16.gguf")):
        model = download_files(name, ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"])
        subprocess.run([llama / "python", ROOT / "tests/full/write_gguf.py", model, folder / file], check=True)
    for command in (
        [llama / "llama-quantize", "smol-f16.gguf", "smol-q8_0.gguf", "Q8_0"],
        [llama / "llama-gguf-split", "--split-max-size", "80M", "smol-q8_0.gguf", "split"],
    ):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def ollama(ggufs, tmp_path_factory):
    """The flags that start it, with SmolLM2 in a store of its own."""
    program = folder_in("OLLAMA_BIN") / "ollama"
    home = tmp_path_factory.mktemp("ollama")
    variables = {"HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_NO_CLOUD": "1"}
    with socket.create_server(("127.0.0.1", 0)) as holder:
        address = holder.getsockname()
    environment = os.environ | variables | {"OLLAMA_HOST": "{}:{}".format(*address)}
    (home / "Modelfile").write_text(f"FROM {ggufs}/smol-q8_0.gguf\n")
    with subprocess.Popen([program, "serve"], env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: subprocess.run([program, "list"], env=environment, capture_output=True).returncode == 0)
            subprocess.run([program, "create", "smol"], cwd=home, env=environment, check=True, timeout=120)
        finally:
            server.terminate()
    variables["OLLAMA_HOST"] = "127.0.0.1:{port}"
    return ["--serve", f"{program} serve", *(f"--env={name}={value}" for name, value in variables.items())]


def assert_vectors_are_the_librarys(case, least_cosine):
    for sentence, expected in zip(case["sentences"], SentenceTransformer(MINI).encode(TEXTS), strict=True):
        vector = np.frombuffer(base64.b64decode(sentence["output"]["vector"]), "<f4")
        assert vector @ expected / np.linalg.norm(vector) > least_cosine


def test_a_gguf_file_chats_as_transformers_does_and_stands_beside_it(llama, ggufs, tmp_path):
    models = ["--model", SMOL, "--model", ggufs / "smol-f16.gguf", "--llama-server", llama / "llama-server"]
    printed = run(tmp_path, *models, "--chat", "--max-new-tokens", TOKENS, *INPUTS, *BRIEF)
    case = read_cases(tmp_path / "out")[1]
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOL)
    model = transformers.AutoModelForCausalLM.from_pretrained(SMOL, dtype="float32")
    for text, sentence in zip(TEXTS, case["sentences"], strict=True):
        chat = [{"role": "user", "content": text}]
        prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
        length = prompt.input_ids.shape[1]
        expected = model.generate(**prompt, do_sample=False, max_new_tokens=TOKENS)[0, length:]
        assert sentence["output"]["text"] == tokenizer.decode(expected, skip_special_tokens=True)
        assert (sentence["prompt_tokens"], sentence["cached_tokens"]) == (length, 0)
    assert (case["model"]["precision"], case["model"]["parameters"]) == ("f16", model.num_parameters())
    assert case["processes"][0]["peak_rss_bytes"] > (ggufs / "smol-f16.gguf").stat().st_size
    told = subprocess.run([llama / "llama-server", "--version"], capture_output=True, text=True).stderr
    assert case["engine"]["versions"]["llama.cpp"] == "b{}-{}".format(
        *re.search(r"version: (\d+) \((\w+)\)", told).groups()
    )
    assert "uses SSE3, but not" in str(case["summary"]["warnings"])
    assert "agree" in printed
    assert not survivors(tmp_path)


def test_a_split_file_starts_cold_and_gets_prompts_and_answers_of_the_lengths_asked(llama, ggufs, tmp_path):
    first = next(ggufs.glob("split-00001-of-*.gguf"))
    flags = ["--llama-server", llama / "llama-server", "--cache", "cold", "--length", 40, "--min-new-tokens", TOKENS]
    run(tmp_path, "--model", first, *flags, *INPUTS, *BRIEF)
    [case] = read_cases(tmp_path / "out")
    assert len(case["model"]["files"]) == len(list(ggufs.glob("split-*"))) > 1
    assert case["model"]["precision"] == "q8_0"
    assert {(sentence["prompt_tokens"], sentence["output_tokens"]) for sentence in case["sentences"]} == {(40, TOKENS)}
    assert "resident_share" in case["processes"][0]
    assert "overhead_ns" in case["summary"]["calls"]


def test_a_gguf_file_that_pools_gives_the_librarys_vectors(llama, ggufs, tmp_path):
    run(tmp_path, "--model", ggufs / "mini-f16.gguf", "--llama-server", llama / "llama-server", *INPUTS, *BRIEF)
    assert_vectors_are_the_librarys(read_cases(tmp_path / "out")[0], 0.9999)


def test_ollama_loads_in_its_first_answer_and_its_cache_is_evaded(ollama, ggufs, tmp_path):
    lengths = ["--api", "completions", "--length", 300, "--tokenizer", SMOL, "--max-new-tokens", 3]
    first_token = {}
    for cache in ([], ["--prompt-cache"]):
        run(tmp_path, *ollama, *lengths, *cache, *INPUTS[:2], *BRIEF)
        [case] = read_cases(tmp_path / "out")
        first_token[case["model"]["prompt_cache"]] = case["summary"]["generation"]["first_token_ns"]["median"]
    # The cache leaves one token of 300 to be read.
    assert first_token["evaded"] > 2 * first_token["on"]
    [process] = case["processes"]
    assert process["stages_ns"]["first_inference"] > process["stages_ns"]["checkpoint"]
    assert process["descendants_bytes"] > (ggufs / "smol-q8_0.gguf").stat().st_size
    assert case["engine"]["versions"]["ollama"] == "0.24.0"
    assert not survivors(tmp_path)


@pytest.mark.external
def test_a_python_server_has_its_own_memory_and_the_librarys_vectors(tmp_path):
    SentenceTransformer(MINI)  # Downloaded before the server starts.
    server = f"{sys.executable} {ROOT}/tests/full/embedding_server.py --port {{port}} --model {MINI}"
    run(tmp_path, "--serve", server, "--api", "embeddings", "--batch", 2, *INPUTS, *BRIEF)
    [case] = read_cases(tmp_path / "out")
    assert_vectors_are_the_librarys(case, 0.999999)
    assert case["processes"][0]["peak_rss_bytes"] > 200e6
    assert "overhead_ns" in case["summary"]["calls"]
    assert not survivors(tmp_path)


def test_the_records_of_a_server_fit_the_schema(tmp_path):
    server = WORKER.replace("test_worker", "test_server") + " port={port} timings tells_cache later_ms=1 refuses_from=3"
    (tmp_path / "body.json").write_text('{"seed": 1}')
    flags = ["--serve", server, "--body", "body.json", "--max-new-tokens", 3, *INPUTS]
    run(tmp_path, *flags, *BRIEF)
    assert {"body_digest", "prompt_seed"} <= read_cases(tmp_path / "out")[0].keys()
    objectives = ["--slo", "first_token:p50=1s", "--slo", "p50=1s"]
    run(tmp_path, "capacity", *flags, *objectives, "--duration", "50ms", "--min-requests", 20, "--out", "load")
    assert {"more_objectives", "in_flight"} <= read_cases(tmp_path / "load")[0]["capacity"].keys()
