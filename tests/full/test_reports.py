"""The pages in Chromium, and the workbook in openpyxl and LibreOffice, against what NumPy finds in run.json."""

import csv
import io
import json
import re
import subprocess
import zipfile

import made_up
import numpy as np
import openpyxl
import pytest
from browser import chromium
from made_up import case, write_run
from scipy import stats

HOSTILE = ["</script><img src=x onerror=alert(1)>", "=cmd|' /C calc'!A0", "\x1b[2J\x00\x07{{ 1 }}", '_x0041_ & "q"']
SHOWN = [*HOSTILE[:2], "\\x1b[2J\\x00\\x07{{ 1 }}", HOSTILE[3]]
UNITS = {"ns": 1e-6, "µs": 1e-3, "ms": 1, "s": 1e3, "MB": 1, "GB": 1e3, "/s": 1}
SHOWN_ROWS = """[...document.querySelectorAll(".choice tbody tr:not(.group)")].filter((row) => row.offsetParent)
    .map((row) => [...row.cells].map((cell) => cell.innerText))"""
SETTINGS = [(b, p, n) for b in ("libtorch", "onnxruntime") for p in ("fp32", "int8") for n in (1, 8)]


def figures(result):
    """By their headers in the workbook, in the order of the pages' choice."""
    samples = np.array([sentence["samples_ns"] for sentence in result["sentences"]])
    stages = [process["stages_ns"] for process in result["processes"]]
    batch = result["settings"]["batch"]
    return {
        "sentence latency (ms)": np.median(stats.gmean(np.median(samples, axis=2), axis=0)) / 1e6,
        "items per second": batch * 1e9 / samples[::batch].mean(),
        "load (ms)": np.median([sum(one.values()) - one["first_inference"] for one in stages]) / 1e6,
        "time to first answer (ms)": np.median([sum(one.values()) for one in stages]) / 1e6,
        "peak memory (MB)": np.median([process["peak_rss_bytes"] for process in result["processes"]]) / 1e6,
    }


def shown(value):
    """Equal to what a page's rounding leaves of it."""
    return pytest.approx(value, rel=0.005, abs=0.5 if value >= 10 else 0)


def read_figure(text):
    digits, unit = re.match(r"[★≈ ]*([\d.]+) ?(\S+)", text).groups()
    return float(digits) * UNITS[unit]


def table(sheet):
    headers, *rows = sheet.values
    return [dict(zip(headers, row, strict=True)) for row in rows]


def by_setting(cases):
    keys = ("model", "backend", "precision", "batch")
    return {tuple(result["settings"][key] for key in keys): result for result in cases}


def through_libreoffice(file, folder):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder, file]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    return openpyxl.load_workbook(folder / file.name)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def report(bench, tmp_path):
    """Writes the cases' record and its reports, and gives their folder."""

    def make(cases, *flags):
        bench("report", write_run(tmp_path / "run", cases), *flags)
        return tmp_path / "run"

    return make


def test_a_real_run_s_page_is_rebuilt_from_its_record_and_shows_its_figures(bench, browser, tmp_path):
    bench("--model", "demo", *(f"--text={text}" for text in made_up.TEXTS), "--repeats", 3, "--out", "run")
    bench("report", "run/run.json", "--out", "again")
    assert (tmp_path / "again/report.html").read_bytes() == (tmp_path / "run/report.html").read_bytes()

    browser.open(tmp_path / "again/report.html", script=False)
    (result,) = json.loads((tmp_path / "run/run.json").read_text())["cases"]
    tiles = browser.evaluate('[...document.querySelectorAll(".tiles li")].map((tile) => tile.innerText.split("\\n"))')
    expected = {re.sub(r" \(.*", "", header): shown(value) for header, value in figures(result).items()}
    expected["inputs per second"] = expected.pop("items per second")
    assert {name: read_figure(figure) for figure, name, _ in tiles} == expected
    text = browser.evaluate("document.body.innerText")
    assert all(words in text for words in [*made_up.TEXTS, "generated, random weights"])
    assert browser.evaluate('document.querySelectorAll("circle").length') == 3 * 6


