"""The `rename` edit. In these files `«old»` is renamed, and `«old|text»` becomes that text."""

import re

import pytest

from tests.changes.kit import CLOUD_KEY, ROLES, applied, codes, move, proposed, rename, replace

MARK = re.compile(r"«([^|»]*)(?:\|([^»]*))?»")
GO_MOD = {"go.mod": "module shop\n"}


def written(repo, files):
    return repo.write({path: MARK.sub(r"\1", text) for path, text in files.items()})


def left(view, code):
    return [(one.path, one.line) for one in view.diagnostics if one.code == code]


RENAMES = {
    "python imports, aliases and __all__": (
        "total",
        {
            "shop/cart.py": "def «total»(n):\n    return n and «total»(n - 1)\n",
            "shop/__init__.py": 'from .cart import «total»\n\n__all__ = ["«total»"]\n',
            "a.py": "import shop\nfrom shop import «total» as t\n\nt('é', shop.«total»)\n",
            "b.py": "def total():\n    pass\n\n\ndef f(x):\n    return total()\n",
            "shop/cart.pyi": "def «total»(n: int) -> int: ...\n",
        },
    ),
    "python overrides, up, down and sideways": (
        "Card.pay",
        {
            "a.py": "class Way:\n    def «pay»(self): ...\n"
            "class Card(Way):\n    def «pay»(self):\n        super().«pay»()\n"
            "class Cash(Way):\n    def «pay»(self): ...\n"
            "class Mixin:\n    def «pay»(self): ...\n"
            "class Both(Mixin, Cash): ...\n"
            "class Wage:\n    def pay(self): ...\n"
            "Cash().«pay»()\nWage().pay()\n"
        },
    ),
    "python keyword arguments": (
        "Item.price",
        {
            "a.py": "from dataclasses import dataclass\n@dataclass\nclass Item:\n    «price»: int\n"
            "def make(price):\n    return Item(«price»=price).«price»\nmake(price=1)\n"
        },
    ),
    "python field, and not the parameter that fills it": (
        "Item.price",
        {
            "a.py": "class Item:\n    def __init__(self, price):\n        self.«price» = price\n"
            "Item(price=1).«price»\n"
        },
    ),
    "typescript re-exports and shorthand values": (
        "total",
        {
            "a.ts": "export function «total»() {}\nexport const api = { «total|total: fresh» };\n",
            "index.ts": "export { «total» } from './a';\nexport { «total» as sum } from './a';\n",
            "b.ts": "import { «total», sum } from './index';\nimport { api } from './a';\n"
            "import * as all from './a';\n«total»(); sum(); api.total();\n"
            "function f() { const { «total|fresh: total» } = all; total(); }\n",
        },
    ),
    "typescript shorthand keys": (
        "Item.price",
        {
            "a.ts": "interface Item { «price»: number }\n"
            "class Book implements Item { constructor(public «price»: number) {} }\n"
            "function make(price: number): Item { return { «price|fresh: price» }; }\n"
            "function cost({ «price|fresh: price» = 1 }: Item) { return price; }\n"
            "const one: Item = { «price»: 1 };\none['«price»'] + new Book(1).«price»;\n"
        },
    ),
    "commonjs": (
        "total",
        {
            "a.js": "function «total»() {}\nmodule.exports = { «total» };\n",
            "b.js": "const { «total» } = require('./a');\n«total»();\nexports.«total» = «total»;\n",
            "c.js": "const b = require('./b');\nb.«total»();\n",
        },
    ),
    "go interfaces": (
        "card.pay",
        {
            "a.go": "package shop\ntype way interface{ «pay»() }\ntype card struct{}\n"
            "func (card) «pay»() {}\ntype cash struct{}\nfunc (cash) «pay»() {}\n"
            "func f(w way) { w.«pay»() }\n",
            **GO_MOD,
        },
    ),
    "go embedded types": (
        "base",
        {
            "a.go": "package shop\ntype «base» struct{ n int }\n",
            "b.go": "package shop\ntype cart struct{ *«base» }\n"
            "func f() int { c := cart{«base»: &«base»{}}; return c.«base».n }\n",
            **GO_MOD,
        },
    ),
    "go files for other platforms": (
        "open",
        {
            "a_linux.go": "package shop\nfunc «open»() {}\n",
            "a_windows.go": "package shop\nfunc «open»() {}\n",
            **GO_MOD,
        },
    ),
    "rust shorthand": (
        "Item.price",
        {
            "lib.rs": "struct Item { «price»: u8 }\n"
            "fn make(price: u8) -> Item { Item { «price|fresh: price» } }\n"
            "fn cost(i: Item) -> u8 { let Item { «ref price|fresh: ref price» } = i; *price }\n"
        },
    ),
    "kotlin named arguments": (
        "Item.price",
        {"a.kt": "class Item(val «price»: Int)\n\nfun f() = Item(«price» = 1).«price»\n"},
    ),
    "a language without a table": (
        "total",
        {"a.sh": "«total»() {\n  echo 1\n}\n«total» 1\n"},
    ),
}


