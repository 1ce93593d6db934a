import json
import shlex
import subprocess
import sys
import textwrap

import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["competition", "life", "factions", "foragers"])
def model(request):
    return request.param


@pytest.fixture(params=["cpu", "reference", "gpu"])
def backend(request):
    return request.param


@pytest.fixture
def command():
    """Runs the command line, and returns its report."""

    def run(arguments, backend="cpu"):
        words = [sys.executable, "-m", "cellarium", *shlex.split(arguments), "--backend", backend, "--json"]
        ended = subprocess.run(words, check=False, capture_output=True, text=True, timeout=300)
        assert ended.returncode == 0, ended.stderr
        return json.loads(ended.stdout)

    return run


@pytest.fixture
def script(tmp_path):
    """Runs a program in a fresh interpreter, where a hang can be ended, and returns what it printed."""

    def run(source):
        path = tmp_path / "script.py"
        path.write_text(textwrap.dedent(source))
        ended = subprocess.run([sys.executable, path], check=False, capture_output=True, text=True, timeout=120)
        assert ended.returncode == 0 and "panicked" not in ended.stderr, ended.stderr
        return ended.stdout.splitlines()

    return run
