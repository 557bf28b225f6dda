"""Real vocabularies on lines of any length. Only the ids count here, so any model behind them is tiny."""

import random
import shutil
import unicodedata

import pytest
import transformers
from conftest import download_files
from worker_client import worker_answers

NAMES = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-multilingual-cased",
]
FAMILIES = [
    ("FacebookAI/roberta-base", ["tokenizer.json"]),
    ("FacebookAI/roberta-base", ["vocab.json", "merges.txt"]),
    ("FacebookAI/xlm-roberta-base", ["tokenizer.json"]),
    ("sentence-transformers/all-mpnet-base-v2", ["tokenizer.json"]),
    ("sentence-transformers/all-mpnet-base-v2", ["vocab.txt"]),
    ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", ["tokenizer.json"]),
    ("cross-encoder/ms-marco-MiniLM-L6-v2", ["tokenizer.json"]),
    ("dslim/bert-base-NER", ["vocab.txt"]),
    ("distilbert/distilgpt2", ["tokenizer.json"]),
    ("HuggingFaceTB/SmolLM2-135M-Instruct", ["tokenizer.json"]),
    ("answerdotai/ModernBERT-base", ["tokenizer.json"]),
    ("distilbert/distilgpt2", ["vocab.json", "merges.txt"]),
]
SETTINGS = ["config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"]
AWKWARD = [
    *[" ", "  ", "   ", "\t", "\n", "\r\n", "\xa0", "\u3000", "\u200b", "\u200d", "\x85", "\x1c", "\ufeff", "▁"],
    *["👩\u200d👩\u200d👧", "🇵🇱", "👍🏽", "☃\ufe0f", "\U0001fad6", "\u0301", "\u0323\u0302", "ｶﾞ", "ﬁ", "½", "ﷺ", "Ａ"],
    *["<s>", "</s>", "<mask>", "<unk>", "<pad>", "[MASK]", "[SEP]", "[UNK]", "<|endoftext|>", "<mas"],
    *["'s", "'S", "'ll", "'", "tea", "Kettle", "e", "İ", "ΟΣ", "1", "2024", "٣", ".", "-", "水", "주", "\u1112\u1161"],
]


def awkward_lines():
    """Runs of one character are where splits tie."""
    choose = random.Random(0).choices
    runs = [f"x {letter * count}" for letter in ".-!01awzㅋ哈" for count in range(2, 30)]
    return runs + ["a" * (index % 2) + "".join(choose(AWKWARD, k=8)) + "z" for index in range(1000)]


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


@pytest.mark.parametrize(
    ("name", "files"), FAMILIES, ids=lambda value: "+".join(value) if isinstance(value, list) else value
)
def test_the_task_tokenize_gives_the_ids_of_transformers(name, files, lines, worker_program, tmp_path):
    folder = download_files(name, files, optional=SETTINGS)
    for file in files + [file for file in SETTINGS if (folder / file).exists()]:
        shutil.copy(folder / file, tmp_path)
    texts = lines(1000, longest=1000)
    texts += [unicodedata.normalize("NFD", text) for text in texts[:200]] + [" ".join(texts[:200])] + awkward_lines()

    expected = transformers.AutoTokenizer.from_pretrained(tmp_path)(texts, truncation=True).input_ids
    answers = worker_answers(worker_program, tmp_path, texts, batch=50, settings={"task": "tokenize"})
    for text, answer, ids in zip(texts, answers, expected, strict=True):
        assert answer["token_ids"] == ids, ascii(text)
