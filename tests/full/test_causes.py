"""What a comparison says differs, and what `ab --profile` blames."""

import json
import subprocess
from importlib import metadata

import pytest
from commands import BRIEF, PYTHON, case_in, run, start, write

SCRIPT = """import helper, other


def load_checkpoint(request, config):
    return other.load()


def infer(model, tokenizer, texts):
    helper.clean()
    other.compute(model)
    return texts
"""
SPIN = """import time


def {name}(*arguments):
    end = time.perf_counter() + {seconds}
    while time.perf_counter() < end:
        pass
"""
PLAIN = SPIN.format(name="compute", seconds=0.006) + SPIN.format(name="load", seconds=0.15)
TORCH = """import torch

LARGE, SMALL = torch.ones(400, 400), torch.rand({})


def load():
    return torch.nn.Linear(400, 400).requires_grad_(False)


def compute(model):
    model(model(LARGE))
    SMALL.cumsum(0)
"""
CLEAN = SPIN.format(name="clean", seconds=0.001)
SLOWED = {
    "import": ({}, {"helper.py": CLEAN + "import time\ntime.sleep(0.12)\n"}, "load", "helper"),
    "function": ({}, {"helper.py": SPIN.format(name="clean", seconds=0.004)}, "latency", "helper.clean"),
    "operator": ({"other.py": TORCH.format(1000)}, {"other.py": TORCH.format(2_000_000)}, "latency", "aten::cumsum"),
}


@pytest.mark.parametrize("kind", SLOWED)
def test_what_was_slowed_on_purpose_is_named_first(tmp_path, kind):
    before, after, figure, name = SLOWED[kind]
    for side, files in (("old", before), ("new", after)):
        for file, text in ({"bench.py": SCRIPT, "helper.py": CLEAN, "other.py": PLAIN} | files).items():
            write(tmp_path / side / file, text)
    flags = ["--script", "old/bench.py", "--vs", "script=new/bench.py", *PYTHON, "--text", "tea", "--threads", 1]
    flags += ["--processes", 7, "--repeats", 8, "--profile", "--out", "out", "--json"]
    process = start(tmp_path, "ab", *flags, stderr=subprocess.DEVNULL)
    [case] = json.loads(process.communicate(timeout=300)[0])["cases"]
    first = next(cause for cause in case["causes"] if cause["figure"] == figure)
    assert (first["kind"], first["name"]) == (kind, name)
    assert f"is the {kind} {name}" in (tmp_path / "out/comparison.html").read_text()
    assert f"is the {kind} {name}" in run(tmp_path, "compare", "out/a", "out/b", code=None)


def install(site, name, version):
    write(site / f"{name}/__init__.py", "")
    write(site / f"{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")
    write(site / f"{name}-{version}.dist-info/RECORD", f"{name}/__init__.py,,\n")


def test_the_packages_that_were_really_imported_are_recorded_and_compared(tmp_path, monkeypatch):
    write(tmp_path / "bench.py", "import yaml\n\ndef infer(model, tokenizer, texts):\n    import late\n")
    for version in ("1.0", "2.0"):
        for name in ("late", "unused"):
            install(tmp_path / version, name, version)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / version))
        monkeypatch.setenv("MALLOC_ARENA_MAX", version[0])
        run(tmp_path, "--script", "bench.py", *PYTHON, *BRIEF, "--out", f"run-{version}")
    imported = case_in(tmp_path / "run-2.0")["imported"]
    assert imported["packages"]["pyyaml"] == metadata.version("PyYAML")
    assert not {"unused", "numpy"} & set(imported["packages"])
    assert [module["name"] for module in imported["modules"]] == ["bench.py"]
    printed = run(tmp_path, "compare", "run-1.0", "run-2.0")
    assert "late: 1.0 → 2.0" in printed
    assert "MALLOC_ARENA_MAX: 1 → 2" in printed
    assert "code that changed" not in printed
