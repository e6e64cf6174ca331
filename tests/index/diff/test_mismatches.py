"""Calls and overrides that no longer fit a signature."""
# ruff: noqa: E501

import pytest

from tests.index.diff.test_dangling import LANGUAGES


def python(judged, old, new, calls, head=""):
    files = {
        "cart.py": f"{head}def total({old}): ...\n",
        "a.py": f"from cart import total\n{calls}\n",
    }
    return judged(files, {"cart.py": (f"({old})", f"({new})")})


@pytest.mark.parametrize(
    ("old", "new", "call", "says"),
    [
        ("a", "a, tax", "total(1)", "needs `tax`"),
        ("a, b", "a", "total(1, 2)", "takes 1 argument, not 2"),
        ("a, b=1", "a, c=1", "total(1, b=2)", "has no parameter `b`"),
        ("a, b=1", "a, c=1", "total(*x, b=2)", "has no parameter `b`"),
        ("a, b=1", "a, *, b=1", "total(1, 2)", "takes 1 positional argument, not 2"),
        ("a", "a, /", "total(a=1)", "has no parameter `a`"),
        ("a, b", "b, a", "total(1, b=2)", "would get `b` twice"),
        ("*a", "*a, tax", "total(x for x in (1, 2))", "needs `tax`"),
    ],
)
def test_why_a_call_no_longer_fits(judged, old, new, call, says):
    (found,) = python(judged, old, new, f"{call} <-error").diagnostics
    assert found.message == f"The signature of `total` (cart.py:1) changed: it {says}."


@pytest.mark.parametrize(
    ("old", "new", "call"),
    [
        ("a", "a, tax: dict[str, int] = {}", "total(1)"),
        ("a", "a, tax", "total(*x)\ntotal(1, **x)"),
        ("a, b", "*args, **kwargs", "total(1, b=2)"),
        ("a", "a, b", "total(1, 2, 3)"),  # it never did
        ("a, b", "a, b, c=1", "total(lambda x, y: 1, 'a, b')  # c, d"),
    ],
)
def test_calls_that_are_in_order(judged, old, new, call):
    python(judged, old, new, call)


def test_decorators_and_expected_failures(judged):
    python(judged, "a", "a, b", "total(1) <-warning", head="@inject\n")
    python(judged, "a", "a, b", "total(1) <-error", head="@functools.cache\n")
    python(judged, "a", "a, b", "with pytest.raises(TypeError):\n    total(1) <-warning")


def test_methods_aliases_and_overrides(judged):
    user = """
        from cart import Cart as Basket
        def f(cart: Basket, other):
            cart.add_item(1) <-error
            Basket.add_item(cart, 1) <-error
            Basket.add_item(cart, 1, 2)
            other.add_item(1) <-warning
        class Big(Basket):
            def add_item(self, item): <-error
                super().add_item(item) <-error
        class Open(Basket):
            def add_item(self, *args, **kwargs): ...
    """
    files = {"cart.py": "class Cart:\n    def add_item(self, item): ...\n", "a.py": user}
    judged(files, {"cart.py": ("item)", "item, count)")})


def test_constructors(judged):
    user = """
        from cart import Cart as Basket
        Basket(1) <-error
        class Same(Basket): ...
        Same(1) <-error
        class Own(Basket):
            def __init__(self):
                super().__init__(1) <-error
                Basket.__init__(self, 1, 2)
        Own()
    """
    files = {"cart.py": "class Cart:\n    def __init__(self, owner): ...\n", "a.py": user}
    judged(files, {"cart.py": ("owner", "owner, shop")})


def test_a_dataclass(judged):
    files = {
        "cart.py": "from dataclasses import dataclass\n@dataclass\nclass Cart:\n    owner: str\n    size: int = 0\n",
        "a.py": "from cart import Cart\nCart('a') <-error\nCart('a', shop='b')\n",
    }
    judged(files, {"cart.py": ("owner: str", "owner: str\n    shop: str")})


def test_typescript_is_strict_and_javascript_is_not(judged):
    calls = "import { total, Cart } from './cart'\ntotal(1) <-{0}\ntotal(...x)\nnew Cart(1) <-{0}\n"
    heir = "class Big extends Cart {\n  constructor() { super(1) } <-error\n}\n"
    files = {
        "cart.ts": "export const total = <T,>(a: Map<T, T>) => 1\nexport class Cart {\n  constructor(a: Map<T, T>) {}\n}\n",
        "a.ts": calls.replace("{0}", "error") + heir,
        "b.js": calls.replace("{0}", "warning"),
    }
    judged(files, {"cart.ts": ("T>)", "T>, b: () => void, c?: number)")})


