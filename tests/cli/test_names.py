"""Commands that are given a definition's name."""

import pytest

from citepack import InputError, Workspace

CART = """class Cart:
    def total(self):
        cart_total = Cart.total
        return cart_total


class Bag:
    def total(self):
        return 0
"""


@pytest.fixture
def shop(repo):
    repo.commit({"shop/cart.py": CART, "tests/test_cart.py": "class Bag:\n    pass\n"})
    return Workspace(repo.root)


@pytest.mark.parametrize(
    ("name", "span"),
    [
        ("Cart.total", "shop/cart.py:2-4"),
        ("Bag", "shop/cart.py:7-9"),
        ("test_cart.py:Bag", "tests/test_cart.py:1-2"),
    ],
)
def test_show_takes_a_name(shop, name, span):
    assert str(shop.show(name).span) == span


def test_show_lists_the_places_of_a_shared_name(shop):
    with pytest.raises(InputError, match="defined in 2 places") as raised:
        shop.show("total")
    assert "shop/cart.py:2-4, shop/cart.py:8-9" in raised.value.hint


def test_a_search_for_a_name_points_at_its_signature(shop):
    assert shop.search("Cart.total").hits[0].match_line == 2


def test_the_callers_of_overloads_are_listed_once(repo):
    writer = "class Writer {\n  void put(int a) {}\n  void put(String a) {}\n"
    repo.commit({"Writer.java": writer + "  void flush() {\n    put(any());\n  }\n}\n"})
    listed = repo.cli("graph", "callers", "Writer.put").out
    assert (listed.count("Writer.flush"), listed.count("the same as")) == (1, 1)


def test_a_go_test_in_another_package_is_no_namesake(repo):
    tests = {f"{name}/client_test.go": f"package {name}\n" for name in ("rpc", "discovery")}
    repo.commit({"rpc/client.go": "package rpc\n", **tests})
    affected = Workspace(repo.root).graph.impact("rpc/client.go").affected
    assert [one.path for one in affected] == ["rpc/client_test.go"]
