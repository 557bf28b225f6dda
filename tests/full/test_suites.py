"""The suites in configs, and the published schema."""

import json
import re

import jsonschema
import pytest
from conftest import ROOT
from records import read_cases

SCHEMA = json.loads((ROOT / "schemas/suite.schema.json").read_text())
SUITES = sorted((ROOT / "configs").glob("*.json"))


@pytest.mark.external
@pytest.mark.parametrize("suite", SUITES, ids=lambda path: path.name)
def test_a_suite_in_configs_fits_the_schema_and_runs_as_it_is(bench, tmp_path, suite):
    jsonschema.validate(json.loads(re.sub(r"^//.*", "", suite.read_text(), flags=re.MULTILINE)), SCHEMA)
    bench("suite", suite, "--only", "batch=1", "--processes", 1, "--repeats", 1, "--out", "out")
    assert {case["status"] for case in read_cases(tmp_path / "out")} == {"ok"}


def test_the_schema_takes_failed_json_and_refuses_a_misspelt_key(bench, tmp_path):
    bench("--worker", "false", "--batch", "1,2", "--text", "a", "--retries", 1, "--out", "out", code=3)
    assert len(read_cases(tmp_path / "out")[0]["attempts"]) == 1
    jsonschema.validate(json.loads((tmp_path / "out/failed.json").read_text()), SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"cases": [{"model": "a", "bacth": 1}]}, SCHEMA)


def test_generated_candidates_are_the_same_on_every_back_end(bench):
    models = ROOT / "tests/fixtures/models"
    words = ["--model", models / "bert-mlm", "--candidates", models / "candidates.txt", "--candidate-count", 300]
    said = bench(*words, "--backend", "libtorch,transformers", "--processes", 1, "--repeats", 1)
    assert "agree (same top answer for 100%)" in said


def test_candidates_that_threads_share_score_as_in_transformers(bench, tmp_path):
    models = ROOT / "tests/fixtures/models"
    words = ["--model", models / "bert-mlm", "--candidates", models / "candidates.txt", "--candidate-count", 20_001]
    words += ["--text", "hot tea", "--threads", 2, "--processes", 1, "--repeats", 1]
    bench(*words, "--backend", "libtorch,transformers", "--out", "out")
    ours, theirs = (case["sentences"][0]["output"] for case in read_cases(tmp_path / "out"))
    assert ours["labels"] == theirs["labels"]
    assert ours["scores"] == pytest.approx(theirs["scores"], rel=1e-4)
