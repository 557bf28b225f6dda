"""Real models' answers against the Python libraries'. `pytest -rP` shows the largest differences."""

import json
import os
import subprocess

import numpy
import pytest
import reference_answers as reference
import torch
from commands import BRIEF, case_in, run
from sentence_transformers import SentenceTransformer
from transformers import (
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
)
from worker_client import worker_answers

pytestmark = pytest.mark.external

TOLERANCE = 1e-4
# Where one label takes nearly all the probability, wrong logits would still meet the absolute bound.
RELATIVE_TOLERANCE = 1e-3
SMALLEST_SCORE = 1e-30  # Not far below it, float32 loses digits.
MULTILINGUAL = "google-bert/bert-base-multilingual-cased"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODERNBERT = "answerdotai/ModernBERT-base"
CANDIDATES = [
    "time is money",
    "less is more",
    "no such file",
    "Ende gut",
    "c'est tout",
    "산 넘어 산",
    "一石二鳥",
    "ошибка",
]


@pytest.fixture(scope="module")
def texts(lines):
    """Most are short, since each token costs the same. The last is longer than any of the models takes."""
    return [*lines(950, longest=24), *lines(50, longest=1000), " ".join(lines(100, longest=1000))]


def paired_numbers(answer, expected):
    key = next(key for key in ("vector", "token_scores", "scores") if key in expected)
    pairs = list(zip(answer[key], expected[key], strict=True))
    if key == "scores":
        # Labels that all but tie may change places, and with the last label, one that isn't listed.
        by_label = dict(zip(expected["labels"], expected["scores"], strict=True))
        unlisted = expected["scores"][-1] if len(by_label) == reference.MOST_LABELS else float("inf")
        pairs += zip(answer["scores"], (by_label.get(label, unlisted) for label in answer["labels"]), strict=True)
    return pairs


def check(texts, answers, expected):
    absolute = relative = 0
    for text, answer, wanted in zip(texts, answers, expected, strict=True):
        assert answer["token_ids"] == wanted["token_ids"], text
        assert answer.get("token_labels") == wanted.get("token_labels"), text
        for ours, theirs in paired_numbers(answer, wanted):
            assert abs(ours - theirs) <= TOLERANCE, text
            absolute = max(absolute, abs(ours - theirs))
        for ours, theirs in zip(answer.get("scores", []), wanted.get("scores", []), strict=True):
            relative = max(relative, abs(ours - theirs) / max(theirs, SMALLEST_SCORE))
            assert relative <= RELATIVE_TOLERANCE, text
    print(f"largest difference in {len(texts)} answers: {absolute:.1e}; relative to a score: {relative:.1e}")


def check_worker(program, folder, texts, expected, **options):
    """All in batches, where the weights are read less often, and some alone."""
    check(texts, worker_answers(program, folder, texts, batch=25, **options), expected)
    check(texts[::50], worker_answers(program, folder, texts[::50], **options), expected[::50])
    plain = worker_answers(program, folder, texts[::50], batch=4, settings={"optimize": "none"}, **options)
    check(texts[::50], plain, expected[::50])


def test_embeddings_are_those_of_sentence_transformers(download, texts, worker_program):
    folder = download("sentence-transformers/all-MiniLM-L6-v2")
    expected = reference.embedding(SentenceTransformer(str(folder), device="cpu"), texts)
    check_worker(worker_program, folder, texts, expected)


def test_classes_are_those_of_transformers(download, texts, worker_program):
    folder = download("distilbert/distilbert-base-uncased-finetuned-sst-2-english")
    model, tokenizer = AutoModelForSequenceClassification.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    check_worker(worker_program, folder, texts, reference.classification(model, tokenizer, texts))


def test_masks_are_filled_as_by_transformers(download, texts, worker_program):
    folder = download("google-bert/bert-base-uncased")
    masked = [text.replace(" ", " [MASK] ", 1) if index % 3 else text for index, text in enumerate(texts)]
    model, tokenizer = AutoModelForMaskedLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    check_worker(worker_program, folder, masked, reference.fill_mask(model, tokenizer, masked))


def test_a_language_model_ranks_candidates_by_the_logits_of_transformers(download, texts, worker_program):
    folder = download(MULTILINGUAL)
    model, tokenizer = AutoModelForMaskedLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    expected = reference.reverse_dictionary(model, tokenizer, texts, CANDIDATES)
    check_worker(worker_program, folder, texts, expected, candidates=CANDIDATES)


def test_a_lightning_checkpoint_ranks_candidates_with_its_own_k(download, texts, worker_program, tmp_path):
    folder, checkpoint, k, some = download(MULTILINGUAL), tmp_path / "model.ckpt", 11, texts[::25]
    model, tokenizer = AutoModelForMaskedLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    try:
        reference.ReverseDictionary(model, k).save(checkpoint)
        answers = worker_answers(worker_program, folder, some, batch=8, weights=checkpoint, candidates=CANDIDATES)
    finally:
        checkpoint.unlink(missing_ok=True)  # pytest keeps its temporary folders, and this is 700 MB.
    check(some, answers, reference.reverse_dictionary(model, tokenizer, some, CANDIDATES, k))


