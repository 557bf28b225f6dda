"""An installed tree, moved to an awkward path, with the checkout and the build environment out of sight."""

import hashlib
import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from conftest import BUILD, ROOT
from records import read_cases

pytestmark = pytest.mark.external

BRIEF = ["--processes", "1", "--repeats", "1", "--out", "out"]
AUTHORITIES = Path("/etc/ssl/certs/ca-certificates.crt")
NAMESPACE = ["unshare", "--map-root-user", "--mount"]
MOUNT_THEN_RUN = 'while [ "$1" != -- ]; do mount --bind "$1" "$2" || exit 99; shift 2; done; shift; exec "$@"'


def cmake():
    return Path(re.search("^CMAKE_COMMAND:INTERNAL=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)[1])


def can_mount():
    return shutil.which("unshare") and subprocess.run([*NAMESPACE, "true"], capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    subprocess.run([ROOT / "scripts/install", folder / "first"], check=True, capture_output=True)
    yield (folder / "first").rename(folder / "옮긴 곳 (new)")
    shutil.rmtree(folder)


@pytest.fixture
def installed(tree, tmp_path):
    """Runs the tree's program through a link, under the C locale and with none of our variables."""
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to(tree / "bin/wisdom-bench")
    hidden = [BUILD, ROOT, *(folder for folder in cmake().parents[:2] if (folder / "conda-meta").exists())]

    def run(*words, code=0, mounts=(), **variables):
        binds = [*mounts, *(path for folder in hidden for path in (tmp_path / "empty", folder))]
        hide = [*NAMESPACE, "sh", "-c", MOUNT_THEN_RUN, "sh", *binds, "--"] if can_mount() else []
        environment = {"PATH": os.defpath, "HOME": str(tmp_path), "LC_ALL": "C", **variables}
        done = subprocess.run(
            [*hide, tmp_path / "link", *words], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    return run


def test_a_real_model_answers_alike_on_libtorch_and_transformers(installed, download, tmp_path):
    model = download("sentence-transformers/all-MiniLM-L6-v2")
    shown = installed("--model", model, "--backend", "libtorch,transformers", "--python", sys.executable, *BRIEF)
    assert [case["status"] for case in read_cases(tmp_path / "out")] == ["ok", "ok"]
    assert "agree (least cosine 0.9999" in shown or "agree (least cosine 1" in shown
    assert (tmp_path / "out/report.xlsx").exists()


def test_the_package_unpacks_to_the_installed_tree(tree, tmp_path):
    subprocess.run([ROOT / "scripts/package", tmp_path], check=True, capture_output=True)
    [archive] = tmp_path.glob("*.tar.zst")
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    assert Path(f"{archive}.sha256").read_text().split() == [digest, archive.name]
    subprocess.run([cmake(), "-E", "tar", "xf", archive], cwd=tmp_path, check=True)
    unpacked = tmp_path / archive.name.removesuffix(".tar.zst")
    subprocess.run(["diff", "--recursive", "--no-dereference", "--exclude=__pycache__", tree, unpacked], check=True)
    subprocess.run([unpacked / "bin/wisdom-bench", "--model", "demo", *BRIEF], cwd=tmp_path, check=True)
    shutil.rmtree(unpacked)


@pytest.mark.parametrize("instructions", ["SSE4_2", "AVX2", "AVX512"])
def test_mkl_finds_its_kernels(installed, instructions):
    installed("--model", "demo", "--optimize", "none", "--text", "tea", *BRIEF, MKL_ENABLE_INSTRUCTIONS=instructions)


def test_the_other_programs_and_an_example_suite_run(installed, tree, tmp_path):
    installed("--model", shutil.copy(ROOT / "tests/fixtures/graphs/linear.onnx", tmp_path), *BRIEF)
    installed("micro", "--model", "demo", "--benchmark_filter=decode", "--benchmark_min_time=1x")
    installed("suite", tree / "share/doc/wisdom-bench/configs/quick.json", "--only", "fill-mask", "--overwrite", *BRIEF)


def test_each_shell_finds_its_completions(installed, tree):
    assert (tree / "share/bash-completion/completions/wisdom-bench").read_text() == installed("completions", "bash")
    assert (tree / "share/zsh/site-functions/_wisdom-bench").read_text() == installed("completions", "zsh")


def test_doctor_gives_the_versions_that_python_imports(installed):
    import torch

    backends = json.loads(installed("doctor", "--json", "--python", sys.executable))["backends"]
    # llama-server is the user's own, and is not on this PATH.
    assert [name for name, backend in backends.items() if not backend["ready"]] == ["llama.cpp"], backends
    assert backends["transformers"]["versions"]["torch"] == torch.__version__


def test_only_glibc_comes_from_outside_and_each_library_has_a_licence(tree):
    private, manual = tree / "libexec/wisdom-bench", tree / "share/doc/wisdom-bench"
    programs = [tree / "bin/wisdom-bench", *private.glob("wisdom-*")]
    listing = subprocess.run(["ldd", *programs], capture_output=True, text=True, check=True).stdout
    outside = {name for name, path in re.findall(r"\t(\S+) => (.*)", listing) if not path.startswith(str(tree))}
    assert (
        {"libc"}
        <= {name.split(".")[0] for name in outside}
        <= {"libc", "libdl", "libm", "libpthread", "libresolv", "librt"}
    )
    assert (private / "lib/libgomp.so.1").samefile(private / "lib/libomp.so")

    rows = re.findall(r"\]\((licenses/.*)\) \| (.*) \|", (manual / "THIRD-PARTY.md").read_text())
    assert all(any((manual / folder).iterdir()) for folder, _ in rows)
    named = {name for _, names in rows for name in names.split(", ")}
    assert {file.name for file in (private / "lib").iterdir() if not file.is_symlink()} == named - {"compiled in"}


def test_the_systems_authorities_vouch_for_the_hub(installed, tmp_path):
    if not can_mount() or not AUTHORITIES.exists():
        pytest.skip(f"needs a mount namespace, to stand in for {AUTHORITIES}")
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=hub -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    asked = []

    class EmptyHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(404)

        do_GET = do_HEAD

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        hub.socket = context.wrap_socket(hub.socket, server_side=True)
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        endpoint = f"https://127.0.0.1:{hub.server_port}"
        installed("--model", "some/model", code=2, HF_ENDPOINT=endpoint)
        assert not asked
        installed("--model", "some/model", code=2, HF_ENDPOINT=endpoint, mounts=[certificate, AUTHORITIES])
        assert asked
        hub.shutdown()
