"""Made-up requests, from the OpenAPI description, to a real server on a throw-away project."""

import importlib
import os

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from msgspec import structs
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from tests.inspection.servers import running_server
from tests.studio.shop import served_shop
from tests.support import need_program
from tests.workshop.site import serving

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 6))
# Made-up input never chooses what is reached or run: these fields are set by the test,
REACHING = {"url", "model", "endpoint"}
# and these routes, whose whole input is an address, a package or code, are left out.
LEFT_OUT = {
    "/api/workshop/browser/open",
    "/api/workshop/pixels",
    "/api/workshop/compare/pixels",
    "/api/workshop/run/step",
    "/api/curriculum/cell/run",
    "/api/curriculum/packages/install",
}
CORE = ("assistant", "changes", "evidence", "knowledge")
# They would take away what the others work on.
LAST = ("/remove", "/close")


def routes_of(*modules):
    found = (importlib.import_module(f"citepack.{name}") for name in modules)
    routes = [route for module in found for route in module.routes() if route.path not in LEFT_OUT]
    return sorted(routes, key=lambda route: route.path.endswith(LAST))


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with served_shop(tmp_path_factory.mktemp("fuzzed"), with_model=False) as (_, studio, _):
        yield FuzzedApi(studio)


@pytest.mark.slow
def test_no_request_gets_a_server_error(api):
    api.schema.validate()
    routes = routes_of(*(f"server.routes.{name}" for name in CORE))
    assert {200, 400, 404, 422} <= {status for route in routes for status in api.fuzz(route)}


@pytest.mark.slow
def test_nor_does_one_to_the_workshop(api, tmp_path):
    need_program("chromium")
    (tmp_path / "index.html").write_text("<h1>Shop</h1>")
    with serving(tmp_path) as site:
        api.post("workshop/browser/open", url=site)
        api.post(
            "workshop/recipe/save",
            name="look",
            recipe={"version": 1, "blocks": [{"kind": "review"}]},
        )
        run = api.post("workshop/run/start", name="look")["id"]
        pair = api.post("workshop/compare/start", a="Round up", b="Round down")["id"]
        statuses = set()
        for route in routes_of("workshop.routes"):
            is_of_a_copy = "/compare/" in route.path
            fixed = {"url": site if is_of_a_copy else None, "wait": 0}  # None: the open page
            real = {"id": pair if is_of_a_copy else run, "name": "look"}
            statuses |= api.fuzz(route, fixed, real)
    assert {200, 400, 404, 422} <= statuses


@pytest.mark.slow
def test_nor_does_one_to_inspection(api):
    lot = api.post("inspection/lot/inspect", model="demo", across=8, defect_rate=0.5)["id"]
    case = api.post("inspection/set/add", set="kept", all_failures=True)["cases"][0]["id"]
    records = {"name": "a.json", "text": '[{"id": "a", "label": "defect", "score": 1}]'}
    real = {"set": "kept", "lot": lot, "case": case, "predictions": records, "payload": records}
    with running_server(lambda call: call.reply(records["text"].encode())) as model:
        statuses = set()
        for route in routes_of("inspection.routes"):
            fixed = {"model": "demo", "endpoint": "demo-2"}
            if route.path.endswith(("compare/preview", "compare/run")):
                fixed = {"a": model.url, "b": model.url}
            statuses |= api.fuzz(route, fixed, real)
    assert {200, 400, 404, 422} <= statuses


@pytest.mark.slow
def test_nor_does_one_to_the_lessons(api):
    lesson = "python-basics/values"
    api.post("curriculum/start", lesson=lesson)
    real = {"lesson": lesson, "notebook": lesson, "cell": "parsing.exercise"}
    statuses = {status for one in routes_of("lessons.routes") for status in api.fuzz(one, {}, real)}
    assert {200, 400, 404, 422} <= statuses


class FuzzedApi:
    def __init__(self, studio):
        self.studio = studio
        self.schema = schemathesis.openapi.from_dict(studio.api.get("/openapi.json").json())

    def post(self, path, **body):
        response = self.studio.api.post(f"/api/{path}", json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def fuzz(self, route, fixed=None, real=None):
        """`fixed` fields are always sent; `real` ones half the time, to get past a look-up."""
        names = {field.name for field in structs.fields(route.accepts)}
        if fixed is not None:
            assert names & REACHING <= fixed.keys(), f"{route.path} would reach a made-up place"
        operation, statuses = self.schema[route.path][route.method], set()
        cases = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(st.one_of(cases), st.sampled_from([real or {}, {}]))
        def send(case, known):
            fields = case.query if route.method == "GET" else case.body
            ours = {name: value for name, value in (known | (fixed or {})).items() if name in names}
            if ours:
                part = "query" if route.method == "GET" else "body"
                setattr(case, part, (fields if isinstance(fields, dict) else {}) | ours)
            # A made-up role would turn nearly every request away at the door.
            token = self.studio.token
            headers = {"Authorization": f"Bearer {token}", "X-Citepack-Role": "payments"}
            checks = [not_a_server_error, content_type_conformance, response_schema_conformance]
            response = case.call(self.studio.origin, headers=headers, timeout=90)
            case.validate_response(response, checks=checks)
            statuses.add(response.status_code)

        send()
        return statuses