def test_each_kind_of_page_opens_without_a_complaint_and_fits_a_phone(bench, browser, tmp_path):
    for day in (1, 2, 3):
        write_run(tmp_path / f"suite{day}", made_up.suite(4, slower=day, seed=day), day, commit=str(day) * 40)
        write_run(tmp_path / f"one{day}", [case(slower=day, seed=day)], day)
    for kind in ("suite", "one"):
        bench("report", f"{kind}3", "--baseline", f"{kind}1")
        bench("report", f"{kind}3", f"{kind}1", f"{kind}2", "--out", f"{kind}-trend")
        bench("compare", f"{kind}1", f"{kind}3", "--out", f"{kind}-comparison", code=1)
    pages = sorted(tmp_path.rglob("*.html"))
    assert len(pages) == 6 + 4
    for page in pages:
        browser.open(page, width=360, scheme="dark")
        browser.evaluate('document.querySelectorAll("details").forEach((fold) => { fold.open = true; })')
        assert browser.complaints() == []
        assert browser.evaluate("document.documentElement.scrollWidth") == 360, page
        assert not re.search(r"\b(nan|inf|null|undefined)\b", browser.evaluate("document.body.innerText"), re.I)
        assert browser.evaluate('[...document.querySelectorAll("td, dd")].filter((c) => !c.textContent).length') == 0
        for link in browser.evaluate('[...document.links].map((link) => link.getAttribute("href"))'):
            file, _, anchor = link.partition("#")
            target = (page.parent / file if file else page).read_text()
            assert not anchor or f'id="{anchor}"' in target


@pytest.mark.parametrize("script", [True, False])
def test_the_matrix_shows_each_chosen_figure_and_marks_the_best_that_is_ok(browser, report, script):
    cases = by_setting(made_up.suite())
    browser.open(report(list(cases.values())) / "report.html", script=script)
    for choice, header in enumerate(figures(case())):
        browser.evaluate(f'document.querySelector("label[for=figure-{choice}]").click()')
        rows = browser.evaluate(SHOWN_ROWS)
        assert len(rows) == 25
        for model, *cells in rows:
            results = [cases[model, *setting] for setting in SETTINGS]
            values = [figures(result)[header] for result in results if result["status"] == "ok"]
            best = max(values) if header == "items per second" else min(values)
            for result, cell in zip(results, cells, strict=True):
                if result["status"] == "ok":
                    assert read_figure(cell) == shown(figures(result)[header])
                    if figures(result)[header] == best:
                        assert cell[0] == ("★" if sum("≈" in other for other in cells) == 0 else "≈")
                    else:
                        assert not cell.startswith("★")
                else:
                    assert result["status"].replace("_", " ") in cell
                    assert result["failure"]["message"].split("\n")[0] in cell


def test_rows_sort_by_their_figures_with_failures_last_and_filter_by_words(browser, report):
    cases = [
        case(f"{name}-{slower}", status, slower, backend=backend)
        for name, status, slower in [
            ("żółw", "ok", 900),
            ("속담", "crashed", 1),
            ("żółw", "ok", 0.01),
            ("속담", "ok", 3),
        ]
        for backend in ("libtorch", "onnxruntime")
    ]
    browser.open(report(cases) / "report.html")

    def models():
        return [row[0] for row in browser.evaluate(SHOWN_ROWS)]

    def type_filter(text):
        browser.evaluate('document.querySelector(".choice .filter input").select()')
        browser.call("Input.insertText", text=text)

    click = 'document.querySelectorAll(".choice thead button")[1].click()'
    browser.evaluate(click)
    assert models() == ["żółw-0.01", "속담-3", "żółw-900", "속담-1"]
    browser.evaluate(click)
    assert models() == ["żółw-900", "속담-3", "żółw-0.01", "속담-1"]
    type_filter("ŻÓŁW")
    assert models() == ["żółw-900", "żółw-0.01"]
    type_filter("속담 crashed")
    assert models() == ["속담-1"]
    assert browser.complaints() == []


