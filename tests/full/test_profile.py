"""--profile for the Python back ends."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import ROOT
from python_worker import BRIEF, FIXTURES
from records import read_cases

NAP_NS = 300_000_000


def times(entries):
    return {entry["name"]: entry["ns"] for entry in entries}


@pytest.fixture
def profile(bench, tmp_path):
    """Gives the profile's lines on the screen, and the case."""

    def run(*words):
        said = bench(*words, "--text", "It never rains.", "--threads", 1, "--profile", *BRIEF)
        (case,) = read_cases(tmp_path / "out")
        assert "failure" not in case["profile"]
        return said[said.index("Profile,") : said.index("Wrote ")].strip().splitlines(), case

    return run


@pytest.fixture
def slow_hub(monkeypatch):
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            time.sleep(NAP_NS / 1e9)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"id": "some/model"}')

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_slow_example_has_weight_initialisation_in_its_first_lines(profile, download, tmp_path):
    model = download("google-bert/bert-base-uncased")
    script, candidates = ROOT / "configs/slow_reverse_dictionary.py", ROOT / "configs/proverbs/proverbs.txt"
    lines, case = profile("--model", model, "--script", script, "--candidates", candidates)
    assert any(line.strip().startswith("weight initialisation: ") for line in lines[:3]), lines
    assert len(lines) <= 45
    checkpoint = case["profile"]["stages"]["checkpoint"]
    assert times(checkpoint["activities"])["weight initialisation"] > checkpoint["ns"] / 2
    assert checkpoint["usage"]["rss_gained_bytes"] > 4 * 100_000_000

    # BERT-base has six Linear layers in each of its 12, and two in its head.
    inference = case["profile"]["inference"]
    counts = {entry["name"]: entry["count"] for entry in inference["operators"]}
    assert counts["aten::linear"] == (6 * 12 + 2) * inference["calls"]
    assert "BertModel/encoder/layer.11/attention/self/query" in times(inference["layers"])
    for table in ("layers", "operators"):
        assert inference["ns"] / 2 < sum(times(inference[table]).values()) <= inference["ns"]

    trace = json.loads((tmp_path / "out" / case["profile"]["trace_file"]).read_text())
    names = {event["name"] for event in trace["traceEvents"]}
    assert names >= {"checkpoint", "import torch", "slow_reverse_dictionary.load_checkpoint", "aten::addmm"}


def test_python_time_goes_to_its_stage_package_and_function(profile, tmp_path, slow_hub):
    (tmp_path / "late.py").write_text(f"import time\ntime.sleep({NAP_NS / 1e9})\nheld = b'x' * 50_000_000")
    (tmp_path / "data").write_bytes(bytes(3_000_000))
    (tmp_path / "mine.py").write_text(
        "import time\nfrom huggingface_hub import HfApi\n"
        f"def nap(seconds={NAP_NS / 1e9}): time.sleep(seconds)\n"
        f"def load_config(request): HfApi(endpoint='{slow_hub}', token=False).model_info('some/model')\n"
        "def load_checkpoint(request, config):\n    import late\n    nap()\n    open('data', 'rb').read()\n"
        "def infer(model, tokenizer, texts): nap(0.02)\n"
    )
    lines, case = profile("--script", "mine.py")
    stages = case["profile"]["stages"]
    nearly = 0.9 * NAP_NS
    assert times(stages["config"]["activities"])["hub requests"] > nearly
    assert any(line.strip().startswith("hub requests: ") for line in lines[:4]), lines
    assert times(stages["checkpoint"]["functions"])["mine.nap"] > nearly
    assert times(stages["checkpoint"]["packages"])["mine.py"] > nearly
    assert stages["checkpoint"]["usage"]["read_bytes"] == pytest.approx(3_000_000, rel=0.01)

    # The late import is startup's, with its memory.
    assert times(stages["startup"]["functions"])["import late"] > nearly
    assert stages["startup"]["usage"]["rss_gained_bytes"] > 50_000_000
    assert stages["checkpoint"]["usage"]["rss_gained_bytes"] < 25_000_000
    assert case["profile"]["inference"]["functions"][0]["name"] == "mine.nap"


def test_the_sampler_does_not_break_off_a_read_in_native_code(profile, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import ctypes, os, threading\n"
        "def load_checkpoint(request, config):\n"
        "    reader, writer = os.pipe()\n"
        "    threading.Timer(0.1, os.write, (writer, b'x')).start()\n"
        "    assert ctypes.CDLL(None).read(reader, ctypes.create_string_buffer(1), 1) == 1\n"
        "def infer(model, tokenizer, texts): pass\n"
    )
    _, case = profile("--script", "mine.py")
    assert "mine.load_checkpoint" in times(case["profile"]["stages"]["checkpoint"]["functions"])


def test_openvino_gives_its_counters(profile):
    graph = ROOT / "tests/fixtures/graphs/bert-classifier.onnx"
    _, case = profile("--model", graph, "--base-model", FIXTURES / "bert-classifier", "--backend", "openvino")
    inference = case["profile"]["inference"]
    assert 0 < sum(times(inference["operators"]).values()) <= inference["ns"]
