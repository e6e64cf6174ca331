"""A verdict is about today's files, and about what a person would see."""

import os

import pytest

from citepack.core.errors import CitepackError
from citepack.workshop.input_events import InputEvent
from citepack.workshop.operations import browser as work
from citepack.workshop.operations import compare, pixels
from citepack.workshop.operations.browser import OpenBrowser
from citepack.workshop.operations.checks import CheckRequest, check_conditions
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.impact_and_failures import FindFailures, find_failures
from citepack.workshop.recipes import VerifyBlock
from tests.support import Folder
from tests.workshop.kit import eventually, started, step
from tests.workshop.site import NO_ERRORS, RAISE_FEE, serving, shows, visible

pytestmark = pytest.mark.slow

PRICED = """<!doctype html><button id="price" style="width: 300px; height: 300px"
  onclick="this.append(' clicked')"></button><p id="who"></p><script src="{}"></script><script>
who.textContent = [document.cookie, localStorage.user, sessionStorage.user].join();
function logIn() {{ document.cookie = localStorage.user = sessionStorage.user = "Mina" }}
onkeydown = logIn;
</script>"""
CACHE_FIRST = """
oninstall = event => event.waitUntil(caches.open("v1").then(async cache =>
  await cache.match("price.js") ?? cache.addAll(["offline.html", "price.js"])));
onactivate = event => event.waitUntil(clients.claim());
onfetch = event => event.respondWith(
  caches.match(event.request).then(kept => kept ?? fetch(event.request)));
"""
INSTALL = """<script>navigator.serviceWorker.oncontrollerchange = () => location.hash = "ready";
navigator.serviceWorker.register("worker.js")</script>"""


def price(shop, dollars, path="price.js", more=""):
    """A browser keeps an old file for long without asking, and dates are in whole seconds."""
    shop.write({path: f"price.textContent = '${dollars}'; {more}"})
    os.utime(shop.root / path, (dollars, dollars))


def observed(project, selector="#price"):
    check = check_conditions(project, CheckRequest((shows(selector, "?"),), wait=0))
    return check.results[0].observed


def test_a_check_judges_todays_files_and_keeps_the_login(shop, project, url):
    def click():
        work.perform_gesture(project, InputEvent("click", 100, 100))

    pages = {"price.html": PRICED.format("price.js"), "built.html": PRICED.format("dist/price.js")}
    shop.write({**pages, ".gitignore": "dist/\n"})
    price(shop, 25)
    work.open_browser(project, OpenBrowser(f"{url}/price.html#/cart"))
    work.perform_gesture(project, InputEvent("key", text="a"))
    price(shop, 27)
    assert (observed(project), observed(project, "#who")) == ("$27", "Mina,Mina,Mina")
    click()
    assert observed(project) == "$27 clicked"
    assert work.reload_browser(project, EmptyRequest()).url.endswith("#/cart")
    assert observed(project) == "$27"

    price(shop, 28, more="boom()")
    run = started(project, VerifyBlock((shows("#price", "$2"), NO_ERRORS), f"{url}/price.html#a"))
    assert step(project, run).state == "blocked"
    price(shop, 29)
    assert step(project, run).state == "finished"

    price(shop, 30, "dist/price.js")
    work.open_browser(project, OpenBrowser(f"{url}/built.html"))
    click()
    price(shop, 31, "dist/price.js")
    assert observed(project) == "$31"

    shop.write({"offline.html": PRICED.format("price.js") + INSTALL, "worker.js": CACHE_FIRST})
    work.open_browser(project, OpenBrowser(f"{url}/offline.html"))
    for dollars in (32, 33):
        eventually(lambda: work.browser_status(project, EmptyRequest()).url.endswith("#ready"))
        price(shop, dollars)
        assert observed(project) == f"${dollars}"


