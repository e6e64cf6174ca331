"""Uses that lead from one clone of a workspace into another."""

import json

import pytest

from citepack.index.combined_snapshot import combine
from citepack.index.diff.breaks import find_breaks
from citepack.index.graph.graph import CodeGraph
from citepack.index.memory_snapshot import MemorySnapshot
from citepack.index.snapshot import Member
from citepack.operations.evidence.clone_changes import clone_changes_since
from citepack.operations.evidence.impact import ImpactRequest, impact
from citepack.operations.evidence.refs import RefsRequest, refs
from citepack.operations.knowledge.check_diff import CheckDiff, check_diff
from citepack.operations.workspace import open_workspace
from citepack.repo.read import SourceFile
from tests.operations.test_workspace import clone, list_in_settings
from tests.support import Folder

MONEY = "def to_cents(x):\n    return x * 100\n\n\nclass Purse:\n    def top_up(self): ...\n"
LIBRARY = {
    "pyproject.toml": '[project]\nname = "acme-money"\n',
    "src/acme_money/__init__.py": "from acme_money.cents import Purse, to_cents\n",
    "src/acme_money/cents.py": MONEY,
}
PAY = "from acme_money.cents import to_cents\n\n\ndef pay(x):\n    return to_cents(x)\n"
SERVICE = {"shop/__init__.py": "", "shop/pay.py": PAY}


def npm(name, **fields):
    return json.dumps({"name": name, **fields})


def pom(name, *needs):
    listed = "".join(f"<dependency><artifactId>{one}</artifactId></dependency>" for one in needs)
    return (
        f"<project><artifactId>{name}</artifactId><dependencies>{listed}</dependencies></project>"
    )


