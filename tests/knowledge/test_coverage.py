import hashlib
import json

import pytest

from citepack.core.errors import InputError
from citepack.knowledge.page_records import record_path
from citepack.operations.evidence.pack import PackRequest, pack
from citepack.operations.knowledge import concepts as knowledge
from citepack.operations.knowledge.page_changes import page_changes
from tests.knowledge.pages import ROUTER, add_fact, check, concepts, confirm, page
from tests.support import Folder


def status(repo):
    report = knowledge.wiki_status(repo.project(), knowledge.WikiStatus())
    names = ("covered", "stale", "unconfirmed", "unindexed")
    return {name: paths for name in names if (paths := getattr(report, name))}


def test_covered_stale_and_unindexed(shop):
    shop.write({"README.md": "Hi\n", "tests/test_cart.py": "x = 1\n"})
    assert status(shop) == {"unindexed": ["cart.py", "pay/router.py"]}
    assert not (shop.root / "okf").exists() and not (shop.root / ".citepack").exists()

    shop.write({"okf/pay.md": page(key_files="pay/router.py")})
    assert status(shop) == {"unconfirmed": ["pay/router.py"], "unindexed": ["cart.py"]}
    assert concepts(shop)["pay"].freshness == "unknown"
    confirm(shop, "pay")
    assert status(shop) == {"covered": ["pay/router.py"], "unindexed": ["cart.py"]}
    record = json.loads((shop.root / record_path("pay")).read_text())
    assert (record["version"], record["page"], record["confirmed"]) == (1, "pay", True)
    assert record["files"] == {"pay/router.py": hashlib.sha256(ROUTER.encode()).hexdigest()}
    assert status(shop.write({"pay/router.py": ROUTER + "x = 1\n"}))["stale"] == ["pay/router.py"]
    assert "stale" not in status(shop.write({"pay/router.py": ROUTER}))


def test_a_crlf_checkout_agrees_and_confirms_the_same(shop, tmp_path):
    confirm(shop.write({"okf/pay.md": page(key_files="pay/")}))
    add_fact(shop)
    shop.commit().git("clone", "-q", "-c", "core.autocrlf=true", shop.root, tmp_path / "windows")
    clone = Folder(tmp_path / "windows")
    assert b"\r\n" in (clone.root / "pay/router.py").read_bytes()
    assert status(clone) == status(shop)
    assert check(clone, "warning").passed
    confirm(clone)
    assert clone.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("front", "files", "doubt"),
    [
        ({"key_files": "pay/"}, {"pay/new.py": "x"}, "pay/new.py is new to it"),
        ({"stale_when": ["**/*.py"]}, {"cart.py": "x"}, "cart.py changed"),
        ({"stale_when": "later.toml"}, {"later.toml": "x"}, "later.toml is new to it"),
        (
            {"key_files": "pay/"},
            {"okf/a.md": page(key_files="pay/, cart.py")},
            "cart.py is new to it",
        ),
        (
            {"key_files": "pay/", "review_by": "2020-01-01"},
            {},
            "its review_by date, 2020-01-01, has come",
        ),
        ({"key_files": "pay/", "validation_state": "failed"}, {}, "its validation_state is failed"),
    ],
)
def test_what_makes_a_page_stale(shop, front, files, doubt):
    confirm(shop.write({"okf/a.md": page(**front)}))
    concept = concepts(shop.write(files))["a"]
    assert (concept.freshness, [*map(str, concept.doubts)]) == ("stale", [doubt])


def test_a_date_that_could_mean_two_days_vouches_for_nothing(shop):
    confirm(shop.write({"okf/a.md": page(key_files="pay/", stale_after="01/02/2999")}))
    assert concepts(shop)["a"].freshness == "unknown"


def test_ignored_and_secret_files_in_a_folder_do_not_count(shop):
    confirm(shop.write({"okf/a.md": page(key_files="pay/"), ".gitignore": "*.pyc\n"}))
    shop.write({"pay/x.pyc": "x", "pay/.env": "A=1"})
    assert concepts(shop)["a"].freshness == "fresh"
    assert status(shop)["covered"] == ["pay/router.py"]
    assert concepts(shop.write({".git/index": "damaged"}))["a"].freshness == "unknown"


def test_a_page_whose_files_are_gone_is_missing_and_cannot_be_confirmed(shop):
    confirm(shop.write({"okf/a.md": page(key_files="cart.py")}))
    (shop.root / "cart.py").unlink()
    assert concepts(shop)["a"].freshness == "missing"
    with pytest.raises(InputError, match=r"cart\.py is gone"):
        confirm(shop, "a")


@pytest.mark.slow
def test_the_commands(shop):
    shop.write({"okf/a.md": page(key_files="cart.py", stale_after="2999-01-01")})
    assert "a  unknown: it has not been confirmed" in shop.cli("knowledge", "status").out
    assert shop.cli("knowledge", "confirm").status == 2
    assert shop.cli("knowledge", "confirm", "a").out == "Confirmed a.\n"
    assert "(flow, unverified, stable, stale after 2999-01-01)" in shop.cli("knowledge", "list").out
    assert shop.cli("knowledge", "list", "--json").json["concepts"][0]["freshness"] == "fresh"
    assert shop.cli("knowledge", "show", "okf/a.md").out.endswith("How it works.\n")


def doubts(repo):
    concept = concepts(repo)["a"]
    return concept.freshness, [*map(str, concept.doubts)]


def test_a_page_follows_a_file_that_was_moved_by_hand(shop):
    confirm(shop.write({"okf/a.md": page(key_files="pay/router.py", aliases="결제 우회")}))
    (shop.root / "pay/router.py").rename(shop.root / "choosing.py")
    assert doubts(shop) == ("stale", ["pay/router.py was renamed to choosing.py"])
    assert status(shop) == {"stale": ["choosing.py"], "unindexed": ["cart.py"]}
    found = pack(shop.project(), PackRequest("결제 우회"))
    assert found.files[0].path == "choosing.py" and found.retrieval.actionability != "ready"
    with pytest.raises(InputError, match="was renamed") as raised:
        confirm(shop)
    assert "knowledge refresh a" in raised.value.hint
    assert doubts(shop.write({"copy.py": ROUTER})) == ("missing", ["pay/router.py is gone"])


def test_git_tells_where_a_file_went_that_also_changed(shop):
    confirm(shop.write({"okf/a.md": page(key_files="pay/router.py")}))
    shop.commit().git("mv", "pay/router.py", "pay/first.py")
    shop.commit({"pay/first.py": ROUTER.replace("= 3", "= 4")}).git("mv", "pay/first.py", "last.py")
    assert doubts(shop) == ("stale", ["pay/router.py was renamed to last.py", "last.py changed"])
    _, change = page_changes(shop.project(), knowledge.ShowConcept("a")).causes
    assert "-RETRIES = 3\n+RETRIES = 4\n" in change.diff


def test_a_page_follows_its_folder(shop):
    confirm(
        shop.write({"okf/a.md": page(key_files="pay/"), "pay/__init__.py": "", "pay/b.py": "b"})
    )
    (shop.root / "pay").rename(shop.root / "billing")
    assert doubts(shop) == ("stale", ["pay/ was renamed to billing/"])
