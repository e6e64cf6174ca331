"""`refs --hub` and `check --diff --hub` follow imports by their packages' names."""

import pytest

from citepack import Workspace
from citepack.hub import shortlist
from citepack.index import unindexed
from tests.hub.test_reading import BILLING, MONEY

pytestmark = pytest.mark.slow
INVOICE = "acme/billing/billing/invoice.py"
NAMESAKE = {"sums.py": "def round_cents(amount):\n    return amount\n\n\nround_cents(1)\n"}


@pytest.fixture
def money(hub):
    hub.published("acme/billing", BILLING)
    hub.published("acme/another", NAMESAKE)
    repo = hub.published("acme/money", MONEY)
    return repo.commit({"tests/test_rounding.py": ""})


def warned(report):
    assert report.passed and {one.severity for one in report.diagnostics} <= {"warning"}
    return {(one.code, one.path, one.line) for one in report.diagnostics}


def test_a_use_is_resolved_through_its_import_and_a_namesake_is_ruled_out(money, monkeypatch):
    for most in (25, 1):  # with room for one, it is the one that names the package
        monkeypatch.setattr(shortlist, "MAX_USERS", most)
        found = Workspace(money.root).refs("money/rounding.py:round_cents", hub=True)
        uses = [(one.path, one.line, one.confidence) for one in found.references]
        assert uses == [(INVOICE, 1, "resolved"), (INVOICE, 5, "resolved")]


def test_removing_an_export_warns_of_its_users(hub, money):
    money.write({"money/rounding.py": "PLACES = 2\n"})
    workspace = Workspace(money.root)
    assert workspace.check_diff().diagnostics == []
    report = workspace.check_diff(hub=True)
    assert ("dangling_reference", INVOICE, 1) in warned(report)
    commit = hub.commits()["acme/billing"]
    assert {(one.repository, one.commit) for one in report.diagnostics} == {
        ("acme/billing", commit)
    }
    done = money.cli("check", "--diff", "--hub", "--fail-on", "warning")
    assert done.status == 1 and f"acme/billing as of commit {commit[:12]}" in done.out


def test_so_does_a_new_parameter_and_a_deleted_module(money):
    workspace = Workspace(money.root)
    money.write({"money/rounding.py": "def round_cents(amount, places):\n    return amount\n"})
    assert warned(workspace.check_diff(hub=True)) == {("call_mismatch", INVOICE, 5)}
    money.git("rm", "--quiet", "--force", "money/rounding.py")
    patch = money.git("diff", "HEAD") + "\n"
    for report in (workspace.check_diff(hub=True), workspace.check_diff(patch=patch, hub=True)):
        assert ("dangling_reference", INVOICE, 1) in warned(report)


def test_a_definition_that_moved_and_is_still_exported_breaks_nobody(money):
    moved = (money.root / "money/rounding.py").read_text()
    money.write(
        {"money/cents.py": moved, "money/rounding.py": "from money.cents import round_cents\n"}
    )
    assert warned(Workspace(money.root).check_diff(hub=True)) == set()


def library(hub, files, use):
    """A library, and a repository whose `use` of it is one file."""
    hub.published("acme/user", {"package.json": '{"dependencies": {"money": "1"}}\n', **use})
    return hub.repository("acme/money", {"package.json": '{"name": "money"}\n', **files})


def users(repo, name):
    found = Workspace(repo.root).refs(name, hub=True)
    assert found.complete
    return {(one.path, one.line) for one in found.references if one.repository}


def test_an_export_that_goes_while_its_definition_stays_warns_too(hub):
    exporting = {"money/__init__.py": "from money.rounding import round_cents\n"}
    repo = library(hub, MONEY | exporting, {"a.py": "from money import round_cents\n"})
    repo.write({"money/__init__.py": "\n"})
    report = Workspace(repo.root).check_diff(hub=True)
    assert ("dangling_reference", "acme/user/a.py", 1) in warned(report)


ROUND = "function roundCents(amount) {\n  return amount\n}\n"
RENAMED = {
    "an import": (
        MONEY | {"money/__init__.py": "from money.rounding import round_cents as tidy\n"},
        {"a.py": "from money import tidy\n\ntidy(1)\n"},
    ),
    "an export": (
        {"index.js": f"{ROUND}export {{ roundCents as tidy }}\n"},
        {"a.js": "import { tidy } from 'money'\n\ntidy(1)\n"},
    ),
    "a default export": (
        {"index.js": f"export default {ROUND}"},
        {"a.js": "import tidy from 'money'\n\ntidy(1)\n"},
    ),
    "module.exports": (
        {"index.js": f"{ROUND}module.exports = roundCents\n"},
        {"a.js": "const tidy = require('money')\n\ntidy(1)\n"},
    ),
}


@pytest.mark.parametrize("by", RENAMED)
def test_a_user_that_never_spells_the_name_is_found(hub, by):
    files, use = RENAMED[by]
    repo, [path] = library(hub, files, use), use
    name = "round_cents" if path == "a.py" else "roundCents"
    assert (f"acme/user/{path}", 3) in users(repo, name)


def test_so_is_the_user_of_a_packages_main_file_or_of_a_default_export_that_goes(hub):
    repo = library(hub, *RENAMED["a default export"])
    assert users(repo, "index.js") == {("acme/user/a.js", 1)}
    repo.write({"index.js": f"export {ROUND}"})
    report = Workspace(repo.root).check_diff(hub=True)
    assert "acme/user/a.js" in {path for _, path, _ in warned(report)}


