import re

import pytest

from citepack import Workspace
from citepack.index.graph.name_lookup import find_callables, find_nodes
from citepack.index.symbols import files, search
from citepack.index.symbols.model import Node
from citepack.operations.evidence.graph import open_graph
from tests.index.symbols.marks import check, listed, references

SHOP = {
    "cart.py": (
        "LIMIT = 3\nclass Cart:\n    owner = None\n    def __init__(self):\n"
        "        self.items = []\n"
        "    def total(self):\n        def cents(item):\n            return item\n"
        "        return cents(self.items)  # the total\n"
    ),
    "use.py": "from cart import Cart, LIMIT\ndef pay(x, total):\n  Cart().total(x.total, LIMIT)\n",
    "web.js": "function total() {} // total\n",
    "notes.md": "The total, and subtotal.\n",
}


def test_fields_and_nested_functions_are_definitions_too(repo):
    with open_graph(repo.write(SHOP).project()) as graph:
        symbols = graph.symbols
        found = symbols.definitions("cart.py")
        assert [(node.line, node.symbol, node.kind) for node in found] == [
            (1, "LIMIT", "constant"),
            (2, "Cart", "class"),
            (3, "Cart.owner", "field"),
            (4, "Cart.__init__", "method"),
            (5, "Cart.items", "field"),
            (6, "Cart.total", "method"),
            (7, "Cart.total.cents", "function"),
        ]
        assert set(graph.sources.nodes("cart.py")) < set(found)
        assert symbols.named("items") == [found[4]]
        assert symbols.extent(found[6]) == (7, 8)
        holders = [symbols.holder("cart.py", line).symbol for line in (3, 5, 8)]
        assert holders == ["Cart.owner", "Cart.__init__", "Cart.total"]


@pytest.mark.parametrize("name", ["Cart.total", "web.js:total", "LIMIT", "Cart.items", "cents"])
def test_every_occurrence_is_listed_or_ruled_out(repo, name):
    found = references(repo.write(SHOP), name)
    word = re.split(r"[.:]", name)[-1]
    count = sum(len(re.findall(rf"\b{word}\b", text)) for text in SHOP.values())
    assert len(found.references) + found.ruled_out + 1 == count


@pytest.mark.parametrize("name", ["to", "x", "größe", "총액", "_", "$", "a$b", "n" * 120])
def test_names_that_the_index_has_no_term_for(repo, name):
    repo.write({"a.js": f"export function {name}() {{}}\n"})
    repo.write({"b.js": f"import {{ {name} }} from './a';\n/* é */ {name}();\n"})
    found = references(repo, f"a.js:{name}")
    assert [(one.line, one.column, one.kind) for one in found.references] == [
        (1, 10, "import"),
        (2, 9, "call"),
    ]


def test_a_language_without_a_grammar_or_a_table_is_guessed(repo, monkeypatch):
    monkeypatch.setattr(files, "table_for", lambda _grammar: None)
    monkeypatch.setattr(files, "table_of", files.table_of.__wrapped__)
    project = {
        "a.js": "export function paint() {}  @@ def",
        "b.js": """
            import { paint } from './a';  @@ import
            paint(); wall.paint(); // paint  @@ call call? mention
        """,
        "c.astro": "<p>{paint()}</p> /* paint */  @@ call? mention",
    }
    check(repo, "paint", project)


def test_unindexed_files_that_hold_the_name_are_named_but_secrets_stay_shut(repo):
    repo.write(
        {
            "a.js": "export function paint() {}\n",
            "app.min.js": "paint()",
            "lib.min.js": "repaint()",
            "big.js": "paint();\n" * 500_000,
            ".env": "paint=1\n",
            "private/big.min.js": "paint()",
            "citepack.toml": '[sources]\nnever_read = ["private/**"]\n',
        }
    )
    assert [one.path for one in references(repo, "paint").unexamined] == ["app.min.js", "big.js"]


def test_refs_names_the_images_and_lock_files_that_contain_the_name(repo):
    drawn = "<svg><script>paint()</script></svg>"
    repo.write({"a.js": "export function paint() {}\nexport function wipe() {}\n"})
    repo.write({"logo.svg": drawn, "private/logo.svg": drawn, "yarn.lock": "paint@1:\n"})
    repo.write({"citepack.toml": '[sources]\nnever_read = ["private/**"]\n'})
    project = Workspace(repo.root)
    found = project.refs("paint")
    assert [one.path for one in found.unexamined] == ["logo.svg", "yarn.lock"]
    assert (found.complete, project.refs("wipe").complete) == (False, True)


