"""Uses of what a change removed, renamed or moved."""
# ruff: noqa: E501

from textwrap import dedent

import pytest

from citepack.index.diff.breaks import find_breaks

TOTAL = "def total(items):\n    return sum(item.price for item in items)\n"
CART = """
class Cart:
    def add_item(self, item):
        self.items.append(item)
"""


def test_a_renamed_function_breaks_imports_and_calls(judged):
    breaks = judged(
        {
            "shop/__init__.py": """
                from .cart import total <-error
                __all__ = ["total"] <-error
            """,
            "shop/cart.py": TOTAL,
            "a.py": """
                from shop.cart import total as price <-error
                price([])
            """,
            "b.py": """
                import shop.cart
                shop.cart.total([]) <-error
                # total
                def other(total): return total
            """,
            "c.py": "def total(): ...\ntotal()\n",
        },
        {"shop/cart.py": ("total", "cost")},
    )
    assert breaks.diagnostics[0].message == "`total` was renamed to `cost` (shop/cart.py:1)."


def test_a_moved_function_needs_only_its_import_mended(judged):
    files = {"cart.py": TOTAL + "A = 1\n", "a.py": "from cart import total <-error\ntotal([])\n"}
    judged(files, {"cart.py": "A = 1\n", "prices.py": TOTAL})


def test_a_new_line_may_use_what_is_gone(judged):
    new = "from cart import total <-error\nfrom cart import never_there\n"
    judged({"cart.py": TOTAL}, {"cart.py": "A = 1\n", "a.py": new})


@pytest.mark.parametrize(
    "replacement", ["from prices import total\n", "from prices import *\n", "total = len\n"]
)
def test_a_replacement_is_no_break(judged, replacement):
    files = {"cart.py": TOTAL, "a.py": "from cart import total\ntotal([])\n"}
    judged(files, {"cart.py": replacement, "prices.py": TOTAL})


@pytest.mark.parametrize(
    "rest",
    [
        "def __getattr__(name): ...\n",
        "from numpy import *\n",
        "globals().update(load())\n",
        "def total(items:\n    return (1\nclass\n",
    ],
)
def test_a_module_that_may_still_supply_it_makes_no_error(changed, rest):
    files = {"cart.py": TOTAL, "a.py": "from cart import total\n"}
    breaks, _ = changed(files, {"cart.py": rest}, find_breaks)
    assert "error" not in {one.severity for one in breaks.diagnostics}
    assert breaks.diagnostics or breaks.notes


def test_code_that_expects_the_failure_gets_warnings(judged):
    user = """
        import cart
        try:
            from cart import total <-warning
        except ImportError:
            pass
    """
    probe = 'import cart\nif hasattr(cart, "total"): cart.total([]) <-warning\n'
    judged({"cart.py": TOTAL, "a.py": user, "b.py": probe}, {"cart.py": "A = 1\n"})


def test_methods_by_what_is_known_of_the_receiver(judged):
    user = """
        from cart import Cart
        def f(cart: Cart, other):
            cart.add_item(1) <-error
            other.add_item(1) <-warning
        class Big(Cart):
            def add_item(self, item): ... <-warning
        Big().add_item(1)
    """
    judged({"cart.py": CART, "a.py": user}, {"cart.py": ("add_item", "put_item")})


def test_an_inherited_method_takes_the_place_of_a_removed_one(judged):
    heir = "from cart import Cart\nclass Big(Cart):\n    def add_item(self, item): ...\n"
    files = {"cart.py": CART, "big.py": heir, "a.py": "from big import Big\nBig().add_item(1)\n"}
    judged(files, {"big.py": ("def add_item(self, item): ...", "pass")})


@pytest.mark.parametrize(
    "head",
    ["from lib import Base\nclass Cart(Base):", "class Cart:\n    def __getattr__(self, n): ..."],
)
def test_a_class_that_may_still_have_the_member(judged, head):
    files = {
        "cart.py": CART.replace("class Cart:", head),
        "a.py": "from cart import Cart\nCart().add_item(1) <-warning\n",
    }
    judged(
        files, {"cart.py": ("def add_item(self, item):\n        self.items.append(item)", "A = 1")}
    )


def test_a_base_from_the_standard_library_is_known(judged):
    files = {
        "cart.py": "from enum import Enum\nclass Size(Enum):\n    BIG = 1\n    TINY = 2\n",
        "a.py": "from cart import Size\nSize.BIG <-error\n",
    }
    judged(files, {"cart.py": ("    BIG = 1\n", "")})


