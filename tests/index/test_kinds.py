import pytest

from citepack.index.kinds import kind_of

TESTS = """
    Tests/ShopTests/Helpers.swift AppTests/Cart.swift a/CartSpec.scala a/CartSuite.scala Spec.hs
    a/CartSpec.hs a/cart_test.dart integration_test/app.dart a/cart_test.exs a/cart_spec.lua
    a/cart.bats a/vpc.tftest.hcl
"""


@pytest.mark.parametrize("path", TESTS.split())
def test_tests_are_known_by_their_languages_names_for_them(path):
    assert kind_of(path) == "test"


@pytest.mark.parametrize("path", ["Sources/Contest.swift", "a/Spec.scala", "OpenApiSpec.java"])
def test_similar_names_are_source(path):
    assert kind_of(path) == "source"
