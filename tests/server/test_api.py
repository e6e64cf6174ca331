"""The API of a real `citepack studio`, whose model is a stand-in."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from time import monotonic, sleep

import pytest

from citepack.server.app import find_routes
from tests.assistant.stand_in import Calls, Fails, Waits
from tests.knowledge.pages import CLOUD_KEY
from tests.studio.fixtures import PATIENCE_SECONDS
from tests.studio.shop import ADD_KEY, FALL_BACK, REPLY, ROUTER, TASK, propose

pytestmark = pytest.mark.slow
STRUCTURED = {"X-Citepack-Diagnostics": "structured"}


@pytest.fixture
def api(shop):
    return shop.studio.api


@pytest.fixture
def stranger(shop):
    with shop.studio.client() as client:
        yield client


def events(response):
    name = None
    for line in response.iter_lines():
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


def chat(api, task=TASK, **options):
    response = api.post("/api/studio-ai/chat", json={"task": task}, **options)
    assert response.headers["content-type"].startswith("text/event-stream")
    return dict(events(response))


def socket_status(studio, **headers):
    lines = {
        "Host": f"127.0.0.1:{studio.port}",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
        **headers,
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in lines.items())
    with socket.create_connection(("127.0.0.1", studio.port), PATIENCE_SECONDS) as connection:
        path = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
        connection.sendall(f"GET {path} HTTP/1.1\r\n{head}\r\n".encode())
        return int(connection.recv(200).split()[1])


def test_nothing_answers_without_the_token(stranger):
    others = ["/", "/review", "/openapi.json", "/static/base.css", "/_nicegui_ws/socket.io/", "/x"]
    calls = [(r.method, r.path) for r in find_routes()[0]] + [("GET", path) for path in others]
    assert {stranger.request(*call).status_code for call in calls} == {401}
    for wrong in ("", "guess", "é"):
        assert stranger.get("/api/status", params={"token": wrong}).status_code == 401
    assert stranger.get("/api/status", headers={"Authorization": "Bearer"}).status_code == 401


def test_the_url_s_token_becomes_a_cookie(shop, stranger):
    cookie = stranger.get(shop.studio.url).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie
    assert stranger.get("/api/status").status_code == 200
    from_another_port = {"Sec-Fetch-Site": "same-site"}
    assert stranger.get("/api/status", headers=from_another_port).status_code == 403
    assert shop.studio.token not in shop.studio.log


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "shop.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Origin": "http://shop.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
    ],
)
def test_host_and_origin_are_checked_even_with_the_token(api, headers, status):
    assert api.get("/api/role/show", headers=headers).status_code == status


def test_the_socket_has_the_same_checks(shop):
    studio = shop.studio
    cookie = f"citepack_{studio.port}={studio.token}"
    assert socket_status(studio, Cookie=cookie, Origin=studio.origin) == 101
    assert socket_status(studio, Origin=studio.origin) == 403
    assert socket_status(studio, Cookie=cookie, Origin="http://shop.example") == 403
    assert socket_status(studio, Cookie=cookie, Host="shop.example") == 403


def test_a_patch_is_checked(api):
    patch = "--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+def total(): ...\n"
    report = api.post("/api/check/diff", json={"patch": patch}).json()
    assert [(one["symbol"], one["change"]) for one in report["changed_symbols"]] == [
        ("total", "added")
    ]


def test_an_error_is_a_detail_or_on_request_our_report(api):
    plain = api.get("/api/show", params={"target": "nowhere.py"})
    assert (plain.status_code, [*plain.json()]) == (404, ["detail"])
    assert plain.json()["detail"].startswith("nowhere.py is not among the project's files.")
    full = api.get("/api/show", params={"target": "nowhere.py"}, headers=STRUCTURED).json()
    assert [*full] == ["error", "message", "retryable", "diagnostics", "metadata"]
    assert full["error"] == "no_such_file"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 422, "truncated"),
        (b"", 422, "missing required field `task`"),
        (b'{"task": "x", "budgit": 5}', 422, "Its fields are task, budget"),
        (b'{"task": 5}', 422, "$.task"),
        (b'{"task": "a\\u0000b"}', 422, "NUL"),
        (b'{"task": "x", "budget": 100000000000000000000}', 422, "number"),
        ('{"task": "결제를 처리하는 코드"}'.encode("cp949"), 422, "UTF-8"),
        (b"[" * 100_000, 422, "Expected `object`"),
        (b'{"task": " "}', 400, "The task is empty."),
    ],
    ids=range(9),
)
def test_a_bad_body_is_explained(api, body, status, cause):
    response = api.post("/api/pack", content=body)
    assert response.status_code == status and cause in response.json()["detail"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_body_saved_on_windows_is_read(api, encoding):
    body = '{"task": "환불 refund"}\r\n'.encode(encoding)
    assert api.post("/api/pack", content=body).json()["task"] == "환불 refund"


def test_unknown_routes_and_methods_are_told_apart(api):
    assert api.get("/api/nothing").status_code == 404
    wrong = api.get("/api/studio-ai/apply")
    assert (wrong.status_code, wrong.headers["allow"]) == (405, "POST")


def test_a_query_takes_lists_and_a_role(api):
    query = {"paths": ["payments/router.py", "storefront/cart.py"]}
    for role, access in [("", ["write", "read"]), ("storefront", ["read", "write"])]:
        report = api.get("/api/role/show", params=query, headers={"X-Citepack-Role": role}).json()
        assert [one["access"] for one in report["paths"]] == access


def test_chat_streams_its_stages_and_apply_writes(shop, api):
    shop.model.play(REPLY)
    stream, router = chat(api), shop.folder.root / "payments/router.py"
    assert [*stream] == ["context_start", "prompt_ready", "model_waiting", "preview_ready"]
    assert stream["prompt_ready"]["sizes"]["prompt_chars"] > 0
    proposal = stream["preview_ready"]["proposal"]
    assert (proposal["status"], router.read_text()) == ("ready", ROUTER)

    assert api.post("/api/studio-ai/apply", json={"id": proposal["id"]}).status_code == 200
    assert "except TimeoutError" in router.read_text()
    assert api.post("/api/undo", json={"id": proposal["id"]}).status_code == 200
    assert router.read_text() == ROUTER


def test_the_fast_path_calls_no_model(shop, api):
    shop.folder.write({"payments/spare.py": "def kept():\n    pass\n\n\ndef unused():\n    pass\n"})
    stream = chat(api, "remove the unused function from payments/spare.py")
    assert [*stream] == ["context_start", "prompt_ready", "fast_path_ready", "preview_ready"]
    assert "-def unused" in stream["preview_ready"]["proposal"]["diff"]
    assert not shop.model.requests


def test_apply_is_409_when_a_file_changed(shop, api):
    proposal = propose(shop.folder, "Fall back", FALL_BACK)
    shop.folder.write({"payments/router.py": ROUTER + "# mine\n"})
    response = api.post("/api/studio-ai/apply", json={"id": proposal.id})
    assert response.status_code == 409 and "payments/router.py" in response.text
    assert (shop.folder.root / "payments/router.py").read_text() == ROUTER + "# mine\n"


def test_the_boundary_holds_and_a_client_can_t_name_its_channel(shop, api):
    proposal = propose(shop.folder, "Add a key", ADD_KEY)
    assert api.post("/api/studio-ai/apply", json={"id": proposal.id}).status_code == 403
    forged = {"subject": proposal.id, "channel": "terminal"}
    assert api.post("/api/approve", json=forged).status_code == 422
    assert shop.folder.git("status", "--short") == ""


def test_a_secret_is_waived_for_one_proposal(shop, api):
    edit = {"op": "create", "path": "payments/fake.py", "content": f'KEY = "{CLOUD_KEY}"\n'}
    blocked = api.post("/api/proposal/add", json={"text": json.dumps({"edits": [edit]})}).json()
    assert (blocked["status"], blocked["waivers"]) == ("blocked", ["secret"])
    assert api.post("/api/studio-ai/apply", json={"id": blocked["id"]}).is_client_error
    waiver = {"subject": blocked["id"], "waive_secret": True}
    preview = api.get("/api/approve/preview", params=waiver)
    assert [one["code"] for one in preview.json()["waived"]] == ["new_secret"]
    assert CLOUD_KEY not in preview.text
    assert api.post("/api/approve", json=waiver).json()["waives"] == ["secret"]
    assert api.post("/api/studio-ai/apply", json={"id": blocked["id"]}).status_code == 200
    assert (shop.folder.root / edit["path"]).read_text() == edit["content"]


def test_a_stream_s_error_keeps_its_status_time_and_stage(shop, api):
    shop.model.play(Fails(400, "No such model"))
    plain, full = chat(api)["error"], chat(api, headers=STRUCTURED)["error"]
    for error in (plain, full):
        assert (error["status"], error["stage"]) == (502, "model_waiting")
        assert error["elapsed_ms"] > 0
    assert "No such model" in plain["detail"] and "error" not in plain
    assert "No such model" in full["message"] and full["retryable"] is False
    assert api.post("/api/studio-ai/chat", json={"task": ""}).status_code == 400


@pytest.mark.parametrize("granted", [True, False])
def test_a_command_waits_for_the_client_s_word(shop, api, granted):
    shop.model.play(Calls(("run_command", {"command": "echo $((6 * 7))"})), {"answer": "Done."})
    seen = {}
    with api.stream("POST", "/api/studio-ai/chat", json={"task": TASK, "approvals": True}) as reply:
        for name, data in events(reply):
            seen[name] = data
            if name == "approval_required":
                answer = {
                    "task_id": data["task_id"],
                    "call_id": data["call_id"],
                    "granted": granted,
                }
                assert api.post("/api/studio-ai/tool-approval", json=answer).status_code == 200
    if granted:
        assert "42" in seen["tool_result"]["call"]["output"]
    else:
        assert seen["tool_error"]["call"]["error"] == "declined"
    assert api.post("/api/studio-ai/tool-approval", json=answer).status_code == 404


def test_a_waiting_model_holds_up_nobody_and_hanging_up_cancels(shop, api):
    shop.model.play(Waits(REPLY))
    with api.stream("POST", "/api/studio-ai/chat", json={"task": TASK}) as reply:
        stream = events(reply)
        task = next(stream)[1]["task_id"]
        assert shop.model.waiting.wait(PATIENCE_SECONDS)
        with ThreadPoolExecutor(20) as pool:
            packs = list(pool.map(lambda _: api.post("/api/pack", json={"task": TASK}), range(20)))
        assert {pack.json()["files"][0]["path"] for pack in packs} == {"payments/router.py"}

    def status():
        return api.get("/api/task/show", params={"id": task}).json()["task"]["status"]

    deadline = monotonic() + PATIENCE_SECONDS
    while status() == "running" and monotonic() < deadline:
        sleep(0.05)
    assert status() == "cancelled"


def test_knowledge_status_and_refresh(shop, api):
    assert api.get("/api/studio-ai/knowledge/status").json()["stale"] == ["payments/refunds.py"]
    shop.model.play({"summary": "Say 14", "edits": [{"old": "30 days", "new": "14 days"}]})
    result = api.post("/api/studio-ai/knowledge/refresh").json()
    assert "+An order can be refunded for **14 days**." in result["proposal"]["diff"]
    assert shop.folder.git("status", "--short") == ""


def test_a_summary_is_a_draft(shop, api):
    cited = api.post("/api/pack", json={"task": TASK}).json()["evidence"][0]["chunk_id"]
    shop.model.play({"summary": "The router picks a provider.", "evidence": [cited]})
    summary = api.post("/api/studio-ai/summarize", json={"task": TASK}).json()["summary"]
    assert (summary["text"], summary["authority"]) == ("The router picks a provider.", "draft")


def test_secrets_stay_behind(shop, api):
    shop.folder.write({".env": "KEY=1\n", "payments/refunds.py": f'KEY = "{CLOUD_KEY}"\n'})
    for target in (".env", "../gitconfig", ".git/config"):
        assert api.get("/api/show", params={"target": target}).status_code in (400, 404)
    changes = api.get("/api/knowledge/changes", params={"id": "refunds"}).text
    assert "<redacted>" in changes and CLOUD_KEY not in changes


def test_a_body_with_too_many_values_is_refused(api):
    answer = api.post("/api/fact/add", json={"text": "a", "sources": [""] * 500_001})
    assert (answer.status_code, answer.json()["detail"]) == (
        413,
        "The body holds over 500,000 values.",
    )


def test_refs_outline_and_exact_search_take_their_options_from_the_query(shop, api):
    (shop.folder.root / "levy.py").write_text("def levy():\n    pass\n\n\nlevy()\n")
    [defined] = api.get("/api/outline", params={"path": "levy.py"}).json()["definitions"]
    assert defined["signature"] == "def levy()"
    asked = {"query": "levy(", "exact": "true", "paths": ["*.py"], "limit": 1}
    assert api.get("/api/search", params=asked).json()["total"] == 2
    [use] = api.get("/api/refs", params={"name": "levy"}).json()["references"]
    assert (use["line"], use["kind"]) == (5, "call")
    assert api.get("/api/search", params={"query": "(", "regex": "true"}).status_code == 400
