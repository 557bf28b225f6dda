"""Tiny models, inputs and runs under the names that the manual's examples use. A folder stands for a hub name."""

import json
import shutil
import subprocess
import sys

import soundfile
import tiny_models
import torch
from conftest import BUILD, ROOT
from repositories import commit, git
from transformers import T5Config, T5ForConditionalGeneration

FIXTURES = ROOT / "tests/fixtures"
COPIES = {
    "sentence-transformers/all-MiniLM-L6-v2": "models/bert-embedding",
    "sentence-transformers/all-MiniLM-L6-v2/onnx/model.onnx": "graphs/bert-embedding.onnx",
    "Xenova/all-MiniLM-L6-v2/onnx/model.onnx": "graphs/bert-embedding.onnx",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": "models/distilbert-classifier",
    "distilbert/distilgpt2": "models/gpt2",
    "google-bert/bert-base-uncased": "models/bert-mlm",
    "google-t5/t5-small/tokenizer.json": "models/bert-embedding/tokenizer.json",
    "beomi/kcbert-base": "models/bert-mlm",
    "my-model": "models/bert-classifier",
    "reranker": "models/bert-classifier",
    "old.ckpt": "models/checkpoints/old-names.bin",
    "new.ckpt": "models/checkpoints/old-names.bin",
    "wisdomify.ckpt": "models/checkpoints/reverse-dictionary.ckpt",
    "proverbs.txt": "models/candidates.txt",
    "smol-q8_0.gguf": "gguf/chat-q8_0.gguf",
    "korean.json": "models/bert-embedding/tokenizer.json",
    "resnet.onnx": "graphs/linear.onnx",
    "detector.onnx": "graphs/detector.onnx",
    "photos/street.jpg": "graphs/photo.jpg",
    "street.jpg": "graphs/photo.jpg",
    "boxes.csv": "graphs/boxes.csv",
    "checkpoint_best.pt": "fairseq/pl-en/checkpoint_best.pt",
    "data-bin": "fairseq/pl-en",
    "codes": "fairseq/pl-en/bpecodes",
    "tests/fixtures/fairseq/pl-en": "fairseq/pl-en",
}
TEXTS = {
    "reviews.txt": "A fine film.\nToo long.\n",
    "reviews.csv": "review,label\nA fine film.,tea\n",
    "search.jsonl": '{"query": "tea", "passage": "Tea is hot."}\n',
    "corpus.tsv": "1\tA fine film.\n",
    "polish.txt": "Mała sowa lubi chleb.\n",
    "transcripts.txt": "A bad deed.\n",
    "chats.jsonl": '{"messages": [{"role": "user", "content": "rain ?"}]}\n',
    "test.en": "The house is small.\n",
    "test.de": "Das Haus ist klein.\n",
    "request.json": '{"inputs": "{text}"}',
    "my_model.py": "def infer(model, tokenizer, texts):\n    return texts\n",
    "other_model.py": "def infer(model, tokenizer, texts):\n    return list(texts)\n",
    "queries.txt": "tea\nA fine film.\n",
    "suite.json": json.dumps({"cases": [{"model": "my-model", "backend": "libtorch"}]}),
}
RUNS = "baseline today gate/b results/monday results/tuesday results/today results/nightly results/release"


class Pooling(torch.nn.Module):
    def forward(self, x):
        return x.mean((2, 3))


def write_translator(folder):
    prompts = {"translation_en_to_de": {"prefix": "translate English to German: "}}
    words = len(json.loads((folder / "tokenizer.json").read_text())["model"]["vocab"])
    sizes = {"vocab_size": words, "d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2}
    config = T5Config(**sizes, decoder_start_token_id=0, task_specific_params=prompts)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "[PAD]"}
    (folder / "tokenizer_config.json").write_text(json.dumps(tokenizer))


def write_ir(graph):
    sys.modules["openvino_telemetry"] = None  # Or the import sends a usage report.
    import openvino

    openvino.save_model(openvino.Core().read_model(graph), graph.with_suffix(".xml"), compress_to_fp16=False)


def lay_out_servers(folder):
    shutil.copy(ROOT / "tests/full/embedding_server.py", folder / "app.py")
    (folder / "bin").mkdir()
    for name, orders in (("llama-server", '"$@" owner=llamacpp tokenizer'), ("ollama", 'port="${OLLAMA_HOST#*:}"')):
        (folder / "bin" / name).write_text(f"#!/bin/sh\nexec '{BUILD}/tests/test_server' {orders}\n")
        (folder / "bin" / name).chmod(0o755)


def lay_out_commits(folder):
    """Only these files are tracked. The second commit is the slower one."""
    script = "import time\n\ndef infer(model, tokenizer, texts):\n    time.sleep({})\n"
    makefile = "worker:\n\tmkdir -p build && ln -s '{}' build/worker\n".format(BUILD / "tests/test_worker")
    commit(folder, {"bench.py": script.format(0.001), "Makefile": makefile})
    git(folder, "tag", "v1.0")
    commit(folder, {"bench.py": script.format(0.005)})
    subprocess.run(["make", "worker"], cwd=folder, check=True)


def fit_to(command, folder):
    if "--base-ref" in command or " bisect " in command:
        lay_out_commits(folder)
    # Bare weights need a config and a tokenizer beside them, but a graph beside those would be fed text.
    if "old.ckpt" in command:
        for name in ("config.json", "vocab.txt"):
            shutil.copy(FIXTURES / "models/bert-mlm" / name, folder)


def lay_out(folder, run):
    """`run` runs a command in the folder."""
    for name, fixture in COPIES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (FIXTURES / fixture).is_dir() else shutil.copy)(FIXTURES / fixture, folder / name)
    for name, text in TEXTS.items():
        (folder / name).write_text(text)
    shutil.copytree(ROOT / "configs", folder / "configs")
    for owner in {name.split("/")[0] for name in COPIES if "/" in name}:
        (folder / "configs" / owner).symlink_to(f"../{owner}")  # A suite's paths are relative to its file.
    (folder / ".venv").symlink_to(sys.prefix)
    for name in ("old-build", "new-build"):
        (folder / name).symlink_to(BUILD / "tests/test_worker")
    lay_out_servers(folder)
    torch.jit.script(Pooling()).save(folder / "scripted.pt")
    write_ir(folder / "resnet.onnx")
    write_translator(folder / "google-t5/t5-small")
    tiny_models.vit(folder / "google/vit-base-patch16-224")
    tiny_models.wav2vec2(folder / "openai/whisper-tiny")
    tiny_models.llama(folder / "HuggingFaceTB/SmolLM2-135M-Instruct")
    (folder / "recordings").mkdir()
    soundfile.write(folder / "recordings/1.wav", [0.1] * 16000, 16000)

    for name in [*RUNS.split(), "results/my-model/1", "results/my-model/2", "nightly/1", "nightly/2"]:
        run(f"wisdom-bench --worker ./old-build --out {name}")
    run("wisdom-bench suite suite.json --out results/nightly --overwrite")
    shutil.copy(folder / "today/run.json", folder)
    for shard in (1, 2):
        run(f"wisdom-bench suite configs/encoders.json --shard {shard}/2 --out shard-{shard}-of-2")
