"""A fact follows its span, and is never fresh once that has changed."""

import unicodedata

import pytest

from tests.knowledge.pages import CLOUD_KEY, ROUTE, ROUTER, add_fact, all_facts
from tests.support import Folder

ROUTE_TEXT = "".join(ROUTER.splitlines(keepends=True)[6:11])
TWINS = "class A:\n    def name(self):\n        return self.label\n\n\nclass B:\n    def name(self):\n        return self.label\n"  # noqa: E501
LIMITS = "read:\n  limit: 5\nwrite:\n  limit: 5\nend: true\n"
NESTED = "def outer():\n    def inner():\n        a()\n\n    return inner\n"
PY = "pay/router.py"


def standing(repo):
    (fact,) = all_facts(repo)
    assert all_facts(repo) == [fact], "the cached answer differs"
    return f"{fact.freshness} {fact.sources[0]}"


def change(repo, files):
    for path, content in files.items():
        (repo.root / path).unlink() if content is None else repo.write({path: content})


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({PY: "# one\n# two\n" + ROUTER}, f"fresh {PY}:9-13"),
        ({PY: ROUTER.replace("\n", "\r\n")}, f"fresh {PY}:7-11"),
        ({PY: ("# x\n" + ROUTER).replace("\n", "\r")}, f"fresh {PY}:8-12"),
        ({PY: ROUTER.encode("utf-16")}, f"fresh {PY}:7-11"),
        ({PY: ROUTER.replace("2**attempt", "1")}, f"fresh {PY}:7-11"),
        ({PY: ROUTER.replace("class PaymentRouter", "class Router")}, f"stale {PY}:7-11"),
        ({PY: ROUTER.replace("    def route", "    # Why.\n    def route")}, f"fresh {PY}:8-12"),
        ({PY: None, "billing/choice.py": ROUTER}, "fresh billing/choice.py:7-11"),
        ({PY: None, "choice.pyi": "# x\n" + ROUTER}, "fresh choice.pyi:8-12"),
        (
            {PY: ROUTER.replace(ROUTE_TEXT, ""), "base.py": "class Base:\n" + ROUTE_TEXT},
            "stale base.py:2-6",
        ),
        ({PY: ROUTER.replace("order.currency", "order.country")}, f"stale {PY}:7-11"),
        (
            {PY: ROUTER.replace("Error(order)\n", "Error(order)\n        log()\n")},
            f"stale {PY}:7-12",
        ),
        ({PY: ROUTER.replace("    def route", "    @cached\n    def route")}, f"stale {PY}:7-12"),
        ({PY: ROUTER.replace("def route", "def choose")}, f"stale {PY}:7-11"),
        ({PY: ROUTER.replace(ROUTE_TEXT, "    def route(self): ...\n")}, f"stale {PY}:7-7"),
        (
            {PY: ROUTER.replace("currency", "x") + "\n\nclass Old:\n" + ROUTE_TEXT},
            f"stale {PY}:7-11",
        ),
        ({PY: None, "b.py": ROUTER.replace("currency", "x")}, "stale b.py:7-11"),
        (
            {PY: None, "b.py": ROUTER.replace("currency", "x"), "c.py": "class C:\n" + ROUTE_TEXT},
            "stale b.py:7-11",
        ),
        ({PY: ROUTER.replace(ROUTE_TEXT, "")}, f"missing {PY}:7-11"),
        ({PY: "print('something else')\n"}, f"missing {PY}:7-11"),
        ({PY: ""}, f"missing {PY}:7-11"),
        ({PY: None}, f"missing {PY}:7-11"),
        ({PY: b"\0\1\2"}, f"unknown {PY}:7-11"),
        ({"citepack.toml": '[sources]\nnever_read = ["pay/**"]\n'}, f"unknown {PY}:7-11"),
    ],
)
def test_a_function(shop, files, expected):
    add_fact(shop)
    change(shop, files)
    assert standing(shop) == expected
    shop.git("clean", "-fdq", "-e", ".citepack")
    shop.git("checkout", "--", ".")
    assert standing(shop) == f"fresh {ROUTE}"