def test_moved_code_loses_what_was_around_it(judged):
    moved = "def total(items):\n    return sum(item.price for item in items) * RATE <-error\n"
    judged({"cart.py": f"RATE = 2\n{moved}"}, {"cart.py": "RATE = 2\n", "prices.py": moved})
    cart = "package a;\npublic class Cart {\n  Tax tax; <-error\n  String name;\n}\n"
    files = {"a/Cart.java": cart, "a/Tax.java": "package a;\npublic class Tax {}\n"}
    judged(files, {"a/Cart.java": None, "b/Cart.java": cart.replace("package a", "package b")})


def test_an_heir_may_have_the_field_that_its_base_lost(judged):
    base = "class Cart:\n    size = None\n    def f(self):\n        return self.size <-warning\n"
    files = {"cart.py": base, "big.py": "from cart import Cart\nclass Big(Cart):\n    size = 9\n"}
    judged(files, {"cart.py": ("    size = None\n", "")})


def test_a_key_that_is_spelt_like_the_name_casts_no_doubt(judged):
    files = {
        "cart.py": TOTAL + 'A = {"total": total([])}\n',
        "a.py": "from cart import total <-error\n",
    }
    judged(files, {"cart.py": ("total(", "cost(")})


def test_a_renamed_field(judged):
    files = {
        "cart.py": "class Cart:\n    def __init__(self):\n        self.items = []\n",
        "a.py": "from cart import Cart\nprint(Cart().items) <-error\n",
    }
    judged(files, {"cart.py": ("items", "lines")})


def test_a_moved_file(judged):
    breaks = judged(
        {
            "shop/__init__.py": "",
            "shop/rates.py": "RATE = 1\n",
            "shop/cart.py": "from .rates import RATE <-error\n" + TOTAL,
            "a.py": "from shop.cart import total <-error\ntotal([])\n",
            "b.py": "from shop import cart <-error\ncart.total([])\n",
            "c.py": "import shop.cart <-error\n",
            "d.py": "import shop\nshop.cart.total([]) <-error\n",
        },
        {"shop/cart.py": None, "shop/new/cart.py": "from .rates import RATE <-error\n" + TOTAL},
    )
    assert breaks.diagnostics[0].message == "shop/cart.py was moved to shop/new/cart.py."


def test_a_module_that_becomes_a_package(judged):
    files = {"cart.py": TOTAL, "a.py": "from cart import total\n"}
    judged(files, {"cart.py": None, "cart/__init__.py": TOTAL})


def test_a_dependency_may_replace_a_deleted_file(judged):
    files = {"six.py": TOTAL, "a.py": "import six <-warning\n", "requirements.txt": "click\n"}
    judged(files, {"six.py": None, "requirements.txt": "click\nsix\n"})


def test_a_dropped_re_export_and_a_dropped_import(judged):
    files = {
        "shop/__init__.py": "from .cart import total\n",
        "shop/cart.py": TOTAL,
        "a.py": "from shop import total <-error\n",
        "b.py": "from shop.cart import total\ntotal([]) <-error\n",
    }
    judged(files, {"shop/__init__.py": "A = 1\n", "b.py": ("from shop.cart import total", "")})


def test_an_edited_import_of_a_name_that_is_no_longer_passed_on(judged):
    files = {"shop/__init__.py": "from .cart import total\nA = 1\n", "shop/cart.py": TOTAL}
    renamed = dict.fromkeys(files, ("total", "cost"))
    judged(files, {**renamed, "a.py": "from shop import A, total <-error\n"})


def test_a_renamed_fixture(judged):
    files = {
        "conftest.py": "@pytest.fixture\ndef cart():\n    return []\n",
        "test_a.py": "def test_a(cart): <-error\n    assert not cart\ndef helper(cart): ...\n",
        "test_b.py": '@pytest.mark.parametrize("cart", [1])\ndef test_b(cart): ...\n',
    }
    judged(files, {"conftest.py": ("cart", "basket")})


def test_a_name_in_a_string(judged):
    files = {"shop/cart.py": TOTAL, "test_a.py": 'patch("shop.cart.total") <-warning\n'}
    judged(files, {"shop/cart.py": ("total", "cost")})


