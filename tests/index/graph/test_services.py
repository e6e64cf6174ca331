import json

import pytest

from citepack.index.graph.routes import routes_in
from citepack.operations.evidence import graph


def users(repo, name):
    (match,) = graph.callers(repo.project(), graph.NeighboursRequest(name)).matches
    assert all(edge.confidence == "guessed" for edge in match.edges)
    return sorted({(edge.source.path, edge.line, edge.relation) for edge in match.edges})


@pytest.mark.parametrize(
    "server",
    [
        '@app.get("/api/orders/{order_id}")',
        'router = APIRouter(prefix="/orders")\n@router.get(\n    "/{id}")',
        "@bp.route('/orders/<int:id>')",
        'urlpatterns = [\n    path("orders/<int:pk>/", views.order),',
        "router.get('/orders/:id', show)",
        'mux.HandleFunc("GET /v1/orders/{id}", show)',
        'Method: http.MethodGet,\n\t\tPath:    "/orders/:id",',
        '@RequestMapping("/orders")\nclass C {\n  @GetMapping(value = "/{id}")',
        '#[get("/orders/{id}")]',
    ],
)
@pytest.mark.parametrize(
    "client",
    [
        "fetch(`${BASE}/api/orders/${id}?full=1`)",
        'requests.get(f"http://orders:8000/orders/{order.id}")',
        "axios.get('/api/v1/orders/' + id)",
        'fmt.Sprintf("%s/orders/%d", base, id)',
        'client.get("/orders/42/")',
    ],
)
def test_spellings_of_one_route(server, client):
    (request,) = routes_in(client)
    assert not request.served
    assert any(one.served and one.answers(request) for one in routes_in(server))


def test_services_that_share_a_route(repo):
    repo.write(
        {
            "api/app.py": (
                '@app.get("/api/orders/{id}")\ndef show_order(id): ...\n'
                '@app.get("/health")\ndef health(): ...\n'
                '@app.get("/api/orders/recent")\ndef recent(): ...\n'
            ),
            "web/orders.ts": "function load(id) {\n  return fetch(`/api/orders/${id}`);\n}\n",
            "web/other.ts": 'get("/health");\nget("/orders/1/lines");\nget("/orders/recent");\n',
        }
    )
    assert users(repo, "show_order") == [("web/orders.ts", 2, "route")]
    assert users(repo, "recent") == [("web/other.ts", 3, "route")]
    assert users(repo, "health") == []
    (use,) = repo.cli("refs", "show_order", "--json").json["references"]
    assert (use["path"], use["line"], use["confidence"]) == ("web/orders.ts", 2, "guessed")


def test_each_handler_of_a_route_under_a_prefix_has_its_clients(repo):
    repo.write(
        {
            "api/main.py": 'app.include_router(router, prefix="/profiles")\n',
            "api/profiles.py": (
                '@router.post("/{name}/follow")\ndef follow(name): ...\n'
                '@router.delete("/{name}/follow")\ndef unfollow(name): ...\n'
            ),
            "web/api.ts": "send(`/profiles/${name}/follow`);\nsend(`/topics/${name}/follow`);\n",
        }
    )
    assert users(repo, "follow") == users(repo, "unfollow") == [("web/api.ts", 1, "route")]


def test_services_that_share_a_protobuf_contract(repo):
    repo.write(
        {
            "pay.proto": (
                "service Wallet {\n  rpc ChargeCard(ChargeRequest) returns (Receipt);\n}\n"
                "message ChargeRequest {}\nmessage Receipt {}\n"
            ),
            "wallet/server.go": "package w\nfunc (s *server) ChargeCard(r *pb.ChargeRequest) {}\n",
            "shop/pay.ts": "export function pay(client) {\n  client.chargeCard({});\n}\n",
            "shop/print.py": "class Receipt: ...\ndef charge_card(): ...\n",
        }
    )
    client = ("shop/pay.ts", 2, "contract")
    assert users(repo, "pay.proto") == [client, ("wallet/server.go", 2, "contract")]
    assert users(repo, "server.ChargeCard") == [client]


SPEC = {"openapi": "3.1.0", "paths": {"/pets/{id}": {"get": {"operationId": "findPet"}}}}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("spec.json", json.dumps(SPEC)),
        ("spec.json", json.dumps(SPEC, indent=2)),
        (
            "spec.yaml",
            "openapi: 3.1.0\npaths:\n  /pets/{id}:\n    get:\n      operationId: findPet\n",
        ),
    ],
)
def test_services_that_share_an_openapi_contract(repo, path, text):
    repo.write({path: text, "a.py": "\nclient.find_pet(1)\n", "b.js": "fetch('/pets/1');\n"})
    assert users(repo, path) == [("a.py", 2, "contract"), ("b.js", 1, "contract")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'def f():\n    """Try it::\n\n        client.get("/orders/1")\n    """\n'),
        ("a.py", "def f():\n    \"Like get('/orders/1').\"\n"),
        ("a.py", 'é = 1  # get("/orders/1")\n'),
        ("a.ts", '/**\n * fetch("/orders/1")\n */\nlet a; // fetch("/orders/1")\n'),
        ("a.go", 'package a\n// http.Get("/orders/1")\n'),
        ("a.rs", '/// get("/orders/1")\nfn f() {}\n'),
        ("a.rb", '=begin\nget("/orders/1")\n=end\n'),
        ("a.vue", '<template><!-- <a href="/orders/1"> --></template>\n'),
        ("a.pl", '# get("/orders/1");\n'),
    ],
)
def test_a_route_in_a_comment_or_a_docstring_is_no_request(repo, path, text):
    server = '@app.get("/orders/{id}")\ndef show_order(id): ...\n'
    client = '// É\nfetch("http://shop/orders/1#top"); // the order\n'
    repo.write({"api/app.py": server, "web/real.js": client, path: text})
    assert users(repo, "show_order") == [("web/real.js", 2, "route")]


def test_a_route_in_a_docstring_is_not_served(repo):
    example = 'def route():\n    """Use it so:\n\n    @app.get("/orders/{id}")\n    """\n'
    repo.write({"lib.py": example, "web.js": 'fetch("/orders/1");\n'})
    assert users(repo, "route") == []


def test_a_test_with_its_own_server_asks_no_other(repo):
    repo.write(
        {
            "app.py": '@app.get("/login")\ndef login(): ...\n',
            "tests/test_app.py": 'client.get("/login")\n',
            "tests/test_own.py": '@app.get("/login")\ndef view(): ...\nclient.get("/login")\n',
        }
    )
    assert users(repo, "login") == [("tests/test_app.py", 1, "route")]
