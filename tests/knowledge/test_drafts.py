import pytest

from citepack.core.errors import InputError, RefusedError
from citepack.operations.knowledge import concepts, drafts
from citepack.operations.open_knowledge import count_notes
from tests.knowledge.pages import ROUTE, ROUTER, all_facts


def add(repo, text="Order matters.", source=ROUTE):
    return drafts.add_draft(repo.project(), drafts.AddDraft(text, (source,), "model/1"))


def test_a_draft_is_no_fact_until_it_is_accepted(shop):
    project, draft = shop.project(), add(shop)
    assert (draft.review_state, draft.authority, add(shop).id) == ("pending", "draft", draft.id)
    assert all_facts(shop) == []
    assert shop.git("status", "--porcelain") == ""
    assert count_notes(project).drafts_waiting == 1
    assert concepts.wiki_status(project, concepts.WikiStatus()).drafts_waiting == 1

    shop.write({"pay/router.py": "\n" + ROUTER})
    accepted = drafts.accept_draft(project, drafts.AcceptDraft(draft.id))
    (fact,) = all_facts(shop)
    assert (fact.id, fact.text, str(fact.sources[0])) == (
        accepted.fact,
        draft.text,
        "pay/router.py:8-12",
    )
    assert count_notes(project).drafts_waiting == 0
    with pytest.raises(InputError, match="already accepted"):
        drafts.reject_draft(project, drafts.RejectDraft(draft.id))


def test_a_draft_needs_a_source_that_still_holds(shop):
    with pytest.raises(InputError, match="at least one span"):
        drafts.add_draft(shop.project(), drafts.AddDraft("Rumour.", ()))
    draft = add(shop)
    shop.write({"pay/router.py": ROUTER.replace("currency", "x")})
    with pytest.raises(RefusedError):
        drafts.accept_draft(shop.project(), drafts.AcceptDraft(draft.id))
    assert all_facts(shop) == []


def test_a_rejected_draft_does_not_come_back(shop):
    drafts.reject_draft(shop.project(), drafts.RejectDraft(add(shop).id, "Wrong."))
    assert (add(shop).review_state, add(shop).reason) == ("rejected", "Wrong.")


@pytest.mark.slow
def test_review_takes_a_letter_for_each(shop):
    for text in ("One.", "Two.", "Three.", "Four.", "Five."):
        add(shop, text)
    done = shop.cli("draft", "review", stdin="a\n?\nr\ne\nThree, reworded.\n\n")
    assert done.out.endswith("2 accepted, 1 rejected, 2 still waiting.\n")
    assert "    9              if provider.accepts(order.currency):" in done.err
    assert {fact.text for fact in all_facts(shop)} == {"One.", "Three, reworded."}
    assert [d["text"] for d in shop.cli("draft", "list", "--json").json["drafts"]] == [
        "Four.",
        "Five.",
    ]
