"""Against a real `mlflow models serve`."""

import base64
import http.client
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from citepack.core.user_settings import Endpoint
from citepack.inspection.endpoints import ENVELOPES
from citepack.inspection.operations.gate import GateRequest, run_gate
from citepack.inspection.operations.scoring import CompareEndpoints, compare_endpoints
from tests.inspection.samples import HERE, png, real, records, saved_set, source
from tests.inspection.steps import pick, press, use_endpoint
from tests.studio.fixtures import running_studio, studio_page
from tests.support import missing_part

pytestmark = pytest.mark.slow
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


def answers_ping(port):
    with suppress(OSError), closing(http.client.HTTPConnection("127.0.0.1", port, 5)) as server:
        server.request("GET", "/ping")
        return server.getresponse().status == 200
    return False


@pytest.fixture(scope="module")
def mlflow_url(tmp_path_factory):
    program = shutil.which("mlflow", path=CACHE / "citepack-tests/mlflow/bin")
    if not program:
        missing_part("MLflow is not installed: run .ci/parts/mlflow.sh")
    tools, folder = Path(program).parent, tmp_path_factory.mktemp("mlflow")
    env = {**os.environ, "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "HOME": str(folder)}
    env["MLFLOW_DISABLE_TELEMETRY"] = "true"
    model = shutil.copy(Path(__file__).with_name("mlflow_model.py"), folder)
    subprocess.run([tools / "python", model, "model"], cwd=folder, env=env, check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [program, "models", "serve", "-m", "model", "--env-manager", "local"]
    command += ["-h", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True) as server:
        try:
            deadline = time.monotonic() + 300
            while not answers_ping(port):
                assert server.poll() is None, "MLflow ended"
                assert time.monotonic() < deadline, "MLflow didn't start"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/invocations"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def test_against_a_served_model(repo, project, mlflow_url, chromium, subtests):
    """One test, so that only one worker starts a server."""

    def gate(name, **options):
        endpoint = Endpoint(mlflow_url, **options)
        return run_gate(project, GateRequest(name, endpoint, confirmed="flag"))

    saved_set(project, truth={"007": [real(HERE)]}, baseline={"007": []})
    for envelope in ENVELOPES:
        with subtests.test(envelope):
            result = gate("kept", envelope=envelope)
            assert (result.passed, result.fixed) == (True, 1), result.cases

    with subtests.test("a model that raises"):
        truth, images = {"tiny": [real(HERE)]}, {"tiny": png(side=16)}
        saved_set(project, "tiny", truth=truth, baseline={"tiny": []}, images=images)
        result = gate("tiny")
        assert not result.passed
        # Older servers send the whole trace; this one names only the exception's type.
        assert "answered 400. Encountered an unexpected error (ValueError)" in result.cases[0].error

    with subtests.test("A/B"):
        rows = [{"id": "a", "image": base64.b64encode(png(HERE)).decode()}]
        payload, truth = source({"dataframe_records": rows}), source(records({"a": [real(HERE)]}))
        request = CompareEndpoints(mlflow_url, mlflow_url, payload, truth, confirmed="flag")
        compared = compare_endpoints(project, request)
        assert (compared.complete, compared.agreeing, compared.b.evaluation.tp) == (True, 1, 1)

    with (
        subtests.test("from the page"),
        running_studio(repo) as studio,
        studio_page(chromium, studio, "/inspection?tab=gate&set=kept") as page,
    ):
        use_endpoint(page, "New model", mlflow_url)
        press(page, "Run the gate")
        press(page, "Send")
        expect(page.get_by_text("Passed: 1 of 1 chosen case completed; 1 error")).to_be_visible()

        pick(page, "Regression set", "tiny")
        page.wait_for_url("**set=tiny")
        expect(page.get_by_role("button", name="Open tiny")).to_be_visible()
        press(page, "Run the gate")
        press(page, "Send")
        expect(page.get_by_text("unexpected error (ValueError)")).to_be_visible()
