"""Choosing a provider, and keeping its credential."""

import base64
import hashlib
import json
import stat
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import urlopen

import keyring
import pytest
from keyring.backends import fail

from citepack.assistant.errors import ProviderError
from citepack.assistant.providers import sign_in
from citepack.assistant.providers.credentials import credentials_path
from citepack.assistant.providers.selection import assistant_settings, provider_of
from citepack.core.errors import InputError, RefusedError
from citepack.core.user_settings import user_settings_path
from citepack.operations.assistant.providers import (
    Login,
    Logout,
    ShowProvider,
    login,
    logout,
    provider_status,
)
from tests.assistant.shop import asked, saying, write_settings
from tests.assistant.stand_in import Fails, StandIn

pytestmark = pytest.mark.slow
TYPED_KEY = "typed-key-90210"


@pytest.fixture
def server(monkeypatch):
    """A model that nothing is set up to use yet."""
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    keyring.set_keyring(fail.Keyring())
    with StandIn([saying()]) as stand_in:
        yield stand_in


def log_in(shop, server, provider="openai", key=TYPED_KEY):
    return login(shop.project(), Login(provider, "gpt-4.1", server.url, lambda needed: key))


def test_a_refused_key_s_hint_names_what_replaces_it(shop, server, monkeypatch):
    log_in(shop, server)
    server.play(Fails(401))
    with pytest.raises(ProviderError) as stored:
        asked(shop)
    monkeypatch.setenv("OPENAI_API_KEY", "another-key-1234")
    with pytest.raises(ProviderError) as overridden:
        asked(shop)
    assert "`citepack login openai --with-key`" in stored.value.hint
    assert overridden.value.hint == "Check the key in $OPENAI_API_KEY."


def test_a_url_without_its_version_gets_a_hint(shop, server):
    login(shop.project(), Login("compatible", "coder", server.url.removesuffix("/v1")))
    with pytest.raises(ProviderError) as raised:
        asked(shop)
    assert raised.value.hint.endswith("URLs end in /v1.")


def test_with_no_keyring_the_key_goes_to_a_private_file(shop, server):
    write_settings("# mine\n[env]\nallow = ['PORT']\n")
    status = log_in(shop, server, key=f" {TYPED_KEY}\r\n")
    asked(shop)
    settings = user_settings_path().read_text()
    assert (status.ready, status.credential) == (True, "file")
    assert stat.S_IMODE(credentials_path().stat().st_mode) == 0o600
    assert server.requests[0].headers["authorization"] == f"Bearer {TYPED_KEY}"
    assert settings.startswith("# mine\n[env]\nallow = ['PORT']\n") and TYPED_KEY not in settings

    assert not logout(shop.project(), Logout("openai")).ready
    assert TYPED_KEY not in credentials_path().read_text()


@pytest.mark.parametrize(("mark", "end"), [("\ufeff", "\r\n"), ("", "\r")])
def test_settings_are_edited_however_they_were_saved(shop, server, mark, end):
    write_settings(f"{mark}# 설정{end}[assistant]{end}max_steps = 3{end}")
    log_in(shop, server)
    assert (assistant_settings().provider, assistant_settings().max_steps) == ("openai", 3)


def test_a_keyring_is_preferred(shop, server):
    held = {}

    class Memory(fail.Keyring):
        def get_password(self, service, username):
            return held.get(username)

        def set_password(self, service, username, password):
            held[username] = password

        def delete_password(self, service, username):
            del held[username]

    keyring.set_keyring(Memory())
    assert log_in(shop, server).credential == "keyring"
    asked(shop)
    assert TYPED_KEY in server.requests[0].headers["authorization"]
    assert TYPED_KEY not in credentials_path().read_text()
    logout(shop.project(), Logout("openai"))
    assert held == {}


def test_a_stored_key_goes_only_to_its_own_server(shop, server, monkeypatch):
    log_in(shop, server, "compatible")
    with StandIn([saying()]) as other:
        monkeypatch.setenv("CITEPACK_PROVIDER_URL", other.url)
        asked(shop)
    assert TYPED_KEY not in str(other.requests[0].headers)


def test_another_provider_inherits_nothing(shop, server):
    log_in(shop, server)
    with pytest.raises(InputError, match="has no url"):
        login(shop.project(), Login("compatible"))
    login(shop.project(), Login("none"))
    assert user_settings_path().read_text().split() == ["[assistant]", "provider", "=", '"none"']


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        (Login("olama"), "Did you mean `ollama`"),
        (Login("ollama"), "--model"),
        (Login("compatible", "m", "localhost:8080"), "http://"),
        (Login("compatible", "m", "http://me:secret@127.0.0.1"), "not in the URL"),
        (Login("claude"), "needs an API key"),
        (Login("claude", read_key=lambda needed: "two words"), "holds a space"),
    ],
)
def test_a_mistake_is_named_and_saves_nothing(shop, server, request_, words):
    with pytest.raises(InputError) as raised:
        login(shop.project(), request_)
    assert words in f"{raised.value.message} {raised.value.hint}"
    assert not user_settings_path().exists()


@pytest.mark.parametrize(("text", "words"), [('{"version": 2}', "format 2"), ("{", "damaged")])
def test_credentials_that_cannot_be_read_are_left_alone(shop, server, text, words):
    log_in(shop, server)
    credentials_path().write_text(text)
    assert words in provider_status(shop.project(), ShowProvider()).problem
    with pytest.raises(InputError, match=words):
        log_in(shop, server)
    assert credentials_path().read_text() == text


