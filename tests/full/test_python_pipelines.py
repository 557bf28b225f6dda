"""Images, audio, questions, zero-shot labels, chats and adapters, against plain uses of the libraries."""

import numpy as np
import peft
import pytest
import soundfile
import soxr
import tiny_models
import torch
import transformers
from PIL import Image
from python_worker import Refused

TEXT = "the ferry left before the rain came"
NLI = {"id2label": dict(enumerate(["contradiction", "neutral", "entailment"]))}
NLI["label2id"] = {label: index for index, label in NLI["id2label"].items()}


def picture(path, size=(40, 30), mode="RGB", **options):
    pixels = np.random.default_rng(sum(size)).integers(0, 256, (size[1], size[0], 3), np.uint8)
    Image.fromarray(pixels).convert(mode).save(path, **options)
    return {"text": path.name, "path": str(path)}


def sound(path, seconds=1.0, rate=16000, channels=1, level=0.3):
    samples = np.random.default_rng(rate).uniform(-level, level, (int(seconds * rate), channels))
    soundfile.write(path, samples, rate)
    return {"text": path.name, "path": str(path)}


def pictures(folder):
    turned = Image.Exif()
    turned[0x0112] = 6
    return [
        picture(folder / "plain.png"),
        picture(folder / "grey.png", (31, 64), "L"),
        picture(folder / "print.jpg", (50, 50), "CMYK"),
        picture(folder / "phone.jpg", (64, 20), exif=turned),
    ]


@pytest.mark.parametrize("batch", [1, 2])
def test_images_get_the_pipelines_labels(transformers_worker, tmp_path, batch):
    folder, inputs = tiny_models.vit(tmp_path / "model"), pictures(tmp_path)
    assert transformers_worker.load(folder)["takes"] == "image"
    classify = transformers.pipeline("image-classification", folder)
    for entry, answer in zip(inputs, transformers_worker.infer(inputs, batch), strict=True):
        expected = classify(entry["path"])
        assert answer["labels"] == [one["label"] for one in expected]
        assert answer["scores"] == pytest.approx([one["score"] for one in expected], abs=1e-5)
    (samples,) = transformers_worker.sent("samples")
    parts = [samples["parts_ns"][name] for name in ("tokenize", "forward", "decode")]
    assert min(map(min, parts)) > 0
    assert list(map(sum, zip(*parts, strict=True))) == samples["samples_ns"]


def test_a_classifiers_embedding_uses_no_pooler_that_it_lacks(transformers_worker, tmp_path):
    folder, inputs = tiny_models.vit(tmp_path / "model"), pictures(tmp_path)
    transformers_worker.load(folder, task="image-embedding")
    extract = transformers.pipeline("image-feature-extraction", folder)
    for entry, answer in zip(inputs, transformers_worker.infer(inputs, 2), strict=True):
        assert answer["vector"] == pytest.approx(extract(entry["path"])[0][0], abs=1e-4)


def test_grey_in_16_bits_is_the_same_picture_as_in_8(transformers_worker, tmp_path):
    transformers_worker.load(tiny_models.vit(tmp_path / "model"))
    narrow, wide = picture(tmp_path / "8.png", mode="L"), tmp_path / "16.png"
    Image.fromarray(np.asarray(Image.open(narrow["path"])).astype(np.uint16) * 257).save(wide)
    first, second = transformers_worker.infer([narrow, {"text": wide.name, "path": str(wide)}])
    assert first["scores"] == second["scores"]
    with pytest.raises(Refused, match=r"takes images.*\n.*image-embedding"):
        transformers_worker.load(tmp_path / "model", task="embedding")


