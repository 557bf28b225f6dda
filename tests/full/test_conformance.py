"""Every back end gives the ids and the answer of the model's own library, or a refusal that names the cause."""

import shutil
from contextlib import ExitStack

import pytest
import tiny_models
import torch
import transformers
from conftest import BUILD
from patching import apply_patches
from python_worker import PythonWorker, Refused
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.sentence_transformer import modules

TEXTS = ["The Ferry left", "山川山 the café", "when did the ferry leave ? " * 12, "the [MASK] came <new> before"]
PAIRS = [("when did the ferry leave ?", text) for text in TEXTS]
WEIGHTS = ["libtorch", "transformers", "sentence-transformers"]
GRAPHS = ["onnxruntime", "openvino"]
IMITATIONS = ["libtorch", "transformers", *GRAPHS]
TOKENIZER, ENCODER, POOLING = "tokenizer_config.json", "sentence_bert_config.json", "1_Pooling/config.json"
OPTIONS = "config_sentence_transformers.json"
LEGACY = {"pooling_mode": None, "embedding_dimension": None, "word_embedding_dimension": 16}
PROMPT = {"prompts": {"query": "query : "}, "default_prompt_name": "query"}
POOLER = {"text": {"method": "forward", "method_output_name": "pooler_output"}}

# The patches, and the back ends that may refuse them, with a word that the refusal must have.
EMBEDDERS = {
    "as saved": ({}, {}),
    "cased": ({TOKENIZER: {"do_lower_case": False}}, {}),
    "accents kept": ({TOKENIZER: {"strip_accents": False}}, {}),
    "chinese unsplit": ({TOKENIZER: {"tokenize_chinese_chars": False}}, {}),
    "plain class": ({TOKENIZER: {"tokenizer_class": "PreTrainedTokenizerFast", "do_lower_case": False}}, {}),
    "special tokens split": (
        {TOKENIZER: {"split_special_tokens": True}},
        dict.fromkeys(["libtorch", "onnxruntime"], "split_special_tokens"),
    ),
    "another special token": ({TOKENIZER: {"cls_token": "[MASK]"}}, {}),
    "cut short": ({ENCODER: {"max_seq_length": 7}}, {}),
    "cut by the tokenizer": ({TOKENIZER: {"model_max_length": 9}}, {}),
    "cut on the left": ({TOKENIZER: {"truncation_side": "left", "model_max_length": 9}}, {}),
    "no limit but the positions": ({TOKENIZER: {"model_max_length": None}}, {}),
    "lower-cased by the module": ({TOKENIZER: {"do_lower_case": False}, ENCODER: {"do_lower_case": True}}, {}),
    **{mode: ({POOLING: {"pooling_mode": mode}}, {}) for mode in ("cls", "max", "lasttoken", "weightedmean")},
    "two poolings": ({POOLING: {"pooling_mode": ["cls", "mean_sqrt_len_tokens"]}}, {}),
    "legacy first token alone": ({POOLING: LEGACY | {"pooling_mode_cls_token": True}}, {}),
    "legacy with no mode": ({POOLING: LEGACY | {"pooling_mode_mean_tokens": False}}, {}),
    "prompt": ({OPTIONS: PROMPT}, {}),
    "prompt not pooled": ({OPTIONS: PROMPT, POOLING: {"include_prompt": False}}, {}),
    "fewer dimensions": ({OPTIONS: {"truncate_dim": 5}}, {}),
    "no modules": (dict.fromkeys(["modules.json", OPTIONS]), {}),
    "infinity": ({"config.json": {"time_step_limit": [0.0, float("inf")]}}, {}),
    "trust alone": ({ENCODER: {"model_kwargs": {"trust_remote_code": True}}}, {}),
    **{
        key: ({ENCODER: patch}, dict.fromkeys(IMITATIONS, key))
        for key, patch in {
            "model_kwargs": {"model_kwargs": {"attn_implementation": "eager"}},
            "config_kwargs": {"config_kwargs": {"hidden_act": "relu"}},
            "processor_kwargs": {"processor_kwargs": {"do_lower_case": False}},
            "tokenizer_args": {"tokenizer_args": {"model_max_length": 6}},
        }.items()
    },
    "modality_config": (
        {
            ENCODER: {"modality_config": POOLER, "module_output_name": "sentence_embedding"},
            "modules.json": [{"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"}],
        },
        dict.fromkeys(IMITATIONS, "module_output_name"),
    ),
}
CROSS_ENCODERS = {
    "as saved": ({}, {}),
    "logits": ({OPTIONS: {"activation_fn": "torch.nn.modules.linear.Identity"}}, {}),
    "tanh": ({OPTIONS: {"activation_fn": "torch.nn.modules.activation.Tanh"}}, dict.fromkeys(IMITATIONS, "Tanh")),
    "cut short": ({ENCODER: {"max_seq_length": 12}}, {}),
    "no segments": ({TOKENIZER: {"model_input_names": ["input_ids", "attention_mask"]}}, {}),
    "prompt": ({OPTIONS: PROMPT}, dict.fromkeys(IMITATIONS, "default_prompt_name")),
}


