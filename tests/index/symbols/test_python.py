from tests.index.symbols.marks import check

CART = """
    class Cart:
        def total(self, tax=0):  @@ def
            return 1
        def copy(self) -> "Cart": ...
        def __enter__(self: "T") -> "T": ...
    class Bill:
        def total(self): ...  @@ no
"""


def test_a_method_through_the_types_of_its_receivers(repo):
    use = """
        import os
        from cart import Bill, Cart
        def f(a: Cart, b: "Cart | None", c: list[Cart], d: dict[str, Bill], unknown):
            a.total(); b.total(); c[0].total(); a.copy().total()  @@ call call call call
            [one.total() for one in c]  @@ call
            for key, bill in d.items():
                bill.total()  @@ no
            with Cart() as entered:
                entered.total()  @@ call
            unknown.total()  @@ call?
            unknown.total(1, 2)  @@ no
            os.total()  @@ no
            total = 2  # total  @@ no mention
            return f"total {a.total}"  @@ mention value
        def g():
            x = Bill()
            x.total()  @@ no
            x = Cart()
            x.total()  @@ call
    """
    check(repo, "Cart.total", {"cart.py": CART, "use.py": use, "a.md": "`total`  @@ mention"})


def test_overrides_and_calls_through_a_base(repo):
    code = """
        class Base:
            def step(self): ...  @@ override
            def run(self):
                self.step()  @@ call
        class Job(Base):
            def step(self):  @@ def
                super().step()  @@ call
        class Late(Job):
            def step(self): ...  @@ override
        class Sibling(Base):
            def step(self): ...  @@ no
        Sibling().step()  @@ no
    """
    check(repo, "Job.step", {"a.py": code})


def test_a_constant_under_aliases_and_re_exports(repo):
    files = {
        "shop/__init__.py": """
            from .tax import RATE as VAT  @@ import import
            __all__ = ["VAT"]  @@ import
        """,
        "shop/tax.py": """
            RATE = 2  @@ def
            def raise_it():
                global RATE  @@ value
                RATE = 3  @@ value
            def hide(RATE=RATE):  @@ no value
                return RATE  @@ no
        """,
        "use.py": """
            import shop.tax
            from shop import VAT as v  @@ import import
            print(v, shop.tax.RATE, shop.VAT)  @@ value value value
        """,
        "other.py": "RATE = 1  @@ no",
    }
    check(repo, "shop/tax.py:RATE", files)


def test_a_field(repo):
    code = """
        from dataclasses import dataclass
        @dataclass
        class Item:
            price: int  @@ def
        class Sale(Item):
            def cut(self, price):  @@ no
                self.price = price  @@ value no
        class Other:
            def __init__(self):
                self.price = 0  @@ no
        Item(price=1).price  @@ value value
        dict(price=Other().price)  @@ no no
    """
    check(repo, "Item.price", {"a.py": code})


def test_a_type_in_annotations_and_tests(repo):
    code = """
        from typing import Literal, Optional, cast
        class Cart: ...  @@ def
        Maybe = Optional["Cart"]  @@ type
        def f(a: "list[Cart]", b: Literal["Cart"]) -> Cart:  @@ type mention type
            return cast("Cart", Cart())  @@ type call
    """
    check(repo, "Cart", {"a.py": code})


def test_a_type_test_narrows_a_librarys_type(repo):
    code = """
        class Refused(Exception):
            def explain(self): ...  @@ def
        def f(error: Exception):
            if isinstance(error, Refused):
                error.explain()  @@ call
    """
    check(repo, "explain", {"a.py": code})


def test_making_an_object_calls_its_constructor(repo):
    code = """
        class Cart:  @@ no
            def __init__(self): ...  @@ def
        class Big(Cart):  @@ no
            def __init__(self):  @@ override
                super().__init__()  @@ call
        Cart()  @@ call
    """
    check(repo, "Cart.__init__", {"a.py": code})


def test_a_fixture_is_guessed_in_the_tests_below_it(repo):
    files = {
        "tests/conftest.py": "import pytest\n@pytest.fixture\ndef cart(): ...  @@ def",
        "tests/test_a.py": "def test_a(cart):  @@ value?\n    print(cart)  @@ no",
        "shop.py": "def pay(cart): ...  @@ no",
    }
    check(repo, "cart", files)


def test_a_module_on_a_changed_search_path_is_guessed(repo):
    files = {
        "tools/lib/json/helpers.py": "def dumps(): ...  @@ def",
        "a.py": "import helpers, json\nhelpers.dumps(); json.dumps()  @@ call? no",
    }
    check(repo, "dumps", files)


def test_the_alias_of_an_import_that_leads_nowhere_is_guessed(repo):
    files = {
        "a.py": "def paint(): ...  @@ def",
        "b.py": "from .built import paint as draw  @@ import? import?\ndraw()  @@ call?",
    }
    check(repo, "paint", files)


def test_a_library_that_is_named_like_a_method(repo):
    cart = """
        import copy  @@ no
        class Cart:
            def copy(self):  @@ def
                return copy.copy(self)  @@ no no
    """
    check(repo, "Cart.copy", {"cart.py": cart})
