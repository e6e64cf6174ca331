"""Chromium on a real studio. Every page here also fails on a request to another origin."""

import json

import pytest
from playwright.sync_api import expect

from citepack.operations.knowledge import concepts, drafts, facts
from tests.assistant.stand_in import Calls, Fails, Waits
from tests.knowledge.pages import page as wiki_page
from tests.studio.fixtures import ready
from tests.studio.shop import ADD_KEY, FALL_BACK, REPLY, ROUTER, propose
from tests.studio.steps import act_as, agree, ask, button, go, press

pytestmark = pytest.mark.slow
HOSTILE = "<img src=x class=planted onerror=window.planted=1>{{ 6*7 }}"


def test_ask_preview_apply_and_undo(shop, page):
    router = shop.folder.root / "payments/router.py"
    shop.model.play(Calls(("read", {"target": "payments/retry.py"})), REPLY)
    ask(page)
    expect(page.get_by_role("log")).to_contain_text("It falls back now.")
    expect(page.get_by_role("meter", name="Prompt budget")).to_be_visible()
    expect(page.get_by_text("1 tool call")).to_be_visible()
    expect(page.get_by_role("log").get_by_text("ATTEMPTS").first).to_be_hidden()

    page.get_by_role("complementary").get_by_role("button", name="router.py:8-17").first.click()
    expect(page.get_by_role("dialog").locator(".marked").first).to_have_text("class PaymentRouter:")
    button(page, "Close").click()
    button(page, "Exact prompt").click()
    sent = shop.model.requests[-1].body["messages"][0]["content"]
    expect(page.get_by_role("dialog")).to_contain_text(sent.split("\n")[0])
    button(page, "Close").click()

    page.get_by_role("link", name="Review the diff").click()
    old, new = page.locator(".diff del").first, page.locator(".diff ins").first
    expect(new).to_have_text("try:")
    assert old.bounding_box()["y"] == new.bounding_box()["y"]
    assert router.read_text() == ROUTER
    agree(page, "Apply")
    expect(button(page, "Undo")).to_be_visible()
    assert "except TimeoutError" in router.read_text()
    agree(page, "Undo")
    expect(button(page, "Apply")).to_be_visible()
    assert router.read_text() == ROUTER
    expect(go(page, "/").get_by_role("log").locator(".card .badge")).to_have_text("undone")

    shop.model.play({"answer": "Three times."})
    ask(page, "How often does with_retries in payments/retry.py try?")
    expect(page.get_by_role("log")).to_contain_text("Three times.")
    sent = shop.model.requests[-1].text
    assert "Nobody could take" not in sent and "was undone" in sent

    button(page, "New conversation").click()
    expect(page.get_by_role("log", include_hidden=True)).to_be_empty()
    button(page, "Undo").click()
    expect(page.get_by_role("log")).to_contain_text("It falls back now.")


def test_each_new_reply_comes_to_rest_clear_of_the_composer(shop, page):
    for number in (1, 2, 3):
        shop.model.play({"answer": "Line.\n\n" * 9 + f"End {number}."})
        ask(page)
        expect(button(page, "Exact prompt")).to_have_count(number)
        page.wait_for_function(
            """() => {
                const edges = (css) => document.querySelector(css).getBoundingClientRect();
                return edges('.exchange:last-child').bottom <= edges('.composer').top;
            }"""
        )


def test_a_proposal_s_card_has_its_summary_and_the_wiki_s_need(shop, page):
    edit = {"op": "create", "path": "payments/limits.py", "content": "MOST = 3\n"}
    shop.model.play({"answer": "Added.", "summary": "Cap the retries", "edits": [edit]})
    ask(page)
    expect(page.get_by_role("log").locator(".card")).to_contain_text("Cap the retries")
    expect(page.get_by_role("log")).to_contain_text("Wiki: no update needed.")


def test_a_conflict_touches_nothing_and_says_why(shop, page):
    router = shop.folder.root / "payments/router.py"
    go(page, f"/review?id={propose(shop.folder, 'Fall back', FALL_BACK).id}")
    button(page, "Apply").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    router.write_text(ROUTER + "# mine\n")
    button(page.get_by_role("dialog"), "Apply").click()
    expect(page.get_by_role("alert").filter(has_text="payments/router.py")).to_be_visible()
    expect(button(page, "Apply")).to_have_count(0)
    assert router.read_text() == ROUTER + "# mine\n"

    router.write_text(ROUTER)
    page.reload()
    agree(page, "Apply")
    expect(button(page, "Undo")).to_be_visible()
    router.write_text(edited := router.read_text() + "# later\n")
    button(page, "Undo").click()
    expect(page.get_by_role("alert").filter(has_text="since the apply")).to_be_visible()
    assert router.read_text() == edited