def test_a_pack_about_uses_follows_other_names_too(hub):
    repo = library(hub, *RENAMED["a default export"])
    found = Workspace(repo.root).pack("Who calls `roundCents`?", hub=True)
    assert found.intent == "uses" and "acme/user/a.js" in {one.path for one in found.evidence}


def package(name, text):
    return {"package.json": f'{{"name": "{name}"}}\n', "index.js": text}


USE = "import {{ {0} }} from 'outer'\n\n{0}(1)\n"
PASSED_ON = {
    "by name": ("{ roundCents }", "{ roundCents }", USE.format("roundCents")),
    "unspelt": ("*", "*", USE.format("roundCents")),
    "renamed": ("{ roundCents as tidy }", "*", USE.format("tidy")),
    "renamed twice": ("{ roundCents as tidy }", "{ tidy as neat }", USE.format("neat")),
    "as a letter": ("*", "{ roundCents as r }", USE.format("r")),
    "as the default": ("*", "{ roundCents as default }", "import f from 'outer'\n\nf(1)\n"),
}


def chain(hub, how):
    """`shop` imports `outer`, which imports `inner`, which imports `money`. None lists another."""
    inner, outer, use = PASSED_ON[how]
    hub.published("acme/inner", package("inner", f"export {inner} from 'money'\n"), group="all")
    hub.published("acme/outer", package("outer", f"export {outer} from 'inner'\n"))
    hub.published("acme/shop", {"a.js": use})
    return hub.repository("acme/money", package("money", f"export {ROUND}"))


@pytest.mark.parametrize("how", PASSED_ON)
def test_a_use_through_other_published_packages_is_found(hub, how):
    assert ("acme/shop/a.js", 3) in users(chain(hub, how), "roundCents")


def test_they_are_followed_for_a_break_and_from_outside_the_wanted_paths(hub):
    repo = chain(hub, "unspelt")
    found = Workspace(repo.root).refs("roundCents", paths=["acme/shop"], hub=True)
    assert [(one.path, one.line) for one in found.references] == [
        ("acme/shop/a.js", 1),
        ("acme/shop/a.js", 3),
    ]
    repo.write({"index.js": "export const PLACES = 2\n"})
    report = Workspace(repo.root).check_diff(hub=True)
    assert ("dangling_reference", "acme/shop/a.js", 1) in warned(report)


def test_a_clone_uses_a_published_name_through_a_published_package(hub):
    Workspace(chain(hub, "unspelt").root).hub.publish()
    app = hub.repository("acme/app", {"b.js": USE.format("roundCents")})
    hub.outsider.hub.remove("acme/shop")
    found = Workspace(app.root).refs("acme/money/index.js:roundCents", hub=True)
    assert found.complete and ("b.js", 3) in {(one.path, one.line) for one in found.references}


def test_a_chain_that_there_is_no_room_for_is_named(hub, monkeypatch):
    monkeypatch.setattr(shortlist, "MAX_USERS", 1)
    found = Workspace(chain(hub, "unspelt").root).refs("roundCents", hub=True)
    assert not found.complete
    assert "that may pass it on (acme/inner)" in found.hub.notes[0]


def test_other_users_of_the_package_and_of_an_alias_s_word_are_not_read(hub, monkeypatch):
    monkeypatch.setattr(shortlist, "MAX_USERS", 1)
    repo = library(hub, MONEY, {"a.py": "from money.rounding import round_cents as tidy\n"})
    for name in ("one", "two"):
        hub.published(f"acme/{name}", {"b.py": "import money\n\ntidy = 1\n"})
    assert users(repo, "round_cents") == {("acme/user/a.py", 1)}


def test_a_renamed_package_is_offered_under_its_new_name(hub):
    repo = chain(hub, "unspelt")
    outer = hub.repository("other/outer", package("former", "export * from 'inner'\n"))
    Workspace(outer.root).hub.publish("acme/outer", force=True)
    assert users(repo, "roundCents") == set()
    Workspace(outer.commit(package("outer", "export * from 'inner'\n")).root).hub.publish(
        "acme/outer"
    )
    assert ("acme/shop/a.js", 3) in users(repo, "roundCents")


SKIPPED = {
    "by its name": ("app.min.js", "roundCents(1)\n"),
    "minified": ("app.js", "roundCents(1);" * 2_000),
    "too large": ("app.js", "roundCents(1)\n" + "// filler\n" * 300_000),
    "with a stray NUL": ("app.js", "\0\0\x01roundCents(1)\n"),
}


@pytest.mark.parametrize("why", SKIPPED)
def test_code_that_is_not_indexed_is_named_if_it_has_the_name(hub, why):
    path, text = SKIPPED[why]
    repo = library(hub, {"index.js": f"export {ROUND}export function spare() {{}}\n"}, {path: text})
    found = Workspace(repo.root).refs("roundCents", hub=True)
    assert not found.complete and [one.path for one in found.unexamined] == [f"acme/user/{path}"]
    assert users(repo, "spare") == set()


def test_code_too_large_to_take_words_from_is_named_if_it_may_use_the_package(hub, monkeypatch):
    monkeypatch.setattr(unindexed, "MAX_BYTES", 10)
    big = {"app.min.js": "somethingElse(1)\n"}
    hub.published("acme/unrelated", big)
    repo = library(hub, {"index.js": f"export {ROUND}"}, big | {"a.js": "import 'money'\n"})
    found = Workspace(repo.root).refs("roundCents", hub=True)
    assert [one.path for one in found.unexamined] == ["acme/user/app.min.js"]