@pytest.mark.parametrize(
    ("path", "before", "lines", "after", "expected"),
    [
        ("a.py", ROUTER, "3", ROUTER.replace("= 3", "= 5"), "stale a.py:3-3"),
        ("a.py", ROUTER, "3", ROUTER.replace("RETRIES = 3\n", ""), "missing a.py:3-3"),
        ("a.py", ROUTER, "9-10", ROUTER.replace("LookupError", "KeyError"), "fresh a.py:9-10"),
        ("a.py", ROUTER, "9-10", ROUTER.replace("accepts", "takes"), "stale a.py:9-10"),
        ("a.py", ROUTER, "17-18", ROUTER + "\n\ndef more():\n    pass\n", "fresh a.py:17-18"),
        ("a.py", ROUTER, "17-18", ROUTER.rstrip(), "fresh a.py:17-18"),
        ("a.py", TWINS, "2-3", TWINS.replace("label", "title", 1), "stale a.py:2-3"),
        ("a.py", TWINS, "7-8", TWINS.replace("label", "title", 1), "fresh a.py:7-8"),
        ("a.py", TWINS, "2-3", TWINS[TWINS.index("class B") :], "missing a.py:2-3"),
        ("a.py", NESTED, "2-3", NESTED.replace("a()\n", "a()\n        b()\n"), "stale a.py:2-4"),
        (
            "a.py",
            NESTED,
            "2-3",
            NESTED.replace("():", "():\n    @b(\n    )", 1),
            "stale a.py:2-5",
        ),
        ("a.py", NESTED, "2-3", NESTED.replace("    def", "    b()\n    def"), "fresh a.py:3-4"),
        ("a.yml", LIMITS, "1-2", LIMITS.replace("write", "  burst: 1\nwrite"), "stale a.yml:1-3"),
        ("a.yml", LIMITS, "2", LIMITS.replace("5", "9", 1), "stale a.yml:2-2"),
        ("a.yml", LIMITS, "4", "# x\n" + LIMITS.replace("5", "9", 1), "fresh a.yml:5-5"),
        ("a.yml", "a:\n  n: 5\nb:\n", "2", "a:\n  n: 9\nb:\nc:\n  n: 5\nd:\n", "stale a.yml:2-2"),
        ("a.txt", "one\ntwo\nthree\n", "2", "one\nx\ntwo\ny\nthree\n", "fresh a.txt:3-3"),
        ("a.txt", "one\ntwo\nthree\n", "2", "one\nnew\nthree\n", "stale a.txt:2-2"),
        ("a.txt", "a\nx 1\nb\na\nx 1\nb\n", "2", "a\nx 2\nb\na\nx 1\nb\n", "stale a.txt:2-2"),
        ("a.txt", "x\nx\nx\nx\n", "2", "top\nx\nx\nx\nx\n", "fresh a.txt:3-3"),
        (
            "a.py",
            "def a():\n    return 1\n\n\ndef b():\n    return 2\n",
            "1-2",
            "def b():\n    return 2\n",
            "missing a.py:1-2",
        ),
    ],
)
def test_other_spans(repo, path, before, lines, after, expected):
    add_fact(repo.write({path: before}), "So.", f"{path}:{lines}")
    assert standing(repo.write({path: after})) == expected


def test_a_copy_that_was_always_there_is_not_the_span(shop):
    shop.commit({"legacy/router.py": ROUTER})
    add_fact(shop)
    change(shop, {PY: None})
    assert standing(shop) == f"missing {ROUTE}"
    shop.write({"billing/router.py": ROUTER})
    assert standing(shop) == "fresh billing/router.py:7-11"


def test_a_stale_fact_shows_the_change(shop):
    add_fact(shop)
    (fact,) = all_facts(shop.write({PY: ROUTER.replace("currency", "country")}))
    changed = [line for line in fact.sources[0].change.split("\n") if line[0] in "+-"]
    assert changed == [
        "-            if provider.accepts(order.currency):",
        "+            if provider.accepts(order.country):",
    ]


def test_a_secret_is_not_stored_and_its_change_is_still_seen(repo):
    code = f'def connect():\n    return Client("{CLOUD_KEY}")\n'
    fact = add_fact(repo.write({"a.py": code}), f"It logs in as {CLOUD_KEY}.", "a.py:1-2")
    assert CLOUD_KEY not in (repo.root / f".citepack/facts/{fact.id}.json").read_text()
    assert standing(repo.write({"a.py": "\n" + code})) == "fresh a.py:2-3"
    repo.write({"a.py": code.replace("WRD", "XYZ")})
    assert standing(repo) == "stale a.py:1-2"
    assert "AKIA" not in repr(all_facts(repo))


def test_branches_and_a_fresh_shallow_clone(shop, tmp_path):
    add_fact(shop)
    shop.commit().git("switch", "-qc", "other")
    assert standing(shop.commit({PY: ROUTER.replace("currency", "x")})) == f"stale {ROUTE}"
    shop.git("switch", "-q", "main")
    assert standing(shop) == f"fresh {ROUTE}"
    shop.git("mv", "pay", "billing")
    shop.commit().git("clone", "-q", "--depth=1", shop.root.as_uri(), tmp_path / "clone")
    assert standing(Folder(tmp_path / "clone")) == "fresh billing/router.py:7-11"


def test_outside_git_with_a_decomposed_name_and_a_legacy_encoding(tmp_path):
    name = unicodedata.normalize("NFD", "결제.py")
    text = "# 결제를 처리한다\ndef pay():\n    return '승인'\n"
    folder = Folder(tmp_path / "plain").write({name: text.encode("cp949")})
    add_fact(folder, "So.", f"{name}:2-3")
    assert standing(folder.write({name: "\n" + text})) == "fresh 결제.py:3-4"
    (folder.root / name).rename(folder.root / "pay.py")
    assert standing(folder) == "fresh pay.py:3-4"


def test_when_git_fails_a_lost_span_is_unknown(shop):
    add_fact(shop)
    change(shop, {PY: None, ".git/index": "damaged"})
    assert standing(shop) == f"unknown {ROUTE}"
