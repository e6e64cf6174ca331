"""One run against a real Ollama. Its tiny model proves the wiring, not the quality."""

import json
import os
import subprocess
from pathlib import Path
from urllib.request import urlopen

import pytest

from citepack.assistant.messages import estimate_tokens
from tests.assistant.shop import last_task, write_settings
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


@pytest.mark.slow
def test_ask_is_answered_by_a_real_ollama(shop, ollama):
    write_settings("[assistant]\nmax_output_tokens = 256\nmax_steps = 1\n")
    assert shop.cli("login", "ollama", "--model", "smol", "--url", ollama).status == 0

    outcome = shop.cli("ask", "What is a linked list?", "--json")

    detail = last_task(shop)
    (step,), usage = detail.steps, detail.task.usage
    assert outcome.status == 0, outcome.out
    assert outcome.json["answer"] == json.loads(step.reply.content)["answer"].strip() != ""
    assert shop.git("status", "--porcelain") == ""
    with urlopen(f"{ollama}/api/ps") as response:
        (loaded,) = json.load(response)["models"]
    assert usage.input_tokens + 256 <= loaded["context_length"] == 4_096
    assert 0 < usage.input_tokens <= estimate_tokens(step.prompt)
