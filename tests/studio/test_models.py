"""Choosing a model on the page, and asking it."""

from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from citepack.core.user_settings import load_user_settings
from tests.assistant.real_ollama import ollama
from tests.assistant.shop import write_settings
from tests.assistant.stand_in import StandIn
from tests.assistant.test_login import issuer
from tests.studio.steps import ask, button

__all__ = ["issuer", "ollama"]
pytestmark = pytest.mark.slow


@pytest.fixture
def server():
    with StandIn([{"answer": "The order itself."}]) as model:
        yield model


def choose_provider(page, name):
    page.get_by_label("Provider").click()
    page.get_by_role("option", name=name).click()


def test_a_model_is_set_up_where_it_is_missed(repo, server, launch, open_page):
    page = open_page(launch(repo.write({"pay.py": "def refund(order):\n    return order\n"})))
    ask(page, "What does refund in pay.py return?")
    button(page.get_by_role("log"), "Set up a model").click()
    choose_provider(page, "Claude")
    expect(page.get_by_label("Server's URL")).to_have_value("https://api.anthropic.com")
    page.get_by_label("API key").fill("for-another-provider")
    choose_provider(page, "Another server")
    expect(page.get_by_label("API key")).to_have_value("")
    button(page, "Use this model").click()
    expect(page.get_by_role("alert")).to_contain_text("Fill in the model")
    page.get_by_label("Model", exact=True).fill("tiny")
    page.get_by_label("Server's URL").fill(server.environment()["CITEPACK_PROVIDER_URL"])
    page.get_by_label("API key").fill("typed-on-the-page")
    page.keyboard.press("Enter")
    expect(button(page, "tiny · compatible")).to_be_visible()
    button(page, "Ask again").click()
    expect(page.get_by_role("log")).to_contain_text("The order itself.")
    assert "typed-on-the-page" in str(server.requests[-1].headers)
    assert load_user_settings().assistant.model == "tiny"


def test_signing_in_starts_from_the_page(repo, issuer, launch, open_page):
    page = open_page(launch(repo))
    button(page, "Set up a model").click()
    button(page, "Use this model").click()
    address = page.get_by_role("link", name="sign-in page").get_attribute("href")
    assert address.startswith(issuer.url)
    urlopen(address).close()
    expect(page.locator(".model-choice")).to_contain_text("· chatgpt")


def test_ask_is_answered_on_the_page_by_a_real_ollama(repo, ollama, launch, open_page):
    write_settings("[assistant]\nmax_output_tokens = 256\nmax_steps = 1\n")
    page = open_page(launch(repo.commit({"pay.py": "def refund(order):\n    return order\n"})))
    button(page, "Set up a model").click()
    page.get_by_label("Model", exact=True).fill("smol")
    page.get_by_label("Server's URL").fill(ollama)
    button(page, "Use this model").click()
    expect(button(page, "smol · ollama")).to_be_visible()
    ask(page, "What is a linked list?")
    expect(button(page, "Exact prompt")).to_be_visible(timeout=600_000)
    expect(page.get_by_role("log").locator(".prose")).not_to_be_empty()
    expect(page.get_by_role("log")).to_contain_text("tokens in")
    assert repo.git("status", "--porcelain") == ""
