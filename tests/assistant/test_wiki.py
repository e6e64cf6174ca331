"""`knowledge refresh` and `pack --summarize`."""

import re

import pytest
from msgspec import structs

from citepack.assistant.errors import ProviderError
from citepack.assistant.page_editing import edit_page, with_new_names
from citepack.core.errors import ConflictError
from citepack.knowledge.front_matter import read_front_matter
from citepack.operations.assistant.ask import AskRequest, ask
from citepack.operations.assistant.refresh import RefreshRequest, refresh_knowledge
from citepack.operations.assistant.summarize import SummarizeRequest, summarize
from citepack.operations.changes.apply import ApplyRequest, apply
from citepack.operations.evidence.pack import PackRequest, pack
from citepack.operations.evidence.show import ShowRequest, show
from citepack.operations.knowledge.concepts import ShowConcept, show_concept
from citepack.operations.knowledge.drafts import ListDrafts, list_drafts
from citepack.operations.knowledge.facts import ListFacts, list_facts
from tests.assistant.shop import PAGE, SHIPPING, last_task, write_settings

pytestmark = pytest.mark.slow
DEARER = {"shop/shipping.py": SHIPPING.replace("else 5", "else 7")}


def editing(old="a fee of 5", new="a fee of 7"):
    return {"summary": "The fee rose.", "edits": [{"old": old, "new": new}]}


def refreshed(repo, *ids):
    return refresh_knowledge(repo.project(), RefreshRequest(ids))


def without_stamp(page):
    return re.sub(r"  (by|at): .*\n", "", page)


def test_a_stale_page_is_previewed_and_keeps_what_people_wrote(wiki_shop, model):
    wiki_shop.commit(DEARER)
    model.play(editing())
    result = refreshed(wiki_shop)
    page = wiki_shop.root / "okf/shipping.md"
    assert [(p.id, p.outcome) for p in result.pages] == [("shipping", "updated")]
    assert "-    return 0 if total >= FREE_FROM else 5" in model.requests[0].text
    assert page.read_text() == PAGE

    apply(wiki_shop.project(), ApplyRequest(result.proposal.id, "flag"))
    concept = show_concept(wiki_shop.project(), ShowConcept("shipping"))
    assert without_stamp(page.read_text()) == without_stamp(PAGE).replace("fee of 5", "fee of 7")
    assert concept.freshness == "fresh" and concept.generated_by.startswith("citepack/")


def test_a_long_page_is_shown_section_by_section_and_survives_whole(wiki_shop, model):
    history = "".join(f"Decision {n} was argued at length. " for n in range(300))
    wiki_shop.commit({"okf/shipping.md": PAGE.replace("simple.", f"simple. {history}"), **DEARER})
    write_settings("[assistant.prompt]\nwiki = 2000\n")
    model.play(editing())
    result = refreshed(wiki_shop)
    sent = model.requests[0].text
    assert (
        "https://carrier.example/terms" in sent and "[...]" in sent and "Decision 299" not in sent
    )
    apply(wiki_shop.project(), ApplyRequest(result.proposal.id, "flag"))
    assert history in (wiki_shop.root / "okf/shipping.md").read_text()


@pytest.mark.parametrize(
    ("first", "told"),
    [
        (editing("[the carrier's terms](https://carrier.example/terms)", "the terms"), "lost_link"),
        (editing("fee", "charge"), "must occur once"),
        (editing("[shop/shipping.py]", "[shop/gone.py]"), "shop/gone.py"),
    ],
)
def test_a_harmful_edit_goes_back(wiki_shop, model, first, told):
    wiki_shop.commit(DEARER)
    model.play(first, editing())
    assert refreshed(wiki_shop).proposal.status == "ready"
    assert told in model.requests[1].body["messages"][-1]["content"]


def test_a_page_that_fails_does_not_cost_the_others(wiki_shop, model):
    wiki_shop.commit({"okf/other.md": PAGE.replace("Shipping fees", "Other")})
    model.play("no", "no", "no", {"summary": "Still true.", "edits": []})
    result = refreshed(wiki_shop, "other", "shipping")
    assert [page.outcome for page in result.pages] == ["failed", "still_true"]
    assert [file.path for file in result.proposal.files] == ["okf/shipping.md"]


def test_code_that_changes_meanwhile_is_not_vouched_for(wiki_shop, model):
    wiki_shop.commit(DEARER)
    model.play(lambda request: wiki_shop.write({"shop/shipping.py": "x = 1\n"}) and editing())
    with pytest.raises(ConflictError):
        refreshed(wiki_shop)


def test_an_update_is_refused_once_its_code_has_changed_again(wiki_shop, model):
    wiki_shop.commit(DEARER)
    model.play(editing())
    view = refreshed(wiki_shop).proposal
    assert [found.code for found in view.diagnostics] == ["confirms_page"]
    wiki_shop.write({"shop/shipping.py": SHIPPING.replace("else 5", "else 9")})
    with pytest.raises(ConflictError, match=r"shop/shipping\.py changed since the preview"):
        apply(wiki_shop.project(), ApplyRequest(view.id, "flag"))
    assert (wiki_shop.root / "okf/shipping.md").read_text() == PAGE
    apply(wiki_shop.write(DEARER).project(), ApplyRequest(view.id, "flag"))
    assert show_concept(wiki_shop.project(), ShowConcept("shipping")).freshness == "fresh"


