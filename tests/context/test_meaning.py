import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from citepack.context.embeddings.encoder import Encoder, load_encoder
from citepack.context.embeddings.model_files import CONFIG, FILES, SUGGESTED, TOKENIZER, WEIGHTS
from citepack.context.embeddings.translation import Guess, with_guesses
from citepack.context.query import Query
from citepack.context.ranking import Ranking
from citepack.context.task.parsing import parse_task
from citepack.context.weights import shipped_weights
from citepack.core.errors import InputError
from citepack.core.user_settings import user_settings_path
from citepack.operations.evidence.pack import PackRequest, pack
from citepack.operations.evidence.pack_notes import gather_notes
from citepack.operations.evidence.search import SearchRequest, search
from tests.knowledge.pages import confirm, page
from tests.support import missing_part

HUB = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "citepack-tests/meaning"
VARIABLE = "CITEPACK_MEANING_MODEL"
PAYMENT = "결제를 취소하는 곳이 어디야?"
SOURCES = {
    "shop/billing.py": "def cancel_payment(order):\n    order.paid = False\n",
    "shop/accounts.py": "def check_password(user, typed):\n    return user.secret == typed\n",
    "shop/pictures.py": "def shrink_image(image, size):\n    return image.scaled(size)\n",
    "shop/mailer.py": "def send_email(address, body):\n    outbox.append((address, body))\n",
    "shop/forecast.py": "def weather_today(city):\n    return stations[city].latest\n",
}


@pytest.fixture
def shop(repo):
    return repo.commit(SOURCES)


@pytest.fixture
def model(monkeypatch):
    """The real model's folder, switched on."""
    found = next(HUB.glob(f"*/snapshots/*/{WEIGHTS}"), None)
    if not found:
        missing_part("the sentence model is not downloaded; run .ci/parts/meaning.sh")
    monkeypatch.setenv(VARIABLE, str(found.parent))
    return found.parent


@pytest.fixture
def encoded(monkeypatch):
    """Every word that reaches the model."""
    words, encode = [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, new: (words.extend(new), encode(self, new))[1]
    )
    return words


def make(repo, task=PAYMENT):
    return pack(repo.project(), PackRequest(task))


def set_model(value):
    user_settings_path().parent.mkdir(parents=True)
    user_settings_path().write_text(f"[meaning]\nmodel = '{value}'\n")


@pytest.mark.slow
def test_the_encoder_agrees_with_the_reference_implementation(model):
    """The figures are the first four of each vector, as `transformers` computes them."""
    vectors = load_encoder(model).encode(["payment", "결제를", "middleware"])
    assert vectors[0, :4] == pytest.approx([-0.0134, 0.0151, -0.0733, 0.0223], abs=3e-4)
    assert vectors[1, :4] == pytest.approx([0.0286, 0.0543, -0.0263, 0.0065], abs=3e-4)
    assert vectors[2, :4] == pytest.approx([-0.0147, -0.0222, 0.0147, -0.0879], abs=3e-4)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "path", "guess"),
    [
        (PAYMENT, "shop/billing.py", "payment (결제를)"),
        ("비밀번호 확인하는 함수", "shop/accounts.py", "password (비밀번호)"),
        ("이미지 크기를 줄이고 싶어요", "shop/pictures.py", "image (이미지)"),
        ("\u1102\u1161\u11af\u110a\u1175", "shop/forecast.py", "weather (날씨)"),
    ],
)
def test_korean_finds_english_code_and_says_that_it_guessed(shop, model, task, path, guess):
    made = make(shop, task)
    assert made.files[0].path == made.evidence[0].path == made.retrieval.top_hit == path
    assert (made.retrieval.actionability, made.retrieval.confidence) == ("needs_review", "low")
    assert guess in made.retrieval.reason
    assert any(guess in reason for reason in made.files[0].reasons)
    assert search(shop.project(), SearchRequest(task)).hits[0].path == path


def test_a_page_vouches_for_the_tasks_own_words_only(shop, tmp_path, monkeypatch):
    task = "결제 취소"
    confirm(shop.write({"okf/cancelling.md": page(aliases=task, key_files="shop/billing.py")}))
    monkeypatch.setenv(VARIABLE, str(tmp_path / "absent"))
    assert make(shop, task).retrieval.actionability == "ready"
    project = shop.project()
    with project.snapshot() as snapshot, ExitStack() as stack:
        query = Query(snapshot, with_guesses(parse_task(task), [Guess("결제", "payment", 0.9)]))
        notes = gather_notes(project, task, query, stack)
        verdict = notes.verdict(Ranking(query, shipped_weights(), notes.boosted_files()))
    assert (verdict.actionability, verdict.top_hit) == ("needs_review", "shop/billing.py")


