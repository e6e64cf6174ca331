"""How much a pack shows for each kind of task, and how the rest is reached."""

import json
import re

import pytest

from citepack import CitepackError, Workspace
from citepack.context.folding import without_imports, without_long_comments
from citepack.core.types import Span

IMPORTS = "".join(f"from vendor_library.module_{n} import helper_{n}\n" for n in range(70))
STEPS = "    rows = [row for row in rows if row.invoice and row.amount]\n" * 12


def billing(prefix):
    return IMPORTS + "".join(
        f"\n\ndef {prefix}_invoice_{n}(rows):\n{STEPS}    return rows\n" for n in range(40)
    )


@pytest.fixture
def books(repo):
    rounding = "\n\ndef round_invoice(amount):\n    return round(amount, 2)  # half even\n"
    files = {
        "books/sales.py": billing("sales") + rounding,
        "books/stock.py": billing("stock"),
        "books/views.py": "from books.sales import round_invoice\n\n\n"
        "def page(bill):\n    return round_invoice(bill.total)\n",
        "tests/test_sales.py": "from books.sales import round_invoice\n\n\n"
        "def test_rounding():\n    assert round_invoice(1) == 1\n",
        "docs/money.md": "# Money\n\nSums go through `round_invoice`.\n",
        "dist/books.js": "function roundInvoice(amount) {\n  return amount // half even\n}\n",
    }
    return Workspace(repo.commit(files).root)


def test_the_size_follows_the_task(books):
    report = "Invoice amounts are wrong\n" + " ".join(f"rows word{n}" for n in range(100, 130))
    for task in ("round_invoice", "where is `round_invoice` defined?"):
        name = books.pack(task)
        assert (name.intent, [one.symbol for one in name.evidence]) == ("lookup", ["round_invoice"])
        assert name.budget.used < 800
        assert {one.symbol for one in name.also_see} == {"test_rounding", "page"}
    task = "skip invoice rows with no amount"
    change, deeper = books.pack(task), books.pack(task, budget=24_000)
    assert change.budget.used < 14_000 < deeper.budget.used
    assert change.also_see and not change.evidence[0].partial
    assert books.pack(report).budget.used > 20_000


def test_a_task_that_is_not_from_here_gets_a_short_list_and_a_question(books):
    pack = books.pack("add kafka consumer retry for an invoice")
    assert (pack.retrieval.confidence, pack.evidence) == ("low", [])
    assert pack.retrieval.suggested_questions and 0 < len(pack.also_see) <= 8
    assert pack.budget.used < 1_500


def test_no_room_goes_to_imports_or_built_files(books):
    pack = books.pack("round an invoice amount half even", budget=24_000)
    assert "helper_30" not in books.markdown(pack) and "dist/" not in books.markdown(pack)


def test_also_see_is_one_show_away(books, repo):
    pointers = books.pack("skip invoice rows with no amount").also_see
    targets = [f"{one.path}:{one.start_line}-{one.end_line}" for one in pointers]
    assert all(one.end_line - one.start_line < 80 for one in pointers)
    assert [str(one.span) for one in books.show_several(*targets).evidence] == targets
    partly = repo.cli("show", "round_invoice", "nothing.py", "books/views.py:4-5")
    assert partly.status == 2 and "5\t    return round_invoice(bill.total)" in partly.out
    assert "def round_invoice" in partly.out and "Not shown: nothing.py." in partly.out


def test_a_heading_is_a_citation_that_can_be_checked(books, repo):
    text = books.markdown(books.pack("rename round_invoice to settle"))
    place, digits = re.search(r"## `(books/views.py:1,5)` (@\w{8})\n", text).groups()
    citation = f"{place} {digits}"
    assert repo.cli("show", place, digits, "--json").json["evidence"][1]["start_line"] == 5
    assert books.show(digits).path == "books/views.py"
    assert len(books.drafts.add("The page rounds.", citation).sources) == 2

    def propose(base):
        edit = {"op": "replace", "path": "books/views.py", "old": "bill.total", "new": "bill.sum"}
        body = {"edits": [edit | {"base_sha256": base}], "evidence": [citation]}
        return {one.code for one in books.changes.propose(json.dumps(body)).diagnostics}

    assert propose(digits) == propose(digits[1:]) == propose(citation) == set()
    assert propose(digits[1:4]) == {"stale_base"}
    repo.write({"books/views.py": "print(bill.total)\n"})
    assert propose(digits) == {"stale_base", "stale_evidence"}
    for target in (f"books/views.py:5{digits}", digits):
        with pytest.raises(CitepackError) as raised:
            books.show(target)
        assert raised.value.code == "stale_citation"