# The library, whose first file defines `toCents` or `to_cents`, and the service that calls it.
PAIRS = {
    "python": (
        {"acme/money/__init__.py": "def to_cents(x): ...\n", "setup.py": "setup(name='coins')\n"},
        {
            "acme/shop/__init__.py": "from acme import money\nmoney.to_cents(1)\n",
            "requirements.txt": "coins>=2\n",
        },
    ),
    "npm": (
        {
            "src/index.ts": "export function toCents(x: number) { return x }\n",
            "package.json": npm("@acme/money", main="dist/index.js"),
        },
        {
            "pay.ts": 'import * as money from "cash";\nmoney.toCents(1);\n',
            "package.json": npm("shop", dependencies={"cash": "npm:@acme/money@^1.2.0"}),
        },
    ),
    "go": (
        {
            "cents/cents.go": "package cents\n\nfunc ToCents(x int) int { return x }\n",
            "go.mod": "module example.com/money/v2\n",
        },
        {
            "main.go": 'package main\n\nimport "example.com/money/v2/cents"\n\n'
            "func main() { cents.ToCents(1) }\n",
            "go.mod": "module example.com/shop\n",
        },
    ),
    "java": (
        {
            "src/main/java/com/acme/money/Money.java": "package com.acme.money;\n"
            "public class Money {\n  public static int toCents(int x) { return x; }\n}\n"
        },
        {
            "src/main/java/com/acme/shop/Pay.java": "package com.acme.shop;\n"
            "import com.acme.money.Money;\nclass Pay { int pay() { return Money.toCents(1); } }\n"
        },
    ),
    "java in one package": (
        {
            "Money.java": "package com.acme;\n"
            "public class Money {\n  public static int toCents(int x) { return x; }\n}\n",
            "pom.xml": pom("money"),
        },
        {
            "Pay.java": "package com.acme;\nclass Pay { int pay() { return Money.toCents(1); } }\n",
            "pom.xml": pom("shop", "money"),
        },
    ),
    "rust": (
        {
            "src/lib.rs": "pub fn to_cents(x: i32) -> i32 { x }\n",
            "Cargo.toml": '[package]\nname = "acme-money"\n',
        },
        {
            "src/main.rs": "fn main() { acme_money::to_cents(1); }\n",
            "Cargo.toml": '[package]\nname = "shop"\n[dependencies]\nacme-money = "1"\n',
        },
    ),
    "csharp": (
        {
            "Money.cs": "namespace Acme.Cash;\n"
            "public class Money {\n  public static int ToCents(int x) { return x; }\n}\n"
        },
        {
            "Pay.cs": "using Acme.Cash;\nnamespace Shop;\n"
            "class Pay { int Go() { return Money.ToCents(1); } }\n"
        },
    ),
    "php": (
        {
            "src/Money.php": "<?php\nnamespace Acme\\Cash;\n"
            "class Money {\n  public static function toCents($x) { return $x; }\n}\n"
        },
        {"Pay.php": "<?php\nnamespace Shop;\nuse Acme\\Cash\\Money;\nMoney::toCents(1);\n"},
    ),
    "ruby": (
        {
            "lib/money.rb": "module Money\n  def self.to_cents(x)\n    x\n  end\nend\n",
            "money.gemspec": "",
        },
        {"pay.rb": "Money.to_cents(1)\n", "Gemfile": 'gem "money"\n'},
    ),
    "c": (
        {"include/money/cents.h": "static inline int to_cents(int x) { return x; }\n"},
        {"pay.c": "#include <money/cents.h>\nint pay(void) { return to_cents(1); }\n"},
    ),
    "dart": (
        {"lib/money.dart": "int toCents(int x) => x;\n", "pubspec.yaml": "name: money\n"},
        {"lib/pay.dart": "import 'package:money/money.dart';\nint pay() => toCents(1);\n"},
    ),
    "swift": (
        {
            "Sources/Money/Cents.swift": "public func toCents(_ x: Int) -> Int { x }\n",
            "Package.swift": 'let package = Package(targets: [.target(name: "Money")])\n',
        },
        {"Pay.swift": "import Money\nfunc pay() -> Int { toCents(1) }\n"},
    ),
    "elixir": (
        {"lib/money.ex": "defmodule Acme.Money do\n  def to_cents(x), do: x\nend\n"},
        {"lib/pay.ex": "defmodule Pay do\n  def pay, do: Acme.Money.to_cents(1)\nend\n"},
    ),
    "haskell": (
        {"src/Money.hs": "module Money where\ntoCents x = x\n"},
        {"Pay.hs": "module Pay where\nimport Money\npay = toCents 1\n"},
    ),
    "lua": (
        {"lua/money.lua": "local M = {}\nfunction M.to_cents(x) return x end\nreturn M\n"},
        {"pay.lua": 'local money = require("money")\nmoney.to_cents(1)\n'},
    ),
    "zig": (
        {
            "src/root.zig": "pub fn toCents(x: i32) i32 { return x; }\n",
            "build.zig": 'const m = b.addModule("money", .{ .root = b.path("src/root.zig") });\n',
        },
        {"pay.zig": 'const money = @import("money");\nfn pay() i32 { return money.toCents(1); }\n'},
    ),
    "a relative path": (
        {"cents.js": "export function toCents(x) { return x }\n"},
        {"pay.js": 'import * as money from "../library/cents.js";\nmoney.toCents(1);\n'},
    ),
}


@pytest.fixture
def work(tmp_path):
    return Folder(tmp_path / "work")


def uses(folder, name):
    found = refs(folder.project(), RefsRequest(name)).references
    return {(one.path, one.confidence) for one in found if one.kind != "mention"}


def broken(folder, **request):
    found = check_diff(folder.project(), CheckDiff(**request)).diagnostics
    return {(one.path, one.severity) for one in found if one.code != "stale_mention"}


@pytest.mark.parametrize("language", PAIRS)
def test_a_use_crosses_by_package_name(work, language):
    library, service = PAIRS[language]
    (home, text), user = next(iter(library.items())), f"service/{next(iter(service))}"
    name = next(one for one in ("to_cents", "toCents", "ToCents") if one in text)
    changed = clone(work, "library", library)
    clone(work, "service", service)
    assert uses(work, f"library/{home}:{name}") == {(user, "resolved")}
    changed.write({home: text.replace(name, f"{name}2")})
    reached = impact(work.project(), ImpactRequest(diff="HEAD"))
    assert [one.path for one in reached.affected] == [user]
    assert {path for path, _ in broken(work)} == {user}


