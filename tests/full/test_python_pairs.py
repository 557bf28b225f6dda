"""Pairs and token classification on the Python back ends, against plain transformers."""

import itertools
import json

import pytest
import torch
import transformers
from python_worker import BRIEF, FIXTURES, INPUTS, PythonWorker, Refused
from records import read_cases
from transformers import AutoModelForSequenceClassification, AutoModelForTokenClassification, AutoTokenizer

TOKEN_INPUTS = ["input_ids", "attention_mask", "token_type_ids"]
TEXTS = [text for text in INPUTS["texts"] if text.strip()][:6]
PAIRS = [*itertools.pairwise(TEXTS), (TEXTS[0], " ".join(TEXTS * 20))]


def as_inputs(pairs):
    return [{"text": text, "pair": pair} for text, pair in pairs]


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    """A token classifier of random weights, also as a graph."""
    folder = tmp_path_factory.mktemp("tagger")
    tokenizer = AutoTokenizer.from_pretrained(FIXTURES / "bert-classifier", model_max_length=48)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    labels = dict(enumerate(["O", "B-PER", "I-PER"]))
    config = transformers.BertConfig(vocab_size=len(tokenizer), id2label=labels, initializer_range=0.5, **sizes)
    torch.manual_seed(0)
    transformers.BertForTokenClassification(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)

    class Logits(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = AutoModelForTokenClassification.from_pretrained(folder, attn_implementation="eager")

        def forward(self, *inputs):
            return self.model(**dict(zip(TOKEN_INPUTS, inputs, strict=True)))[0]

    example = torch.ones(2, 5, dtype=torch.long), torch.ones(2, 5, dtype=torch.long).tril(3), torch.zeros(2, 5).long()
    axes = {name: {0: "batch", 1: "length"} for name in TOKEN_INPUTS}
    torch.onnx.export(
        Logits(), example, folder / "model.onnx", input_names=TOKEN_INPUTS, dynamic_axes=axes, dynamo=False
    )
    return folder


def check_tags(worker, folder):
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForTokenClassification.from_pretrained(folder)
    for inputs, sent in [([(text,) for text in TEXTS], TEXTS), (PAIRS, as_inputs(PAIRS))]:
        for texts, answer in zip(inputs, worker.infer(sent, batch=4), strict=True):
            encoded = tokenizer(*texts, truncation=True, return_tensors="pt")
            scores, best = model(**encoded).logits[0].softmax(-1).max(-1)
            assert answer["token_ids"] == encoded.input_ids[0].tolist()
            assert answer["token_labels"] == [model.config.id2label[index] for index in best.tolist()]
            assert answer["token_scores"] == pytest.approx(scores.tolist(), abs=1e-4)
            assert answer["cut_tokens"] == len(tokenizer(*texts).input_ids) - len(answer["token_ids"])
    assert answer["cut_tokens"] > 0


@pytest.mark.filterwarnings("ignore")
def test_each_token_of_a_text_or_pair_gets_the_label_that_transformers_gives_it(transformers_worker, tagger):
    assert transformers_worker.load(tagger)["task"] == "token-classification"
    check_tags(transformers_worker, tagger)
    with PythonWorker("openvino") as worker:
        for mode in ({}, {"requests": 2}):
            assert worker.load(tagger, "model.onnx", **mode)["task"] == "token-classification"
            check_tags(worker, tagger)


def test_a_cross_encoder_scores_pairs_as_transformers_does(transformers_worker, download, lines):
    folder = download("cross-encoder/ms-marco-MiniLM-L6-v2")
    texts = lines(24, longest=200)
    pairs = [*zip(texts[::2], texts[1::2], strict=True), ("Where is Berlin?", "Berlin is the capital of Germany.")]
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForSequenceClassification.from_pretrained(folder)
    transformers_worker.load(folder, pairs="pairs.tsv")
    for pair, answer in zip(pairs, transformers_worker.infer(as_inputs(pairs), batch=5), strict=True):
        encoded = tokenizer(*pair, return_tensors="pt")
        assert answer["token_ids"] == encoded.input_ids[0].tolist()
        assert answer["scores"] == pytest.approx(model(**encoded).logits[0].sigmoid().tolist(), rel=1e-3)


def test_a_restored_tokenizer_alone_takes_pairs(transformers_worker, tagger):
    transformers_worker.load(tagger, pairs="pairs.tsv", task="tokenize", tokenizer_restore="pickle")
    found = [answer["token_ids"] for answer in transformers_worker.infer(as_inputs(PAIRS), batch=4)]
    assert found == AutoTokenizer.from_pretrained(tagger)(PAIRS, truncation=True).input_ids


def test_a_head_or_a_task_that_would_mean_something_else_is_refused(transformers_worker, tagger):
    with pytest.raises(Refused, match=r"unsupported: .*BertForTokenClassification is not for classification"):
        transformers_worker.load(tagger, task="classification")
    with pytest.raises(Refused, match=r"unsupported: .*is not for token-classification"):
        transformers_worker.load(FIXTURES / "bert-classifier", task="token-classification")
    with pytest.raises(Refused, match=r"unsupported: the task fill-mask takes no pairs"):
        transformers_worker.load(FIXTURES / "bert-mlm", text_pair=["b"])


def test_a_script_gets_pairs_once_it_says_that_it_takes_them(bench, tmp_path):
    code = "def infer(model, tokenizer, texts): return [[(a, 0.5), ('O', 1), (b, 0.75), (b, 1)] for a, b in texts]\n"
    words = ["--script", "mine.py", "--text", "tea", "--text-pair", "milk", *BRIEF]
    (tmp_path / "mine.py").write_text(code)
    bench(*words, code=3)
    assert "PAIRS = True" in json.dumps(read_cases(tmp_path / "out")[0]["failure"])

    (tmp_path / "mine.py").write_text(f"PAIRS = True\n{code}")
    shown = bench(*words)
    (sentence,) = read_cases(tmp_path / "out")[0]["sentences"]
    assert sentence["pair"] == "milk"
    assert sentence["output"] == {"token_labels": ["tea", "O", "milk", "milk"], "token_scores": [0.5, 1, 0.75, 1]}
    assert "tea | milk" in shown
    assert "2 milk, 1 tea" in shown