@pytest.mark.parametrize("name", ["FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"])
def test_roberta_and_xlm_r_fill_masks_as_in_transformers(name, download, texts, worker_program):
    folder = download(name)
    masked = [text.replace(" ", " <mask> ", 1) if index % 3 else text for index, text in enumerate(texts[::5])]
    model, tokenizer = AutoModelForMaskedLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    check_worker(worker_program, folder, masked, reference.fill_mask(model, tokenizer, masked))


@pytest.mark.parametrize("name", ["all-mpnet-base-v2", "paraphrase-multilingual-MiniLM-L12-v2"])
def test_mpnet_and_multilingual_embeddings_are_those_of_sentence_transformers(name, download, texts, worker_program):
    folder = download(f"sentence-transformers/{name}")
    expected = reference.embedding(SentenceTransformer(str(folder), device="cpu"), texts[::5])
    check_worker(worker_program, folder, texts[::5], expected)


def test_a_cross_encoder_scores_pairs_as_in_transformers(download, texts, worker_program):
    folder = download("cross-encoder/ms-marco-MiniLM-L6-v2")
    pairs = [(text, texts[-1 - index]) for index, text in enumerate(texts[::5])] + [(texts[-1], texts[-1])]
    model, tokenizer = AutoModelForSequenceClassification.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    check_worker(worker_program, folder, pairs, reference.classification(model, tokenizer, pairs))


def test_names_are_tagged_as_by_transformers(download, texts, worker_program):
    folder, some = download("dslim/bert-base-NER"), ["Maria Curie left Warsaw for the Sorbonne.", *texts[::5]]
    model, tokenizer = AutoModelForTokenClassification.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    expected = reference.token_classification(model, tokenizer, some)
    assert {"B-PER", "B-LOC"} <= set(expected[0]["token_labels"])
    check_worker(worker_program, folder, some, expected)


def test_modernbert_fills_masks_as_in_transformers_beyond_its_window(download, texts, worker_program):
    folder = download(MODERNBERT)
    long = " ".join(texts[:60])
    masked = [f"[MASK] {long}", f"{long} [MASK].", *(text.replace(" ", " [MASK] ", 1) for text in texts[:-1:10])]
    model, tokenizer = AutoModelForMaskedLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    expected = reference.fill_mask(model, tokenizer, masked)
    assert len(expected[0]["token_ids"]) > 2 * model.config.local_attention
    check_worker(worker_program, folder, masked, expected)


def test_smollm_has_the_logits_of_transformers(download, texts, worker_program, tmp_path):
    folder = download(SMOLLM)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    prompts = AutoTokenizer.from_pretrained(folder)(
        ["The bakery on the corner", *texts[:400:100], " ".join(texts[:20])]
    )
    answers = [reference.step_logits(model, ids, steps=3, stride=1) for ids in prompts.input_ids]
    (tmp_path / "logits.json").write_text(
        json.dumps({"folder": str(folder), "answers": answers, "tolerance": TOLERANCE})
    )
    environment = os.environ | {"WISDOM_EXPECTED_LOGITS": str(tmp_path / "logits.json")}
    subprocess.run([worker_program.parents[2] / "tests/engines_test", "[.real]", "-s"], env=environment, check=True)


@pytest.mark.parametrize("name", [SMOLLM, MODERNBERT])
def test_a_model_runs_by_its_name_with_no_python(name, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    run(tmp_path, "--model", name, *BRIEF, "--out", "out")
    case = case_in(tmp_path / "out")
    assert case["settings"]["backend"] == "libtorch"
    assert ("generation_config.json" in [file["name"] for file in case["model"]["files"]]) == (name == SMOLLM)


@pytest.mark.parametrize("name", ["distilbert/distilgpt2", SMOLLM])
def test_a_decoder_writes_the_text_of_transformers(name, download, texts, worker_program):
    folder, some = download(name), ["The bakery on the corner", "", *texts[:-1:50]]
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    some += texts[-1:] if tokenizer.model_max_length <= 1024 else []
    expected = reference.generation(model, tokenizer, some, 16)
    for batch, settings in [(1, {}), (6, {}), (6, {"optimize": "none"})]:
        answers = worker_answers(worker_program, folder, some, batch=batch, settings=settings | {"max-new-tokens": 16})
        assert [{key: answer[key] for key in expected[0]} for answer in answers] == expected


def test_int8_keeps_embeddings_close(download, texts, worker_program):
    folder, some = download("sentence-transformers/all-MiniLM-L6-v2"), texts[::5]
    expected = reference.embedding(SentenceTransformer(str(folder), device="cpu"), some)
    answers = worker_answers(worker_program, folder, some, batch=8, settings={"precision": "int8"})
    cosines = [numpy.dot(ours["vector"], theirs["vector"]) for ours, theirs in zip(answers, expected, strict=True)]
    print(f"cosine to fp32: median {numpy.median(cosines):.4f}, least {min(cosines):.4f}")
    assert 0.98 < min(cosines) < 0.99999
