import pytest

from citepack.core.errors import InputError, NotFoundError
from citepack.operations.evidence import graph


def spelt(node, edge):
    return f"{node.path}:{node.symbol}" + "?" * (edge.confidence == "guessed")


def callers(repo, name):
    result = graph.callers(repo.project(), graph.NeighboursRequest(name))
    return [spelt(edge.source, edge) for match in result.matches for edge in match.edges]


def callees(repo, name):
    result = graph.callees(repo.project(), graph.NeighboursRequest(name))
    return [spelt(edge.target, edge) for match in result.matches for edge in match.edges]


def test_tsconfig_paths_and_workspaces_resolve_and_the_rest_is_counted(repo):
    repo.write(
        {
            "package.json": '{"workspaces": ["packages/*"]}',
            "base.json": '{// all\n"compilerOptions": {"paths": {"@x/*": ["${configDir}/x/*"]}}}',
            "app/tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
            "app/tsconfig.app.json": '{/* the app */ "extends": "../base.json",}',
            "app/x/money.ts": "export function round() {}\n",
            "app/main.ts": (
                'import { round } from "@x/money";\nimport { paint } from "@acme/ui";\n'
                'import { lost } from "@x/lost";\nimport React from "react";\n'
                "export function main() {\n  round();\n  paint();\n}\n"
            ),
            "packages/ui/package.json": '{"name": "@acme/ui", "main": "src/index.ts"}',
            "packages/ui/src/index.ts": "export function paint() {}\n",
        }
    )
    assert callees(repo, "main") == ["app/x/money.ts:round", "packages/ui/src/index.ts:paint"]
    info = graph.callees(repo.project(), graph.NeighboursRequest("main")).graph
    assert info.unresolved_imports == 1

    assert info.broken_manifests == []

    repo.write({"app/tsconfig.app.json": '{"extends": '})
    assert callees(repo, "app/main.ts") == ["packages/ui/src/index.ts:"]
    info = graph.callees(repo.project(), graph.NeighboursRequest("main")).graph
    assert info.broken_manifests == ["app/tsconfig.app.json"]


def test_python_src_layout_relative_imports_and_re_exports(repo):
    repo.write(
        {
            "src/shop/__init__.py": "from .pay import charge as pay_now\nfrom .tax import *\n",
            "src/shop/tax.py": "def rate():\n    return 2\n",
            "src/shop/pay/__init__.py": "from .card import charge\n",
            "src/shop/pay/card.py": "from ..tax import rate\ndef charge():\n    return rate()\n",
            "tests/test_pay.py": (
                "import shop.pay.card\nfrom shop import pay_now as go, rate\n"
                "def test_alias():\n    go()\n"
                "def test_dotted():\n    shop.pay.card.charge()\n"
                "def test_star():\n    rate()\n"
                "def test_shadowed(go):\n    go()\n"
            ),
        }
    )
    tests = "tests/test_pay.py"
    assert callers(repo, "charge") == [f"{tests}:test_alias", f"{tests}:test_dotted"]
    assert callers(repo, "shop.tax.rate") == ["src/shop/pay/card.py:charge", f"{tests}:test_star"]


def test_re_exports_through_index_ts_and_default_exports(repo):
    repo.write(
        {
            "ui/index.ts": 'export * from "./all";\nexport { default as Box } from "./box";\n',
            "ui/all.ts": 'export * from "./index";\nexport { draw as paint } from "./draw";\n',
            "ui/draw.ts": "export function draw() {}\n",
            "ui/box.tsx": "function Panel() {}\nexport default Panel;\n",
            "old.js": "function legacy() {}\nmodule.exports = legacy;\n",
            "app.tsx": (
                'import { paint, Box, nothing } from "./ui";\nconst run = require("./old");\n'
                "export function App() {\n  paint();\n  run();\n  nothing();\n  return <Box/>;\n}\n"
            ),
        }
    )
    assert callees(repo, "App") == ["ui/draw.ts:draw", "old.js:legacy", "ui/box.tsx:Panel"]
    for name in ("draw", "legacy", "Panel"):
        assert callers(repo, name) == ["app.tsx:App"]


def test_circular_and_endless_re_exports(repo):
    repo.write({f"m{n}.py": f"from m{n + 1} import far\n" for n in range(400)})
    repo.write(
        {
            "a.py": "from b import *\nfrom c import *\n",
            "b.py": "from a import *\n",
            "c.py": "def f(): ...\n",
            "use.py": "import a, b, m0\ndef g():\n    a.f()\n    b.f()\n    m0.far()\n",
        }
    )
    assert callees(repo, "g") == ["c.py:f", "c.py:f"]


