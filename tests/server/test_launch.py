import signal
import socket
import sys

import pytest
from starlette.testclient import TestClient

from citepack.core.errors import InputError
from citepack.core.extras import EXTRAS, Extra
from citepack.server.access import AccessControl
from citepack.server.app import create_app
from citepack.server.listener import Listener, listen_as_last_time
from citepack.server.projects import Projects
from tests.assistant.stand_in import StandIn, Waits
from tests.studio.fixtures import PATIENCE_SECONDS, running_studio


@pytest.fixture
def listener():
    listener = Listener()
    with listener.socket:
        yield listener


def client(repo, listener):
    app = AccessControl(create_app(Projects(repo.project())), listener)
    return TestClient(app, base_url=f"http://127.0.0.1:{listener.port}")


def test_it_listens_on_loopback_with_a_new_token(listener):
    other = Listener()
    other.socket.close()
    assert listener.socket.getsockname()[0] == "127.0.0.1"
    assert other.token != listener.token
    with pytest.raises(InputError, match=f"port {listener.port}: it is in use"):
        Listener(listener.port)


def test_the_last_port_is_taken_again_unless_it_is_in_use(tmp_path):
    with listen_as_last_time(tmp_path).socket as first:
        port = first.getsockname()[1]
    again, beside = listen_as_last_time(tmp_path), listen_as_last_time(tmp_path)
    with again.socket, beside.socket:
        assert again.port == port != beside.port


def test_the_url_for_the_browser_works_once(repo, listener):
    url = listener.single_use_url().replace("/?", "/api/role/show?")
    first, second = client(repo, listener), client(repo, listener)
    assert listener.token not in url
    assert [first.get(url).status_code, second.get(url).status_code] == [200, 401]
    assert first.get("/api/role/show").status_code == 200


def test_a_work_area_with_no_extra_answers_with_the_install_line(repo, listener, monkeypatch):
    monkeypatch.setitem(EXTRAS, "inspection", Extra("inspecting", ("no_such_library",)))
    token = {"token": listener.token}
    response = client(repo, listener).get("/api/inspection/set/list", params=token)
    assert response.status_code == 400
    assert "[inspection]" in response.json()["detail"]


@pytest.mark.slow
def test_mistakes_at_start_are_explained(repo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = repo.cli("studio", "--no-open", "--port", taken.getsockname()[1])
    assert (busy.status, busy.out) == (2, "") and "it is in use" in busy.err
    assert repo.cli("studio", "nowhere", "--json").json["error"] == "no_such_folder"
    assert repo.cli("studio", "--role", "nobody", "--json").json["error"] == "unknown_role"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the browser is a shell script")
def test_the_browser_is_opened_without_the_lasting_token(repo, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "$1"\n')
    browser.chmod(0o700)
    with running_studio(repo, env={"BROWSER": str(browser)}, open_browser=True) as studio:
        url = studio.process.stdout.readline().decode().strip()
        with studio.client() as visitor:
            assert studio.token not in url and visitor.get(url).status_code == 200


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_stops_it_while_a_model_is_waited_for(repo):
    repo.commit({"pay.py": "def refund():\n    pass\n"})
    with StandIn([Waits()]) as model, running_studio(repo, env=model.environment()) as studio:
        with studio.api.stream("POST", "/api/studio-ai/chat", json={"task": "pay.py"}) as reply:
            assert model.waiting.wait(PATIENCE_SECONDS)
            studio.process.send_signal(signal.SIGINT)
            assert "cancelled" in reply.read().decode()
        assert studio.process.wait(PATIENCE_SECONDS) == 0
    assert repo.git("status", "--short", "--ignored") == ""
