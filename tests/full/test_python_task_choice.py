"""tests/engines/task_choice_test.cpp holds the C++ engines to the same list."""

import json
import sys

import pytest
from conftest import ROOT

sys.path.append(str(ROOT / "src/engines/python"))
from wisdom_bench_worker.errors import Refusal
from wisdom_bench_worker.request import Request
from wisdom_bench_worker.text_setup import TextSetup

CASES = json.loads((ROOT / "tests/fixtures/architectures.json").read_text())


@pytest.mark.parametrize(
    "case", CASES, ids=lambda case: " ".join([*case["config"]["architectures"], *case["settings"]])
)
def test_an_architecture_has_the_task_that_transformers_loads_it_for(case, tmp_path):
    try:
        task = TextSetup.read(Request(case["settings"], {"folder": tmp_path}, []), case["config"], case["config"]).task
    except Refusal:
        task = "refused"
    assert task == case["task"]