def test_what_was_broken_before_is_left_alone(judged):
    files = {"cart.py": TOTAL, "a.py": "from cart import gone\nimport nowhere\n"}
    judged(files, {"cart.py": ("total", "cost"), "a.py": ("nowhere", "nowhere\nx = 1")})


TS = "export function total(items: number[]) {\n  return items.length + 1\n}\n"


def test_typescript_exports(judged):
    files = {
        "cart.ts": TS + "export default class Cart {}\n",
        "index.ts": "export { total } from './cart' <-error\n",
        "a.ts": "import * as cart from './cart'\ncart.total([]) <-error\n",
        "b.js": "const { total } = require('./cart') <-error\n",
        "c.ts": "import Basket from './cart' <-error\n",
    }
    judged(files, {"cart.ts": TS.replace("total", "cost") + "export class Cart {}\n"})


def test_a_name_that_is_no_longer_exported(judged):
    files = {
        "cart.ts": TS + "export const A = 1\n",
        "a.ts": "import { total } from './cart' <-error\n",
    }
    judged(files, {"cart.ts": ("export function", "function")})


def test_a_deleted_asset(judged):
    judged(
        {"logo.svg": "<svg/>", "a.ts": "import logo from './logo.svg' <-error\n"},
        {"logo.svg": None},
    )


# The file that defines `total`, and one that uses it.
LANGUAGES = {
    "go": {
        "cart.go": "package shop\n\ntype Cart struct{}\n\nfunc (c *Cart) total(a int) int { return a + 1 }\n",
        "use.go": "package shop\n\nfunc f(c *Cart) { c.total(1) } <-error\n",
    },
    "rust": {
        "src/cart.rs": "pub struct Cart;\nimpl Cart {\n    pub fn total(&self, a: u8) -> u8 { a + 1 }\n}\n",
        "src/lib.rs": 'mod cart;\nfn f(c: cart::Cart) {\n    println!("{}", c.total(1)); <-error\n}\n',
        "Cargo.toml": '[package]\nname = "shop"\n',
    },
    "java": {
        "shop/Cart.java": "package shop;\nclass Cart {\n  int total(int a) { return a + 1; }\n}\n",
        "shop/Use.java": "package shop;\nclass Use {\n  void f(Cart c) { c.total(1); } <-error\n}\n",
    },
    "kotlin": {
        "Cart.kt": "package shop\nclass Cart {\n  fun total(a: Int): Int { return a + 1 }\n}\n",
        "Use.kt": "package shop\nfun f(c: Cart) { c.total(1) } <-error\n",
    },
    "csharp": {
        "Cart.cs": "namespace Shop;\nclass Cart {\n  public int total(int a) { return a + 1; }\n}\n",
        "Use.cs": "using System;\nnamespace Shop;\nclass Use {\n  void F(Cart c) { c.total(1); } <-error\n}\n",
    },
    "c": {
        "cart.h": "static int total(int a) { return a + 1; }\n",
        "use.c": '#include <stdio.h>\n#include "cart.h"\nint f(void) { return total(1); } <-error\n',
    },
    "cpp": {
        "cart.hpp": "class Cart {\n public:\n  int total(int a) { return a + 1; }\n};\n",
        "use.cpp": '#include "cart.hpp"\nint f(Cart& c) { return c.total(1); } <-error\n',
    },
    "ruby": {
        "cart.rb": "class Cart\n  def total(a)\n    a + 1\n  end\nend\n",
        "use.rb": "require_relative 'cart'\nCart.new.total 1 <-error\n",
    },
    "php": {
        "Cart.php": "<?php\nclass Cart {\n  function total($a) { return $a + 1; }\n}\n",
        "use.php": "<?php\nfunction f(Cart $c) { $c->total(1); } <-error\n",
    },
    "swift": {
        "Cart.swift": "class Cart {\n  func total(_ a: Int) -> Int { return a + 1 }\n}\n",
        "Use.swift": "func f(c: Cart) { c.total(1) } <-error\n",
    },
    "scala": {
        "Cart.scala": "package shop\nclass Cart {\n  def total(a: Int): Int = a + 1\n}\n",
        "Use.scala": "package shop\nobject Use {\n  def f(c: Cart) = c.total(1) <-error\n}\n",
    },
    "dart": {
        "cart.dart": "class Cart {\n  int total(int a) { return a + 1; }\n}\n",
        "use.dart": "import 'cart.dart';\nvoid f(Cart c) { c.total(1); } <-error\n",
    },
    "zig": {
        "cart.zig": "pub fn total(a: u8) u8 {\n    return a + 1;\n}\n",
        "use.zig": 'const cart = @import("cart.zig");\nfn f() u8 { return cart.total(1); } <-error\n',
    },
    "lua": {
        "cart.lua": "local M = {}\nfunction M.total(a)\n  return a + 1\nend\nreturn M\n",
        "use.lua": 'local cart = require("cart")\ncart.total(1) <-warning\n',
    },
    "elixir": {
        "cart.ex": "defmodule Cart do\n  def total(a) do\n    a + 1\n  end\nend\n",
        "use.ex": "defmodule Use do\n  def f, do: 1 |> Cart.total() <-error\nend\n",
    },
    "shell": {
        "cart.sh": "total() {\n  echo 1\n}\n",
        "use.sh": ". ./cart.sh\ntotal 1 <-error\n",
    },
    "terraform": {
        "variables.tf": 'variable "total" {\n  default = 1\n}\n',
        "main.tf": 'output "a" {\n  value = var.total <-error\n}\n',
    },
    "sql": {
        "schema.sql": "CREATE TABLE total (id int);\n",
        "use.sql": "SELECT * FROM total; <-warning\n",
    },
    "haskell": {
        "Cart.hs": "module Cart where\ntotal :: Int -> Int\ntotal a = a + 1\n",
        "Use.hs": "module Use where\nimport Cart\nf = total 1 <-error\n",
    },
}