@pytest.mark.parametrize(("symbol", "files"), RENAMES.values(), ids=RENAMES)
def test_a_definition_and_its_uses_change_together(repo, symbol, files):
    view = proposed(written(repo, files), rename(next(iter(files)), symbol, "fresh"))
    assert codes(view) == []
    assert {"unrenamed_use", "rename_unsure", "lost_symbols"}.isdisjoint(codes(view, "warning"))
    applied(repo, view)
    for path, text in files.items():
        assert (repo.root / path).read_text() == MARK.sub(lambda mark: mark[2] or "fresh", text)


def test_a_java_class_takes_its_file_and_constructors_along(repo):
    cart = "package shop;\npublic class {0} {{ public {0}() {{}} }}\n"
    main = "package app;\nimport shop.{0};\nclass Main {{ {0} c = new {0}(); }}\n"
    repo.write({"shop/Cart.java": cart.format("Cart"), "app/Main.java": main.format("Cart")})
    applied(repo, proposed(repo, rename("shop/Cart.java", "Cart", "Basket")))
    assert not (repo.root / "shop/Cart.java").exists()
    assert (repo.root / "shop/Basket.java").read_text() == cart.format("Basket")
    assert (repo.root / "app/Main.java").read_text() == main.format("Basket")


TOTAL = "def total(): ...\n"
METHODS = "class A:\n    def old(self): ...\n    def own(self): ...\n"
CLASHES = {
    "in its own file": ("total", "other", {"a.py": TOTAL + "other = 1\n"}),
    "with its file's import": ("total", "os", {"a.py": "import os\n" + TOTAL}),
    "in an importer": ("total", "n", {"a.py": TOTAL, "b.py": "from a import total\nn = 1\n"}),
    "shadowed at a use": ("total", "n", {"a.py": TOTAL + "def f(n):\n    return total()\n"}),
    "hides a builtin in use": ("total", "len", {"a.py": TOTAL + "len([])\n"}),
    "with a member": ("A.old", "own", {"a.py": METHODS}),
    "with an inherited one": ("B.b", "own", {"a.py": METHODS + "class B(A):\n    b = 1\n"}),
    "with an heir's": ("A.old", "b", {"a.py": METHODS + "class B(A):\n    def b(self): ...\n"}),
    "hidden from import *": ("total", "_t", {"a.py": TOTAL, "b.py": "from a import *\ntotal()\n"}),
    "in its go package": (
        "f",
        "g",
        {"a.go": "package a\nfunc f() {}\n", "b.go": "package a\nfunc g() {}\n"},
    ),
    "with a go import": (
        "f",
        "fmt",
        {"a.go": "package a\nfunc f() {}\n", "b.go": 'package a\nimport "fmt"\n'},
    ),
    "no longer exported": (
        "F",
        "f",
        {
            "a/a.go": "package a\nfunc F() {}\n",
            "b.go": 'package b\nimport "shop/a"\nfunc g() { a.F() }\n',
            **GO_MOD,
        },
    ),
    "a component becomes a tag": ("Box", "box", {"a.tsx": "function Box() {}\nlet b = <Box />;\n"}),
}


@pytest.mark.parametrize(("symbol", "to", "files"), CLASHES.values(), ids=CLASHES)
def test_a_clash_is_refused(repo, symbol, to, files):
    view = proposed(repo.write(files), rename(next(iter(files)), symbol, to))
    assert (codes(view), view.files) == (["name_clash"], [])


def test_bad_requests_name_their_cause(repo):
    repo.write(
        {"a.py": TOTAL + METHODS + "class B:\n    def old(self): ...\n", "a.md": "# total\n"}
    )
    wrong = {
        ("a.py", "total", "class"): "is a keyword of python",
        ("a.py", "total", "two words"): "isn't a name",
        ("a.py", "total", ""): "isn't a name",
        ("a.py", "A.old", "A.new"): "Give the bare name",
        ("a.py", "A.old", "__len__"): "special meaning",
        ("a.py", "total", "total"): "called `total` already",
        ("a.py", "totals", "x"): "Did you mean total?",
        ("a.py", "", "x"): "defines no",
        ("a.py", "old", "x"): "A.old, B.old",
        ("a.md", "total", "x"): "isn't indexed code",
        ("gone.py", "total", "x"): "No such file",
    }
    for request, cause in wrong.items():
        view = proposed(repo, rename(*request))
        assert view.status == "blocked"
        assert cause in view.diagnostics[0].message