def _encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


class Issuer(BaseHTTPRequestHandler):
    """Holds a client to PKCE, and takes each refresh token once."""

    def do_GET(self):
        issuer = self.server
        issuer.visits.append(query := dict(parse_qsl(urlsplit(self.path).query)))
        answer = issuer.answer or {"code": "the-code", "client_id": "issued-client"}
        self.send_response(302)
        self.send_header(
            "Location", f"{query['redirect_uri']}?{urlencode({**answer, 'state': query['state']})}"
        )
        self.end_headers()

    def do_POST(self):
        issuer, query = self.server, self.server.visits[-1]
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path.endswith("/revoke"):
            issuer.revoked.append(form["token"])
            self.send_response(issuer.revoking_status)
            self.end_headers()
            return
        challenge = _encoded(hashlib.sha256(form.get("code_verifier", "").encode()).digest())
        is_valid = form["client_id"] == "issued-client" and (
            form.get("refresh_token") == f"refresh-{issuer.issued}"
            or (challenge, form.get("code")) == (query["code_challenge"], "the-code")
        )
        issuer.issued += is_valid
        claims = {"iss": issuer.url, "aud": "issued-client", "exp": time.time() + 600}
        claims |= {"nonce": query["nonce"], **issuer.claims}
        tokens = {
            "access_token": f"access-{issuer.issued}",
            "refresh_token": f"refresh-{issuer.issued}",
            "expires_in": issuer.lifetime,
            "id_token": f"e30.{_encoded(json.dumps(claims).encode())}.c2ln",
            "scope": issuer.scope or query["scope"],
        }
        self.send_response(200 if is_valid else 400)
        self.end_headers()
        self.wfile.write(json.dumps(tokens if is_valid else {"error": "invalid_grant"}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def issuer(server):
    with ThreadingHTTPServer(("127.0.0.1", 0), Issuer) as issuer:
        url = f"http://127.0.0.1:{issuer.server_port}"
        vars(issuer).update(
            url=url, visits=[], issued=0, lifetime=3600, answer={}, claims={}, scope=""
        )
        vars(issuer).update(revoked=[], revoking_status=200)
        write_settings(
            f'[assistant]\nprovider = "chatgpt"\nurl = "{server.url}"\nsign_in_url = "{url}"\n'
        )
        threading.Thread(target=issuer.serve_forever, args=[0.01], daemon=True).start()
        yield issuer
        issuer.shutdown()


def sign_in_with_browser(shop, issuer):
    def browse(url):
        assert url.startswith(issuer.url)
        callback = dict(parse_qsl(urlsplit(url).query))["redirect_uri"]
        with pytest.raises(HTTPError, match="400"):
            urlopen(f"{callback}?code=forged&state=wrong")
        return urlopen(url).read()

    with ThreadPoolExecutor() as pool:
        pages = []
        request = Login("chatgpt", show_url=lambda url: pages.append(pool.submit(browse, url)))
        status = login(shop.project(), request)
        assert b"close this tab" in pages[0].result()
    return status


def test_signing_in_registers_once_and_its_token_is_used(shop, server, issuer):
    assert sign_in_with_browser(shop, issuer).ready
    asked(shop)
    assert server.requests[0].headers["authorization"] == "Bearer access-1"
    assert not logout(shop.project(), Logout("chatgpt")).ready
    assert "refresh-1" not in credentials_path().read_text()
    assert issuer.revoked == ["refresh-1"]

    sign_in_with_browser(shop, issuer)
    first, second = issuer.visits
    assert (first["client_id"], second["client_id"]) == ("dynamic_agent_client", "issued-client")
    assert first["ext_agent_host_id"] == second["ext_agent_host_id"]


def test_signing_out_says_when_the_issuer_did_not_confirm_it(shop, issuer):
    sign_in_with_browser(shop, issuer)
    issuer.revoking_status, said = 503, []
    assert not logout(shop.project(notify=said.append), Logout("chatgpt")).ready
    assert "didn't confirm" in said[0]


def test_an_expiring_token_is_renewed_once_however_many_ask(shop, issuer):
    issuer.lifetime = 1
    sign_in_with_browser(shop, issuer)
    issuer.lifetime = 3600
    with ThreadPoolExecutor(4) as pool:
        tokens = set(pool.map(sign_in.access_token, [provider_of(assistant_settings())] * 4))
    assert tokens == {"access-2"} and "refresh-2" in credentials_path().read_text()


def test_a_revoked_sign_in_says_to_log_in_again(shop, issuer):
    issuer.lifetime = 1
    sign_in_with_browser(shop, issuer)
    issuer.issued += 1
    with pytest.raises(ProviderError, match="no longer accepts"):
        asked(shop)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"answer": {"error": "access_denied"}}, "access_denied"),
        ({"claims": {"nonce": "another"}}, "isn't for this sign-in"),
        ({"answer": {"code": "other", "client_id": "issued-client"}}, "plan isn't eligible"),
        ({"scope": "openid"}, "wasn't granted"),
    ],
)
def test_a_sign_in_that_goes_wrong_keeps_nothing(shop, issuer, change, words):
    vars(issuer).update(change)
    with pytest.raises(RefusedError, match=words):
        sign_in_with_browser(shop, issuer)
    assert not credentials_path().exists()
