"""Real vocabularies on lines of any length. The model behind them is tiny, since only the ids count here."""

import shutil
import unicodedata

import pytest
import transformers
from worker_client import worker_answers

NAMES = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-multilingual-cased",
]


@pytest.mark.parametrize("vocabulary", ["tokenizer.json", "vocab.txt"])
@pytest.mark.parametrize("name", NAMES)
def test_token_ids_are_those_of_transformers(name, vocabulary, download, lines, worker_program, tmp_path):
    texts = lines(5000, longest=1000)
    texts += [unicodedata.normalize("NFD", text) for text in texts[:500]] + [" ".join(texts[:200])]
    folder = download(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(tmp_path)
    if (folder / vocabulary).exists():
        shutil.copy(folder / "tokenizer_config.json", tmp_path)
        shutil.copy(folder / vocabulary, tmp_path)
    else:
        tokenizer.save_pretrained(tmp_path)
    assert (tmp_path / vocabulary).exists()

    answers = worker_answers(worker_program, tmp_path, texts, batch=50)
    for text, answer, ids in zip(texts, answers, tokenizer(texts, truncation=True).input_ids, strict=True):
        assert answer["token_ids"] == ids, text
