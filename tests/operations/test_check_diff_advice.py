"""The notes that a change made stale, its companions and its tests."""

import subprocess

import pytest

from citepack.operations.knowledge.check_diff import CheckDiff, check_diff, check_edits
from tests.knowledge.pages import add_fact, confirm, page

TOTAL = "def total(items):\n    return sum(items)\n"
DOUBLED = TOTAL.replace("sum", "2 * sum")


def check(repo, *arguments, **options):
    return check_diff(repo.project(), CheckDiff(*arguments, **options))


def codes(report):
    return [one.code for one in report.diagnostics]


def companions(report):
    return {one.path: one.reason for one in report.companions}


@pytest.fixture
def noted(repo):
    repo.commit({"cart.py": TOTAL, "okf/cart.md": page(key_files="cart.py")})
    add_fact(repo, "It adds up.", "cart.py:1-2")
    confirm(repo)
    return repo.commit()


def test_notes_that_this_change_made_stale_fail_it(noted):
    planned = check_edits(noted.project(), {"cart.py": DOUBLED.encode()})
    report = check(noted.write({"cart.py": DOUBLED}))
    assert codes(report) == codes(planned) == ["stale_fact", "stale_concept"]
    assert not report.passed
    assert check(noted, fail_on=("link",)).passed
    assert codes(check(noted.commit(), "HEAD~")) == codes(report)


def test_notes_that_were_stale_before_do_not(noted):
    noted.commit({"cart.py": DOUBLED}).write({"cart.py": DOUBLED.replace("2", "3")})
    assert codes(check(noted)) == []


def test_notes_whose_file_is_deleted(noted):
    noted.git("rm", "cart.py")
    assert codes(check(noted)) == ["orphan_fact", "missing_concept", "stale_mention"]


def test_a_page_that_the_branch_confirmed_and_then_outdated(noted):
    confirm(noted.commit({"cart.py": DOUBLED}))
    assert codes(check(noted)) == []
    assert codes(check(noted.write({"cart.py": DOUBLED.replace("2", "3")}))) == ["stale_concept"]


def test_companions_come_with_their_evidence(repo):
    repo.commit({"cli.py": "", "man/tool.1": "", "other.py": "", "README.md": "", "gone.md": ""})
    for n in range(5):
        usual = {"man/tool.1": f"{n}", "gone.md": f"{n}"} if n else {"other.py": "a = 1"}
        repo.commit({"cli.py": f"n = {n}", **usual})
    repo.git("rm", "gone.md")
    repo.commit().write({"cli.py": "n = 9"})
    found = companions(check(repo))
    assert found == {"man/tool.1": "in 5 of the 6 commits that changed cli.py"}
    assert "man/tool.1" not in companions(check(repo.write({"man/tool.1": "9"})))


def test_a_new_file_has_the_companions_of_those_added_beside_it(repo):
    repo.commit({"registry.toml": "", "README.md": ""})
    for name in "abc":
        repo.commit({f"rules/{name}.py": "", "registry.toml": name}, f"Add rule {name}")
    found = companions(check(repo.write({"rules/d.py": "d = 1"})))
    assert list(found) == ["registry.toml"]
    assert found["registry.toml"].startswith("in 3 of the 3 most similar commits, such as ")


def test_the_branch_teaches_nothing_about_itself(repo):
    repo.commit({"a.py": "", "notes.md": ""})
    for text in ("1", "2", ""):
        repo.commit({"a.py": f"a = 0{text}", "notes.md": text})
    assert check(repo, "HEAD~3").companions == []


def test_the_command_runs_just_the_tests_that_use_the_change(repo):
    def test_of(module, name):
        return f"from {module} import {name}\n\ndef test_it():\n    assert {name}([1]) == 1\n"

    repo.commit(
        {
            "pytest.ini": "[pytest]\npythonpath = .\n",
            "cart.py": f"{TOTAL}\ndef count(items):\n    return len(items)\n",
            "bill.py": "from cart import total\n\ndef bill(items):\n    return total(items)\n",
            "tests/helpers.py": "from cart import total\n\nONE = total([1])\n",
            "tests/test_a_bill.py": test_of("bill", "bill"),
            "tests/test_count.py": test_of("cart", "count"),
            "tests/test_total.py": test_of("cart", "total"),
        }
    )
    repo.write({"cart.py": (repo.root / "cart.py").read_text().replace("sum", "2 * sum")})
    tests = check(repo).tests
    assert tests.paths == ["tests/test_total.py", "tests/test_a_bill.py"]
    run = subprocess.run(tests.command, shell=True, cwd=repo.root, capture_output=True, check=False)
    assert b"2 failed in" in run.stdout
    repo.git("rm", "--force", "cart.py")
    assert check(repo).tests.paths == [
        "tests/test_count.py",
        "tests/test_total.py",
        "tests/test_a_bill.py",
    ]


def test_the_first_commit_is_no_evidence(repo):
    repo.commit({"cart.py": TOTAL, "test_cart.py": ""})
    assert check(repo.write({"cart.py": DOUBLED})).companions == []


def test_a_name_that_is_imported_from_elsewhere_changes_its_users(repo):
    bill = "from cart import total\n\ndef bill(items):\n    return total(items)\n"
    test = "from bill import bill\n\ndef test_it():\n    assert bill([])\n"
    repo.commit({"cart.py": TOTAL, "sums.py": DOUBLED, "bill.py": bill, "test_money.py": test})
    assert check(repo.write({"bill.py": f"from os import sep\n{bill}"})).tests.paths == []
    rebound = bill.replace("cart", "sums")
    assert check(repo.write({"bill.py": rebound})).tests.paths == ["test_money.py"]


def test_a_file_that_may_not_be_read_is_no_companion(repo):
    repo.commit({"citepack.toml": '[sources]\nnever_read = ["private/**"]\n'})
    for n in range(4):
        repo.commit(dict.fromkeys(["cli.py", "tool.md", ".env", "private/plan.md"], f"n = {n}"))
    assert list(companions(check(repo.write({"cli.py": "n = 9"})))) == ["tool.md"]


def test_a_coloured_diff_is_read(repo):
    repo.commit({"cart.py": TOTAL, "pay.py": "from cart import total\n"})
    patch = repo.write({"cart.py": "X = 1\n"}).git("diff", "--color=always") + "\n"
    assert codes(check(repo, patch=patch)) == ["dangling_reference"]