@pytest.mark.parametrize(
    "language", ["java in one package", "ruby", "c", "csharp", "php", "elixir"]
)
def test_a_namesake_in_an_unrelated_clone_is_no_use(work, language):
    library, service = PAIRS[language]
    (home, text), user = next(iter(library.items())), next(iter(service))
    name = next(one for one in ("to_cents", "toCents", "ToCents") if one in text)
    changed = clone(work, "library", library | {user: service[user]})
    clone(work, "other", {home: text, user: service[user]})
    assert uses(work, f"library/{home}:{name}") == {(f"library/{user}", "resolved")}
    changed.write({home: text.replace(name, f"{name}2")})
    assert {path for path, _ in broken(work)} == {f"library/{user}"}


def test_a_removed_export_breaks_the_service_from_above_and_from_the_library(work):
    library = clone(work, "library", LIBRARY)
    test = "from shop.pay import pay\n\ndef test_pay():\n    pay(1)\n"
    service = clone(work, "service", SERVICE | {"tests/test_pay.py": test, "pytest.ini": ""})
    clone(work, "other", {"a.py": "def go(thing):\n    thing.top_up()\n    to_cents(1)\n"})
    library.write(
        {"src/acme_money/cents.py": "class Purse: ...\n", "src/acme_money/__init__.py": ""}
    )
    assert broken(work) == {("service/shop/pay.py", "error")}
    assert broken(library) == set()
    list_in_settings(library.root, service.root, work.root / "other")
    report = check_diff(library.project(), CheckDiff())
    assert not report.passed and broken(library) == {("service/shop/pay.py", "error")}
    assert report.notes[0].startswith("service/ was checked against the code in ./. If it pins")
    assert report.tests.paths == ["service/tests/test_pay.py"]
    assert report.tests.command.startswith("(cd ./../service && ")
    service.write({"shop/pay.py": "def pay(x):\n    return x\n"})
    assert broken(work) == broken(library) == set()


def test_a_deleted_module_and_a_new_parameter_break_the_service(work):
    library = clone(work, "library", LIBRARY)
    clone(work, "service", SERVICE)
    library.write({"src/acme_money/cents.py": MONEY.replace("(x)", "(x, rate)")})
    assert broken(work) == {("service/shop/pay.py", "error")}
    library.git("rm", "-rf", "src")
    assert broken(work) == {("service/shop/pay.py", "error")}
    reached = impact(work.project(), ImpactRequest(diff="HEAD")).resolved
    assert [one.path for one in reached] == ["service/shop/pay.py"]
    library.commit()
    assert broken(work) == set()
    assert broken(work, diff="HEAD~1") == {("service/shop/pay.py", "error")}


def test_a_type_is_followed_through_a_clone_in_between(work):
    clone(work, "library", LIBRARY)
    maker = "from acme_money import Purse\n\ndef make() -> Purse:\n    return Purse()\n"
    clone(work, "wallets", {"wallets/__init__.py": maker})
    clone(work, "service", {"pay.py": "import os, wallets\n\nwallets.make().top_up()\n"})
    assert uses(work, "Purse.top_up") == {("service/pay.py", "resolved")}


def test_a_fork_does_not_hide_a_break_and_two_providers_make_a_guess(work):
    library = clone(work, "library", LIBRARY)
    clone(work, "fork", LIBRARY)
    clone(work, "service", SERVICE)
    assert ("service/shop/pay.py", "guessed") in uses(work, "fork/src/acme_money/cents.py:to_cents")
    library.git("rm", "src/acme_money/cents.py")
    assert {one for one in broken(work) if one[1] == "error"} == {
        ("library/src/acme_money/__init__.py", "error")
    }


