"""One run against a real Ollama. Its tiny model proves the wiring, not the quality."""

import json
from urllib.request import urlopen

import pytest

from citepack.assistant.messages import estimate_tokens
from tests.assistant.real_ollama import ollama
from tests.assistant.shop import last_task, write_settings

__all__ = ["ollama"]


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
