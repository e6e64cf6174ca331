"""A real Ollama with a tiny model, as a fixture."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.assistant.waiting import free_port, listens, until
from tests.support import missing_part

PART = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "citepack-tests/ollama")


@pytest.fixture
def ollama(tmp_path):
    if not (PART / "ready").exists():
        missing_part("Ollama is not installed: run .ci/parts/ollama.sh")
    port = free_port()
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "OLLAMA_MODELS": str(PART / "models"),
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",
    }
    with (
        open(tmp_path / "ollama.log", "w") as log,
        subprocess.Popen(
            [PART / "env/bin/ollama", "serve"], env=variables, stdout=log, stderr=log
        ) as server,
    ):
        try:
            until(lambda: listens(port))
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
