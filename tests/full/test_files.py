"""--files with a user's script: the inputs that it gets, and the figures of audio. And --cache all-cold."""

import json
import subprocess
import sys

import jiwer
import numpy as np
import pytest
import soundfile
from commands import BRIEF, PYTHON, WORKER, case_in, run, write
from PIL import Image

FLAGS = ["--script", "model.py", *PYTHON, *BRIEF, "--out", "out"]
LISTENER = """
import json, time
FILES = "audio"
HEARD = json.load(open("heard.json"))
def infer(model, tokenizer, sounds):
    assert all(samples.dtype == "float32" and samples.ndim == 1 and rate == 8000 for samples, rate in sounds)
    time.sleep(0.002)
    return [HEARD[len(samples) // rate - 1] for samples, rate in sounds]
"""
VIEWER = """
FILES = "image"
def infer(model, tokenizer, images):
    answers = [f"{image.mode} {image.size}" for image in images]
    for image in images:
        image.thumbnail((2, 2))
    return answers
"""
HEARD = [" The ferry left, at nine.", "", "rain\tcame  late \u00a0x\u00a0y", "DON'T STOP — ÉTÉ"]
SAID = ["the ferry left at nine", "nothing was heard", "rain came late x y", "Don't stop été!"]


def test_the_figures_of_audio_are_jiwers_and_those_of_the_samples(tmp_path):
    (tmp_path / "clips").mkdir()
    for seconds in range(1, 5):
        soundfile.write(tmp_path / f"clips/{seconds}.wav", np.full((8000 * seconds, 2), 0.1), 8000)
    write(tmp_path / "model.py", LISTENER)
    write(tmp_path / "heard.json", json.dumps(HEARD))
    write(tmp_path / "said.txt", "\n".join(SAID))
    printed = run(tmp_path, *FLAGS, "--files", "clips", "--references", "said.txt")
    case = case_in(tmp_path / "out")
    plain = jiwer.Compose(
        [jiwer.ToLowerCase(), jiwer.RemovePunctuation(), jiwer.RemoveWhiteSpace(replace_by_space=True)]
    )
    said, heard = ([" ".join(plain(text).split()) for text in texts] for texts in (SAID, HEARD))
    assert case["scores"] == pytest.approx({"wer": jiwer.wer(SAID, HEARD), "wer_normalized": jiwer.wer(said, heard)})
    pass_s = sum(np.median(sentence["samples_ns"]) for sentence in case["sentences"]) / 1e9
    assert case["summary"]["audio"]["real_time_factor"]["median"] == pytest.approx(pass_s / 10, rel=1e-3)
    assert "seconds of audio per second" in printed and "sentence" not in printed


@pytest.fixture
def photos(tmp_path):
    write(tmp_path / "model.py", VIEWER)
    (tmp_path / "photos/cats").mkdir(parents=True)
    Image.new("L", (30, 20)).save(tmp_path / "photos/cats/고양이.PNG")
    Image.new("RGB", (8, 9)).save(tmp_path / "photos/a.jpg")
    write(tmp_path / "photos/._a.jpg", "a copy by macOS")
    write(tmp_path / "photos/notes.txt", "text")
    return tmp_path / "photos"


def test_a_script_gets_fresh_rgb_images_and_other_files_are_told(tmp_path, photos):
    printed = run(tmp_path, *FLAGS, "--files", "photos")
    answers = {one["text"]: one["output"]["text"] for one in case_in(tmp_path / "out")["sentences"]}
    assert answers == {"a.jpg": "RGB (8, 9)", "cats/고양이.PNG": "RGB (30, 20)"}
    assert '1 file, the first being "notes.txt"' in printed


def test_another_picture_under_the_same_name_is_another_input(tmp_path, photos):
    run(tmp_path, *FLAGS[:-1], "before", "--files", "photos")
    Image.new("RGB", (80, 90)).save(photos / "a.jpg")
    run(tmp_path, *FLAGS, "--files", "photos")
    assert "inputs: 2 files" in run(tmp_path, "compare", "before", "out", code=4)


def test_files_work_in_ab_suites_and_capacity(tmp_path, photos):
    flags = ["--script", "model.py", *PYTHON]
    run(tmp_path, "ab", *flags, "--files", "photos", "--vs", "batch=2", "--processes", 1, "--out", "ab", code=None)
    assert case_in(tmp_path / "ab/b")["status"] == "ok"
    entry = {
        "script": "model.py",
        "python": sys.executable,
        "files": ["photos/a.jpg", "photos/cats"],
        "processes": 1,
        "repeats": 1,
    }
    write(tmp_path / "suite.json", json.dumps({"cases": [entry]}))
    run(tmp_path, "suite", "suite.json", "--out", "suite")
    assert len(case_in(tmp_path / "suite")["sentences"]) == 2
    run(tmp_path, "capacity", *flags, "--slo", "p50=1s", "--rate", 100, "--duration", "200ms", "--out", "load")
    assert case_in(tmp_path / "load")["medium"] == "image"


def test_inputs_of_the_wrong_kind_are_refused(tmp_path, photos):
    assert "takes images, not text" in run(tmp_path, *FLAGS, "--text", "a cat", code=3)
    assert 'lacks "files"' in run(tmp_path, "--worker", WORKER, "--files", "photos", code=3)
    assert "format is none" in run(tmp_path, *FLAGS, "--files", "photos/notes.txt", code=2)
    write(photos / "b.wav", "RIFF")
    assert "images alone, or audio alone" in run(tmp_path, *FLAGS, "--files", "photos", code=2)


def test_all_cold_evicts_what_python_read(tmp_path):
    if subprocess.check_output(["stat", "-f", "-c", "%T", tmp_path], text=True).strip() == "tmpfs":
        pytest.skip("nothing leaves the page cache on tmpfs")
    (tmp_path / "table.bin").write_bytes(np.random.default_rng(0).bytes(40_000_000))
    script = "import resource\nopen('table.bin', 'rb').read()\nBLOCKS = resource.getrusage(0).ru_inblock\n"
    write(tmp_path / "model.py", script + "def infer(model, tokenizer, texts): return [BLOCKS * 512 for _ in texts]")
    read = {}
    for cache in ("cold", "all-cold"):
        printed = run(tmp_path, *FLAGS, "--cache", cache)
        read[cache] = int(case_in(tmp_path / "out")["sentences"][0]["output"]["text"])
    assert read["cold"] < 10_000_000 and read["all-cold"] >= 40_000_000
    assert "stayed in memory" in printed
    assert 0 <= case_in(tmp_path / "out")["processes"][0]["library_resident_share"] < 0.9