def test_of_several_providers_the_listed_one_is_meant_and_then_the_namesake(work):
    def provider():
        found = impact(work.project(), ImpactRequest(("fork/acme_money/cents.py",))).resolved
        return "fork" if found else "library"

    fork = {"acme_money/__init__.py": "", "acme_money/cents.py": MONEY}
    clone(work, "fork", fork | {"pyproject.toml": '[project]\nname = "coins"\n'})
    service = clone(work, "service", SERVICE)
    assert provider() == "fork"
    clone(work, "library", LIBRARY)
    assert provider() == "library"
    service.write({"pyproject.toml": '[project]\ndependencies = ["Coins[fast] >= 2"]\n'})
    assert provider() == "fork"


def test_an_everyday_name_crosses_only_when_it_is_listed(work):
    index = {"index.js": "export function pad() {}\n"}
    clone(work, "library", index | {"package.json": npm("utils")})
    service = clone(work, "service", {"a.js": 'import { pad } from "utils";\npad();\n'})
    assert uses(work, "pad") == set()
    service.write({"package.json": npm("shop", dependencies={"utils": "^1.0.0"})})
    assert uses(work, "pad") == {("service/a.js", "resolved")}


def test_routes_and_contracts_cross_unless_a_clone_has_its_own(work):
    route = '@app.get("/orders/{id}/refunds")\ndef refunds(id): ...\n'
    proto = "service Orders {\n  rpc CancelOrder(A) returns (B);\n}\n"
    served = "# grpc\nclass Orders:\n    def CancelOrder(self, request): ...\n"
    client = {"a.js": "fetch(`/orders/${id}/refunds`);\n"}
    clone(work, "server", {"api.py": route, "rpc.py": served, "orders.proto": proto})
    clone(work, "web", client | {"b.js": "client.cancelOrder();\n", "api/orders.proto": proto})
    clone(work, "other", client | {"api.py": route})

    def reached(path):
        return [one.path for one in impact(work.project(), ImpactRequest((path,))).affected]

    assert (reached("server/api.py"), reached("server/rpc.py")) == (["web/a.js"], ["web/b.js"])


def test_a_lost_route_or_rpc_warns_the_client_despite_its_copy_of_the_contract(work):
    contracts = {
        "orders.proto": "service Orders {\n  rpc CancelOrder(A) returns (B);\n}\n",
        "openapi.yaml": "openapi: 3.0.0\npaths:\n  /invoices:\n    get: {}\n",
    }
    route = {"api.py": '@app.get("/refunds")\ndef refunds(): ...\n'}
    server = clone(work, "server", contracts | route)
    calls = 'client.cancelOrder();\nfetch("/invoices");\nfetch("/refunds");\n'
    clone(work, "web", contracts | {"a.js": calls})
    server.write(dict.fromkeys(contracts | route, "\n"))

    def warned():
        report = check_diff(work.project(), CheckDiff())
        assert report.passed
        return [(one.path, one.line) for one in report.diagnostics]

    assert warned() == [("web/a.js", 1), ("web/a.js", 2), ("web/a.js", 3)]
    clone(work, "successor", route)
    assert warned() == [("web/a.js", 1), ("web/a.js", 2)]


def test_members_in_memory_are_users_too(work):
    library = clone(work, "library", LIBRARY)
    library.write({"src/acme_money/cents.py": MONEY.replace("to_cents", "cents")})
    files = [SourceFile(path, "0" * 64, text) for path, text in SERVICE.items()]
    project = library.project()
    with open_workspace(project) as own:
        wider = combine(own, [Member("acme/shop/", MemorySnapshot(files), "acme/shop", "abc")])
        breaks = find_breaks(clone_changes_since(project, own, "HEAD").over(wider))
        importers = CodeGraph(wider).sources.importers("src/acme_money/cents.py")
    assert "acme/shop/shop/pay.py" in {one.path for one in breaks.diagnostics}
    assert importers == ["acme/shop/shop/pay.py", "src/acme_money/__init__.py"]
