import json
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

from citepack.core.errors import InputError
from citepack.operations.knowledge import facts
from tests.knowledge.pages import ROUTE, ROUTER, add_fact, all_facts, check, codes

CHANGED = {"pay/router.py": ROUTER.replace("currency", "country")}


def freshness(repo):
    return {fact.text: fact.freshness for fact in all_facts(repo)}


@pytest.mark.parametrize(
    ("sources", "code"),
    [
        ((), "no_source"),
        (("pay/router.py",), "bad_span"),
        (("pay/router.py:9-2",), "bad_span"),
        (("pay/router.py:7-99",), "bad_span"),
        (("pay/router.py:4-5",), "bad_span"),
        (("nothing.py:1",), "no_such_file"),
        (("../outside.py:1",), "outside_project"),
        ((".env:1",), "unreadable_file"),
        (("local.py:1",), "bad_source"),
        (("okf/a.md:1",), "bad_source"),
    ],
)
def test_a_fact_without_a_good_source_is_refused(shop, sources, code):
    shop.write(
        {".env": "A=1\n", ".gitignore": "local.py\n", "local.py": "x = 1\n", "okf/a.md": "x"}
    )
    with pytest.raises(InputError) as raised:
        facts.add_fact(shop.project(), facts.AddFact("So.", sources))
    assert raised.value.code == code
    assert not (shop.root / ".citepack").exists()


def test_saying_it_again_adds_nothing(shop):
    assert add_fact(shop).id == add_fact(shop).id


def test_a_fact_is_as_fresh_as_its_worst_source(shop):
    add_fact(shop, "Both.", "cart.py:1-2", ROUTE)
    (fact,) = all_facts(shop.write(CHANGED))
    assert [fact.freshness, *(s.freshness for s in fact.sources)] == ["stale", "fresh", "stale"]


def test_facts_with_one_key_must_agree(shop):
    add_fact(shop, "Three tries.", "pay/router.py:3", key="retries")
    add_fact(shop, "three  tries", "cart.py:1", key="retries")
    assert set(freshness(shop).values()) == {"fresh"}
    wrong = add_fact(shop, "Five tries.", key="Retries")
    assert (wrong.freshness, len(wrong.conflicts_with)) == ("conflicted", 2)
    assert set(freshness(shop).values()) == {"conflicted"}
    facts.retire_fact(shop.project(), facts.RetireFact(wrong.id))
    assert freshness(shop) == {"Three tries.": "fresh", "three  tries": "fresh"}


def test_a_stale_fact_does_not_taint_its_successor(shop):
    add_fact(shop, "By currency.", key="choice")
    add_fact(shop.write(CHANGED), "By country.", key="choice")
    assert freshness(shop) == {"By currency.": "stale", "By country.": "fresh"}
    shop.write({"pay/router.py": ROUTER})
    assert freshness(shop) == {"By currency.": "fresh", "By country.": "stale"}


def test_confirm_and_retire_keep_the_history_and_unknown_keys(shop):
    fact = add_fact(shop)
    file = shop.root / f".citepack/facts/{fact.id}.json"
    first = {**json.loads(file.read_text()), "ticket": "PAY-1"}
    file.write_bytes(b"\xef\xbb\xbf" + json.dumps(first, indent=2).replace("\n", "\r\n").encode())
    project = shop.write(CHANGED).project()
    assert facts.confirm_fact(project, facts.ConfirmFact(fact.id[5:10])).freshness == "fresh"
    assert all_facts(shop.write({"pay/router.py": ROUTER}))[0].freshness == "fresh"

    facts.retire_fact(project, facts.RetireFact(fact.id, "Replaced."))
    assert all_facts(shop) == []
    assert all_facts(shop, with_retired=True)[0].retired
    stored = json.loads(file.read_text())
    assert (stored["history"][0], stored["ticket"]) == (first["history"][0], "PAY-1")
    history = facts.show_fact(project, facts.ShowFact(fact.id)).history
    assert [(step.action, step.by) for step in history] == [
        (action, "test@example.com") for action in ("added", "confirmed", "retired")
    ]


def test_a_missing_fact_is_confirmed_only_with_a_new_source(shop):
    fact = add_fact(shop)
    (shop.root / "pay/router.py").unlink()
    with pytest.raises(InputError, match="the file is gone"):
        facts.confirm_fact(shop.project(), facts.ConfirmFact(fact.id))
    request = facts.ConfirmFact(fact.id, ("cart.py:1-2",))
    assert facts.confirm_fact(shop.project(), request).freshness == "fresh"