@pytest.mark.parametrize("files", LANGUAGES.values(), ids=LANGUAGES)
def test_a_rename_in_each_language(judged, files):
    judged(files, {next(iter(files)): ("total", "cost")})


def test_an_override_of_what_is_gone(judged):
    files = {
        "Shape.java": "interface Shape {\n  int area();\n}\n",
        "Box.java": "class Box implements Shape {\n  @Override public int area() { return 1; } <-error\n}\n",
    }
    judged(files, {"Shape.java": ("area", "size")})


def test_an_implementation_that_was_renamed_alone(judged):
    files = {
        "shape.go": "package p\n\ntype Shape interface {\n\tArea() int <-warning\n}\n",
        "box.go": "package p\n\ntype Box struct{}\n\nfunc (Box) Area() int { return 1 }\n",
    }
    judged(files, {"box.go": ("Area", "Size")})


def test_a_deleted_class_of_a_package(judged):
    files = {
        "a/Cart.java": "package a;\npublic class Cart {}\n",
        "a/Near.java": "package a;\nclass Near { Cart c; } <-error\n",
        "b/Far.java": "package b;\nimport a.Cart; <-error\nclass Far { Cart c; }\n",
        "b/Spelt.java": "package b;\nclass Spelt { a.Cart c; } <-error\n",
    }
    judged(files, {"a/Cart.java": None})


def test_a_deleted_rust_module(judged):
    files = {
        "Cargo.toml": '[package]\nname = "shop"\n',
        "src/lib.rs": "mod cart;\nmod a;\nmod b;\n",
        "src/cart.rs": "pub fn total() {}\n",
        "src/a.rs": "use crate::cart::total; <-error\n",
        "src/b.rs": "fn f() { crate::cart::total(); } <-error\n",
    }
    judged(files, {"src/cart.rs": None, "src/lib.rs": ("mod cart;\n", "")})


def test_a_go_function_may_move_within_its_package(judged):
    total = "package shop\n\nfunc Total() int { return 1 }\n"
    files = {"a.go": total, "use.go": "package shop\n\nvar x = Total()\n"}
    judged(files, {"a.go": None, "b.go": total})


def test_what_was_not_examined_is_said(judged):
    files = {"cart.ts": TS, "page.astro": "---\ntotal([])\n---\n", "old.pl": "sub a {}\n"}
    notes = judged(files, {"cart.ts": ("total", "cost"), "old.pl": "sub b {}\n"}).notes
    assert [("old.pl" in one, "page.astro" in one) for one in notes] == [
        (True, False),
        (False, True),
    ]


def test_a_dropped_import_of_a_library(judged):
    code = """
        import struct
        import os.path
        from io import open
        from typing import List
        from compat import ExceptionGroup
        from json import loads
        def read(items: List[int], loads): <-error
            loads(open("a"), ExceptionGroup)
            return struct.pack(os.sep) <-error
    """
    imports = code[: code.index("def read")]
    kept = dedent(code.replace(imports, "\n        import os\n        "))
    breaks = judged({"a.py": code}, {"a.py": kept})
    assert breaks.diagnostics[1].message == "a.py no longer imports `struct`."