def test_a_cut_or_huge_image_is_refused_by_name(transformers_worker, tmp_path):
    transformers_worker.load(tiny_models.vit(tmp_path / "model"))
    for name in ("cut.png", "cut.jpg"):
        entry = picture(tmp_path / name, (200, 200))
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:5000])
        with pytest.raises(Refused, match=f"{name}\n.*no whole image"):
            transformers_worker.infer([entry])
    Image.new("1", (8000, 7000)).save(tmp_path / "huge.png")
    with pytest.raises(Refused, match="limit of 50,000,000 pixels"):
        transformers_worker.infer([{"text": "huge.png", "path": str(tmp_path / "huge.png")}])


@pytest.mark.parametrize(("name", "rate", "channels"), [("a.wav", 16000, 1), ("b.flac", 44100, 2), ("c.mp3", 8000, 1)])
def test_audio_of_any_rate_gets_the_pipelines_words(transformers_worker, tmp_path, name, rate, channels):
    folder, entry = tiny_models.wav2vec2(tmp_path / "model"), sound(tmp_path / name, 1.5, rate, channels)
    transformers_worker.load(folder)
    (answer,) = transformers_worker.infer([entry])
    samples = soundfile.read(entry["path"], dtype="float32", always_2d=True)[0].mean(1)
    expected = transformers.pipeline("automatic-speech-recognition", folder)(soxr.resample(samples, rate, 16000))
    assert answer["text"] == expected["text"] != ""
    assert answer["audio_ns"] == 1_500_000_000
    assert not answer["warning"]


