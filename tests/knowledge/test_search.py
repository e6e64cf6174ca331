import pytest

from citepack.knowledge.search import find_concepts, related_concepts
from citepack.knowledge.text_similarity import WordQuery
from citepack.operations.open_knowledge import open_knowledge_base
from tests.knowledge.pages import page


def search(repo, task):
    with open_knowledge_base(repo.project()) as library:
        hits = [hit for hit in find_concepts(library.catalog, WordQuery(task)) if hit.is_relevant]
        return hits, related_concepts(library.catalog, hits)


def names(hits):
    return [hit.concept.id for hit in hits]


def test_the_fields_from_strongest_to_weakest(repo):
    fields = {
        "f": {"key_files": "zoo/zebra.py"},
        "e": {"query_examples": ["feed the zebra daily"]},
        "d": {"symbols": "ZebraPen"},
        "c": {"aliases": "zebra"},
        "b": {"tags": ["zebra"]},
        "a": {"body": "zebra " * 500},
    }
    repo.write({f"okf/{name}.md": page(**front) for name, front in fields.items()})
    assert names(search(repo.write({"okf/other.md": page()}), "zebras")[0]) == list(fields)


@pytest.mark.parametrize(
    ("task", "reason"),
    [
        ("결제가 우회되지 않는 문제를 고쳐줘", 'alias "결제 우회"'),
        ("PG 장애가 나면 재시도를 하도록", 'query example "PG 장애 시 재시도 수정"'),
        ("PaymentRouter가 실패", "symbol PaymentRouter"),
        ('File "C:\\app\\pay\\router.py", line 3 ' + "noise " * 9, "key file pay/router.py"),
        ("why does `route` raise", "symbol route"),
        ("the route to the office is long and winding", None),
        ("rename every py file under tools", None),
        ('AND ( * : "', None),
    ],
)
def test_what_counts_as_a_hit(repo, task, reason):
    front = {
        "aliases": "결제 우회",
        "query_examples": "PG 장애 시 재시도 수정",
        "symbols": "PaymentRouter, route",
        "key_files": "pay/router.py",
    }
    hits, _ = search(repo.write({"okf/a.md": page(**front)}), task)
    assert [hit.reasons for hit in hits] == ([[reason]] if reason else [])


@pytest.mark.parametrize(
    ("task", "negated"),
    [
        ("결제 용어 설명해줘", True),
        ("what is provider choice", True),
        ("fix provider choice", False),
        ("결제 수정", False),
    ],
)
def test_negative_queries(repo, task, negated):
    front = {"aliases": "결제", "negative_queries": ["결제 용어만 설명", "what is provider choice"]}
    (hit,), _ = search(repo.write({"okf/a.md": page(**front)}), task)
    assert bool(hit.negated_by) == negated


@pytest.mark.parametrize(
    ("hit", "other", "reason"),
    [
        ({"body": "[[Next step]]"}, {"title": "Next Step"}, "linked from a"),
        ({"body": "[it](./sub/b.md)"}, {}, "linked from a"),
        ({}, {"body": "[it](../a.md)"}, "links to a"),
        ({"key_files": "x.py"}, {"key_files": "y.py, x.py"}, "shares x.py with a"),
    ],
)
def test_each_kind_of_relation_goes_one_step(repo, hit, other, reason):
    repo.write({"okf/a.md": page(aliases="zebra", **hit), "okf/sub/b.md": page(**other)})
    _, related = search(repo.write({"okf/far.md": page("[[sub/b]]")}), "zebra")
    assert [(one.concept.id, one.reasons) for one in related] == [("sub/b", [reason])]


def test_at_most_two_relations_a_concept_and_four_in_all(repo):
    for hit in "abc":
        repo.write({f"okf/{hit}.md": page(f"[[{hit}1]] [[{hit}2]] [[{hit}3]]", aliases="zebra")})
        repo.write({f"okf/{hit}{number}.md": page() for number in (1, 2, 3)})
    assert names(search(repo, "zebra")[1]) == ["a1", "a2", "b1", "b2"]
