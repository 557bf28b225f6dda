"""Writes a Llama or a BERT that transformers saved as one GGUF file in f16: write_gguf.py FOLDER FILE.

It runs in the servers' environment, which has the `gguf` package and no torch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np


def read_tensors(folder):
    raw = (folder / "model.safetensors").read_bytes()
    start = 8 + int.from_bytes(raw[:8], "little")
    for name, entry in json.loads(raw[8:start]).items():
        if entry.get("dtype") not in ("BF16", "F32"):
            continue
        data = raw[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]]
        if entry["dtype"] == "BF16":
            data = (np.frombuffer(data, np.uint16).astype(np.uint32) << 16).tobytes()
        yield name, np.frombuffer(data, np.float32).reshape(entry["shape"])


def interleaved(rows, heads):
    """llama.cpp rotates neighbours where transformers rotates halves."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)


def describe_llama(writer, config, tokenizer, folder):
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((folder / "tokenizer_config.json").read_text())["chat_template"])


def describe_bert(writer, config, tokenizer):
    vocabulary = tokenizer["model"]["vocab"]
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_tokenizer_model("bert")
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_bos_token_id(vocabulary["[CLS]"])
    writer.add_sep_token_id(vocabulary["[SEP]"])
    writer.add_unk_token_id(vocabulary["[UNK]"])
    writer.add_pad_token_id(vocabulary["[PAD]"])


def write(folder, path):
    config = json.loads((folder / "config.json").read_text())
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    family = config["model_type"]
    writer = gguf.GGUFWriter(path, family)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    if family == "bert":
        describe_bert(writer, config, tokenizer)
        # llama.cpp marks the start of a word, where WordPiece marks the rest.
        tokens = [t if t[0] + t[-1] == "[]" else t[2:] if t.startswith("##") else "▁" + t for t in tokens]
    else:
        describe_llama(writer, config, tokenizer, folder)
    writer.add_token_list(tokens)

    architecture = gguf.MODEL_ARCH.BERT if family == "bert" else gguf.MODEL_ARCH.LLAMA
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config.get("num_key_value_heads")}
    for name, stored in read_tensors(folder):
        if name.startswith("pooler."):
            continue
        layer = name.split(".")[-2]
        values = interleaved(stored, heads[layer]) if layer in heads else stored
        narrow = values.ndim == 2 and layer not in ("position_embeddings", "token_type_embeddings")
        writer.add_tensor(names.get_name(name, (".weight", ".bias")), values.astype(np.float16) if narrow else values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2])