def test_a_change_can_be_pasted_approved_and_applied_by_keyboard(shop, page):
    edit = {"op": "replace", "path": "payments/refunds.py", "old": "= 14", "new": "= 21"}
    go(page, "/review")
    press(page, "Paste")
    expect(page.locator(".dialog textarea")).to_be_focused()
    page.keyboard.insert_text(json.dumps({"summary": "Three weeks", "edits": [edit]}))
    press(page, "Preview")
    for step in ("Approve", "Apply"):
        expect(page.get_by_role("dialog")).to_have_count(0)
        press(page, step)
        expect(button(page, "Cancel")).to_be_focused()
        press(page, step)
    expect(button(page, "Undo")).to_be_visible()
    assert "= 21" in (shop.folder.root / "payments/refunds.py").read_text()


def test_a_syntax_error_can_be_waived(shop, page):
    edit = {"op": "create", "path": "payments/newer.py", "content": "lazy import json as\n"}
    go(page, f"/review?id={propose(shop.folder, 'Newer syntax', edit).id}")
    button(page, "The parser is wrong").click()
    button(page, "Waive").click()
    expect(page.get_by_text("Waived by")).to_be_visible()
    expect(button(page, "Apply")).to_be_visible()


def test_a_handoff_is_accepted_by_its_owner_alone(shop, page):
    proposal = propose(shop.folder, "Carry a key", ADD_KEY, FALL_BACK)
    go(page, f"/review?id={proposal.id}")
    button(page, "Take some files").click()
    button(page, "Make the proposal").click()
    expect(button(page, "Apply")).to_be_visible()
    expect(page.locator(".file-name")).to_have_text(["payments/router.py"])

    page.get_by_role("button", name="payments → platform").click()
    with page.expect_download() as download:
        button(page, "Export").click()
    assert json.loads(download.value.path().read_text())["handoff"]["to_role"] == "platform"
    expect(button(page, "Withdraw")).to_be_visible()
    expect(button(page, "Accept")).to_have_count(0)
    act_as(page, "platform")
    try:
        button(page, "Accept").click()
        agree(page, "Apply")
        expect(page.get_by_role("button", name="accepted payments → platform")).to_be_visible()
        expect(button(page, "Undo")).to_be_visible()
        assert "idempotency_key" in (shop.folder.root / "contracts/payment.py").read_text()
    finally:
        act_as(page, "payments")


def test_a_command_waits_a_task_stops_and_a_failure_is_shown(shop, page):
    shop.model.play(Calls(("run_command", {"command": "echo $((6 * 7))"})), Waits())
    ask(page)
    expect(page.get_by_role("log")).to_contain_text("echo $((6 * 7))")
    page.reload()
    button(page, "Allow once").click()
    page.get_by_text("1 tool call").wait_for()
    assert shop.model.waiting.wait(90)
    assert "42" in shop.model.requests[-1].body["messages"][-1]["content"]
    button(page, "Stop").click()
    expect(page.get_by_role("log")).to_contain_text("Stopped.")
    shop.model.play(Fails(400, "No such model"))
    ask(page)
    expect(page.get_by_role("log").get_by_role("alert")).to_contain_text("No such model")


def test_stale_notes_stand_beside_their_change(shop, page):
    go(page, "/knowledge")
    stale_page, stale_fact = (
        page.locator(".beside", has_text=t) for t in ("Refund window", "30 d")
    )
    expect(stale_page).to_contain_text("Shorten the refund window")
    for item in (stale_page, stale_fact):
        expect(item.locator("del")).to_have_text("REFUND_DAYS = 30")
        expect(item.locator("ins")).to_have_text("REFUND_DAYS = 14")
    button(page, "Accept").click()
    expect(page.get_by_text("3 facts")).to_be_visible()
    agree(page, "Retire")
    expect(stale_fact).to_have_count(0)
    texts = [one.text for one in facts.list_facts(shop.folder.project(), facts.ListFacts()).facts]
    assert len(texts) == 2 and "The storefront rounds each line before it adds them up." in texts

    shop.model.play({"summary": "Say 14", "edits": [{"old": "30 days", "new": "14 days"}]})
    button(page, "Update with the model").click()
    expect(page.locator(".diff ins", has_text="14 days")).to_be_visible()
    agree(page, "Apply")
    expect(button(page, "Undo")).to_be_visible()
    expect(go(page, "/knowledge").get_by_text("Needs a look")).to_have_count(0)