def test_silent_cut_and_endless_audio_are_told(transformers_worker, tmp_path):
    transformers_worker.load(tiny_models.wav2vec2(tmp_path / "model"))
    assert "Silent" in transformers_worker.infer([sound(tmp_path / "quiet.wav", level=0)])[0]["warning"]
    for name in ("cut.wav", "cut.mp3"):
        entry = sound(tmp_path / name, 4)
        whole = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(whole[: len(whole) // 2])
        assert "cut off" in transformers_worker.infer([entry])[0]["warning"]
    with pytest.raises(Refused, match="60 minutes are over the limit of 5"):
        transformers_worker.infer([sound(tmp_path / "hour.flac", 3600, 100)])
    with pytest.raises(Refused, match="--beam means nothing"):
        transformers_worker.load(tmp_path / "model", beam=2)


def test_an_answer_is_the_best_span_of_the_passage(transformers_worker, tmp_path):
    folder = tiny_models.bert(tmp_path, transformers.BertForQuestionAnswering)
    model, tokenizer = transformers.AutoModelForQuestionAnswering.from_pretrained(folder), tiny_models.tokenizer()
    pairs = [("when did the ferry leave ?", TEXT), ("rain ?", "b c d e f g h i j"), ("the cafe ?", "yes no")]
    transformers_worker.load(folder)
    answers = transformers_worker.infer([{"text": one, "pair": other} for one, other in pairs], 3)
    for (question, passage), answer in zip(pairs, answers, strict=True):
        output, words = model(**tokenizer(question, passage, return_tensors="pt")), passage.split()
        starts, ends = (logits[0, -len(words) - 1 : -1] for logits in (output.start_logits, output.end_logits))
        spans = [(first, last) for last in range(len(words)) for first in range(last + 1)]
        first, last = max(spans, key=lambda span: starts[span[0]] + ends[span[1]])
        assert answer["text"] == " ".join(words[first : last + 1])
    (long,) = transformers_worker.infer([{"text": "rain ?", "pair": f"{TEXT} " * 30}])
    assert "windows" in long["note"]
    with pytest.raises(Refused, match="--pairs"):
        transformers_worker.infer([TEXT])


def test_candidates_for_a_classifier_are_zero_shot_labels(transformers_worker, tmp_path):
    folder, labels = (
        tiny_models.bert(tmp_path / "nli", transformers.BertForSequenceClassification, **NLI),
        ["rain", "ferry", "cafe"],
    )
    assert transformers_worker.load(folder, candidates=labels)["task"] == "zero-shot-classification"
    answer = transformers_worker.infer([{"text": TEXT, "reference": "cafe"}, "yes"], 2)[0]
    expected = transformers.pipeline("zero-shot-classification", folder)(TEXT, labels)
    assert answer["labels"] == expected["labels"]
    assert answer["scores"] == pytest.approx(expected["scores"], abs=1e-5)
    assert answer["reference_rank"] == expected["labels"].index("cafe") + 1
    with pytest.raises(Refused, match="entailment"):
        transformers_worker.load(
            tiny_models.bert(tmp_path / "mood", transformers.BertForSequenceClassification), candidates=labels
        )


def test_a_chat_is_the_templates_tokens(transformers_worker, tmp_path):
    folder = tiny_models.llama(tmp_path)
    assert transformers_worker.load(folder)["chat_template"] == "unused"
    assert transformers_worker.load(folder, chat=True, max_new_tokens=4)["chat_template"] == "applied"
    turns = [
        {"role": role, "content": text} for role, text in [("user", "rain ?"), ("assistant", "no"), ("user", TEXT)]
    ]
    model, tokenizer = (
        transformers.AutoModelForCausalLM.from_pretrained(folder),
        transformers.AutoTokenizer.from_pretrained(folder),
    )
    for entry, messages in [({"text": "rain ?"}, turns[:1]), ({"text": "rain ?", "messages": turns}, turns)]:
        prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
        written = model.generate(**prompt, max_new_tokens=4, do_sample=False)[0, prompt["input_ids"].shape[1] :]
        (answer,) = transformers_worker.infer([entry])
        assert answer["token_ids"] == prompt["input_ids"][0].tolist()
        assert answer["text"] == tokenizer.decode(written, skip_special_tokens=True)
    (exact,) = transformers_worker.infer([{"text": TEXT, "tokens": 20}])
    assert len(exact["token_ids"]) == 20
    assert tokenizer.convert_ids_to_tokens(exact["token_ids"][-2:]) == ["assistant", ":"]


def test_a_decoder_that_embeds_keeps_no_keys_and_values(transformers_worker, tmp_path):
    folder = tiny_models.llama(tmp_path)
    (folder / "own.py").write_text(
        "import transformers\n"
        "class Model(transformers.LlamaModel):\n"
        "    def forward(self, **inputs):\n"
        "        output = super().forward(**inputs)\n"
        "        assert output.past_key_values is None\n"
        "        return output\n"
    )
    config = transformers.AutoConfig.from_pretrained(folder, use_cache=True)
    config.auto_map = {"AutoModel": "own.Model"}
    config.save_pretrained(folder)
    transformers_worker.load(folder, task="embedding", trust_remote_code=True)
    assert len(transformers_worker.infer([TEXT])[0]["vector"]) == 16


@pytest.mark.parametrize("base_class", [transformers.BertForSequenceClassification, transformers.BertModel])
@pytest.mark.parametrize("beside", [True, False])
def test_an_adapter_gives_pefts_answer(transformers_worker, tmp_path, base_class, beside):
    base = tiny_models.bert(tmp_path / "base", base_class)
    labels = 2 if base_class is transformers.BertForSequenceClassification else 3
    model = transformers.AutoModelForSequenceClassification.from_pretrained(base, num_labels=labels)
    tuned = peft.get_peft_model(model, peft.LoraConfig(task_type="SEQ_CLS", init_lora_weights=False)).eval()
    torch.nn.init.normal_(tuned.base_model.model.classifier.modules_to_save.default.weight, std=0.3)
    adapter = base if beside else tmp_path / "adapter"
    tuned.save_pretrained(adapter)
    expected = tuned(**tiny_models.tokenizer()(TEXT, return_tensors="pt")).logits.softmax(-1)[0].tolist()
    assert transformers_worker.load(base, paths={"adapter_folder": adapter})["corrections"]
    assert transformers_worker.infer([TEXT])[0]["scores"] == pytest.approx(sorted(expected, reverse=True), abs=1e-5)