@pytest.mark.parametrize("task", ["rename round_invoice to settle", "who calls round_invoice?"])
def test_a_rename_gets_every_use(books, task):
    pack = books.pack(task)
    assert pack.evidence[0].symbol == "round_invoice"
    assert [(one.path, one.start_line) for one in pack.evidence[1:]] == [
        ("books/views.py", 1),
        ("books/views.py", 5),
        ("tests/test_sales.py", 1),
        ("tests/test_sales.py", 5),
        ("docs/money.md", 3),
    ]
    assert pack.retrieval.reason == "`round_invoice` is used on 4 lines and mentioned on 1."


def test_a_long_class_gets_its_opening_and_a_plain_name_no_english(repo):
    methods = "".join(
        f"    def step_{n}(self, rows):\n        return sorted(set(rows))\n\n" for n in range(200)
    )
    files = {
        "a.py": f"class Ledger:\n    limit = 3\n\n{methods}    def send(self):\n        pass\n",
        "a.md": "Call `send` last.\n\nWe send it all.\n",
    }
    ledger = Workspace(repo.commit(files).root)
    pack = ledger.pack("Ledger")
    assert [one.text for one in pack.evidence] == ["class Ledger:\n    limit = 3"]
    assert [(one.start_line, one.reason) for one in pack.also_see] == [(1, "all of it")]
    pack = ledger.pack("rename Ledger.send to post")
    assert [one.text for one in pack.evidence[1:]] == ["Call `send` last."]
    assert "Not shown: 1," in pack.retrieval.reason


def test_a_rename_counts_the_uses_that_have_no_room(books, repo):
    calls = "".join(f"round_invoice({n})\n" for n in range(300))
    repo.write({"books/batch.py": f"from books.sales import round_invoice\n{calls}"})
    pack = books.pack("rename round_invoice to settle", budget=3_000)
    shown = sum(one.text.count("round_invoice") for one in pack.evidence[1:])
    assert f"Not shown: {306 - shown}, which `citepack refs" in books.markdown(pack)
    assert pack.also_see and pack.budget.used <= 3_000


def test_a_new_flag_gets_the_places_of_the_last_ones(repo):
    texts = {"cli.py": "", "tests/test_cli.py": "", "docs/usage.md": "# Usage\n", "walk.py": ""}
    repo.commit({**texts, "walk.py": "def walk():\n    return 'prints each name'\n"}, "Start")
    for flag in ("hidden", "follow", "colour"):
        texts["cli.py"] += f"parser.add_argument('--{flag}')\n\n\ndef {flag}():\n    pass\n\n\n"
        texts["tests/test_cli.py"] += f"def test_{flag}():\n    assert run('--{flag}')\n\n\n"
        texts["docs/usage.md"] += f"\n`--{flag}` turns {flag} on.\n"
        repo.commit({path: text for path, text in texts.items() if text}, f"Add --{flag}")
    pack = Workspace(repo.root).pack("add a flag so that walk prints no name")
    added = {one.path: one.text for one in pack.evidence if one.reasons[0].startswith("added by")}
    assert added.keys() == {"cli.py", "tests/test_cli.py", "docs/usage.md"}
    assert all("--colour" in text for text in added.values())


def test_long_comments_and_imports_fold():
    prose = ["    More words about what this function does, at some length."] * 10
    lines = ["def f():", '    """Do it.', *prose, '    """', "    return 1"]
    assert without_long_comments(lines, Span("a.py", 1, 14), 1) == [
        Span("a.py", 1, 2),
        Span("a.py", 14, 14),
    ]
    assert without_long_comments(lines, Span("a.py", 6, 14), 1) == [Span("a.py", 14, 14)]
    assert without_long_comments(lines, Span("a.md", 1, 14), 1) == [Span("a.md", 1, 14)]
    lines = ["package a", "", "import (", *['\t"some/long/path"'] * 9, ")", "", "const N = 1"]
    whole = Span("a.go", 1, 15)
    assert without_imports(lines, whole, 50) == [Span("a.go", 1, 1), Span("a.go", 15, 15)]
    assert without_imports(lines, whole, 500) == [whole]
