"""A diff as the task."""

import pytest

from citepack import Workspace

TAX = (
    "RATE = 0.2\n\n\ndef with_tax(price):\n    net = round(price, 2)\n    return net * (1 + RATE)\n"
    "\n\ndef unrelated():\n    return 0\n"
)
FILES = {
    "tax.py": TAX,
    "cart.py": "from tax import with_tax\n\n\ndef total(prices):\n"
    "    return with_tax(sum(prices))\n\n\ndef count(prices):\n    return len(prices)\n",
    "tests/test_tax.py": "from tax import with_tax\n\n\ndef test_tax():\n    assert with_tax(1)\n",
    "README.md": "# Shop\n\nIt sells.\n",
}


def shown(pack):
    return [(one.symbol, *one.reasons, one.partial) for one in pack.evidence]


@pytest.mark.parametrize("is_applied", [True, False])
def test_a_diff_gets_its_definitions_their_users_and_their_tests(repo, is_applied):
    repo.commit(FILES).write({"tax.py": TAX.replace("2)", "3)"), "README.md": "# Shop\n\nTax.\n"})
    diff = repo.git("diff") + "\n"
    if not is_applied:
        repo.git("checkout", ".")
    pack = Workspace(repo.root).pack(diff)
    assert shown(pack) == [
        ("with_tax", "changed", False),
        ("total", "refers to `with_tax`", False),
        ("test_tax", "refers to `with_tax`", False),
    ]
    assert ("price, 3" in pack.evidence[0].text) == is_applied
    assert ("isn't applied" in Workspace.markdown(pack)) != is_applied
    assert [(one.path, one.start_line) for one in pack.also_see] == [("README.md", 3)]


def test_a_commit_shows_who_still_uses_the_old_name(repo):
    repo.commit(FILES).commit({"tax.py": TAX.replace("with_tax", "gross")}, "Rename it")
    pack = Workspace(repo.root).pack(repo.git("show", "--stat", "--patch", "--color=always") + "\n")
    assert shown(pack)[0] == ("gross", "renamed from `with_tax`", False)
    assert ("total", "still refers to `with_tax`", False) in shown(pack)


def test_what_has_no_room_is_listed_or_counted(repo):
    users = {f"use{n}.py": FILES["cart.py"] for n in range(60)}
    repo.commit(FILES | users).write({"tax.py": TAX.replace("(price)", "(price, rate)")})
    pack = Workspace(repo.root).pack(repo.git("diff") + "\n", budget=3_000)
    rest = 62 - len(pack.evidence[1:]) - len(pack.also_see)
    assert pack.budget.used <= 3_000 and f"nor listed: {rest} places" in Workspace.markdown(pack)


def test_a_report_that_quotes_a_patch_and_a_foreign_diff_are_searched(repo):
    diff = "--- a/tax.py\n+++ b/tax.py\n@@ -4 +4 @@\n-def with_tax(gone):\n+def with_tax(new):\n"
    shop = Workspace(repo.commit(FILES).root)
    for task in (diff, f"with_tax is wrong\nI tried this:\n\n{diff}"):
        pack = shop.pack(task)
        assert pack.intent != "diff" and pack.files[0].path == "tax.py"


@pytest.mark.parametrize("fits", [True, False])
@pytest.mark.parametrize("option", ["--no-prefix", "--color=always", "--unified=0"])
def test_a_pack_repeats_no_line_of_a_file_that_may_not_be_read(repo, option, fits):
    hidden = {"private/pläne.py": "merger = 1\n", ".env": "HOST=merger\n"}
    settings = {"citepack.toml": '[sources]\nnever_read = ["private/**"]\n'}
    repo.commit(FILES | hidden | settings)
    repo.write(
        {
            ".env": "HOST=merger2\n",
            "private/pläne.py": "merger = 2\n",
            "tax.py": TAX.replace("2)", "3)"),
        }
    )
    diff = repo.git("diff", option, "HEAD") + "\n"
    assert "merger = 1" in diff and "HOST=merger" in diff
    if not fits:
        repo.write({"tax.py": "RATE = 0\n"})
    pack = Workspace(repo.root).pack(diff)
    assert "merger" not in repr(pack) and "round(price, 3)" in pack.task
