import pytest

from citepack.index.symbols.model import Node

CART = """
LIMIT = 3


class Cart:
    currency = "EUR"

    def __init__(self):
        self.items = []

    def total(self, tax):
        return sum(item.price * (1 + tax) for item in self.items)


def describe(cart):
    if cart.items:
        print("full")
    print(f"{len(cart.items)} items", cart.currency)
"""
DESCRIBE = CART[CART.index("def describe") :]


@pytest.fixture
def symbols(changed):
    def run(edits, files=None):
        found, _ = changed(files or {"cart.py": CART}, edits, lambda change: change.symbols)
        return {
            (one.change, one.old and one.old.symbol, one.new and one.new.symbol) for one in found
        }

    return run


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("(self, tax)", "(self, tax, fee)"), {("signature", "Cart.total", "Cart.total")}),
        (("1 + tax", "2 + tax"), {("body", "Cart.total", "Cart.total")}),
        (("= 3", "= 4"), {("body", "LIMIT", "LIMIT")}),
        (("LIMIT", "MOST"), {("renamed", "LIMIT", "MOST")}),
        (("def total", "def price"), {("renamed", "Cart.total", "Cart.price")}),
        ((DESCRIBE, ""), {("removed", "describe", None)}),
        (
            (DESCRIBE, "def other():\n    pass\n"),
            {("removed", "describe", None), ("added", None, "other")},
        ),
        (("    print(f", "        print(f"), {("body", "describe", "describe")}),
        (("(self, tax):", "(\n        self,\n        tax,\n    ):  # with tax"), set()),
        (
            ("self.items = []", "self.lines = []"),
            {("renamed", "Cart.items", "Cart.lines"), ("body", "Cart.__init__", "Cart.__init__")},
        ),
    ],
)
def test_each_kind_of_change(symbols, edit, expected):
    assert symbols({"cart.py": edit}) == expected


def test_members_follow_their_renamed_class(symbols):
    found = symbols({"cart.py": ("class Cart", "class Basket")})
    assert {("renamed", "Cart", "Basket"), ("renamed", "Cart.total", "Basket.total")} <= found
    assert {how for how, _, _ in found} == {"renamed"}


def test_a_definition_moves_to_another_file(symbols):
    edits = {"cart.py": (DESCRIBE, ""), "text.py": DESCRIBE}
    assert symbols(edits) == {("moved", "describe", "describe")}


def test_a_moved_file_is_known_by_its_text(changed):
    edits = {"cart.py": None, "shop/basket.py": CART + "# moved\n", "new.py": "x = 1\n"}
    (moves, kinds), _ = changed(
        {"cart.py": CART}, edits, lambda one: (one.moves, {s.change for s in one.symbols if s.old})
    )
    assert (moves, kinds) == ({"cart.py": "shop/basket.py"}, {"moved"})


def test_overloads_are_told_apart(symbols):
    files = {
        "A.java": "class A {\n  void f(int a) { g(); }\n  void f(String s, int b) { h(s); }\n}\n"
    }
    assert symbols({"A.java": ("int b", "int b, int c")}, files) == {("signature", "A.f", "A.f")}


def test_equal_definitions_can_be_sorted():
    """A removed one and an added one may have the same place and name."""
    assert sorted([Node("a.ts", 3, "f"), Node("a.ts", 3, "f")]) == [Node("a.ts", 3, "f")] * 2
