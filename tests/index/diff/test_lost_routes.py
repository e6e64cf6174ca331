import pytest

from citepack.index.graph.services import Services

HANDLER = '@app.get("/api/orders/{id}")\ndef show_order(id): ...\n'
OPENAPI = "openapi: 3.0.0\npaths:\n  /orders/{id}:\n    get: {}\n"
CLIENT = "fetch(`/api/orders/${id}`);\n// fetch(`/api/orders/${id}`);\nfetch('/orders/1/lines');\n"
WARNED = CLIENT.replace("\n", " <-warning\n", 1)
PROTO = "service Wallet {\n  rpc ChargeCard(ChargeRequest) returns (Receipt);\n}\n"


@pytest.mark.parametrize("edit", [None, ("/orders/", "/sales/"), ("@app", "# @app")])
def test_a_lost_handler_warns_its_clients_whatever_the_contract_says(judged, edit):
    files = {"app.py": HANDLER, "openapi.yaml": OPENAPI, "web.ts": WARNED}
    (found,) = judged(files, {"app.py": edit}).diagnostics
    assert found.message.startswith("The route `/api/orders/{id}` is gone from app.py.")


@pytest.mark.parametrize(
    "edits",
    [
        {"app.py": ("{id}", "{order_id}")},
        {"app.py": None, "server.js": "router.get('/orders/:id', show);\n"},
        {"app.py": ("/orders/", "/sales/"), "web.ts": ("/orders/", "/sales/")},
        {"app.py": None, "web.ts": None, "test_gone.py": 'assert not get("/orders/1").ok\n'},
        {"openapi.yaml": None},
    ],
)
def test_a_route_that_is_still_served_or_no_longer_wanted(judged, edits):
    judged({"app.py": HANDLER, "openapi.yaml": OPENAPI, "web.ts": CLIENT}, edits)


@pytest.mark.parametrize(
    "mount",
    [
        {"main.py": 'app.include_router(router, prefix="/orders")\n'},
        {"main.py": 'app.register_blueprint(orders, url_prefix="/api/orders")\n'},
        {"urls.py": 'urlpatterns = [path("orders/", include(orders))]\n'},
        {"main.js": "app.use('/orders', router);\n"},
        {"main.go": 'package main\nfunc main() { register(r.Group("/orders")) }\n'},
    ],
)
def test_a_prefix_that_moves_to_another_file_loses_no_route(judged, mount):
    server = HANDLER + '@app.get("/api/orders/{id}/lines")\ndef lines(id): ...\n'
    client = "fetch(`/orders/${id}`);\nfetch('/orders/7');\nfetch(`/orders/${id}/lines`);\n"
    judged({"app.py": server, "web.ts": client}, {"app.py": ("/api/orders", ""), **mount})


def test_a_route_under_a_prefix_warns_its_clients_and_no_page(judged):
    files = {
        "main.py": 'app.include_router(router, prefix="/users")\n',
        "app.py": '@router.post("/login")\ndef login(): ...\n',
        "web.tsx": """
            fetch("/api/users/login"); <-warning
            fetch("/partners/login");
            const routes = [{ path: "/login", component: Login }];
            const link = <Link to="/login" />;
            navigate("/login");
        """,
    }
    judged(files, {"app.py": ("/login", "/enter")})
    judged(files, {"app.py": None, "main.py": None})


def test_a_prefix_in_the_handlers_own_file_hides_no_loss(judged):
    router = 'router = APIRouter(prefix="/orders")\n'
    server = router + '@router.get("/{id}")\ndef show_order(id): ...\n'
    judged({"app.py": server, "web.ts": WARNED}, {"app.py": router})


def test_a_path_in_a_contract(judged):
    judged({"api.yaml": OPENAPI, "web.ts": WARNED}, {"api.yaml": ("/orders/", "/sales/")})
    judged({"api.yaml": OPENAPI, "web.ts": CLIENT}, {"api.yaml": None, "v2.yaml": OPENAPI})


def test_an_rpc(judged):
    client = "function pay(client) {\n  client.chargeCard({}); <-warning\n}\n"
    files = {
        "pay.proto": PROTO,
        "server.go": "package w\nfunc (s *server) ChargeCard(r *pb.ChargeRequest) {}\n",
        "pay.ts": client,
        "game.ts": "deck.chargeCard();\n",
    }
    judged(files, {"pay.proto": ("ChargeCard", "DebitCard")})
    files["pay.ts"] = client.replace(" <-warning", "")
    judged(files, {"pay.proto": None, "wallet.proto": PROTO})


def test_a_change_that_loses_no_route_searches_for_none(judged, monkeypatch):
    for search in ("requests_for", "contracts"):
        monkeypatch.delattr(Services, search)
    judged({"app.py": HANDLER, "web.ts": CLIENT}, {"app.py": ("...", "return id")})