@pytest.fixture(scope="module")
def workers():
    programs = {name: BUILD / f"libexec/wisdom-bench/wisdom-worker-{name}" for name in ("libtorch", "onnxruntime")}
    with ExitStack() as stack:
        yield {name: stack.enter_context(PythonWorker(name, program=programs.get(name))) for name in WEIGHTS + GRAPHS}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """By kind, a folder with its weights and their graph."""
    folders = {
        make: make(tmp_path_factory.mktemp("saved")) for make in (tiny_models.embedder, tiny_models.cross_encoder)
    }
    for folder in folders.values():
        tiny_models.export(folder, folder / "model.onnx")
    return folders


def staged(folder, tmp_path, patches=None):
    copy = shutil.copytree(folder, tmp_path / "model")
    apply_patches(copy, patches)
    return copy


def reference(folder, library_class=SentenceTransformer):
    """For each input, its ids and its numbers."""
    model = library_class(str(folder), model_kwargs={"dtype": torch.float32})
    prompt = model.prompts.get(model.default_prompt_name)
    inputs, call = (PAIRS, model.predict) if library_class is CrossEncoder else (TEXTS, model.encode)
    return [
        (model.preprocess([one], prompt=prompt)["input_ids"].flatten().tolist(), call([one])[0].reshape(-1).tolist())
        for one in inputs
    ]


def answers_of(workers, backend, folder, pairs=False, batch=2, **settings):
    weights, paths = ("model.onnx", {"graph_format": "onnx"}) if backend in GRAPHS else ("model.safetensors", {})
    workers[backend].load(folder, weights, paths=paths, **settings, **({"pairs": "pairs.tsv"} if pairs else {}))
    return workers[backend].infer([{"text": one, "pair": other} for one, other in PAIRS] if pairs else TEXTS, batch)


def check(workers, folder, expected, backends, refusals=None, **options):
    for backend in backends:
        if backend in (refusals or {}):
            with pytest.raises(Refused, match=f"(?s)^unsupported.*{refusals[backend]}"):
                answers_of(workers, backend, folder, **options)
            continue
        for answer, (ids, values) in zip(answers_of(workers, backend, folder, **options), expected, strict=True):
            assert answer["token_ids"] == ids, backend
            assert answer.get("vector", answer.get("scores")) == pytest.approx(values, abs=2e-4), backend


@pytest.mark.parametrize("name", EMBEDDERS)
def test_an_embedding_is_the_librarys(workers, saved, tmp_path, name):
    patches, refusals = EMBEDDERS[name]
    folder = staged(saved[tiny_models.embedder], tmp_path, patches)
    check(workers, folder, reference(folder), WEIGHTS + GRAPHS, refusals)


@pytest.mark.parametrize("name", CROSS_ENCODERS)
def test_a_cross_encoders_score_is_the_librarys(workers, saved, tmp_path, name):
    patches, refusals = CROSS_ENCODERS[name]
    folder = staged(saved[tiny_models.cross_encoder], tmp_path, patches)
    check(workers, folder, reference(folder, CrossEncoder), WEIGHTS + GRAPHS, refusals, pairs=True)


@pytest.mark.parametrize("last", ["Normalize", "LayerNorm"])
def test_modules_after_the_pooling_are_run_or_named(workers, saved, tmp_path, last):
    folder = staged(saved[tiny_models.embedder], tmp_path)
    ending = modules.Normalize() if last == "Normalize" else modules.LayerNorm(6)
    SentenceTransformer(modules=[*SentenceTransformer(str(folder)), modules.Dense(16, 6), ending]).save(str(folder))
    refusals = dict.fromkeys(IMITATIONS, last) if last == "LayerNorm" else {}
    check(workers, folder, reference(folder), WEIGHTS + GRAPHS, refusals)