def test_edges_follow_the_import_and_guesses_are_labelled_and_keep_to_one_language(repo):
    repo.write(
        {
            "a/index.ts": "export function render() {}\n",
            "b/index.ts": "export function render() {}\n",
            "page.ts": 'import { render } from "./b";\nexport function show() { render(); }\n',
            "script.js": "function boot() { render(); }\n",
            "view.py": "def draw(thing):\n    render()\n    thing.render()\n",
        }
    )
    assert callers(repo, "b/index.ts:render") == ["page.ts:show", "script.js:boot?"]
    assert callers(repo, "a/index.ts:render") == ["script.js:boot?"]
    assert callees(repo, "draw") == []


CLASSES = {
    "base.py": (
        "class Base:\n    def __init__(self):\n        self.step()\n"
        "    def step(self): ...\n    def join(self): ...\n    def tidy_up(self): ...\n"
    ),
    "job.py": (
        "import os\nfrom base import Base\nclass Job(Base):\n"
        "    def step(self):\n        super().step()\n        self.tidy_up()\n"
        "def main(other):\n    job = Job()\n    job.join()\n    os.path.join()\n"
        "    other.tidy_up()\n    other.join()\n"
    ),
}


def test_methods_through_self_inheritance_and_a_variables_type(repo):
    repo.write(CLASSES)
    assert callees(repo, "Job.step") == ["base.py:Base.step", "base.py:Base.tidy_up"]
    assert callees(repo, "main") == ["job.py:Job", "base.py:Base.join", "base.py:Base.tidy_up?"]
    assert callers(repo, "Job.step") == ["base.py:Base.__init__?"]


def test_a_call_on_an_unknown_type_is_a_guess_that_says_why(repo):
    result = graph.callers(repo.write(CLASSES).project(), graph.NeighboursRequest("Base.join"))
    assert [(edge.line, edge.why) for edge in result.matches[0].edges] == [
        (9, ""),
        (12, "the type of `other` is unknown"),
    ]


def test_go_packages_receivers_and_interfaces(repo):
    repo.write(
        {
            "go.mod": "module example.com/shop\n",
            "db/open.go": "package db\nfunc Open() { dial() }\ntype Pool struct{}\n",
            "db/dial.go": "package db\nfunc dial() {}\nfunc (p *Pool) Drain() { p.reset() }\n",
            "db/reset.go": "package db\nfunc (p *Pool) reset() {}\n",
            "other/dial.go": "package other\nfunc dial() {}\nfunc Open() {}\n",
            "main.go": (
                'package main\nimport store "example.com/shop/db"\n'
                "type Drainer interface {\n\tDrain()\n}\n"
                "func main() { store.Open() }\nfunc stop(d Drainer) { d.Drain() }\n"
            ),
        }
    )
    assert callees(repo, "main") == ["db/open.go:Open"]
    assert callees(repo, "db.Open") == ["db/dial.go:dial"]
    assert callees(repo, "Pool.Drain") == ["db/reset.go:Pool.reset"]
    assert callers(repo, "Pool.Drain") == ["main.go:stop?"]


def test_rust_paths_and_pub_use(repo):
    repo.write(
        {
            "Cargo.toml": '[package]\nname = "shop"\n',
            "src/lib.rs": "mod cart;\nmod tax;\npub use cart::Cart;\n",
            "src/tax.rs": "pub fn rate() {}\n",
            "src/cart.rs": (
                "pub struct Cart;\nimpl Cart {\n    pub fn new() {\n        Self::check();\n"
                "        crate::tax::rate();\n        Vec::new();\n    }\n    fn check() {}\n}\n"
            ),
            "tests/buy.rs": "use shop::Cart;\nfn buys() { Cart::new(); }\n",
        }
    )
    assert callees(repo, "Cart::new") == ["src/cart.rs:Cart.check", "src/tax.rs:rate"]
    assert callers(repo, "Cart::new") == ["tests/buy.rs:buys"]


def test_a_rust_module_with_a_path_of_its_own(repo):
    main = '#[path = "sys/unix.rs"]\nmod imp;\nfn main() { imp::open(); }\n'
    repo.write({"main.rs": main, "sys/unix.rs": "pub fn open() {}\n"})
    assert callees(repo, "main") == ["sys/unix.rs:open"]


def test_a_kotlin_function_is_found_within_its_package(repo):
    app = "package b\nimport a.rate\nfun main() {\n    rate()\n}\n"
    repo.write({"a/Taxes.kt": "package a\nfun rate() = 1\n", "b/App.kt": app})
    assert callees(repo, "main") == ["a/Taxes.kt:rate"]