def test_the_assistant_s_edit_of_a_page_confirms_nothing(wiki_shop, model):
    wiki_shop.commit(DEARER)
    edit = {"op": "replace", "path": "okf/shipping.md", **editing()["edits"][0]}
    model.play({"summary": "Say 7", "edits": [edit]})
    view = ask(wiki_shop.project(), AskRequest("Update okf/shipping.md for shipping_fee")).proposal
    apply(wiki_shop.project(), ApplyRequest(view.id, "flag"))
    assert show_concept(wiki_shop.project(), ShowConcept("shipping")).freshness == "stale"


def test_refresh_says_when_nothing_is_stale_or_no_model_is_set_up(wiki_shop):
    assert refreshed(wiki_shop).status == "nothing_stale"
    result = refreshed(wiki_shop.commit(DEARER))
    assert (result.status, result.pages[0].outcome) == ("no_provider", "waiting")


@pytest.mark.parametrize(
    "stamp",
    [
        "timestamp: 2025-01-01\n",
        "generated: {\n  at: 2025-01-01,\n}\n",
        "generated:\n  by: a/1\n\n  at: 2025-13-45\n",
        "generated: {by: human:a, at: 2025-01-01, tool: x}\n",
        "",
    ],
)
def test_any_old_stamp_becomes_one_new_one(stamp):
    page = edit_page(f"---\ntitle:   'A'\n{stamp}tags: [b]  # kept\n---\nText\n", [], []).value
    assert page.count("generated:") == 1 and "2025" not in page
    assert read_front_matter(page).values["generated"]["by"].startswith("citepack/")
    assert "title:   'A'\n" in page and "tags: [b]  # kept\n" in page
    assert ("tool: x" in page) == ("tool: x" in stamp)


def test_a_summary_is_a_cited_draft_and_never_a_fact(shop, model):
    found = pack(shop.project(), PackRequest("shipping_fee"))
    cited = found.evidence[0]
    model.play(
        {"summary": "Delivery is free from 50.", "evidence": ["chk_invented"]},
        {"summary": "Delivery is free from 50.", "evidence": [cited.chunk_id]},
    )
    draft = summarize(shop.project(), SummarizeRequest(found)).summary
    assert (draft.review_state, draft.author) == ("pending", "model:stand-in")
    assert [(s.path, s.start_line) for s in draft.sources] == [(cited.path, cited.start_line)]
    assert list_facts(shop.project(), ListFacts()).facts == []
    assert shop.git("status", "--porcelain") == ""


def test_a_large_pack_is_summarized_within_the_prompt_s_total(shop, model):
    shop.commit({"rates.py": "".join(f"RATE_{n} = {n}\n" for n in range(5_000))})
    found = pack(shop.project(), PackRequest("shipping_fee"))
    whole = show(shop.project(), ShowRequest("rates.py"))
    found = structs.replace(found, evidence=[*found.evidence, whole])
    model.play({"summary": "Delivery is free from 50.", "evidence": [found.evidence[0].chunk_id]})
    summarize(shop.project(), SummarizeRequest(found))
    assert 40_000 < last_task(shop).task.sizes.prompt_chars <= 48_000


def test_an_uncited_summary_is_not_kept(shop, model):
    model.play({"summary": "Trust me.", "evidence": []})
    with pytest.raises(ProviderError):
        summarize(
            shop.project(), SummarizeRequest(pack(shop.project(), PackRequest("shipping_fee")))
        )
    assert list_drafts(shop.project(), ListDrafts()).drafts == []


def test_a_renamed_file_needs_no_model(wiki_shop):
    wiki_shop.git("mv", "shop/shipping.py", "shop/delivery.py")
    result = refreshed(wiki_shop)
    apply(wiki_shop.project(), ApplyRequest(result.proposal.id, "flag"))
    page = (wiki_shop.root / "okf/shipping.md").read_text()
    assert [p.outcome for p in result.pages] == ["renamed"]
    assert without_stamp(page) == without_stamp(PAGE).replace("shipping.py", "delivery.py")
    assert show_concept(wiki_shop.project(), ShowConcept("shipping")).freshness == "fresh"


def test_new_names_do_not_vouch_for_changed_code(wiki_shop):
    wiki_shop.commit(DEARER).git("mv", "shop/shipping.py", "shop/delivery.py")
    apply(wiki_shop.project(), ApplyRequest(refreshed(wiki_shop).proposal.id, "flag"))
    concept = show_concept(wiki_shop.project(), ShowConcept("shipping"))
    assert (concept.key_files, concept.freshness) == (["shop/delivery.py"], "stale")
    assert [*map(str, concept.doubts)] == ["shop/delivery.py changed"]


def test_only_whole_paths_are_renamed():
    text = "a.py, [x](../a.py#L3), a.py는 b/a.py a.pyi data.py pay/x.py repay/x.py. See a.py."
    assert with_new_names(text, {"a.py": "z.py", "pay/": "bill/"}) == (
        "z.py, [x](../z.py#L3), z.py는 b/a.py a.pyi data.py bill/x.py repay/x.py. See z.py."
    )
