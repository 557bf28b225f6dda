"""Scores against sacreBLEU on real lines, and what the Python workers say of generation and ranks."""

import pytest
from python_worker import BRIEF, FIXTURES
from records import read_cases
from sacrebleu.metrics import BLEU, CHRF
from test_python_generation import TEXTS, download

SCRIPT = """
def infer(model, tokenizer, texts, generation):
    with generation.encoder():
        words = [text.split() for text in texts]
    for _ in max(words, key=len):
        generation.step()
    generation.output_tokens = [len(row) for row in words]
    return texts
"""


@pytest.mark.parametrize("lowercase", [False, True])
def test_scores_of_real_lines_are_sacrebleus(bench, lines, tmp_path, lowercase):
    references = [" ".join(line.split()) for line in lines(1500, 120) if line.strip()]
    outputs = [f"{line[at % 5 :]} {references[at - 12][:9].upper()}.".strip() for at, line in enumerate(references)]
    for name, text in [("in.txt", "\n".join(outputs)), ("ref.txt", "\n".join(references)), ("echo.py", SCRIPT)]:
        (tmp_path / name).write_text(text)
    flags = ["--sentences", "in.txt", "--references", "ref.txt", *["--lowercase"] * lowercase]
    bench("--script", "echo.py", *flags, *BRIEF)
    (case,) = read_cases(tmp_path / "out")
    for name, metric in [("bleu", BLEU(lowercase=lowercase)), ("chrf", CHRF(lowercase=lowercase))]:
        expected = metric.corpus_score(outputs, [references]).score
        assert case["scores"][name + "_lowercase" * lowercase] == pytest.approx(expected, abs=1e-9)
    assert [sentence["output_tokens"] for sentence in case["sentences"]] == [len(line.split()) for line in outputs]
    assert {"first_token_ns", "later_token_ns", "encoder_ns", "decoder_ns"} < set(case["summary"]["generation"])


@pytest.mark.external
@pytest.mark.parametrize("beam", [1, 2])
@pytest.mark.parametrize("name", ["distilbert/distilgpt2", "google-t5/t5-small"])
def test_transformers_times_each_step_of_a_length_that_is_fixed(transformers_worker, name, beam):
    translates = "t5" in name
    languages = {"source_lang": "en", "target_lang": "de"} if translates else {}
    transformers_worker.load(download(name), beam=beam, min_new_tokens=9, max_new_tokens=9, **languages)
    assert [answer["output_tokens"] for answer in transformers_worker.infer(TEXTS, batch=2)] == [9, 9]
    (samples,) = transformers_worker.sent("samples")
    times = {key: values[0] for key, values in samples["generation_ns"].items()}
    assert samples["steps"] == [9]
    assert ("encoder" in times) == ("decoder" in times) == translates
    before = samples["parts_ns"]["tokenize"][0] + times.get("encoder", 0)
    assert before < times["first_token"] < times["last_token"] < samples["samples_ns"][0]


def test_a_references_rank_is_its_place_among_the_labels(transformers_worker):
    transformers_worker.load(FIXTURES / "bert-mlm", candidates=(FIXTURES / "candidates.txt").read_text().splitlines())
    (answer,) = transformers_worker.infer(["a thing"])
    ranked = transformers_worker.infer([{"text": "a thing", "reference": label} for label in answer["labels"]])
    assert [entry["reference_rank"] for entry in ranked] == list(range(1, len(ranked) + 1))
