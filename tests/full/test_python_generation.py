"""Real models' generated text against that of `generate`, called on each input alone."""

from pathlib import Path

import pytest
from huggingface_hub import snapshot_download
from python_worker import Refused
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

pytestmark = pytest.mark.external

TEXTS = ["The house is wonderful.", "When it rains in the morning, we stay at home and"]


def download(name):
    return Path(snapshot_download(name, allow_patterns=["*.json", "model.safetensors"], ignore_patterns=["*/*"]))


def generate(auto_class, folder, texts, **options):
    model, tokenizer = auto_class.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    for text in texts:
        inputs = tokenizer(text, return_tensors="pt")
        skipped = 0 if model.config.is_encoder_decoder else inputs.input_ids.shape[1]
        yield tokenizer.decode(model.generate(**inputs, **options)[0, skipped:], skip_special_tokens=True)


def test_a_decoder_continues_each_text_of_a_batch_as_it_would_alone(transformers_worker):
    folder = download("distilbert/distilgpt2")
    assert transformers_worker.load(folder, max_new_tokens=6)["task"] == "text-generation"
    expected = list(generate(AutoModelForCausalLM, folder, TEXTS, max_new_tokens=6))
    assert [answer["text"] for answer in transformers_worker.infer(TEXTS, batch=2)] == expected
    with pytest.raises(Refused, match=r"(?s)unsupported: .*takes 1 to 1018"):
        transformers_worker.infer([{"text": "tea", "tokens": 1019}])
    with pytest.raises(Refused, match="unsupported: cannot compute GPT2LMHeadModel in int8"):
        transformers_worker.load(folder, precision="int8")


def test_t5_translates_between_the_languages_that_are_named(transformers_worker):
    folder = download("google-t5/t5-small")
    info = transformers_worker.load(folder, source_lang="en", target_lang="de", beam=2, max_new_tokens=12)
    assert info["task"] == "translation"
    prefixed = [f"translate English to German: {text}" for text in TEXTS]
    expected = list(generate(AutoModelForSeq2SeqLM, folder, prefixed, num_beams=2, max_new_tokens=12))
    assert [answer["text"] for answer in transformers_worker.infer(TEXTS, batch=2)] == expected
    assert expected[0] == "Das Haus ist wunderbar."
    with pytest.raises(Refused, match="unsupported: this model translates en to de"):
        transformers_worker.load(folder, source_lang="en", target_lang="ko")
