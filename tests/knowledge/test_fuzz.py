"""Whatever a note's file holds, it is read and judged, or named as unreadable."""

import json

import msgspec
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from citepack.core.errors import Diagnostic
from citepack.core.yaml_nodes import YamlError
from citepack.index.checksummed_table import decode_checked, encode_checked
from citepack.knowledge.bundles import own_bundle
from citepack.knowledge.concept import ParsedPage
from citepack.knowledge.coverage import judge_concept
from citepack.knowledge.fact import FactStep, read_fact, with_step
from citepack.knowledge.fact_status import judge_facts, view_fact
from citepack.knowledge.front_matter import read_front_matter
from citepack.knowledge.lint import Linter
from citepack.knowledge.page import read_page
from citepack.knowledge.page_records import PageRecords, new_record, record_path
from citepack.knowledge.source_files import SourceFiles
from tests.knowledge.mutating import spliced, with_other_values
from tests.knowledge.pages import ROUTER, add_fact, confirm, page

pytestmark = pytest.mark.slow
PAGE = """\
---
type: flow
title: Provider choice
description: >
  Which provider takes a charge.
key_files: [pay/router.py, pay/]
stale_when: ["**/*.py", "{a,b}.toml"]
aliases: &names 결제, routing
symbols:
  - PaymentRouter
stale_after: 2999-01-01
review_by: 2999-01-01 09:00:00 +09:00
verified: &first {by: human:a, at: 2026-01-01T00:00:00Z}
generated: {<<: *first, by: tool/1}
sources: [{resource: a.md}, *names]
---

# Purpose

See [[other|it]] and [the cart](../cart.py#L1). It retries.

| a | b |
|---|---|
| 1 | 2 |

- One
"""
TOKENS = [
    *"\n\r\t :-#&*!?|>%@`'\"[]{},\\/.\0\x85\u2028\ufeff",
    *["---\n", "...\n", "<<: ", "? ", "!!set ", "!!binary ", '"\\0"', '"\\ud800"', "%00", "%ff"],
    *['"\\U0011ffff"', "../", "**", "0001-01-01T00:00+23:00", "<<<<<<< a\n", "```\n", "😀"],
]


@pytest.fixture
def tree(shop):
    return SourceFiles(shop.project().location)


@given(spliced(PAGE, TOKENS))
def test_front_matter_is_read_or_refused_at_one_of_its_lines(text):
    try:
        front = read_front_matter(text)
    except YamlError as error:
        lines = [error.line]
    else:
        assert front is None or text.endswith(front.body)
        lines = front.key_lines.values() if front else []
    assert all(1 <= line <= text.count("\n") + text.count("\r") + 1 for line in lines)


WORDS = st.text("ab 가😀#:-,[]{}&*'\"\n", max_size=6).map(lambda text: f"x{text}")
VALUES = st.recursive(
    WORDS | st.integers(-99, 99) | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("pq"), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from("abc"), VALUES), st.booleans())
def test_front_matter_reads_what_a_yaml_library_wrote(values, is_flow):
    written = yaml.safe_dump(values, allow_unicode=True, default_flow_style=is_flow)
    front = read_front_matter(f"---\n{written}---\n")
    assert (front.values, front.comments) == (values, [])


@given(text=spliced(PAGE, TOKENS))
def test_a_page_is_named_or_can_be_stored_linted_and_judged(tree, text):
    bundle = own_bundle(tree.location.root)
    read = read_page(bundle, "a.md", text.encode())
    assert decode_checked(encode_checked(read), ParsedPage) == read
    findings = Linter(tree, [bundle], [read]).check(read)
    if read.concept is None:
        assert findings[0].severity == "error"
    else:
        record = new_record(read.concept, {}, confirmed=True)
        assert judge_concept(read.concept, tree, record).freshness != "conflicted"


def test_a_fact_is_named_or_can_be_judged_and_added_to(shop):
    path = f".citepack/facts/{add_fact(shop, key='k').id}.json"
    good = (shop.root / path).read_text()
    document = json.loads(good)
    anchor = document["history"][0]["sources"][0]
    anchor |= {"twins": {"count": 2, "position": 1, "told_by": "order"}, "lookalikes": ["cart.py"]}
    tree = SourceFiles(
        shop.write({"pay/router.py": ROUTER.replace("curr", "c")}).project().location
    )

    @given(spliced(good, TOKENS) | with_other_values(document, ["cart.py", "pay", "gone.py"]))
    def check(text):
        fact = read_fact(path, text.encode())
        if isinstance(fact, Diagnostic):
            assert fact.path == path
            return
        view = view_fact(tree, judge_facts(tree, [fact])[0])
        assert view.freshness != "fresh" and msgspec.json.encode(view)
        assert read_fact(path, with_step(text.encode(), FactStep("retired", "me", "now"))).retired

    check()


def test_damaged_coverage_never_vouches_for_changed_code(shop, tree):
    text = page(key_files="pay/, cart.py")
    confirm(shop.write({"okf/a.md": text}))
    good = (shop.root / record_path("a")).read_text()
    concept = read_page(own_bundle(shop.root), "a.md", text.encode()).concept
    shop.write({"cart.py": "x = 1\n"})

    @given(spliced(good, TOKENS) | with_other_values(json.loads(good)))
    def check(damaged):
        shop.write({record_path("a"): damaged})
        record = PageRecords(tree, ["a"]).of(concept)
        assert judge_concept(concept, tree, record).freshness in ("stale", "unknown")

    check()
