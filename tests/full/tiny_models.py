"""Tiny models with random weights, saved by their own libraries."""

import json
import string

import torch
import transformers
from sentence_transformers import CrossEncoder, SentenceTransformer

WORDS = (
    "the a ferry left rain came when did leave before cafe café The Ferry query : user assistant 山 川 ##川 ##山 yes no"
)
TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS.split(), *string.ascii_lowercase[1:], "?", "."]
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
POOLED = ("sentence_embedding", "embeddings", "pooler_output")
TEMPLATE = (
    "{% for message in messages %}{{ message.role }} : {{ message.content }} [SEP] {% endfor %}"
    "{% if add_generation_prompt %}assistant :{% endif %}"
)


def save(model_class, config, folder, *processors):
    torch.manual_seed(0)
    model_class(config).eval().save_pretrained(folder)
    for processor in processors:
        processor.save_pretrained(folder)
    return folder


def tokenizer(**options):
    return transformers.BertTokenizer(
        vocab={token: at for at, token in enumerate(TOKENS)}, model_max_length=48, **options
    )


def bert(folder, model_class=transformers.BertModel, **options):
    sizes = {"vocab_size": len(TOKENS), "max_position_embeddings": 48, "initializer_range": 0.4, **SIZES}
    return save(model_class, transformers.BertConfig(**sizes, **options), folder, tokenizer())


def embedder(folder):
    SentenceTransformer(str(bert(folder))).save(str(folder))
    return folder


def cross_encoder(folder):
    CrossEncoder(str(bert(folder, transformers.BertForSequenceClassification, num_labels=1))).save(str(folder))
    return folder


def llama(folder):
    config = transformers.LlamaConfig(
        vocab_size=len(TOKENS), initializer_range=0.4, eos_token_id=None, pad_token_id=0, **SIZES
    )
    words = tokenizer(chat_template=TEMPLATE, model_input_names=["input_ids", "attention_mask"])
    return save(transformers.LlamaForCausalLM, config, folder, words)


def vit(folder):
    config = transformers.ViTConfig(image_size=32, patch_size=8, num_labels=3, initializer_range=0.4, **SIZES)
    processor = transformers.ViTImageProcessor(size={"height": 32, "width": 32})
    return save(transformers.ViTForImageClassification, config, folder, processor)


def wav2vec2(folder):
    folder.mkdir(parents=True, exist_ok=True)
    letters = ["<pad>", "<s>", "</s>", "<unk>", "|", *"ABCDE"]
    (folder / "vocab.json").write_text(json.dumps({letter: at for at, letter in enumerate(letters)}))
    convolutions = {
        "conv_dim": [8, 8],
        "conv_stride": [40, 20],
        "conv_kernel": [40, 20],
        "num_conv_pos_embedding_groups": 2,
    }
    config = transformers.Wav2Vec2Config(vocab_size=len(letters), initializer_range=0.4, **convolutions, **SIZES)
    processors = transformers.Wav2Vec2FeatureExtractor(), transformers.Wav2Vec2CTCTokenizer(folder / "vocab.json")
    return save(transformers.Wav2Vec2ForCTC, config, folder, *processors)


class Exported(torch.nn.Module):
    def __init__(self, model, inputs, outputs):
        super().__init__()
        self.model, self.inputs, self.outputs = model, inputs, outputs

    def forward(self, *values):
        given = dict(zip(self.inputs, values, strict=True))
        mask = given["attention_mask"]
        # A mask of four dimensions is used as it is, and so traces for any length.
        result = self.model(**given | {"attention_mask": (1 - mask[:, None, None, :].float()) * -1e9})[0]
        pooled = torch.nn.functional.normalize(result[:, 0], dim=-1)
        return tuple(pooled if name in POOLED else result for name in self.outputs)


def export(
    folder, path, inputs=("input_ids", "attention_mask", "token_type_ids"), outputs=None, length=None, dtype=torch.long
):
    """A `sentence_embedding` is the first token's state, normalized."""
    scores = "Classification" in json.loads((folder / "config.json").read_text())["architectures"][0]
    auto = transformers.AutoModelForSequenceClassification if scores else transformers.AutoModel
    outputs = outputs or ["logits" if scores else "last_hidden_state"]
    model = Exported(
        auto.from_pretrained(folder, attn_implementation="eager", dtype=torch.float32), inputs, outputs
    ).eval()
    example = tuple(torch.zeros(2, length or 5, dtype=dtype) for _ in inputs)
    axes = {name: {0: "batch"} | ({} if length else {1: "tokens"}) for name in inputs}
    torch.onnx.export(
        model, example, path, input_names=list(inputs), output_names=outputs, dynamic_axes=axes, dynamo=False
    )
    return path
