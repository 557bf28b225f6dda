"""Progress, help and completion, as a person at a terminal sees them."""

import re
import shutil

import pytest
from commands import PROGRAM, WORKER, run, write
from terminal import on_terminal, progress_of

SHELLS = {
    "bash": (["--norc", "--noprofile"], "source ./completions/_wisdom-bench"),
    "zsh": (["-f"], "fpath=($PWD/completions $fpath); autoload compinit; compinit -u -D"),
}
COMPLETIONS = {
    "bis\t": "bisect",
    "help capa\t": "help capacity",
    "completions z\t": "completions zsh",
    "--prec\tin\t": "--precision int8",
    "run --precision=in\t": "run --precision int8",
    "run --backend libtorch,onnxr\t": "run --backend libtorch,onnxruntime",
    "run --script my_m\t": "run --script my_model.py",
    "run --out my_\t": "run --out my_folder",
    "run --text my_m\t": "run --text my_m",
    "ab --vs threa\t2": "ab --vs threads 2",
    "ab --retr\t": "ab --retr",
    "compare --threshold laten\t5%": "compare --threshold latency 5%",
    "compare a --format ju\t": "compare a --format junit",
    "suite my_m\t": "suite my_model.py",
}


@pytest.mark.parametrize(
    ("words", "last"),
    [
        ([], "process 3 of 3"),
        (["--batch", "1,2"], "2/2 done"),
        (["--batch", "1,2", "--paired"], "round 3 of 3"),
        (["ab"], "pair 3 of 3"),
    ],
)
def test_progress_is_one_line_whose_bar_grows(tmp_path, words, last):
    lines = progress_of([PROGRAM, *words, "--worker", WORKER, "--processes", 3, "--repeats", 2], tmp_path)
    shares = [int(re.match(r"[█░]+ +(\d+)%", line)[1]) for line in lines]
    assert shares == sorted(shares)
    assert shares[0] == 0
    assert shares[-1] >= 66
    assert any(last in line for line in lines)


@pytest.mark.parametrize(("columns", "least", "most"), [(80, 70, 80), (200, 90, 100)])
def test_help_fills_the_terminal_up_to_100_columns(tmp_path, columns, least, most):
    with on_terminal([PROGRAM, "run", "--help"], tmp_path, columns) as terminal:
        assert least < max(map(len, terminal.read().splitlines())) <= most


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_flags_values_and_files(tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    flags, turn_on = SHELLS[shell]
    write(tmp_path / "completions/_wisdom-bench", run(tmp_path, "completions", shell))
    write(tmp_path / "my_model.py", "")
    (tmp_path / "my_folder").mkdir()
    completed = {}
    with on_terminal([shell, *flags, "-i"], tmp_path) as terminal:
        terminal.type(f'{turn_on}; wisdom-bench() {{ echo "$*" >words; echo ran$((1 + 1)); }}; wisdom-bench\n')
        terminal.read("ran2")
        for keys in COMPLETIONS:
            terminal.type(f"wisdom-bench {keys}\n")
            terminal.read("ran2")
            # The shells differ in whether they put = after a flag, and leave / after a folder.
            completed[keys] = (tmp_path / "words").read_text().replace("=", " ").rstrip("/\n")
    assert completed == COMPLETIONS
