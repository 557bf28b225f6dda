"""SmolLM2 as GGUF files, which are kept."""

import os
from pathlib import Path

from huggingface_hub import hf_hub_download
from programs import CACHE, ROOT, wall_seconds

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LLAMA = Path(os.environ["LLAMA_BIN"])


def gguf(kind: str = "q8_0") -> Path:
    file = CACHE / f"smol-{kind}.gguf"
    if file.exists():
        return file
    CACHE.mkdir(parents=True, exist_ok=True)
    partial = file.with_suffix(".part")
    if kind == "f16":
        names = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
        [folder] = {Path(hf_hub_download(MODEL, name)).parent for name in names}
        wall_seconds(LLAMA / "python", ROOT / "tests/full/write_gguf.py", folder, partial)
    else:
        wall_seconds(LLAMA / "llama-quantize", gguf("f16"), partial, kind.upper())
    return partial.rename(file)