def test_a_page_is_kept_only_if_all_that_it_loaded_is_the_same(shop, project, url, tmp_path):
    def checked_after(markup, change=lambda: None, condition=None):
        shop.write({"dist/page.html": PRICED.format("price.js") + markup})
        work.open_browser(project, OpenBrowser(f"{url}/dist/page.html"))
        work.perform_gesture(project, InputEvent("click", 100, 100))
        change()
        return check_conditions(
            project, CheckRequest((condition or shows("#price", "clicked"),), wait=0)
        )

    def rewriting(file):
        """Change a file, but not its size or its date."""

        def write(text):
            file.write_text(text)
            os.utime(file, (1, 1))

        write("25")
        return lambda: write("27")

    shop.write({".gitignore": "dist/\n", "dist/price.js": "// 가격 “é”"})
    (shop.root / "dist/marked.css").write_bytes("/* é */".encode("utf-8-sig"))
    kept = checked_after("어서 <link rel=stylesheet href=marked.css><img src=absent.png>")
    assert (kept.passed, kept.fresh_load, kept.reload_reason) == (True, False, None)

    (elsewhere := tmp_path / "elsewhere").mkdir()
    with serving(elsewhere) as other:
        other = other.replace("127.0.0.1", "localhost")
        for markup, file in {
            "<script src=undated.js></script>": shop.root / "dist/undated.js",
            "<script src=dated.js></script>": shop.root / "dist/dated.js",
            f"<script src={other}/far.js></script>": elsewhere / "far.js",
            "<script>fetch('undated').then(r => r.text())</script>": shop.root / "dist/undated",
            "<script>new Worker('worker.js')</script>": shop.root / "dist/worker.js",
            "<iframe src=undated.html></iframe>": shop.root / "dist/undated.html",
        }.items():
            check = checked_after(markup, rewriting(file))
            assert (check.passed, check.fresh_load) == (False, True), markup
            assert check.reload_reason.endswith(f"/{file.name} answers differently now")
    built = checked_after("<script src=late.js></script>", lambda: shop.write({"dist/late.js": ""}))
    assert "late.js" in built.reload_reason
    posted = checked_after(
        "<script>fetch('undated', {method: 'POST'}).then(r => r.text())</script>"
    )
    assert (posted.passed, posted.reload_reason[:5]) == (False, "POST ")

    def clear():
        work.clear_browser_errors(project, EmptyRequest())

    assert not checked_after("<script>boom()</script>", clear, NO_ERRORS).passed


LIST = "<div style='height: 60px; overflow: auto'><p style='height: 200px'>First</p>{}</div>"
SHELL = "<body style='margin: 0; overflow: hidden'><main style='height: 100vh; overflow: auto'>"
SIGHTS = {
    "<p id=? style='opacity: 0'>x</p>": "transparent",
    "<div style='opacity: 0'><p id=?>x</p></div>": "transparent",
    "<p id=? style='filter: opacity(0)'>x</p>": "transparent",
    "<p id=? style='position: absolute; left: -9999px'>x</p>": "off screen",
    "<p id=? style='position: absolute; top: -9999px'>x</p>": "off screen",
    "<p id=? style='position: fixed; top: 100vh'>x</p>": "off screen",
    "<p id=? style='transform: translateX(200vw)'>x</p>": "off screen",
    "<div style='height: 0; overflow: hidden'><p id=?>x</p></div>": "cut off",
    "<p id=? style='clip-path: inset(50%)'>x</p>": "cut off",
    "<p id=? style='position: absolute; clip: rect(0 0 0 0)'>x</p>": "cut off",
    "<p id=? style='width: 1px; height: 1px; overflow: hidden'>x</p>": "cut off",
    "<p id=? style='transform: scale(0)'>x</p>": "no size",
    "<details><p id=?>x</p></details>": "hidden",
    LIST.format("<p id=?>x</p>"): "scrolled out",
    "<p id=? style='opacity: 0.4'>x</p>": "is visible.",
    "<p id=? style='display: contents'>x</p>": "is visible.",
    "<div style='height: 0; overflow: hidden'><p id=? style='position: absolute'>x</div>": "is vis",
    "<div style='height: 20px; overflow: hidden'><h1 id=? style='margin: 0'>x</h1></div>": "is vis",
    "<p id=? style='margin-top: 3000px'>x</p>": "is visible.",
    "<p id=? style='content-visibility: auto'><b>x</b></p>": "is visible",
}


def test_visible_means_that_a_person_can_see_it(shop, project, url):
    marked = [one.replace("?", f"e{number}") for number, one in enumerate(SIGHTS)]
    toast = "<p id=total>$<b>25</b><span style='opacity: 0'> Saved</span><br>in all</p>"
    below = f"<p style='height: 2000px'></p><p id=end>x</p>{LIST.format('<p id=row>x</p>')}"
    shop.write(
        {"sights.html": f"<!doctype html>{toast}{''.join(marked)}", "app.html": SHELL + below}
    )
    work.open_browser(project, OpenBrowser(f"{url}/sights.html"))
    wanted = [visible(f"#e{number}") for number in range(len(SIGHTS))]
    results = [
        result
        for some in (wanted[:12], wanted[12:])
        for result in check_conditions(project, CheckRequest(tuple(some), wait=0)).results
    ]
    for result, (markup, words) in zip(results, SIGHTS.items(), strict=True):
        assert words in result.observed, markup
        assert result.passed == words.startswith("is v") and (result.passed or not result.box)
    assert results[17].box[3] == 20
    assert observed(project, "#total") == "$25 in all"

    work.open_browser(project, OpenBrowser(f"{url}/app.html"))
    end, row = check_conditions(
        project, CheckRequest((visible("#end"), visible("#row")), wait=0)
    ).results
    assert (end.passed, end.box, row.passed) == (True, None, False)