def test_a_library_that_is_imported_in_another_way(judged):
    use = "def f():\n    return sqrt(2)\n"
    files = {"a.py": f"from math import sqrt\n{use}"}
    judged(files, {"a.py": f"from cmath import sqrt\n{use}"})
    judged(files, {"a.py": f"sqrt = abs\n{use}"})
    judged(files, {"a.py": use.replace("    return", "    from math import sqrt\n    return")})


def test_a_string_that_names_a_moved_data_file(judged):
    judged(
        {
            "fixtures/plain.txt": "a\n",
            "web/templates/mail/hello.html": "<p>Hello</p>\n",
            "setup.cfg": "[a]\n",
            "other/plain.txt": "b\n",
            "a_test.go": """
                package a
                var one = "fixtures/plain.txt" <-warning
                var other = "other/plain.txt"
                // "fixtures/plain.txt"
            """,
            "web/views.py": """
                render("mail/hello.html") <-warning
                render(BASE / "mail" / "hello.html") <-warning
                read(project / "setup.cfg")
            """,
        },
        {
            "fixtures/plain.txt": None,
            "fixtures/simple.txt": "a\n",
            "web/templates/mail/hello.html": None,
            "setup.cfg": None,
        },
    )


def test_a_moved_file_that_never_parsed_gets_no_note(judged):
    text = "def fine():\n    return 1\n\ndef (:\n"
    assert judged({"a.py": text}, {"a.py": None, "b.py": text}).notes == []


def test_a_library_name_that_a_module_passed_on(judged):
    files = {"c.py": "from math import sqrt\n", "a.py": "from c import sqrt <-error\n"}
    judged(files, {"c.py": "X = 1\n"})
    files["a.py"] = "from math import sqrt\nsqrt(2)\n"
    judged(files, {"a.py": ("math import sqrt", "c import *")})


def test_a_named_export_that_became_the_default(judged):
    judged(
        {
            "m.ts": "export function total() {}\n",
            "a.ts": "import { total } from './m' <-error\n",
            "b.ts": "import { total } from './m'\ntotal()\n",
        },
        {"m.ts": ("export", "export default"), "b.ts": ("{ total }", "total")},
    )


def test_an_export_that_is_reached_through_its_module(judged):
    judged(
        {
            "m.ts": "export function total() {}\nexport const api = { total }\n",
            "a.ts": "import * as m from './m'\nm.total() <-error\nm.api.total()\n",
        },
        {"m.ts": ("export function", "function")},
    )


@pytest.mark.parametrize(
    ("members", "mark"), [("b", " <-error"), ("b, total: wrap(total)", ""), ("b, ...rest", "")]
)
def test_a_name_that_left_module_exports(judged, members, mark):
    judged(
        {
            "m.js": "function total() {}\nconst b = 1\nmodule.exports = { total, b }\n",
            "a.js": f"const {{ total }} = require('./m'){mark}\n",
        },
        {"m.js": ("total, b", members)},
    )


def test_an_export_that_became_part_of_an_assigned_one(judged):
    judged(
        {"m.ts": "export function total() {}\n", "a.ts": "import * as m from './m'\nm.total()\n"},
        {"m.ts": "function total() {}\nexport = { total }\n"},
    )


def test_a_type_that_gave_way_to_the_platforms_own(judged):
    own = "export type RequestInit = { body: string }\n"
    judged({"m.ts": f"{own}export let init: RequestInit\n"}, {"m.ts": (own, "")})


def test_a_file_that_is_not_read_may_have_moved(judged):
    files = {"data/a.env": "A=1\n", "a.py": 'open("data/a.env") <-warning\n'}
    breaks = judged(files, {"data/a.env": None, "data/b.env": "A=1\n"})
    assert breaks.diagnostics[0].message.startswith("data/a.env was deleted or moved.")


def test_the_blank_name_has_no_uses(judged):
    user = "fn f(a: Option<u8>) -> bool {\n    matches!(a, Some(_))\n}\n"
    files = {"src/lib.rs": "mod a;\nmod b;\n", "src/a.rs": "const _: () = ();\n", "src/b.rs": user}
    judged(files, {"src/a.rs": "\n"})