@pytest.mark.slow
def test_an_edit_embeds_only_its_new_words(shop, model, encoded):
    make(shop)
    assert "password" in encoded
    encoded.clear()
    shop.write({"shop/billing.py": SOURCES["shop/billing.py"] + "def payment_music(): ...\n"})
    assert "music (음악)" in make(shop, "음악").retrieval.reason
    assert [word for word in encoded if word.isascii()] == ["music"]
    shop.write(SOURCES)
    assert "music" not in make(shop, "음악").retrieval.reason
    assert b"music" not in (shop.project().state_dir / "meaning.cache").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9] + bytes(9)])
def test_a_damaged_cache_is_rebuilt(shop, model, damage):
    first = make(shop)
    cache = shop.project().state_dir / "meaning.cache"
    whole = cache.read_bytes()
    cache.write_bytes(damage(whole))
    assert make(shop).files == first.files
    assert cache.read_bytes() == whole


@pytest.mark.slow
def test_a_name_in_the_users_settings_works_without_the_network(shop, model, monkeypatch):
    monkeypatch.delenv(VARIABLE)
    set_model(SUGGESTED)
    offline = {"HF_HUB_CACHE": str(HUB), "HF_HUB_OFFLINE": "1"}
    outcome = shop.cli("pack", "--json", PAYMENT, env=offline)
    assert (outcome.json["retrieval"]["top_hit"], outcome.err) == ("shop/billing.py", "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content"),
    [(CONFIG, b'{"model_type": "gpt2"}'), (CONFIG, b""), (TOKENIZER, b"{"), (WEIGHTS, b"short")],
)
def test_a_broken_model_is_named(shop, model, tmp_path, monkeypatch, name, content):
    (tmp_path / name).write_bytes(content)
    for other in set(FILES) - {name}:
        (tmp_path / other).symlink_to(model / other)
    monkeypatch.setenv(VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match="isn't a readable BERT"):
        make(shop)


def test_the_environment_overrides_the_settings(shop, tmp_path, monkeypatch):
    set_model(tmp_path)
    with pytest.raises(InputError, match=f"no {CONFIG} in that folder"):
        make(shop)
    monkeypatch.setenv(VARIABLE, "off")
    assert make(shop).retrieval.actionability == "needs_clarification"


def test_a_repository_cannot_supply_the_model(shop, monkeypatch):
    shop.write({f"models/{name}": "{}" for name in FILES})
    monkeypatch.chdir(shop.root)
    monkeypatch.setenv(VARIABLE, "./models")
    with pytest.raises(InputError, match="Repo id"):
        make(shop)


@pytest.mark.parametrize(
    ("task", "files"),
    [
        ("where is a payment cancelled", {}),
        ("이거 고쳐줘", {}),
        ("shop/billing.py 환불 처리", {}),
        (PAYMENT, {"shop/billing.py": "def undo(order):\n    '''결제를 취소한다.'''\n"}),
    ],
)
def test_a_task_that_needs_no_guess_never_opens_the_model(shop, tmp_path, monkeypatch, task, files):
    without = make(shop.write(files), task)
    monkeypatch.setenv(VARIABLE, str(tmp_path / "absent"))
    made = make(shop, task)
    assert (made.retrieval, made.files) == (without.retrieval, without.files)


def run_without_the_extra(shop):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['numpy', 'tokenizers', 'huggingface_hub']))"
        "\nfrom citepack.cli import main; main()"
    )
    command = [sys.executable, "-c", script, "pack", PAYMENT]
    return subprocess.run(command, cwd=shop.root, capture_output=True, encoding="utf-8")


@pytest.mark.slow
def test_the_extra_is_needed_only_once_it_is_switched_on(shop, monkeypatch):
    assert "needs_clarification" in run_without_the_extra(shop).stdout
    monkeypatch.setenv(VARIABLE, SUGGESTED)
    assert "[meaning]" in run_without_the_extra(shop).stderr
