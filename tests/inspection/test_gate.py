import base64
import json
import os
import socket
from pathlib import Path
from threading import Event

import pytest

from citepack.core.errors import ConflictError, InputError, RefusedError
from citepack.core.user_settings import Endpoint, user_settings_path
from citepack.inspection.endpoints import Destination, parse_endpoint
from citepack.inspection.models import Watch
from citepack.inspection.operations.gate import (
    GateRequest,
    ResultRequest,
    preview_gate,
    run_gate,
    show_result,
)
from citepack.inspection.operations.sets import RemoveCases, remove_cases
from citepack.operations.setup.gc import GcRequest, collect_garbage
from tests.inspection.samples import (
    BASELINE,
    ELSEWHERE,
    HERE,
    PERFECT,
    THERE,
    found,
    png,
    real,
    saved_set,
)
from tests.inspection.servers import answering

LENIENT = {"max_fp": 99, "max_fn": 99}


@pytest.fixture
def gate(project):
    saved_set(project)
    return lambda endpoint, name="kept", **options: run_gate(
        project, GateRequest(name, endpoint, confirmed="flag", **options)
    )


def outcomes(result):
    return [case.outcome for case in result.cases]


def test_a_model_that_fixes_everything_passes_and_sees_only_the_images(project, gate, serve):
    server = serve(answering(PERFECT))
    result = gate(server.url)
    assert (result.passed, result.fixed, result.completion_rate) == (True, 2, 1)
    assert "chosen failures only" in result.scope
    assert show_result(project, ResultRequest(result.id)) == result
    assert [json.loads(exchange.body) for exchange in server.received] == [
        {"dataframe_records": [{"id": name, "image": base64.b64encode(image).decode()}]}
        for name, image in (("missed", png(HERE)), ("invented", png()))
    ]


def test_remaining_errors_pass_only_within_their_allowances(gate, serve):
    url = serve(answering(BASELINE)).url
    result = gate(url)
    assert (result.passed, result.remaining, outcomes(result)) == (False, 2, ["remaining"] * 2)
    assert not gate(url, max_fp=1).passed
    assert not gate(url, max_fn=1).passed
    assert gate(url, max_fp=1, max_fn=1).passed


def test_a_case_that_gains_an_error_fails_whatever_the_totals(gate, serve):
    traded = {"missed": [found(HERE), found(ELSEWHERE)], "invented": []}
    result = gate(serve(answering(traded)).url, **LENIENT)
    assert (result.passed, result.fixed, result.remaining, result.worse) == (False, 2, 0, 1)
    assert result.reasons == ("1 case gained a false positive or negative: 'missed'.",)


def test_trading_one_miss_for_another_is_pointed_out(project, gate, serve):
    truth = {"a": [real(HERE), real(THERE)]}
    saved_set(project, "two", truth=truth, baseline={"a": [found(HERE)]})
    result = gate(serve(answering({"a": [found(THERE)]})).url, "two", max_fn=1)
    assert result.notes == ("One miss took the place of another in 'a'.",)


def test_nothing_is_sent_unconfirmed_or_after_the_set_changed(project, gate, serve):
    server = serve(answering(PERFECT))
    shown = preview_gate(project, GateRequest("kept", server.url))
    assert shown.words == f"Send the PNGs of 2 cases, without truth or baseline, to {server.url}."
    with pytest.raises(RefusedError):
        run_gate(project, GateRequest("kept", server.url))
    remove_cases(project, RemoveCases("kept", ("missed", "invented")))
    with pytest.raises(ConflictError):
        gate(server.url, fingerprint=shown.fingerprint)
    assert gate(server.url).reasons == ("The set has no cases.",)
    assert not server.received


def drip(exchange):
    exchange.start()
    while not exchange.server.closing.wait(0.02):
        exchange.wfile.write(b" ")


def flood(exchange):
    exchange.start()
    while not exchange.server.closing.is_set():
        exchange.wfile.write(b" " * 65536)