def test_an_agent_s_change_appears_and_goes_on_to_the_guard_and_a_fact(shop, page):
    go(page, "/review")
    propose(shop.folder, "From an agent", FALL_BACK)
    page.get_by_role("button", name="From an agent").click()
    expect(page.locator(".inbox-title")).to_contain_text("From an agent")
    agree(page, "Apply")
    expect(page.get_by_text("no violations in 1 uncommitted file, as payments")).to_be_visible()
    expect(page.get_by_text("Applied to 1 file.")).to_have_css("color", "rgb(32, 36, 42)")
    button(page, "Remember a fact").click()
    expect(page.get_by_role("dialog")).to_contain_text("except TimeoutError")
    page.get_by_label("What the lines show").fill("A time-out moves on to the next provider.")
    button(page, "Remember").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    (fact,) = facts.list_facts(shop.folder.project(), facts.ListFacts("payments/router.py")).facts
    assert str(fact.sources[0]) == "payments/router.py:16-20"

    shop.folder.write({"storefront/cart.py": "# by hand\n"})
    button(page, "Guard").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("storefront/cart.py")


def test_a_page_is_drafted_and_follows_a_rename(shop, page):
    button(go(page, "/knowledge"), "New page").click()
    page.get_by_label("Its files or folders").fill("payments/ledger.py")
    button(page, "Preview").click()
    expect(page.locator(".file-name")).to_have_text("okf/ledger.md")
    agree(page, "Apply")
    expect(button(page, "Undo")).to_be_visible()
    button(go(page, "/knowledge"), "New page").click()
    page.get_by_label("Its files or folders").fill("payments/ledger.py")
    button(page, "Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("exists already.Give this page a name")
    page.get_by_label("Name").fill("Minor units")
    page.keyboard.press("Enter")
    expect(page.locator(".file-name")).to_have_text("okf/minor-units.md")
    shop.folder.git("mv", "payments/retry.py", "payments/again.py")
    button(go(page, "/knowledge"), "Follow the rename").click()
    expect(page.locator(".diff ins", has_text="payments/again.py")).to_be_visible()
    assert shop.model.requests == []


def test_the_map_draws_roles_and_impact(shop, page):
    go(page, "/map")
    expect(page.locator(".lane")).to_have_text(["storefront", "payments · your role", "platform"])
    page.get_by_role("button", name="router.py").focus()
    expect(page.locator(".edge[data-lit]")).to_have_count(4)
    page.keyboard.press("Enter")
    expect(page.locator(".map-chosen")).to_contain_text("storefront/checkout.py:2")
    button(page, "What depends on this").click()
    expect(page.locator(".node.changed")).to_contain_text("router.py")
    expect(page.locator(".node")).to_have_count(4)
    page.get_by_label("A file or folder").fill("nowhere.py")
    button(page, "Show its impact").click()
    expect(page.get_by_role("alert")).to_contain_text("nowhere.py is not among")


def test_the_map_has_a_file_s_outline_and_a_name_s_uses(shop, page):
    go(page, "/map").get_by_role("button", name="ledger.py").click()
    expect(page.locator(".map-chosen")).to_contain_text("def record(provider, minor_units)")
    button(page, "Uses of record").click()
    uses = page.locator(".map-uses")
    expect(uses).to_contain_text("return record(order.provider, -order.minor_units)")
    page.get_by_label("A name to look up").fill("with_retries")
    page.keyboard.press("Enter")
    expect(uses).to_contain_text("PaymentRouter.charge")
    page.reload()
    expect(ready(page).locator(".map-uses")).to_contain_text("2 uses")
    page.get_by_label("A name to look up").fill("nowhere_at_all")
    button(page, "Show its uses").click()
    expect(uses.get_by_role("alert")).to_contain_text("nowhere_at_all")


def test_a_folded_box_opens_and_guesses_stand_apart(shop, page):
    user = "from payments.retry import with_retries\nwith_retries(print)\n"
    shop.folder.write({f"storefront/user{n}.py": user for n in range(14)})
    shop.folder.write({"storefront/hooks.py": 'HOOK = "payments.retry.with_retries"\n'})
    go(page, "/map?path=payments/retry.py").get_by_role("button", name="more users").click()
    button(page, "Unfold").click()
    expect(page.locator(".node", has_text="user")).to_have_count(14)
    expect(page.locator(".node.changed")).to_contain_text("retry.py")
    sure, guesses = page.locator(".map-impact .panel").all()
    expect(guesses).to_contain_text("named in a string")
    expect(sure).not_to_contain_text("hooks.py")


def test_repository_and_model_text_stays_text(shop, page):
    path, project = f"payments/{HOSTILE}.py", shop.folder.project()
    body = f"{HOSTILE}\n\n![x](/planted.png) [x](javascript:window.planted=1)\n\n```html\n{HOSTILE}"
    shop.folder.write(
        {
            path: f"def planted():\n    return '{HOSTILE}</script>\u202e'\n",
            "okf/planted.md": wiki_page(body, title=HOSTILE, description=HOSTILE, key_files=[path]),
        }
    )
    concepts.confirm_concepts(project, concepts.ConfirmConcepts(("planted",)))
    facts.add_fact(project, facts.AddFact(HOSTILE, (f"{path}:1-2",)))
    draft = drafts.add_draft(project, drafts.AddDraft(HOSTILE, (f"{path}:1-2",)))
    shop.folder.write({path: f"def planted():\n    return '{HOSTILE}</script>\u202e' * 2\n"})
    edit = {"op": "replace", "path": path, "old": "* 2", "new": f"+ '{HOSTILE}'"}
    shop.model.play(Calls((HOSTILE, {})), {"answer": body, "summary": HOSTILE, "edits": [edit]})

    def check(selector):
        expect(page.locator(selector, has_text=HOSTILE).first).to_be_attached()
        assert page.locator(".planted, img, a[href^=javascript]").count() == 0
        assert page.evaluate("window.planted") is None
        assert "\u202e" not in page.locator("body").text_content()

    ask(page, f"Change planted() in {HOSTILE}")
    check(".exchange .prose")
    check(".evidence-panel .code")
    page.get_by_role("link", name="Review the diff").click()
    check(".diff ins")
    check("h2")
    go(page, "/knowledge").locator(".title-link", has_text=HOSTILE).click()
    check(".dialog .prose")
    go(page, "/map").locator(".node", has_text=HOSTILE).click()
    check(".map-chosen")
    button(page, "Uses of planted").click()
    check(".map-uses")
    go(page, f"/map?name={HOSTILE}")
    check(".map-uses")
    go(page, "/map?diff=HEAD")
    check(".map-impact")
    go(page, f"/review?id={HOSTILE}")
    check(".notice")
    drafts.reject_draft(project, drafts.RejectDraft(draft.id))


def test_every_page_fits_a_phone_and_keeps_its_theme(shop, page):
    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    propose(shop.folder, "Fall back", FALL_BACK)
    page.set_viewport_size({"width": 360, "height": 740})
    go(page, "/")
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.get_by_role("button", name="Theme").click()
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
    for path in ("/", "/review", "/knowledge", "/map", "/map?path=payments&name=record"):
        assert go(page, path).evaluate("document.documentElement.scrollWidth") <= 360, path
        assert not is_dark()


def test_what_was_done_unasked_is_said(shop, page):
    go(page, "/")
    shop.studio.api.post("/api/role/use", json={"name": "platform"})
    expect(page.locator(".news")).to_contain_text("overrides the pin")


def test_with_no_provider_and_no_notes_the_rest_works(repo, launch, open_page):
    repo.write({"pay.py": "def refund(order):\n    return order\n"})
    page = open_page(launch(repo), permissions=["clipboard-read", "clipboard-write"])
    assert "token" not in page.url
    ask(page, "fix refund in pay.py\nIt fails on the second try.")
    expect(page.get_by_role("log")).to_contain_text("No model is set up")
    expect(page.get_by_role("complementary")).to_contain_text("return order")
    button(page, "Copy the pack").click()
    expect(page.get_by_text("Copied as Markdown")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "return order" in copied and "It fails on the second try." in copied
    for path, words in [
        ("/review", "Nothing to review"),
        ("/knowledge", "No wiki yet"),
        ("/map", "pay.py"),
    ]:
        expect(go(page, path).get_by_role("main")).to_contain_text(words)


def test_a_search_that_stopped_early_goes_on_from_the_map(repo, tmp_path, launch, open_page):
    files = {f"m{n}.py": f"import m{n - 1}\ndef f{n}(): m{n - 1}.f{n - 1}()\n" for n in range(1, 9)}
    repo.commit(files | {"m0.py": "def f0(): 1\n"})
    (start_up := tmp_path / "start-up").mkdir()
    lower_limit = "import citepack.operations.evidence.impact as impact; impact.MAX_WORK = 10_000"
    (start_up / "sitecustomize.py").write_text(lower_limit)
    page = open_page(launch(repo, env={"PYTHONPATH": str(start_up)}), "/map?path=m0.py")
    expect(page.get_by_role("main")).not_to_contain_text("--exhaustive")
    button(page, "Search to the end").click()
    expect(page.locator(".map-impact")).to_contain_text("8modules")
    expect(page.get_by_text("stopped early")).to_have_count(0)
