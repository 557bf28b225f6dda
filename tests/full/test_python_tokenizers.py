"""Tokenizers by use: Kiwi's, and those that are restored in a fresh process."""

import pytest
from python_worker import BRIEF, FIXTURES, INPUTS, PythonWorker, Refused, check_answers, expected_cases
from records import read_cases

KOREAN = ["왜 하필이면 오늘이야", "가는 날이 장날이다.", "산을 넘으니 또 산이 나왔다.", "오늘은 비가 와서 집에 있었다."]
# Its state is equal after restoring, but what that state stands for is gone.
FRAGILE = """
import ctypes

class Tokenizer:
    restored = False
    def __setstate__(self, state): self.restored = True
    def __getstate__(self): return {"vocabulary": "equal"}
    def encode(self, text):
        return %s if self.restored else [len(text)]

def load_tokenizer(request, config): return Tokenizer()
def token_ids(tokenizer, texts): return [tokenizer.encode(text) for text in texts]
def infer(model, tokenizer, texts): return token_ids(tokenizer, texts)
"""


@pytest.fixture(scope="module")
def kiwi(tmp_path_factory):
    """Its file, and the ids that it gives."""
    from kiwipiepy.sw_tokenizer import SwTokenizer, SwTokenizerConfig

    path = tmp_path_factory.mktemp("kiwi") / "korean.json"
    config = SwTokenizerConfig(cls_token="[CLS]", sep_token="[SEP]", fallback_hangul=False)
    config.additional = {"post_processor": "bert"}
    options = {"vocab_size": 60, "iterations": 3, "prefix_min_cnt": 2, "num_workers": 1, "show_progress": False}
    tokenizer = SwTokenizer.train(str(path), KOREAN * 20, config, **options)
    return path, [[tokenizer.cls_token_id, *tokenizer.encode(text).tolist(), tokenizer.sep_token_id] for text in KOREAN]


def test_a_kiwi_tokenizer_gives_its_own_ids(transformers_worker, kiwi):
    path, ids = kiwi
    info = transformers_worker.load(path.parent, paths={"tokenizer_file": path}, task="tokenize")
    assert info["architecture"] == "SwTokenizer"
    assert [answer["token_ids"] for answer in transformers_worker.infer(KOREAN, batch=2)] == ids

    swapped = {"tokenizer_folder": path.parent, "tokenizer_file": path}
    transformers_worker.load(FIXTURES / "bert-classifier", paths=swapped, tokenizer=str(path))
    assert [answer["token_ids"] for answer in transformers_worker.infer(KOREAN, batch=2)] == ids


def test_a_kiwi_tokenizer_is_restored_and_building_the_original_counts_nowhere(bench, tmp_path, kiwi):
    path, ids = kiwi
    flags = ["--task", "tokenize", "--tokenizer-restore", "pickle", *(f"--text={text}" for text in KOREAN)]
    assert "with pickle" in bench("--model", path, "--backend", "transformers", *flags, *BRIEF)
    (case,) = read_cases(tmp_path / "out")
    assert [sentence["token_ids"] for sentence in case["sentences"]] == ids
    assert case["processes"][0]["stages_ns"].keys() == {"resolve", "startup", "tokenizer", "first_inference"}
    assert not any("in no stage" in warning for warning in case["summary"]["warnings"])


def test_a_restored_tokenizer_serves_its_model(transformers_worker):
    transformers_worker.load(FIXTURES / "bert-mlm", tokenizer_restore="dill")
    check_answers(transformers_worker.infer(INPUTS["texts"]), expected_cases("fill-mask")[0]["answers"])


def test_a_tokenizer_that_segfaults_after_restoring_is_a_crash_with_a_traceback(bench, tmp_path):
    (tmp_path / "fragile.py").write_text(FRAGILE % "ctypes.string_at(0)")
    bench("--script", "fragile.py", *BRIEF)
    bench("--script", "fragile.py", "--tokenizer-restore", "pickle", *BRIEF, code=3)
    (case,) = read_cases(tmp_path / "out")
    failure = case["failure"]
    assert (case["status"], failure["stage"], failure["signal"]) == ("crashed", "first_inference", "SIGSEGV")
    assert 'fragile.py", line 9 in encode' in failure["log"]


@pytest.mark.parametrize("method", ["pickle", "dill", "cloudpickle"])
def test_a_restored_tokenizer_must_give_the_originals_ids_for_every_input(tmp_path, method):
    (tmp_path / "fragile.py").write_text(FRAGILE % "[len(text.strip())]")
    with PythonWorker("script", tmp_path / "fragile.py") as worker:
        worker.load(tmp_path, tokenizer_restore=method)
        worker.infer(["tea"])
        with pytest.raises(Refused, match=r'(?s)failed: .*other ids.*"rain ".*\[4\] and the original \[5\]'):
            worker.infer(["tea", "rain "])


def test_a_tokenizer_that_cannot_be_saved_fails_in_the_librarys_words(tmp_path):
    (tmp_path / "local.py").write_text(FRAGILE.replace("return Tokenizer()", "return lambda: 0") % "0")
    with PythonWorker("script", tmp_path / "local.py") as worker, pytest.raises(Refused, match="pickle cannot save"):
        worker.load(tmp_path, tokenizer_restore="pickle")