def cut_chunk(exchange):
    exchange.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nff\r\n{")


def say(*predictions):
    return lambda exchange: exchange.reply({"predictions": predictions})


CLEAN = b'{"predictions": [{"objects": []}]}'
ECHO = f"Failed to predict data '{'iVBOR' * 999}'. \nError: Model is missing inputs ['img']."
TRACE = 'Traceback:\n  File "model.py", line 9, in predict\n    load()\nOSError: no\nweights\n'
MISBEHAVIOUR = {
    "repeats the image": (lambda e: e.reply({"message": ECHO}, 400), "400. Model is missing"),
    "raises": (lambda e: e.reply({"stack_trace": TRACE}, 400), "400. OSError: no weights"),
    "stalls": (lambda e: e.stall(), "didn't answer within"),
    "drips": (drip, "didn't answer within"),
    "floods": (flood, "over 1 MiB"),
    "announces too much": (lambda e: e.reply(CLEAN + b" " * 2**20), "over 1 MiB"),
    "stops short": (lambda e: e.reply(CLEAN, **{"Content-Length": 999}), "cut off"),
    "cuts a chunk": (cut_chunk, "cut off"),
    "hangs up": (lambda e: None, "cut off"),
    "isn't HTTP": (lambda e: e.wfile.write(b"hello\r\n"), "not HTTP"),
    "garbles its status": (lambda e: e.wfile.write(b"hello\r\n\r\n"), "invocations is not HTTP"),
    "redirects": (lambda e: e.reply(b"", 307, Location=e.server.url), "aren't followed"),
    "errs": (lambda e: e.reply({"message": "no /srv/me/model.pt"}, 500), "500. no <path>"),
    "sends a page": (lambda e: e.reply(b"<html>"), "not valid JSON"),
    "sends bytes": (lambda e: e.reply(b"\xff\xfe"), "not UTF-8"),
    "says nothing": (say(), "0 predictions"),
    "sends a matrix": (say([0.1, 0.9]), "no `objects`"),
    "sends null": (say({"objects": None}), "must be a list"),
    "means another": (say({"id": "x", "objects": []}), 'about "x"'),
    "gives no score": (say({"objects": [real(HERE)]}), "no score"),
    "gives too many": (say({"objects": [found(HERE, 0.1)] * 101}), "the limit is 100"),
}


@pytest.mark.parametrize(("answer", "words"), MISBEHAVIOUR.values(), ids=MISBEHAVIOUR)
def test_a_server_that_misbehaves_never_passes(gate, serve, answer, words):
    server = serve(answer)
    result = gate(Endpoint(server.url, timeout=0.3 if "within" in words else 15), **LENIENT)
    assert (result.passed, result.completion_rate, outcomes(result)) == (False, 0, ["failed"] * 2)
    assert words in result.cases[0].error
    assert len(server.received) <= 2


def test_one_failure_among_good_answers_is_enough(gate, serve):
    server = serve(lambda e: e.predict([]) if e.row["id"] == "invented" else e.reply({}, 503))
    result = gate(server.url, **LENIENT)
    assert (result.passed, result.completion_rate) == (False, 0.5)
    assert outcomes(result) == ["failed", "fixed"]


def test_a_dead_endpoint_is_given_up_on(project, gate):
    truth = {name: [real(HERE)] for name in "abcde"}
    saved_set(project, "five", truth=truth, baseline=dict.fromkeys(truth, ()))
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        result = gate(f"http://127.0.0.1:{ours.getsockname()[1]}", "five", **LENIENT)
    assert (result.passed, outcomes(result)) == (False, ["failed"] * 3 + ["not_run"] * 2)
    assert "can't be reached" in result.cases[0].error
    assert "refused" in result.cases[0].error


def test_no_proxy_is_used(gate, serve, monkeypatch):
    proxy, server = (serve(lambda exchange: exchange.reply(CLEAN)) for _ in range(2))
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/invocations"))
    monkeypatch.setenv("no_proxy", "")
    gate(server.url, **LENIENT)
    assert (len(proxy.received), len(server.received)) == (0, 2)


def test_cancelling_closes_the_connection(gate, serve):
    watch, closed = Watch(), Event()
    server = serve(lambda e: (watch.cancel(), e.rfile.read(), closed.set()))
    gate(server.url, watch=watch, **LENIENT)
    assert closed.wait(30)


def test_a_cancelled_run_fails_and_is_still_evidence(gate, serve):
    watch = Watch()
    result = gate(serve(lambda e: (watch.cancel(), e.stall())).url, watch=watch, **LENIENT)
    assert (result.passed, outcomes(result)) == (False, ["cancelled", "not_run"])
    assert json.loads(Path(result.evidence).read_bytes())["passed"] is False


def test_a_token_is_sent_and_never_stored_even_when_echoed(project, gate, serve, monkeypatch):
    monkeypatch.setenv("MODEL_TOKEN", "plain/words-1")

    def echo(exchange):
        heard = exchange.headers["Authorization"]
        if exchange.row["id"] == "missed":
            return exchange.reply({"message": f"{heard} has expired"}, 401)
        return exchange.predict([found(HERE, label=heard)])

    server = serve(echo)
    result = gate(json.dumps({"url": f"{server.url}?key=query-key", "tokenEnv": "MODEL_TOKEN"}))
    assert server.received[0].headers["Authorization"] == "Bearer plain/words-1"
    assert server.received[0].path == "/invocations?key=query-key"
    assert (result.model.token_env, "has expired" in result.cases[0].error) == ("MODEL_TOKEN", True)
    stored = b"".join(p.read_bytes() for p in project.state_dir.rglob("*") if p.is_file())
    assert b"words-1" not in stored
    assert b"query-key" not in stored


def test_a_named_endpoint_comes_from_the_user_and_never_the_repository(repo, gate, serve):
    server = serve(lambda exchange: exchange.reply(CLEAN))
    table = f'[inspection.endpoints.new]\nurl = "{server.url}"\n'
    table += 'envelope = "inputs"\nimage_field = "b64"'
    repo.write({"citepack.toml": table, "new": json.dumps({"url": server.url})})
    with pytest.raises(InputError, match="No endpoint is named"):
        gate("new")
    user_settings_path().parent.mkdir(parents=True)
    user_settings_path().write_text(table)
    assert gate("new").model.name == "new"
    assert list(json.loads(server.received[0].body)["inputs"]) == ["id", "b64"]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("localhost:5000", "must be a URL"),
        ("endpoint.json", "must be a URL"),
        ("http://localhost:port", "must be a URL"),
        ("http://me:secret@localhost", "credentials"),
        ('{"url": "http://localhost", "token": "secret"}', "unknown field"),
        ('{"url": "http://localhost", "tokenEnv": "secret"}', "not set"),
        ('{"url": "http://model.invalid", "tokenEnv": "PATH"}', "https only"),
        ('{"url": "http://localhost", "timeout": 16}', "at most 15"),
    ],
)
def test_a_bad_endpoint_is_refused_before_any_call(typed, words):
    with pytest.raises(InputError, match=words) as raised:
        Destination(parse_endpoint(typed))
    assert "secret" not in raised.value.message


def test_gc_removes_old_results_and_lots_and_never_a_set(project, gate):
    old = Path(gate("demo").evidence)
    for path in old.parent.iterdir():
        os.utime(path, (0, 0))
    new = Path(gate("demo").evidence)
    for dry_run in (True, False):
        removed = collect_garbage(project, GcRequest(dry_run=dry_run)).removed
        assert (removed["gate_results"], removed["lots"], old.exists()) == (1, 1, dry_run)
    assert {path.name for path in old.parent.glob("*.json")} == {new.name, "set-kept.json"}
