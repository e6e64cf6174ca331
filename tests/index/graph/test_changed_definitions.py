import pytest

from citepack.index.graph.changed_definitions import compare_versions

CART = '''\
"""Carts."""
import os
from tax import (
    rate,
)

LIMIT = 3
PASSWORD = "hunter2-hunter2-1"


class Cart:
    size = 1

    def total(self):
        return rate()

    def home(self):
        return os.getcwd()


register(Cart)
'''


def compared(path, old, new):
    found = compare_versions(path, old, new)
    names = [f"{one.symbol} {one.change}" for one in found.definitions]
    return ", ".join(names + ["whole"] * found.whole)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("return rate()", "return rate() * 2", "Cart.total changed"),
        ("return rate()", "# Why.\n        return rate()  # And how.", ""),
        ("return rate()", '"""Help."""\n        return rate()', "Cart.total changed"),
        ("size = 1", "size = 2", "Cart changed"),
        ("    def home", "    @property\n    def home", "Cart.home changed"),
        ("def home", "def house", "Cart.house added, Cart.home removed"),
        ("    def home", "    def new(self): ...\n\n    def home", "Cart.new added"),
        ("hunter2-1", "hunter2-2", "PASSWORD changed"),
        ("from tax", "from duty", "Cart.total changed"),
        ("LIMIT = 3", "import re\nLIMIT = re.I", "LIMIT changed"),
        ('"""Carts."""', '"""Baskets."""\n# Why.\n\n', ""),
        ("(\n    rate,\n)", "rate", ""),
        ("register(Cart)", "register(Cart, 1)", "whole"),
        ("import os", "import os\nimport plugins", "whole"),
        ("import os", "import os\nfrom tax import *", "whole"),
        ("import os", "import os\nfrom other import register", "whole"),
        ("import os", "import os; os.chdir('/')", "whole"),
    ],
)
def test_edits_of_a_python_file(old, new, expected):
    assert old in CART
    assert compared("cart.py", CART, CART.replace(old, new)) == expected


def test_a_file_that_comes_or_goes():
    assert compared("a.py", None, "def f(): ...\n") == "f added, whole"
    assert compared("a.py", "def f(): ...\n", None) == "f removed, whole"
    assert compared("a.json", "1", "2") == "whole"


def test_only_the_overload_that_changed():
    old = "class A {\n  int f() { return 1; }\n  int f(int a) { return 2; }\n}\n"
    (change,) = compare_versions("A.java", old, old.replace("2", "3")).definitions
    assert (change.symbol, change.old.signature_start, change.new.signature_start) == ("A.f", 3, 3)


def test_a_doc_comment_is_no_change():
    old = "/** One. */\nclass A {\n  /** Two. */\n  int f() { return 1; }\n}\n"
    assert compared("A.java", old, old.replace(". */", ",\n * and more. */")) == ""


def test_go_imports_directives_and_iota():
    old = 'package a\nimport "fmt"\nconst (\n\tA = iota\n\tB\n)\nfunc f() { fmt.Print() }\n'
    grouped = old.replace('"fmt"', '(\n\t"fmt"\n\t"os"\n)') + "func g() { os.Exit(1) }\n"
    assert compared("a.go", old, grouped) == "g added"
    assert compared("a.go", old, old.replace("\tB", "\tNew\n\tB")) == "New added, B changed"
    assert compared("a.go", old, "//go:build linux\n\n" + old) == "whole"
    assert compared("a.go", old, "// Copyright.\n\n" + old) == ""
    assert compared("a.go", old, old.replace('"fmt"', '"fmt"\nimport _ "embed"')) == "whole"


def test_names_that_are_passed_on():
    old = 'export { a, b } from "./x";\n'
    found = compare_versions("index.ts", old, 'export { a } from "./x";\n')
    assert (found.whole, found.rebound) == (False, ("b",))
    found = compare_versions("p/__init__.py", '__all__ = ["a", "b"]\n', '__all__ = ["a"]\n')
    assert (found.whole, found.rebound) == (False, ("b",))


def test_a_secret_in_an_old_title_is_not_given_away():
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    found = compared("a.test.js", f'it("takes {token}", () => {{\n  f();\n}});\n', "")
    assert found == 'it("takes <redacted>") removed'
