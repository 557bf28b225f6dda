"""The native translations against those of fairseq itself, which runs in the Python that FAIRSEQ_PYTHON names."""

import json
import os
import shutil
import subprocess

import pytest
from conftest import ROOT
from polish_english import pairs
from records import read_cases

pytestmark = pytest.mark.external

FIXTURES = ROOT / "tests/fixtures"
TRAINED = FIXTURES / "fairseq/pl-en"
TEXTS = [polish for polish, _ in pairs(30, seed=7)]
BRIEF = ["--processes", 1, "--repeats", 1, "--threads", 1, "--out", "out"]

SMALL = (
    "--arch transformer_iwslt_de_en --encoder-layers 2 --decoder-layers 3 --max-target-positions 14 "
    "--encoder-embed-dim 32 --decoder-embed-dim 32 --encoder-ffn-embed-dim 40 --decoder-ffn-embed-dim 24"
)
PRE_NORM = f"{SMALL} --encoder-normalize-before --decoder-normalize-before"
RANDOM = {
    "old-shared": {"layout": "args", "old_names": True, "flags": f"{PRE_NORM} --share-decoder-input-output-embed"},
    "before-final-norms": {"layout": "args", "version": 1, "flags": PRE_NORM},
    "all-shared": {"layout": "omegaconf-flat", "flags": f"{SMALL} --share-all-embeddings --layernorm-embedding"},
    "half": {"half": True, "flags": f"{SMALL} --encoder-learned-pos --activation-fn gelu_accurate"},
    "no-positions": {"flags": f"{PRE_NORM} --no-token-positional-embeddings --no-decoder-final-norm"},
    "unequal-odd-widths": {"flags": f"{PRE_NORM} --decoder-embed-dim 45 --decoder-attention-heads 3"},
}
REFUSED = {
    "adaptive_softmax_cutoff": f"{SMALL} --adaptive-softmax-cutoff 20,40",
    "cross_self_attention": f"{SMALL} --cross-self-attention",
    "decoder_output_dim": f"{SMALL} --decoder-output-dim 16",
}
SEARCHES = {
    "beam-2": ("--beam 2", ["--beam", 2]),
    "beam-12": ("--beam 12", ["--beam", 12]),
    "bounded": ("--min-len 15 --max-len-b 24", ["--min-new-tokens", 16, "--max-new-tokens", 25]),
    "whole-dashes": ("--moses-no-dash-splits", ["--moses-no-dash-splits"]),
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """By name, a model's folder and fairseq's translations. One process makes all, since fairseq is slow to start."""
    python = os.environ.get("FAIRSEQ_PYTHON") or pytest.skip("FAIRSEQ_PYTHON is not set: use scripts/test --full")
    top, jobs = tmp_path_factory.mktemp("fairseq"), {}
    for name in [*RANDOM, *REFUSED, *SEARCHES]:
        folder = shutil.copytree(TRAINED, top / name)
        if name == "all-shared":
            words = dict.fromkeys(line.split()[0] for path in sorted(TRAINED.glob("dict.*")) for line in path.open())
            for path in folder.glob("dict.*"):
                path.write_text("".join(f"{word} 1\n" for word in words))
        files = {"checkpoint": folder / "checkpoint_best.pt", "data": folder}
        job = jobs[name] = {}
        if name not in SEARCHES:
            job["write"] = files | (RANDOM.get(name) or {"flags": REFUSED[name]})
        if name not in REFUSED:
            flags = f"--batch-size 10 --buffer-size 10 {SEARCHES.get(name, [''])[0]}"
            job["translate"] = files | {"codes": folder / "bpecodes", "texts": TEXTS, "flags": flags}
    command = [python, "-W", "ignore", FIXTURES / "fairseq_reference.py", top / "results.json"]
    subprocess.run(command, input=json.dumps(list(jobs.values()), default=str), text=True, check=True)
    results = json.loads((top / "results.json").read_text())
    return {name: (top / name, result) for name, result in zip(jobs, results, strict=True)}


@pytest.mark.parametrize("name", [*RANDOM, *SEARCHES])
def test_translations_equal_fairseqs(bench, tmp_path, made, name):
    folder, expected = made[name]
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    bench("--model", folder, "--sentences", "texts.txt", "--batch", 6, *SEARCHES.get(name, ["", []])[1], *BRIEF)
    sentences = read_cases(tmp_path / "out")[0]["sentences"]
    symbols = ["<s>", "<pad>", "</s>", "<unk>", *(folder / "dict.pl.txt").read_text().split()[::2]]
    assert len({one["text"] for one in expected}) > 5
    assert [" ".join(symbols[at] for at in one["token_ids"][:-1]) for one in sentences] == [
        one["pieces"] for one in expected
    ]
    assert [one["output"]["text"] for one in sentences] == [one["text"] for one in expected]


@pytest.mark.parametrize("option", REFUSED)
def test_an_option_that_is_not_implemented_is_refused_by_name(bench, tmp_path, made, option):
    bench("--model", made[option][0], "--backend", "auto", *BRIEF, code=3)
    (case,) = read_cases(tmp_path / "out")
    assert (case["status"], case["failure"]["stage"]) == ("unsupported", "config")
    assert f"sets {option} to" in case["failure"]["message"]


def test_a_suite_finds_a_fairseq_models_files_from_its_own_folder(bench, tmp_path):
    shutil.copytree(TRAINED, tmp_path / "suite/data")
    (tmp_path / "suite/data/checkpoint_best.pt").rename(tmp_path / "suite/best.pt")
    entry = {"model": "best.pt", "data": "data", "text": TEXTS[0], "beam": [1, 5], "processes": 1, "repeats": 1}
    (tmp_path / "suite/beams.json").write_text(json.dumps({"cases": [entry]}))
    bench("suite", "suite/beams.json", "--out", "out")
    assert [case["status"] for case in read_cases(tmp_path / "out")] == ["ok", "ok"]


def test_micro_times_a_translations_parts(bench):
    assert "forward" in bench("micro", "--model", TRAINED, "--text", TEXTS[0], "--benchmark_min_time=1x")
