import pytest

from citepack.core.errors import InputError, NotFoundError
from citepack.operations.evidence.impact import ImpactRequest, impact
from tests.support import Folder

SHOP = {
    "shop/__init__.py": "from .tax import rate\nfrom .cart import total\n",
    "shop/tax.py": "def rate(): ...\n",
    "shop/cart.py": '"""Carts."""\nfrom shop.tax import rate\ndef total(): rate()\n',
    "report.py": "from shop import rate\n",
    "alone.py": "import os\n",
    "tests/test_cart.py": "from shop.cart import total\n",
    "docs/tax.md": "# Tax\n\nSee [the code](../shop/tax.py).\n",
    "docs/cart.md": "[code](../shop/cart.py) and [tax](tax.md)\n",
}


def run(repo, *paths, diff=None):
    return impact(repo.project(), ImpactRequest(paths, diff))


def chains(result):
    return {
        one.path: " ".join(f"{step.path}:{step.line}" for step in one.via)
        + "?" * (one.confidence == "guessed")
        for one in result.affected
    }


def test_modules_pages_and_tests_each_with_its_chain(repo):
    result = run(repo.commit(SHOP), "shop/tax.py")
    assert [(one.path, one.kind, one.distance) for one in result.affected] == [
        ("shop/__init__.py", "module", 1),
        ("shop/cart.py", "module", 1),
        ("docs/tax.md", "page", 1),
        ("report.py", "module", 1),
        ("tests/test_cart.py", "test", 2),
    ]
    assert chains(result)["tests/test_cart.py"] == "tests/test_cart.py:1 shop/cart.py:3"
    assert chains(result)["docs/tax.md"] == "docs/tax.md:3"


def test_it_never_claims_to_be_complete(repo):
    result = run(repo.commit(SHOP), "alone.py")
    assert (result.affected, result.partial) == ([], True)
    assert "may be incomplete" in result.notes[-1]


def test_what_could_not_be_resolved(repo):
    repo.commit(SHOP | {"a.py": "import shop.gone\n", "z.py": "import shop.old.tax\n"})
    repo.write({"web.ts": 'import "./gone";\n'})
    lost = run(repo, "shop/tax.py").unresolved
    assert [(one.path, one.module) for one in lost] == [
        ("z.py", "shop.old.tax"),
        ("a.py", "shop.gone"),
    ]


def test_a_folder(repo):
    result = run(repo.commit(SHOP), "shop/")
    assert len(result.changed) == 3
    assert set(chains(result)) == {"report.py", "tests/test_cart.py", "docs/tax.md", "docs/cart.md"}


def test_the_diff_has_edits_untracked_files_and_both_ends_of_a_rename(repo):
    repo.commit(SHOP)
    assert run(repo, diff="HEAD").changed == []
    repo.git("mv", "shop/cart.py", "shop/basket.py")
    repo.write({"alone.py": "", "new 파일.py": ""})
    result = run(repo, diff="HEAD")
    assert result.changed == ["alone.py", "new 파일.py", "shop/basket.py", "shop/cart.py"]
    assert result.deleted == ["shop/cart.py"]
    assert chains(result)["tests/test_cart.py"] == "tests/test_cart.py:1"
    assert result.unresolved == []


def test_a_deleted_path_can_be_named_before_and_after_the_commit(repo):
    (repo.commit(SHOP).root / "shop/cart.py").unlink()
    assert "tests/test_cart.py" in chains(run(repo, "shop/cart.py"))
    assert "tests/test_cart.py" in chains(run(repo.commit(), "shop/cart.py"))


def test_a_diff_against_a_branch_leaves_out_its_later_commits(repo):
    repo.commit(SHOP).git("branch", "work")
    repo.commit({"alone.py": ""}).git("switch", "work")
    repo.commit({"report.py": ""})
    assert run(repo, diff="main").changed == run(repo, diff="HEAD~1..HEAD").changed == ["report.py"]


def test_a_diff_before_the_first_commit(repo):
    repo.write(SHOP).git("add", "shop")
    assert run(repo, diff="HEAD").changed == sorted(SHOP)


def test_paths_work_without_git_but_a_diff_does_not(tmp_path):
    folder = Folder(tmp_path / "plain").write(SHOP)
    assert "report.py" in chains(run(folder, "shop/tax.py"))
    with pytest.raises(InputError, match="not a git repository"):
        run(folder, diff="HEAD")


