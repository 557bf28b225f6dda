"""Input files as people have them, and their text as it reaches a CI log."""

import json
import subprocess

import pytest
from commands import BRIEF, WORKER, case_in, run, start

TEXTS = ["Tea is good.", "So is milk."]
OBJECTS = [{"id": at, "text": text} for at, text in enumerate(TEXTS)]
CHATS = [[{"role": "system", "content": "Be brief."}, {"role": "user", "content": text}] for text in TEXTS]


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def read(folder, name, content, *flags, flag="--sentences"):
    data = content if isinstance(content, bytes) else content.encode()
    (folder / name).write_bytes(data)
    process = start(
        folder, "--worker", WORKER, flag, name, *flags, *BRIEF, "--out", "out", stdin=subprocess.PIPE, text=False
    )
    printed = process.communicate(data)[0].decode()
    assert process.returncode == 0, printed
    return [
        (one["text"], one["pair"]) if "pair" in one else one["text"] for one in case_in(folder / "out")["sentences"]
    ]


@pytest.mark.parametrize("name", ["inputs.json", "-"])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(("value", "flags"), [(TEXTS, []), (OBJECTS, ["--column", "text"]), (CHATS, [])])
def test_a_json_list(tmp_path, name, indent, value, flags):
    assert read(tmp_path, name, json.dumps(value, indent=indent), *flags) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "flags", "expected"),
    [
        ("-", json.dumps({"version": 1, "data": TEXTS}, indent=1), [], TEXTS),
        ("a.json", json.dumps(TEXTS + [" " * 900_000] * 2), [], TEXTS),
        ("a.jsonl", lines({"turns": [text, "Shorter."]} for text in TEXTS), ["--column", "turns.0"], TEXTS),
        ("a.jsonl", lines({"turns": [text, "Shorter."]} for text in TEXTS), ["--column", "turns"], TEXTS),
        ("a.jsonl", lines({"messages": chat} for chat in CHATS), ["--column", "messages.1.content"], TEXTS),
        ("a.jsonl", lines({"messages": chat} for chat in CHATS), [], TEXTS),
        ("a.txt", "One.\nTwo\rhalves.\nThree.\n", [], ["One.", "Two\rhalves.", "Three."]),
        ("a.tsv", "One.\t0\r\nTwo\rhalves.\t1\r\n", ["--column", "1"], ["One.", "Two\rhalves."]),
        ("a.csv", "x\tOne.\nx\tTwo.\nx\tThree.\tsource\tauthor\n", ["--column", "2"], ["One.", "Two.", "Three."]),
        ("a.csv", 'id,text\n1,"He said \\"hi\\", twice."\n', ["--column", "text"], ['He said "hi", twice.']),
        *(
            ("a.txt", "Café\n".encode(encoding), ["--encoding", encoding], ["Café"])
            for encoding in ("utf8", "latin-1", "utf-16-le", "iso_8859_15", "mac_roman", "windows_1252")
        ),
    ],
    ids=lambda value: str(value)[:24],
)
def test_other_ordinary_files(tmp_path, name, content, flags, expected):
    assert read(tmp_path, name, content, *flags) == expected


def test_a_list_of_pairs(tmp_path):
    assert read(tmp_path, "a.json", json.dumps([TEXTS, TEXTS[::-1]]), flag="--pairs") == [
        tuple(TEXTS),
        tuple(TEXTS[::-1]),
    ]


def test_what_only_looks_like_those_is_read_as_before(tmp_path):
    assert read(tmp_path, "-", "[MASK] is good.\nSo is [MASK]\n") == ["[MASK] is good.", "So is [MASK]"]
    assert read(tmp_path, "mac.txt", "One.\rTwo.\rThree.\n") == ["One.", "Two.", "Three."]
    assert read(tmp_path, "a.csv", 'text,id\n"C:\\",1\n', "--column", "text") == ["C:\\"]


def test_a_backslash_that_may_be_an_escape_draws_a_warning(tmp_path):
    read(tmp_path, "a.csv", 'id,text\n1,He said \\"hi\\".\n', "--column", "text")
    assert "backslash" in " ".join(case_in(tmp_path / "out")["warnings"])


@pytest.mark.parametrize(
    ("name", "content", "flags", "words"),
    [
        ("a.tsv", 'id\ttext\n1\t"Order:\n2\tapples"\n3\tplain\n', ["--column", "text"], "stray mark"),
        ("a.csv", "id,text,label\n1,Hello\nworld,a\n2,Bye,b\n", ["--column", "text"], "fewer cells"),
        ("-", lines(TEXTS), [], "JSON strings"),
    ],
)
def test_a_guess_draws_a_warning(tmp_path, name, content, flags, words):
    read(tmp_path, name, content, *flags)
    assert words in " ".join(case_in(tmp_path / "out")["warnings"])


def test_a_list_that_was_cut_off_is_refused(tmp_path):
    (tmp_path / "list").write_text('[\n "Tea is good.",\n')
    assert "cut off" in run(tmp_path, "--worker", WORKER, "--sentences", "list", code=2)


def test_no_text_becomes_a_command_in_a_ci_log(tmp_path):
    (tmp_path / "::error::a.sh").write_text("echo '::error::from the log'; exit 1")
    printed = run(
        tmp_path, "--worker", WORKER, "--text", "::error::x", "--text", "a ##[error]b", *BRIEF, "--out", "out"
    )
    printed += run(tmp_path, "report", "out", "--format", "markdown")
    printed += run(tmp_path, "--worker", "sh ::error::a.sh", code=3)
    printed += run(tmp_path, "--worker", "::error::a.sh", "--dry-run")
    assert "error::x" in printed
    assert "##[" not in printed
    assert [line for line in printed.splitlines() if line.strip().startswith("::")] == []
