"""The ways in which a change reaches `check --diff`."""

import pytest

from citepack import Workspace
from citepack.core.errors import InputError
from citepack.operations.assistant.agent_tools import TOOLSET
from citepack.operations.knowledge.check_diff import CheckDiff, check_diff, check_edits
from tests.support import Folder

TOTAL = "def total(items):\n    return sum(item.price for item in items)\n"
COST = TOTAL.replace("total", "cost")
BROKEN = [
    ("dangling_reference", "error", "app.py", 1),
    ("dangling_reference", "error", "app.py", 2),
]


@pytest.fixture
def shop(repo):
    return repo.commit({"cart.py": TOTAL, "app.py": "from cart import total\ntotal([])\n"})


def check(repo, *arguments, **options):
    return check_diff(repo.project(), CheckDiff(*arguments, **options))


def found(report):
    return [(one.code, one.severity, one.path, one.line) for one in report.diagnostics]


def test_the_command(shop):
    assert shop.cli("check", "--diff").out == "Nothing has changed.\n"
    shop.write({"cart.py": COST})
    text = shop.cli("check", "--diff")
    assert text.status == 1
    assert text.out.startswith(
        "## What is broken\n"
        "- error: `total` was renamed to `cost` (cart.py:1). [dangling_reference]\n"
        "  - app.py:1, 2\n"
    )
    report = shop.cli("check", "--diff", "-", "--json", stdin=shop.git("diff") + "\n").json
    assert (report["passed"], report["companions"], set(report["tests"])) == (
        False,
        [],
        {"paths", "command"},
    )
    assert report["changed_symbols"] == [
        {
            "symbol": "cost",
            "path": "cart.py",
            "change": "renamed",
            "line": 1,
            "was": "cart.py:total",
        }
    ]


def test_python_and_the_mcp_tool(shop):
    shop.write({"cart.py": COST})
    assert found(Workspace(shop.root).check_diff()) == BROKEN
    tool = next(one for one in TOOLSET.tools if one.name == "check")
    report = tool.call(shop.project(), tool.read({"diff": "HEAD", "pack_id": ""}))
    assert found(report) == BROKEN
    assert tool.markdown(report).startswith("## What is broken")


def test_staged_and_new_files(shop):
    shop.git("mv", "cart.py", "basket.py")
    shop.write({"new.py": "import cart\n"})
    assert [(one.path, one.line) for one in check(shop).diagnostics] == [
        ("app.py", 1),
        ("new.py", 1),
    ]


def test_a_branch_and_a_range_that_is_not_checked_out(shop):
    shop.git("switch", "-c", "work")
    shop.commit({"cart.py": COST})
    assert (found(check(shop)), found(check(shop, "main"))) == ([], BROKEN)
    shop.git("switch", "main")
    shop.commit({"app.py": "\n", "other.py": "from cart import total\n"})
    assert found(check(shop, "main...work")) == found(check(shop, "work~1..work")) == BROKEN


@pytest.mark.parametrize("is_applied", [True, False])
def test_a_patch_whether_or_not_it_is_applied(shop, is_applied):
    shop.commit(
        {"old.py": "A = 1\n", "gone.py": "B = 1\n", "log.py": "a = 1\n", "logo.png": b"\0a"}
    )
    shop.git("mv", "old.py", "moved.py")
    shop.git("rm", "gone.py")
    shop.write(
        {"cart.py": COST, "new.py": "C = []\n", "log.py": "a = 1\nb = 2\n", "logo.png": b"\0b"}
    )
    shop.git("add", "--all")
    patch, expected = shop.git("diff", "HEAD") + "\n", check(shop)
    if not is_applied:
        shop.git("reset", "--hard")
    report = check(shop, patch=patch)
    assert found(report) == BROKEN
    assert (report.changed, report.changed_symbols) == (expected.changed, expected.changed_symbols)


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("hello\n", "not a unified diff"),
        ("--- a/cart.py\n+++ b/cart.py\n@@ -1 +1 @@\n-x\n+y\n", "cart.py is neither"),
        ("--- a/../x\n+++ b/../x\n@@ -1 +1 @@\n-x\n+y\n", "no path in the project"),
    ],
)
def test_a_bad_patch(shop, patch, cause):
    with pytest.raises(InputError, match=cause):
        check(shop, patch=patch)


def test_an_empty_patch_passes(shop):
    assert check(shop, patch="").passed


def test_edits_that_are_only_in_memory(shop):
    assert found(check_edits(shop.project(), {"cart.py": COST.encode()})) == BROKEN
    assert (shop.root / "cart.py").read_text() == TOTAL


def test_what_fails_the_check(shop):
    shop.commit({"app.py": "try:\n    from cart import total\nexcept ImportError:\n    pass\n"})
    shop.write({"cart.py": COST})
    assert check(shop).passed
    assert not check(shop, fail_on=("warning",)).passed
    shop.write({"app.py": "from cart import total\n"})
    assert check(shop, fail_on=("never",)).passed


def test_a_file_that_may_not_be_read_is_named_and_not_compared(shop):
    shop.commit({"citepack.toml": '[sources]\nnever_read = ["cart.py"]\n'})
    shop.write({"cart.py": COST})
    report = check(shop)
    assert report.changed_symbols == []
    assert "The change to cart.py wasn't examined: listed in never_read." in report.notes


def test_a_repository_without_commits(repo):
    report = check(repo.write({"cart.py": TOTAL}))
    assert (report.passed, report.changed) == (True, ["cart.py"])


def test_without_git_only_a_patch_can_be_read(tmp_path):
    folder = Folder(tmp_path / "plain").write(
        {"cart.py": "A = 1\n", "app.py": "from cart import A\n"}
    )
    with pytest.raises(InputError, match="not a git repository"):
        check(folder)
    patch = "--- a/cart.py\n+++ b/cart.py\n@@ -1 +1 @@\n-A = 1\n+B = 1\n"
    assert found(check(folder, patch=patch)) == BROKEN[:1]


@pytest.mark.parametrize("revision", ["nowhere", "main..nowhere", "--output=x", ""])
def test_an_unknown_revision(shop, revision):
    with pytest.raises(InputError, match="git knows no revision"):
        check(shop, revision)


def test_links_empty_files_and_other_encodings(shop):
    (shop.root / "link.py").symlink_to("cart.py")
    latin = f"# coding: latin-1\n# Prix en dépôt, déjà réglé\n{COST}".encode("latin-1")
    shop.write({"empty.py": "", "cart.py": latin.replace(b"\n", b"\r\n")})
    report = check(shop)
    assert found(report) == BROKEN
    assert "The change to link.py wasn't examined: symbolic link." in report.notes


def test_code_with_a_stray_nul_is_named_as_unexamined(repo):
    use = b'import { total } from "./cart";\ntotal("\0");\n'
    repo.commit({"cart.ts": "export function total() {}\n", "app.ts": use, "data.bin": use})
    assert not Workspace(repo.root).refs("total").complete
    repo.write({"cart.ts": "export const other = 1;\n"})
    assert check(repo).notes == ["Uses of `total` in app.ts weren't examined: they aren't indexed."]