def test_an_overload_that_still_fits(judged):
    files = {
        "Cart.java": "class Cart {\n  Cart(int a) {}\n  void add(int a) {}\n  void add(int a, int b) { add(a); }\n}\n",
        "Use.java": "class Use extends Cart {\n  Use() { super(1); } <-error\n  void f(Cart c) {\n    c.add(1, 2); <-error\n    c.add(1);\n    new Cart(1); <-error\n  }\n}\n",
    }
    judged(files, {"Cart.java": "class Cart {\n  Cart(int a, int b) {}\n  void add(int a) {}\n}\n"})


def test_go_results_may_fill_the_parameters(judged):
    use = "package p\n\nfunc two() (int, int) { return 1, 2 }\nfunc one() int { return 1 }\nfunc f() {\n\tTotal(two())\n\tTotal(one()) <-error\n}\n"
    judged(
        {"a.go": "package p\n\nfunc Total(a int) {}\n", "b.go": use},
        {"a.go": ("a int", "a, b int")},
    )


ONE_MORE = {
    "go": ("a int", "a, b int"),
    "rust": ("a: u8", "a: u8, b: u8"),
    **dict.fromkeys(("java", "csharp", "c", "cpp", "dart"), ("int a)", "int a, int b)")),
    **dict.fromkeys(("kotlin", "scala"), ("a: Int", "a: Int, b: Int")),
    "swift": ("a: Int", "a: Int, b: Int"),
    "ruby": ("(a)", "(a, b:)"),
    "php": ("($a)", "($a, $b)"),
    "zig": ("a: u8", "a: u8, b: u8"),
    "lua": ("(a)", "(a, b)"),
}
WITH_A_DEFAULT = {
    **dict.fromkeys(("csharp", "cpp"), ("int a", "int a, int b = 1")),
    **dict.fromkeys(("kotlin", "scala", "swift"), ("a: Int", "a: Int, b: Int = 1")),
    "dart": ("int a", "int a, {int? b}"),
    "ruby": ("(a)", "(a, b: 1, &block)"),
    "php": ("($a)", "($a, $b = 1)"),
    "java": ("int a", "int a, int... b"),
    "go": ("a int", "a int, b ...int"),
}


@pytest.mark.parametrize("language", ONE_MORE)
def test_a_new_parameter_in_each_language(judged, language):
    files = LANGUAGES[language]
    (found,) = judged(files, {next(iter(files)): ONE_MORE[language]}).diagnostics
    assert "needs `b`" in found.message


@pytest.mark.parametrize("language", WITH_A_DEFAULT)
def test_an_optional_parameter_in_each_language(judged, language):
    files = {path: text.replace("<-error", "") for path, text in LANGUAGES[language].items()}
    judged(files, {next(iter(files)): WITH_A_DEFAULT[language]})


def test_elixir_counts_what_is_piped(judged):
    files = LANGUAGES["elixir"]
    (found,) = judged(files, {"cart.ex": ("(a)", "(a, b)")}).diagnostics
    assert found.message.endswith("there is no `total/1`.")


def test_calls_that_are_not_counted_are_said_to_be(judged):
    files = {"Cart.hs": LANGUAGES["haskell"]["Cart.hs"]}
    (note,) = judged(files, {"Cart.hs": ("Int -> Int", "Int -> Int -> Int")}).notes
    assert note.startswith("Calls of `total` weren't checked")


OVERRIDES = {
    "java": {
        "Shape.java": "interface Shape {\n  int area(int a);\n}\n",
        "Box.java": "class Box implements Shape {\n  public int area(int a) { return 1; } <-error\n}\n",
    },
    "rust": {
        "src/shape.rs": "pub trait Shape {\n    fn area(&self, a: u8);\n}\n",
        "src/lib.rs": "mod shape;\nuse shape::Shape;\nstruct B;\nimpl Shape for B {\n    fn area(&self, a: u8) {} <-error\n}\n",
    },
    "go": {
        "shape.go": "package p\n\ntype Shape interface {\n\tArea(a int)\n}\n",
        "box.go": "package p\n\ntype Box struct{}\n\nvar _ Shape = Box{}\n\nfunc (Box) Area(a int) {} <-error\n",
    },
    "kotlin": {
        "Shape.kt": "package p\ninterface Shape {\n  fun area(a: Int)\n}\n",
        "Box.kt": "package p\nclass Box : Shape {\n  override fun area(a: Int) {} <-error\n}\n",
    },
    "c": {
        "area.c": '#include "area.h"\nint area(int a) { return a; }\n',
        "area.h": "int area(int a); <-error\n",
    },
}


@pytest.mark.parametrize("language", OVERRIDES)
def test_an_override_or_a_prototype_that_was_left(judged, language):
    files = OVERRIDES[language]
    judged(files, {next(iter(files)): ONE_MORE[language]})


def test_a_trailing_lambda_and_a_named_argument(judged):
    use = "package p\nfun f() {\n  run(1) { }\n  run(times = 1) { } <-error\n}\n"
    files = {"A.kt": "package p\nfun run(times: Int, then: () -> Unit) {}\n", "B.kt": use}
    judged(files, {"A.kt": ("times", "count")})