def test_what_is_wholly_covered_is_not_visible(shop, project, url):
    def under(cover, inner=""):
        return (
            f"<div style='position: relative'><p id=? style='margin: 0; {inner}'>x</p>"
            f"<div class=veil style='position: absolute; inset: 0; {cover}'></div></div>"
        )

    sights = {
        under("background: white"): "covered by div.veil",
        under("background: white; pointer-events: none"): "covered by",
        under("background: oklch(0.5 0 0)", "pointer-events: none"): "covered by",
        under("background: #0008"): "under div.veil",
        under("background: white; opacity: 0"): "is visible.",
        under("background: white; left: 50%"): "is visible.",
        under(""): "is visible.",
        "<p style='height: 2000px'></p>" + under("background: white"): "covered by",
        "<p id=? style='position: absolute; top: 670px'>x</p>": "is visible.",
    }
    bar = "<div style='position: fixed; inset: 650px 0 0; background: white'></div>"
    marked = "".join(one.replace("?", f"e{number}") for number, one in enumerate(sights))
    modal = """<p id=behind>x</p><dialog id=ask><p id=inside>x</p></dialog><script>ask.showModal()
    </script><style>dialog { inset: 0; margin: 0; border: 0; width: 100vw; max-width: none;
    height: 50vh }</style>"""
    shop.write({"covers.html": f"<!doctype html>{marked}{bar}", "modal.html": modal})
    work.open_browser(project, OpenBrowser(f"{url}/covers.html"))
    wanted = tuple(visible(f"#e{number}") for number in range(len(sights)))
    results = check_conditions(project, CheckRequest(wanted, wait=0)).results
    for result, (markup, words) in zip(results, sights.items(), strict=True):
        assert words in result.observed and result.passed != ("covered" in words), markup
    work.open_browser(project, OpenBrowser(f"{url}/modal.html"))
    both = CheckRequest((shows("#behind", "x"), visible("#inside")), wait=0)
    assert [one.passed for one in check_conditions(project, both).results] == [False, True]


def test_a_screenshot_does_not_put_the_page_into_its_phone_layout(shop, project, url):
    folding = "<script>onresize = () => { if (innerWidth < 480) menu.hidden = true }</script>"
    shop.write({"menu.html": f"<p id=menu style='height: 3000px'>Menu</p>{folding}"})
    work.open_browser(project, OpenBrowser(f"{url}/menu.html"))
    work.perform_gesture(project, InputEvent("click", 100, 100))
    for _ in range(4):
        check = check_conditions(project, CheckRequest((visible("#menu"),), wait=0))
        assert (check.passed, check.fresh_load) == (True, False)


def test_pixels_share_no_cookies_refuse_error_pages_and_go_stale(shop, project, url):
    banner = "<script>if (!document.cookie) document.write('Welcome'); document.cookie = 1</script>"
    shop.commit({"banner.html": banner})
    view = compare.start_comparison(project, compare.StartComparison(RAISE_FEE, RAISE_FEE))
    with serving(view.sides[0].path) as a, serving(view.sides[1].path) as b:
        pages = compare.SidePixels(view.id, f"{a}/banner.html", f"{b}/banner.html")
        assert not compare.compare_side_pixels(project, pages).differ
    assert compare.show_comparison(project, compare.ComparisonId(view.id)).pixels_are_current
    Folder(view.sides[1].path).write({"banner.html": "Other"})
    assert "The files changed since." in shop.cli("compare", "show", view.id).out
    with pytest.raises(CitepackError, match=r"absent\.html answered with HTTP 404"):
        pixels.compare_pixels(project, pixels.ComparePixels(*[f"{url}/absent.html"] * 2))


def test_a_failure_names_each_of_its_places(shop, project, url):
    script = """\
function showTotal(cart) { return cart.lines; }
function showBadge(cart) { return cart.lines; }
setTimeout(() => showTotal());
setTimeout(() => showTotal());
setTimeout(() => showBadge());
"""
    shop.write({"cart.html": "<script src=cart.js></script>", "cart.js": script})
    work.open_browser(project, OpenBrowser(f"{url}/cart.html"))
    eventually(lambda: len(work.list_browser_errors(project, EmptyRequest()).errors) == 3)
    found = find_failures(project, FindFailures())
    (group,) = found.groups
    assert [one.during for one in group.occurrences] == [f"{url}/cart.html"] * 3
    for words in (found.draft, shop.cli("failures").out):
        assert "2 times: at showTotal" in words and "1 time: at showBadge" in words