def test_the_work_limit_spares_the_nearest_files_and_names_the_rest(repo, monkeypatch):
    repo.write({"a.py": "def paint(): ...\n", "z.py": "from a import paint\n", "b.py": "paint\n"})
    monkeypatch.setattr(search, "MAX_WORK", 2 * search.OCCURRENCE_WORK)
    found = references(repo, "paint")
    assert listed(found) == {"z.py:1": ["import"]}
    assert [one.path for one in found.unexamined] == ["b.py"]


def test_a_filter_on_paths_still_follows_aliases_outside_it(repo):
    repo.write({"a.py": "def paint(): ...\n", "b.py": "from a import paint as draw\n"})
    repo.write({"c.py": "from b import draw\ndraw()\n"})
    found = references(repo, "paint", paths="c.py".__eq__)
    assert listed(found) == {"c.py:1": ["import"], "c.py:2": ["call"]}


@pytest.mark.parametrize(
    ("path", "symbol", "wanted"),
    [
        ("cart.py", "gone", {"use.py:1": ["import", "import"], "use.py:3": ["call"]}),
        ("cart.py", "Cart.lost", {"use.py:4": ["call", "call?"]}),
        ("deleted.py", "f", {"use.py:6": ["import?"]}),
    ],
)
def test_uses_of_a_definition_that_is_gone(repo, path, symbol, wanted):
    use = (
        "from cart import Cart, gone as went\ndef pay(x):\n    went()\n    Cart().lost(x.lost())\n"
        "    gone = 1\nfrom .deleted import f\n"
    )
    with open_graph(repo.write({"cart.py": "class Cart: ...\n", "use.py": use}).project()) as graph:
        assert listed(graph.symbols.references_to_missing(path, symbol)) == wanted


def test_what_a_definition_uses(repo):
    with open_graph(repo.write(SHOP).project()) as graph:
        uses = graph.symbols.uses_in(Node("use.py", 2, "pay", "function"))
    assert [(use.kind, use.confidence, node.symbol) for use, node in uses] == [
        ("call", "resolved", "Cart"),
        ("call", "resolved", "Cart.total"),
        ("value", "guessed", "Cart.total"),
        ("value", "resolved", "LIMIT"),
    ]


@pytest.mark.parametrize(
    "code",
    [
        "x = (Cart()" + "\n.again()" * 2000 + ")\n",
        "x = " + "(\n" * 2000 + "Cart()" + ")" * 2000 + ".again()\n",
        "a = b\nb = a\nclass A(A): ...\nA().again(a.again())\n",
        "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(2000)) + "C2000().again()\n",
        "def broken(:\n    Cart().again(\n",
    ],
    ids=["chain", "brackets", "cycles", "lineage", "syntax error"],
)
def test_extreme_code_loses_no_use(repo, code):
    repo.write({"a.py": f"class Cart:\n    def again(self, x=0):\n        return self\n{code}"})
    assert len(references(repo, "Cart.again").references) == code.count("again")


def test_an_updated_index_answers_as_a_rebuilt_one(repo):
    repo.commit(SHOP)
    edits = [
        {"shop/__init__.py": "from cart import Cart as Basket\n"},
        {"late.py": "from shop import Basket\nBasket().total()\n"},
        {"use.py": "class Cart:\n    def total(self): ...\nCart().total()\n"},
        {"shop/__init__.py": "from use import Cart as Basket\n"},
    ]
    answers = []
    for edit in edits:
        answers.append(references(repo.write(edit), "cart.py:Cart.total"))
    repo.project().index.discard()
    assert references(repo, "cart.py:Cart.total") == answers[-1]
    assert ["late.py:2" in listed(found) for found in answers] == [False, True, True, False]


@pytest.mark.parametrize(
    ("name", "for_references", "for_calls"),
    [
        ("cart.py:5", ["Cart.items"], ["Cart.__init__"]),
        ("cart.py:9", ["Cart.total"], ["Cart.total"]),
        ("owner", ["owner", "Cart.owner"], ["owner"]),
        ("Safe.#open", ["Safe.#open"], ["Safe.#open"]),
    ],
)
def test_a_question_about_calls_passes_over_fields(repo, name, for_references, for_calls):
    repo.write(SHOP | {"z.py": "def owner(): ...\n", "safe.js": "class Safe { #open() {} }\n"})
    with open_graph(repo.project()) as graph:
        assert [node.symbol for node in find_nodes(graph, name, str)] == for_references
        assert [node.symbol for node in find_callables(graph, name, str)] == for_calls


def test_a_quoted_type_is_read_however_long_ago_its_file_was_parsed(repo):
    repo.write({"a.py": 'class Cart: ...\ndef f(a: "Cart"): ...\n'})
    with open_graph(repo.project()) as graph:
        file = files.Files(graph.sources).parsed("a.py")
        while not file.source.budget.step():
            pass
        assert [node.is_name for node in file.root.find("Cart")] == [True, True]
