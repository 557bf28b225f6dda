"""Real models with no flag but --model and their inputs, against plain uses of their libraries."""

import json
import subprocess

import jiwer
import numpy as np
import pytest
import soundfile
import soxr
import torch
import transformers
from commands import case_in
from conftest import ROOT
from PIL import Image
from sentence_transformers import CrossEncoder, SentenceTransformer
from worker_client import flatten

pytestmark = pytest.mark.external

TEXT = "cheap flights to lisbon"
PASSAGE = "The ferry left Porto at nine, and reached Lisbon before the rain came."
SPOKEN = ["The ferry left before the rain came.", "Please move our meeting to Thursday afternoon."]
IMAGES = [ROOT / "docs/report.png", ROOT / "tests/fixtures/graphs/photo.jpg"]
FILES = [word for image in IMAGES for word in ("--files", image)]


@pytest.fixture
def answers(bench, tmp_path):
    def run(model, *flags):
        bench("--model", model, *flags, "--processes", 1, "--repeats", 1, "--out", "out")
        return [flatten({"token_ids": None, **sentence}) for sentence in case_in(tmp_path / "out")["sentences"]]

    return run


def check_ranking(answer, expected):
    assert answer["labels"][: len(expected)] == [one["label"] for one in expected]
    assert answer["scores"][: len(expected)] == pytest.approx([one["score"] for one in expected], abs=1e-4)


@pytest.mark.parametrize("model", ["google/vit-base-patch16-224", "microsoft/resnet-50"])
def test_an_image_gets_the_pipelines_labels(answers, model):
    classify = transformers.pipeline("image-classification", model)
    for image, answer in zip(IMAGES, answers(model, *FILES), strict=True):
        check_ranking(answer, classify(str(image)))


def test_a_model_of_timm_runs_after_setup_alone(answers, bench):
    """This Python has no timm, so the one that setup made must take over."""
    python = json.loads(bench("setup", "--json"))["python"]
    code = """
import sys, timm, PIL.Image
model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
print(model(transform(PIL.Image.open(sys.argv[1]).convert("RGB"))[None]).softmax(1).topk(5).values[0].tolist())
"""
    expected = json.loads(subprocess.check_output([python, "-c", code, IMAGES[0]]))
    assert answers("timm/resnet18.a1_in1k", *FILES)[0]["scores"][:5] == pytest.approx(expected, abs=1e-4)


def test_an_image_gets_the_models_pooled_embedding(answers):
    name = "facebook/dinov2-small"
    pixels = transformers.AutoImageProcessor.from_pretrained(name)(
        Image.open(IMAGES[0]).convert("RGB"), return_tensors="pt"
    )
    expected = transformers.AutoModel.from_pretrained(name)(**pixels).pooler_output[0].tolist()
    assert answers(name, *FILES)[0]["vector"] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("model", "batch"), [("openai/whisper-tiny", 2), ("facebook/wav2vec2-base-960h", 1)])
def test_speech_gets_the_pipelines_words_and_jiwers_rate(answers, tmp_path, model, batch):
    (tmp_path / "clips").mkdir()
    (tmp_path / "said.txt").write_text("\n".join(SPOKEN))
    hear, heard = transformers.pipeline("automatic-speech-recognition", model), []
    for name, text in zip(["clips/1.wav", "clips/2.flac"], SPOKEN, strict=True):
        subprocess.run(["espeak-ng", "-w", tmp_path / "spoken.wav", text], check=True)
        samples, rate = soundfile.read(tmp_path / "spoken.wav", dtype="float32")
        soundfile.write(tmp_path / name, np.stack([samples] * 2, 1), rate)
        heard.append(
            hear(soxr.resample(soundfile.read(tmp_path / name, dtype="float32")[0].mean(1), rate, 16000))["text"]
        )
    given = answers(model, "--files", "clips", "--references", "said.txt", "--batch", batch)
    assert [answer["text"] for answer in given] == heard
    assert case_in(tmp_path / "out")["scores"]["wer"] == pytest.approx(jiwer.wer(SPOKEN, heard))


def test_a_question_gets_the_span_of_the_best_logits(answers):
    name, question = "distilbert/distilbert-base-cased-distilled-squad", "Where did the ferry start?"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    inputs = tokenizer(question, PASSAGE, return_tensors="pt")
    output = transformers.AutoModelForQuestionAnswering.from_pretrained(name)(**inputs)
    expected = tokenizer.decode(inputs["input_ids"][0, output.start_logits.argmax() : output.end_logits.argmax() + 1])
    assert answers(name, "--text", question, "--text-pair", PASSAGE)[0]["text"] == expected


def test_candidates_for_an_entailment_model_are_zero_shot_labels(answers, tmp_path):
    name, labels = "facebook/bart-large-mnli", ["cooking", "travel", "sport"]
    (tmp_path / "labels.txt").write_text("\n".join(labels))
    expected = transformers.pipeline("zero-shot-classification", name)(TEXT, labels)
    (answer,) = answers(name, "--text", TEXT, "--candidates", "labels.txt")
    assert answer["labels"] == expected["labels"]
    assert answer["scores"] == pytest.approx(expected["scores"], abs=1e-4)


def test_a_mask_gets_the_pipelines_token(answers):
    name, text = "answerdotai/ModernBERT-base", "The capital of Portugal is [MASK]."
    expected = transformers.pipeline("fill-mask", name)(text)
    assert answers(name, "--text", text)[0]["scores"][:5] == pytest.approx([one["score"] for one in expected], abs=1e-4)


def test_a_chat_in_the_stored_precision_gets_the_pipelines_reply(answers):
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    write = transformers.pipeline("text-generation", name)
    assert write.dtype == torch.bfloat16
    (expected,) = write([{"role": "user", "content": TEXT}], max_new_tokens=8, do_sample=False)
    (answer,) = answers(name, "--text", TEXT, "--chat", "--max-new-tokens", 8, "--precision", "stored")
    assert answer["text"] == expected["generated_text"][-1]["content"]


def test_an_encoder_decoder_writes_what_generate_does(answers):
    name, text = "google/flan-t5-small", "Translate to German: the ferry left."
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    written = transformers.AutoModelForSeq2SeqLM.from_pretrained(name).generate(
        **tokenizer(text, return_tensors="pt"), max_new_tokens=32
    )
    assert answers(name, "--text", text)[0]["text"] == tokenizer.decode(written[0], skip_special_tokens=True)


def test_sentence_transformers_gives_its_own_vectors_and_scores(answers):
    flags = ["--backend", "sentence-transformers", "--text", TEXT]
    embedder, reranker = "sentence-transformers/all-MiniLM-L6-v2", "cross-encoder/ms-marco-MiniLM-L6-v2"
    assert answers(embedder, *flags)[0]["vector"] == pytest.approx(
        SentenceTransformer(embedder).encode(TEXT).tolist(), abs=1e-5
    )
    expected = CrossEncoder(reranker).predict([(TEXT, PASSAGE)]).tolist()
    assert answers(reranker, *flags, "--text-pair", PASSAGE)[0]["scores"] == pytest.approx(expected, abs=1e-4)