@pytest.mark.parametrize("reader", ["openpyxl", pytest.param("LibreOffice", marks=pytest.mark.external)])
def test_the_workbook_holds_the_record_s_figures_and_a_reason_for_each_gap(report, tmp_path, reader):
    cases = made_up.suite(10)
    file = report(cases) / "report.xlsx"
    book = openpyxl.load_workbook(file) if reader == "openpyxl" else through_libreoffice(file, tmp_path / "converted")
    assert book.sheetnames == "Summary Matrix Cases Load Sentences Failures Machine Samples Terms Charts".split()  # noqa: SIM905
    assert len(book["Charts"]._charts) == 2
    assert all(book[name].auto_filter.ref for name in book.sheetnames[:-1])
    # A headless LibreOffice has no window, and so saves no panes.
    assert reader == "LibreOffice" or all(book[name].freeze_panes for name in book.sheetnames[:-1])

    for result, row, load in zip(cases, table(book["Cases"]), table(book["Load"]), strict=True):
        assert (row["case"], row["status"], row["batch"]) == (
            result["id"],
            result["status"],
            result["settings"]["batch"],
        )
        if result["status"] == "ok":
            assert {header: row[header] for header in figures(result)} == pytest.approx(figures(result))
            prepare = np.median([process["stages_ns"]["prepare"] for process in result["processes"]])
            assert load["prepare (ms)"] == pytest.approx(prepare / 1e6)
        else:
            assert [row[header] for header in figures(case())] == [None] * 5
            assert result["failure"]["message"].split("\n")[0] in row["reason"]
    for name in ("Cases", "Load", "Sentences"):
        assert all(row["reason"] != "complete" for row in table(book[name]) if None in row.values())

    ok = [result for result in cases if result["status"] == "ok"]
    samples = [ns for result in ok for sentence in result["sentences"] for ns in np.ravel(sentence["samples_ns"])]
    assert [row["latency (ms)"] * 1e6 for row in table(book["Samples"])] == pytest.approx(samples)
    for model, _, *cells in book["Matrix"].iter_rows(min_row=6, max_row=15, max_col=10):
        results = [by_setting(cases)[model.value, *setting] for setting in SETTINGS]
        latencies = [figures(result)["sentence latency (ms)"] for result in results if result in ok]
        assert [cell.value for cell in cells if cell.data_type == "n"] == pytest.approx(latencies)
        for sign, value in (("★", min(latencies)), ("▼", max(latencies))):
            assert [cell.value for cell in cells if sign in cell.number_format] == pytest.approx([value])


def test_users_text_stays_text_everywhere(bench, browser, report, tmp_path):
    long = "가" * 40_000
    cases = [case(name, texts=[*HOSTILE, long]) | {"labels": {name: name}} for name in HOSTILE]
    cases.append(case(status="failed") | {"failure": {"stage": HOSTILE[0], "message": HOSTILE[0], "log": HOSTILE[0]}})
    folder = report(cases, "--format", "html,xlsx,csv,markdown")
    for page in folder.rglob("report.html"):
        browser.open(page)
        assert browser.complaints() == []
        assert browser.evaluate("[document.scripts.length, document.images.length]") == [1, 0]
        text = browser.evaluate("document.body.innerText")
        assert all(words in text for words in (SHOWN[:1] if "proverbs" in str(page) else SHOWN))

    for book in (
        openpyxl.load_workbook(folder / "report.xlsx"),
        through_libreoffice(folder / "report.xlsx", tmp_path / "lo"),
    ):
        assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
        *texts, cut = [row["sentence"] for row in table(book["Sentences"])[:5]]
        assert texts == SHOWN
        assert len(cut) < 32_767 and "cut to fit a cell" in cut
    rows = list(csv.DictReader(io.StringIO(bench("report", folder, "--format", "csv"))))
    assert [row["case"] for row in rows[:4]] == [SHOWN[0], "'" + SHOWN[1], *SHOWN[2:]]
    assert float(rows[0]["load (ms)"]) == pytest.approx(figures(cases[0])["load (ms)"])
    assert not re.search(r"(?<!\\)<img|[\x00\x07\x1b]", (folder / "report.md").read_text())


def test_a_case_s_own_command_measures_the_same_inputs_again(bench, browser, tmp_path):
    texts = ['it\'s $HOME, "quoted"', "-1\ttab", "왜 오늘"]
    flags = ["--processes", 1, "--repeats", 1, "--timeout", "2m", "--batch", 2]
    bench("--model", "demo", *(f"--text={text}" for text in texts), *flags, "--out", "first")
    browser.open(tmp_path / "first/report.html")
    command = browser.evaluate('document.querySelector("pre").innerText')
    printed = subprocess.run(["bash", "-c", f"printf '%s\\0' {command}"], capture_output=True, text=True, check=True)
    bench(*printed.stdout.split("\0")[1:-1], "--out", "second")
    first, second = (json.loads((tmp_path / name / "run.json").read_text())["cases"][0] for name in ("first", "second"))
    assert second["settings"] == first["settings"]


def test_no_part_of_a_workbook_holds_the_hubs_token(bench, tmp_path, monkeypatch):
    token = "hf_" + "Secret" * 6
    monkeypatch.setenv("HF_TOKEN", token)
    bench("--model", "demo", "--text", f"before {token}", "--processes", 1, "--repeats", 1, "--out", "out")
    with zipfile.ZipFile(tmp_path / "out/report.xlsx") as book:
        parts = b"".join(map(book.read, book.namelist()))
    assert b"before [token]" in parts and b"Secret" not in parts