def test_guesses_and_mentions_stay_and_are_listed(repo):
    files = {
        "a.py": "import threading\nclass Job(threading.Thread):\n    def work(self): ...\n",
        "b.py": "def f(job):\n    job.work()  # unknown\n# work is slow\npatch('a.Job.work')\n",
        "README.md": "Call `work`.\n",
        "CHANGELOG.md": "- Add `work`.\n",
    }
    view = proposed(repo.write(files), rename("a.py", "Job.work", "labour"))
    assert (view.status, [file.path for file in view.files]) == ("ready", ["a.py"])
    assert left(view, "unrenamed_use") == [("b.py", 2), ("b.py", 4)]
    assert left(view, "unrenamed_mention") == [("README.md", 1), ("b.py", 3)]
    assert left(view, "rename_unsure") == [("a.py", None)]


def test_a_type_that_fits_by_shape_alone_is_listed(repo):
    text = "interface A { n: number }\nconst loose = { n: 1 };\nconst a: A = loose;\n"
    view = proposed(repo.write({"a.ts": text}), rename("a.ts", "A.n", "count"))
    assert left(view, "unrenamed_use") == [("a.ts", 2)]


def test_what_a_library_may_need_is_doubted(repo):
    files = {
        ("a.ts", "Reply.id"): "interface Reply { id: number }\nconst f = (r: Reply) => r.id;\n",
        ("a.go", "T.String"): "package a\ntype T int\nfunc (T) String() {}\n",
        ("a.py", "Log.write"): "class Log:\n    def write(self, text): ...\n",
        ("a.rs", "T.fmt"): "struct T;\nimpl std::fmt::Debug for T { fn fmt(&self) {} }\n",
    }
    for (path, symbol), text in files.items():
        view = proposed(repo.write({path: text}), rename(path, symbol, "Other"))
        assert left(view, "rename_unsure") == [(path, None)]


def test_a_name_may_make_its_value_a_secret_or_cease_to(repo):
    text = "{0} = 'q8Zr41xLp0Vw7Ty3'\nprint({0}, {0})\n"
    repo.write({"a.py": text.format("LIMIT")})
    for old, new in (("LIMIT", "DB_PASSWORD"), ("DB_PASSWORD", "LIMIT")):
        view = proposed(repo, rename("a.py", old, new))
        assert old == "LIMIT" or "q8Zr41" not in str(view)
        applied(repo, view)
        assert (repo.root / "a.py").read_text() == text.format(new)


def test_every_other_byte_stays(repo):
    user = f"# coding: cp949\r\nfrom a import {{0}}\r\n# 합계\r\nk = '{CLOUD_KEY}'; {{0}}()\r\n"
    repo.write({"a.py": ("\ufeff" + TOTAL).encode(), "b.py": user.format("total").encode("cp949")})
    view = proposed(repo, rename("a.py", "total", "fresh"))
    assert CLOUD_KEY not in str(view)
    applied(repo, view)
    assert (repo.root / "a.py").read_bytes() == "\ufeffdef fresh(): ...\n".encode()
    assert (repo.root / "b.py").read_bytes() == user.format("fresh").encode("cp949")


def test_it_sees_the_edits_before_it_and_those_after_see_it(repo):
    repo.write({"a.py": "def one(): ...\ndef two(): ...\n", "b.py": "from a import one\none()\n"})
    edits = [
        move("a.py", "c.py"),
        replace("b.py", "from a import one\n", "from c import one, two\ntwo()\n"),
        rename("c.py", "one", "spare"),
        rename("c.py", "two", "one"),
        rename("c.py", "spare", "two"),
        replace("b.py", "two()", "two()  # was one"),
    ]
    applied(repo, proposed(repo, *edits))
    assert (repo.root / "c.py").read_text() == "def two(): ...\ndef one(): ...\n"
    assert (repo.root / "b.py").read_text() == "from c import two, one\none()\ntwo()  # was one\n"


def test_a_use_outside_the_role_blocks_all_of_it(repo):
    user = "from shop.a import total\n"
    repo.commit({"citepack.toml": ROLES, "shop/a.py": TOTAL, "stock/b.py": user})
    view = proposed(repo, rename("shop/a.py", "total", "fresh"), role="shop")
    assert (view.status, left(view, "outside_boundary")) == ("blocked", [("stock/b.py", None)])


def test_replace_all(repo):
    repo.write({"a.txt": b"aaa\r\nb aa\r\n", "b.py": f"a = 'AKIA'\nb = '{CLOUD_KEY}'\n"})
    assert "or set `all`" in proposed(repo, replace("a.txt", "aa", "c")).diagnostics[0].message
    assert codes(proposed(repo, replace("a.txt", "z", "c", all=True))) == ["not_found"]
    assert codes(proposed(repo, replace("b.py", "AKIA", "x", all=True))) == ["redacted_value"]
    applied(repo, proposed(repo, replace("a.txt", "aa", "c", all=True)))
    assert (repo.root / "a.txt").read_bytes() == b"ca\r\nb c\r\n"