def test_a_cross_encoder_whose_head_is_modules_is_no_embedding(workers, saved, tmp_path):
    folder = staged(saved[tiny_models.embedder], tmp_path)
    head = modules.Dense(16, 1, module_output_name="scores")
    CrossEncoder(modules=[*SentenceTransformer(str(folder)), head]).save(str(folder))
    refusals = dict.fromkeys(IMITATIONS, "made of modules")
    check(workers, folder, reference(folder, CrossEncoder), WEIGHTS + GRAPHS, refusals, pairs=True)
    check(workers, folder, [], WEIGHTS + GRAPHS, refusals | {"sentence-transformers": "takes pairs"})


def test_a_causal_model_without_modules_gives_its_last_token(workers, tmp_path):
    folder = tiny_models.llama(tmp_path)
    apply_patches(folder, {"chat_template.jinja": None})
    check(workers, folder, reference(folder), WEIGHTS, task="embedding")


@pytest.mark.parametrize(("dtype", "name"), [(torch.bfloat16, "bf16"), (torch.float16, "fp16")])
@pytest.mark.parametrize("declared", [True, False])
def test_a_stored_type_is_converted_or_kept_as_asked(workers, saved, tmp_path, dtype, name, declared):
    folder = staged(saved[tiny_models.embedder], tmp_path)
    transformers.AutoModel.from_pretrained(folder, dtype=dtype).save_pretrained(folder)
    apply_patches(folder, {} if declared else {"config.json": {"dtype": None}})
    check(workers, folder, reference(folder), WEIGHTS)
    library = SentenceTransformer(str(folder))
    assert library.dtype == dtype
    for backend in WEIGHTS:
        assert workers[backend].load(folder)["stored_precision"] == name
        assert workers[backend].load(folder, precision="stored")["precision"] == name
        assert workers[backend].infer(TEXTS[:1])[0]["vector"] == pytest.approx(
            library.encode(TEXTS[0]).tolist(), abs=0.1
        )


@pytest.mark.parametrize(
    "signature",
    [
        {"length": 48},
        {"dtype": torch.int32},
        {"inputs": ["attention_mask", "input_ids"]},
        {"inputs": ["input_ids", "attention_mask", "position_ids"]},
        {"outputs": ["pooler_output", "last_hidden_state"]},
        {"outputs": ["token_embeddings", "sentence_embedding"]},
        {"outputs": ["sentence_embedding"]},
        {"outputs": ["embeddings"]},
    ],
    ids=str,
)
def test_a_graph_is_fed_and_read_by_its_signature(workers, saved, tmp_path, signature):
    folder = staged(saved[tiny_models.embedder], tmp_path)
    tiny_models.export(folder, folder / "model.onnx", **signature)
    expected = reference(folder)
    if {"sentence_embedding", "embeddings"} & {*signature.get("outputs", [])}:
        inside = [SentenceTransformer(str(folder))[0], modules.Pooling(16, "cls"), modules.Normalize()]
        vectors = SentenceTransformer(modules=inside).encode(TEXTS).tolist()
        expected = [(ids, vector) for (ids, _), vector in zip(expected, vectors, strict=True)]
    check(workers, folder, expected, GRAPHS)


def test_an_id_beyond_the_embedding_table_is_never_answered(workers, saved, tmp_path):
    folder = staged(saved[tiny_models.embedder], tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["<new>"])
    tokenizer.save_pretrained(folder)
    for backend in WEIGHTS + GRAPHS:
        with pytest.raises(Refused, match="embedding table"):
            answers_of(workers, backend, folder)


def test_a_pair_for_a_model_with_one_segment_is_refused_by_that_cause(workers, tmp_path):
    folder = tiny_models.bert(tmp_path, transformers.BertForSequenceClassification, type_vocab_size=1)
    tiny_models.export(folder, folder / "model.onnx")
    with pytest.raises((IndexError, RuntimeError)):
        reference(folder, CrossEncoder)
    check(workers, folder, [], WEIGHTS + GRAPHS, dict.fromkeys(WEIGHTS + GRAPHS, "type_vocab_size"), pairs=True)