@pytest.mark.parametrize("revision", ["nowhere", "", "--output=written", "a..b", "alone.py"])
def test_a_bad_revision(repo, revision):
    with pytest.raises(InputError, match="no revision"):
        run(repo.commit(SHOP), diff=revision)
    assert repo.git("status", "--porcelain") == ""


def test_bad_paths(repo):
    with pytest.raises(NotFoundError) as raised:
        run(repo.commit(SHOP), "lib/tax.py")
    assert "shop/tax.py" in raised.value.hint
    for paths, diff in (((), None), (["alone.py"], "HEAD"), (["../x"], None), ([""], None)):
        with pytest.raises(InputError):
            run(repo, *paths, diff=diff)


def test_go_package_use_and_deletion(repo):
    repo.commit(
        {
            "go.mod": "module example.com/m\n",
            "db/dial.go": "package db\nfunc dial() {}\n",
            "db/open.go": "package db\n// dial is elsewhere\nfunc Open() { dial() }\n",
            "db/open_test.go": "package db\nfunc TestIt() { Open() }\n",
            "db/idle.go": "package db\nfunc Idle() {}\n",
            "main.go": 'package main\nimport "example.com/m/db"\nfunc main() { db.Open() }\n',
            "idle/a.go": 'package idle\nimport "example.com/m/db"\nfunc f() { db.Idle() }\n',
            "other/dial.go": "package other\nfunc dial() {}\n",
        }
    )
    found = chains(run(repo, "db/dial.go"))
    assert found == {
        "db/open.go": "db/open.go:3",
        "db/open_test.go": "db/open_test.go:2 db/open.go:3",
        "main.go": "main.go:3 db/open.go:3",
    }
    (repo.root / "db/dial.go").unlink()
    assert chains(run(repo, diff="HEAD")) == chains(run(repo, "db/dial.go")) == found


def test_java_package_use_and_deletion(repo):
    tax = "src/main/java/a/Tax.java"
    repo.commit(
        {
            tax: "package a;\npublic class Tax {}\n",
            "src/main/java/a/Idle.java": "package a;\nclass Idle {}\n",
            "src/main/java/b/App.java": "package b;\nimport a.Tax;\nclass App {}\n",
            "src/test/java/a/TaxTest.java": "package a;\nclass TaxTest { Tax tax; }\n",
        }
    )
    expected = ["src/test/java/a/TaxTest.java", "src/main/java/b/App.java"]
    assert list(chains(run(repo, tax))) == expected
    (repo.root / tax).unlink()
    assert list(chains(run(repo, diff="HEAD"))) == expected


def test_a_guess_is_listed_last_and_neither_counted_nor_followed(repo):
    repo.write(
        {
            "api/prices.py": "def latest(): ...\n",
            "api/app.py": 'import prices\n@app.get("/api/quotes")\ndef quotes(): prices.latest()\n',
            "web/client.ts": 'export const load = () => fetch("/api/quotes");\n',
            "web/app/quotes/page.tsx": 'import { load } from "../../client";\n',
        }
    )
    result = run(repo, "api/prices.py")
    assert chains(result) == {
        "api/app.py": "api/app.py:3",
        "web/client.ts": "web/client.ts:1 api/app.py:3?",
    }
    assert (result.affected[-1].via[0].why, result.totals["module"]) == ("/api/quotes", 1)


def test_a_test_named_after_the_file_is_guessed_even_without_an_import(repo):
    repo.write({"db/schema.py": "", "tests/schema/tests.py": "", "tests/schema.test.ts": ""})
    assert chains(run(repo, "db/schema.py")) == {
        "tests/schema/tests.py": "tests/schema/tests.py:1?"
    }


def test_an_asset_affects_what_imports_it(repo):
    result = run(repo.write({"logo.png": b"\0", "a.ts": 'import "./logo.png";\n'}), "logo.png")
    assert (chains(result), result.deleted) == ({"a.ts": "a.ts:1"}, [])
    assert "logo.png is not traced" in result.notes[0]


def test_what_a_conftest_imports_affects_the_tests_under_it(repo):
    repo.write(SHOP | {"tests/db/conftest.py": "import alone\n", "tests/db/test_rows.py": ""})
    found = chains(run(repo, "alone.py"))
    assert set(found) == {"tests/db/conftest.py", "tests/db/test_rows.py"}
