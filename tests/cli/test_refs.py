import pytest

from citepack import CitepackError, Workspace
from citepack.index.symbols import search
from citepack.operations.evidence.refs_text import refs_text

USER = "from shop.tax import rate\n\n\ndef price(n):\n    return n * rate()\n"
SHOP = {
    "shop/tax.py": "def rate():\n    return 2\n",
    "shop/cart.py": (
        "import requests\nfrom shop.tax import rate as levy\n\n\nclass Cart:\n"
        "    def total(self):\n        # At the usual rate.\n        return levy() + levy()\n\n"
        "    def close(self):\n        requests.post(self.total())\n"
    ),
    "shop/door.py": "class Door:\n    def close(self):\n        rate = 1\n        return rate\n",
    "shop/night.py": (
        "from shop.cart import Cart\nfrom shop.door import Door\n\n\ndef lock(thing):\n"
        "    Cart().close()\n    Door().close()\n    thing.total()\n"
    ),
    "a/tests/test_tax.py": USER,
    "vendor/copy.py": USER,
    "README.md": "The rate is fixed. See [tax](shop/tax.py).\n",
}


@pytest.fixture
def shop(repo):
    return Workspace(repo.commit(SHOP).root)


def test_uses_are_grouped_by_file_with_source_first_and_mentions_last(shop, repo):
    assert repo.cli("refs", "tax.rate").out == (
        "shop/tax.py:1 function rate\n"
        "\n"
        "shop/cart.py\n"
        " 2 from shop.tax import rate as levy\n"
        " 8 Cart.total: return levy() + levy()\n"
        "a/tests/test_tax.py\n"
        " 1 from shop.tax import rate\n"
        " 5 price: return n * rate()\n"
        "\n"
        "Mentions:\n"
        "shop/cart.py\n"
        " 7 Cart.total: # At the usual rate.\n"
        "README.md\n"
        " 1 The rate is fixed. See [tax](shop/tax.py).\n"
        "\n"
        "8 uses, 2 mentions, 2 ruled out.\n"
        "Generated or vendored: 2 of them, in vendor/copy.py. --in PATH lists them.\n"
    )
    found = repo.cli("refs", "tax.rate", "--json").json
    assert found["definitions"] == [
        {"path": "shop/tax.py", "line": 1, "symbol": "rate", "kind": "function"}
    ]
    assert (found["total"], len(found["references"]), found["complete"]) == (10, 10, True)
    assert {"path", "line", "text", "within", "kind", "confidence"} <= {*found["references"][0]}


def test_a_limit_and_globs_narrow_the_list(shop):
    cut = shop.refs("tax.rate", limit=1)
    assert (len(cut.references), cut.total) == (1, 10)
    assert "Not listed: 7 of them." in refs_text(cut)
    assert " 5 price: return n * rate()" in refs_text(shop.refs("tax.rate", paths="vendor"))
    assert {use.path for use in shop.refs("tax.rate", paths="*.md").references} == {"README.md"}


def test_guesses_are_marked_and_namesakes_told_apart(shop):
    assert " 8? lock: thing.total()" in refs_text(shop.refs("Cart.total"))
    text = refs_text(shop.refs("close"))
    assert text.startswith("2 definitions")
    assert "[2] shop/door.py:2 method Door.close" in text
    assert " 6 [1] lock: Cart().close()\n 7 [2] lock: Door().close()" in text


def test_a_librarys_name_and_a_file_have_references_too(shop):
    found = shop.refs("post")
    assert found.definitions == [] and "not defined here" in refs_text(found)
    assert [(use.line, use.kind) for use in found.references] == [(11, "call")]
    importing = shop.refs("shop/tax.py", paths="!vendor").references
    assert [use.kind for use in importing] == ["import", "import", "mention"]


def test_files_that_were_not_examined_are_named(shop, monkeypatch):
    monkeypatch.setattr(search, "MAX_WORK", 0)
    found = shop.refs("shop/tax.py:rate")
    assert not found.complete
    assert "Incomplete. Not examined" in refs_text(found) and "shop/door.py" in refs_text(found)


@pytest.mark.parametrize(
    ("name", "code", "hint"),
    [
        ("rates", "no_such_name", "Did you mean rate"),
        ("requests.post", "no_such_name", "search --exact"),
        ("shop/cart.py:1", "no_such_name", "citepack outline"),
        (" ", "bad_name", "Write NAME"),
    ],
)
def test_a_name_that_finds_nothing_says_what_to_try(shop, name, code, hint):
    with pytest.raises(CitepackError) as caught:
        shop.refs(name)
    assert caught.value.code == code and hint in caught.value.hint


@pytest.mark.parametrize(
    "code", ["f()", "assert f() == [11111, 22222, 33333, 44444, 55555, 66666]"]
)
@pytest.mark.parametrize("files", [1, 12])
def test_the_text_is_at_most_a_third_longer_than_greps(repo, code, files):
    methods = "".join(
        f"    def test_that_case_{n}_adds_up(self):\n        {code}\n" for n in range(12 // files)
    )
    user = f"from a import f\n\n\nclass TestsOfSomethingWithALongName:\n{methods}"
    users = {f"pkg/user{n}.py": user for n in range(files)}
    repo.commit({"a.py": "def f():\n    pass\n", **users})
    text = refs_text(Workspace(repo.root).refs("f"))
    assert text.count("_adds_up: ") == 12
    assert len(text) <= len(repo.git("grep", "-nw", "f")) * 4 / 3


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".env", "TOKEN=marmotquince\n"),
        ("app.yml", "password: marmotquince\n"),
        ("app.min.js", 'var password="marmotquince";\n'),
        ("private/list.txt", "marmotquince\n"),
    ],
)
def test_a_right_guess_at_a_secret_finds_nothing(repo, path, text):
    repo.commit({path: text, "citepack.toml": '[sources]\nnever_read = ["private"]\n'})
    with pytest.raises(CitepackError, match="No definition or file is named"):
        Workspace(repo.root).refs("marmotquince")