def test_two_branches_merge_cleanly(shop):
    shop.git("switch", "-qc", "other")
    add_fact(shop, "Theirs.")
    shop.commit().git("switch", "-q", "main")
    add_fact(shop, "Ours.")
    shop.commit().git("merge", "-q", "other", "-m", "Merge")
    assert freshness(shop) == {"Theirs.": "fresh", "Ours.": "fresh"}


@pytest.mark.parametrize(
    ("spoil", "code", "line"),
    [
        (
            lambda t: t.replace('  "text"', '<<<<<<< HEAD\n=======\n>>>>>>> b\n  "text"'),
            "merge_markers",
            4,
        ),
        (lambda t: t.replace('"version": 1', '"version": 2'), "newer_format", 1),
        (lambda t: t[:50], "bad_fact", 1),
        (lambda t: t.replace('"fact_', '"other_'), "bad_fact", 1),
        (lambda t: t.replace('"start_line": 7', '"start_line": -7'), "bad_fact", 1),
        (lambda t: '{"x":' * 100_000, "bad_fact", 1),
        (lambda t: t.replace('"sources"', '"none"'), "orphan_fact", 1),
    ],
)
def test_a_bad_file_is_named_and_the_rest_load(shop, spoil, code, line):
    add_fact(shop, "Good.")
    path = f".citepack/facts/{add_fact(shop, 'Bad.').id}.json"
    shop.write({path: spoil((shop.root / path).read_text())})
    listed = facts.list_facts(shop.project(), facts.ListFacts())
    assert [fact.text for fact in listed.facts] == ["Good."]
    assert [(d.code, d.path, d.line) for d in listed.diagnostics] == [(code, path, line)]
    assert codes(check(shop).diagnostics) == [code]


@pytest.mark.parametrize("path", ["../outside.py", "/etc/hostname", ".env", "a\0b"])
def test_a_fact_file_cannot_make_us_read_elsewhere(shop, path):
    file = shop.root / f".citepack/facts/{add_fact(shop).id}.json"
    file.write_text(file.read_text().replace('"pay/router.py"', json.dumps(path)))
    shop.write({".env": ROUTER, "../outside.py": ROUTER})
    assert all_facts(shop)[0].freshness == "unknown"


@pytest.mark.slow
def test_the_commands(shop):
    assert shop.cli("fact", "add", "No source").status == 2
    added = shop.cli(
        "fact", "add", "첫 provider", "--source", "router.py:7-11", "--json", cwd="pay"
    )
    (listed,) = shop.cli("fact", "list", "--json").json["facts"]
    assert (listed["id"], listed["text"], listed["freshness"]) == (
        added.json["id"],
        "첫 provider",
        "fresh",
    )
    assert (
        listed["sources"][0].items()
        >= {"path": "pay/router.py", "start_line": 7, "end_line": 11}.items()
    )
    assert (
        "+            if provider.accepts(order.country):"
        in shop.write(CHANGED).cli("fact", "list").out
    )
    assert "fresh" in shop.cli("fact", "confirm", listed["id"]).out
    assert shop.cli("fact", "retire", listed["id"], "--reason", "Gone").status == 0
    assert "retired by test@example.com" in shop.cli("fact", "show", listed["id"]).out


@pytest.mark.slow
def test_processes_that_add_at_once_lose_nothing(shop):
    add_fact(shop, "First.")
    with ThreadPoolExecutor(4) as pool:
        done = pool.map(lambda n: shop.cli("fact", "add", f"N{n}", "--source", ROUTE), range(4))
    assert [outcome.status for outcome in done] == [0] * 4
    assert set(freshness(shop)) == {"First.", "N0", "N1", "N2", "N3"}


def test_lines_that_a_file_repeats_without_end_are_not_compared_everywhere(shop):
    add_fact(shop.write({"zeros.txt": "0,0\n" * 600}), "It starts empty.", "zeros.txt:1-500")
    shop.write({"zeros.txt": "0,0\n" * 100_000})
    assert all_facts(shop)[0].freshness == "unknown"
    with pytest.raises(InputError, match="too often"):
        add_fact(shop, "It goes on so.", "zeros.txt:501-1000")


def test_a_fact_edited_by_hand_keeps_its_key_or_is_named_with_its_line(shop):
    add_fact(shop, "One.", key="결제")
    file = shop.root / f".citepack/facts/{add_fact(shop, 'Two.', key='결제').id}.json"
    text = file.read_text("utf-8")
    file.write_text(text.replace("결제", unicodedata.normalize("NFD", " 결제\u00a0")), "utf-8")
    assert [fact.freshness for fact in all_facts(shop)] == ["conflicted"] * 2
    file.write_text(text.replace('"결제"', "결제"), "utf-8")
    (problem,) = facts.list_facts(shop.project(), facts.ListFacts()).diagnostics
    assert (problem.code, problem.line) == ("bad_fact", 5)