def test_java_packages_static_imports_and_constructors(repo):
    repo.write(
        {
            "a/Tax.java": "package a;\nclass Tax {\n  Tax() {}\n  static int rate() {}\n}\n",
            "a/Cart.java": (
                "package a;\nclass Cart {\n  int total() {\n    Tax.rate();\n    new Tax();\n"
                "    net();\n  }\n  int net() {}\n}\n"
            ),
            "b/App.java": (
                "package b;\nimport static a.Tax.rate;\nclass App {\n  void run(Lib lib) {\n"
                "    rate();\n    lib.net();\n  }\n}\n"
            ),
        }
    )
    assert callers(repo, "rate") == ["a/Cart.java:Cart.total", "b/App.java:App.run"]
    assert callers(repo, "net") == callers(repo, "Tax.Tax") == ["a/Cart.java:Cart.total"]


def test_a_c_function_is_found_without_its_header(repo):
    repo.write({"a.c": "int area(void) { return 1; }\n", "b.c": "int main() { area(); }\n"})
    assert callers(repo, "area") == ["b.c:main"]


def test_a_very_common_name_is_bounded_and_says_so(repo, monkeypatch):
    repo.write({f"m{n}.py": f"class C{n}:\n    def paint(self): ...\n" for n in range(12)})
    repo.write({f"use{n}.py": f"def use{n}(x):\n    x.paint()\n" for n in range(3)})
    assert callees(repo, "use0") == []
    result = graph.callers(repo.project(), graph.NeighboursRequest("paint", limit=1))
    assert (len(result.matches), result.matches[0].total) == (10, 3)
    assert [edge.rivals for edge in result.matches[0].edges] == [11]
    assert "2 more matches" in result.notes[0]

    monkeypatch.setattr("citepack.index.symbols.search.MAX_WORK", 50)
    assert (
        "Not searched"
        in graph.callers(repo.project(), graph.NeighboursRequest("C0.paint")).notes[0]
    )


def test_answers_follow_edits(repo):
    repo.commit({"a.py": "def f(): ...\ndef g():\n    f()\n"})
    assert callers(repo, "f") == ["a.py:g"]
    repo.write({"a.py": "def f(): ...\ndef h():\n    f()\n"})
    assert callers(repo, "f") == ["a.py:h"]


def test_documents_link_to_documents_and_code(repo):
    repo.write({"a.py": "", "b c.md": "# B\n", "README.md": "[a](a.py)\n\n[b](b%20c.md#b)\n"})
    (match,) = graph.callees(repo.project(), graph.NeighboursRequest("README.md")).matches
    edges = [(edge.relation, edge.target.path, edge.line) for edge in match.edges]
    assert edges == [("links", "a.py", 1), ("links", "b c.md", 3)]


@pytest.mark.parametrize(
    "name",
    ["Base.tidy_up", "tidy_up()", "base.Base.tidy_up", "base.py::Base::tidy_up", "./base.py:6"],
)
def test_ways_to_name_a_definition(repo, name):
    assert callers(repo.write(CLASSES), name) == ["job.py:Job.step", "job.py:main?"]


@pytest.mark.parametrize(
    ("name", "hint"),
    [("tidy_upp", "tidy_up"), ("Job.tidy_up", "Base.tidy_up"), ("base.py:Bass", "Base")],
)
def test_an_unknown_name_gets_a_suggestion(repo, name, hint):
    with pytest.raises(NotFoundError) as raised:
        callers(repo.write(CLASSES), name)
    assert hint in raised.value.hint


@pytest.mark.parametrize("name", ["", "(", "*", "a\0b", "../x.py", "x" * 5000, "\udcff.py", "::"])
def test_a_bad_name_is_refused(repo, name):
    with pytest.raises(InputError):
        callers(repo.write(CLASSES), name)


def chain(repo, source, target):
    result = graph.chain(repo.project(), graph.ChainRequest(source, target))
    return [spelt(edge.target, edge) for edge in result.edges] if result.found else None


def test_a_chain_prefers_resolved_calls_and_falls_back_on_imports(repo):
    repo.write(
        {
            "a.py": "import b\ndef start(x):\n    x.finish()\n    b.middle()\ndef idle(): ...\n",
            "b.py": "import c\ndef middle():\n    middle()\n    c.End.finish()\n",
            "c.py": "class End:\n    def finish(self): ...\n",
        }
    )
    assert chain(repo, "start", "finish") == ["b.py:middle", "c.py:End.finish"]
    assert chain(repo, "idle", "finish") == chain(repo, "a.py", "c.py") == ["b.py:", "c.py:"]
    assert chain(repo, "finish", "start") is chain(repo, "start", "idle") is None


def test_a_chain_may_end_in_an_overriding_method(repo):
    assert chain(repo.write(CLASSES), "Base.__init__", "Job.step") == ["job.py:Job.step?"]
