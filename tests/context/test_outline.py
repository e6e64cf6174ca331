import pytest

from citepack import CitepackError, Workspace
from citepack.context.evidence import Citer
from citepack.context.outline.descriptions import summary_of
from citepack.context.outline.render import render_outline

SHOP = {
    "README.md": "# Shop\n\n[![ci](a.svg)](b)\n\nA small shop that sells\nteapots by post.\n",
    "pyproject.toml": '[project.scripts]\nshop = "shop.cli:main"\n\n[tool.pytest.ini_options]\n',
    "shop/__init__.py": "from shop.cart import Cart\n",
    "shop/cart.py": '''"""What a customer has chosen. More words."""


class Cart(Base):
    @cached
    def total(
        self,  # the cart
        tax: bool = True,
    ) -> int:
        return 1


def unused():
    pass
''',
    "shop/money.py": 'def euros(cents, password="marmotquince"):\n    return cents\n',
    "shop/cli.py": "from shop import Cart, money\n\n\ndef main():\n    money.euros(Cart())\n",
    "shop/web.py": "import shop\n\n\ndef page():\n    return shop.Cart()\n",
    "tests/test_cart.py": "from shop.cart import Cart\n",
    "docs/guide.md": "# Guide\n\n## Install\n\n```\n# no heading\n```\n\n## Use\n",
    "ci.yml": "jobs:\n  test:\n    steps:\n      - name: Lint\n        run: ruff\n",
    ".env": "KEY=1\n",
}


@pytest.fixture
def shop(repo):
    return Workspace(repo.commit(SHOP).root)


def rows(outline):
    return [(one.symbol, one.start_line, one.end_line) for one in outline.definitions]


def test_a_file_of_code_has_signatures_and_lines(shop):
    outline = shop.outline("shop/cart.py")
    assert rows(outline) == [("Cart", 4, 10), ("Cart.total", 5, 10), ("unused", 13, 14)]
    assert render_outline(outline).split("\n")[1:3] == [
        "     4-10  class Cart(Base)",
        "     5-10    def total(self, tax: bool = True) -> int",
    ]
    assert "marmot" not in render_outline(shop.outline("shop/money.py"))


def test_documents_have_headings_and_data_has_key_paths(shop):
    assert rows(shop.outline("docs/guide.md")) == [
        ("Guide", 1, 9),
        ("Guide > Install", 3, 8),
        ("Guide > Use", 9, 9),
    ]
    assert ("jobs.test.steps[name=Lint].run", 5, 5) in rows(shop.outline("ci.yml"))
    assert "No definitions" in shop.outline("shop/__init__.py").notes[0]


def test_a_long_file_keeps_its_outer_entries_and_says_so(repo):
    methods = "".join(f"    def method_{n}(self):\n        pass\n" for n in range(40))
    text = "".join(f"class Shape{n}:\n{methods}" for n in range(5))
    workspace = Workspace(repo.commit({"shapes.py": text}).root)
    assert len(workspace.outline("shapes.py").definitions) == 205
    cut = workspace.outline("shapes.py", budget=1000)
    assert len(render_outline(cut)) < 1000
    assert sum(one.kind == "class" for one in cut.definitions) == 5
    assert cut.notes[0].startswith(f"Left out: {205 - len(cut.definitions)} entries")


def test_the_project_has_parts_entry_points_most_used_definitions_and_commands(shop):
    outline = shop.outline()
    assert outline.about.text == "A small shop that sells\nteapots by post."
    parts = {part.path: part for part in outline.parts}
    assert parts["shop/cart.py"].summary == "What a customer has chosen."
    assert (parts["tests/"].kind, parts["docs/"].kind) == ("test", "docs")
    assert outline.entry_points[0].description == "the command shop runs shop.cli:main"
    assert ("shop/cli.py", 4) in [(entry.path, entry.line) for entry in outline.entry_points]
    assert [(used.symbol, used.users) for used in outline.most_used] == [("Cart", 4), ("euros", 1)]
    assert [command.command for command in outline.commands] == ["pytest"]
    assert "Not read: 1 file" in outline.notes[-1]


def test_a_folder_counts_users_in_its_package_and_outside(repo):
    files = {
        "go.mod": "module x.io/m\n",
        "store/db.go": "// Package store keeps rows.\npackage store\n\nfunc Open() {}\n",
        "store/pool.go": "package store\n\nfunc pool() { Open() }\n",
        "main.go": 'package main\n\nimport "x.io/m/store"\n\nfunc main() { store.Open() }\n',
    }
    outline = Workspace(repo.commit(files).root).outline("store/")
    assert (outline.kind, outline.path, outline.entry_points) == ("folder", "store/", [])
    assert [(used.symbol, used.users) for used in outline.most_used] == [("Open", 2)]
    assert outline.parts[0].summary == "Package store keeps rows."


@pytest.mark.parametrize("budget", [1000, 2500, 8000])
def test_a_large_project_fits_the_budget_and_says_what_is_left_out(repo, budget):
    files = {f"part{n}/code.py": f"def job_{n}():\n    pass\n" for n in range(80)}
    workspace = Workspace(repo.commit(SHOP | files).root)
    outline = workspace.outline(budget=budget)
    assert len(render_outline(outline)) < budget
    assert "`citepack outline PATH`" in outline.notes[0] and "lesser parts" in outline.notes[0]
    pack = workspace.pack("Give me an overview", budget=budget)
    assert pack.budget.used == len(workspace.markdown(pack)) <= budget
    assert "teapots" in pack.evidence[0].text


def test_an_empty_project_has_an_outline(repo):
    assert render_outline(Workspace(repo.root).outline()) == "The project has no code."
    assert Workspace(repo.root).pack("what does this repo do").retrieval.top_hit is None


@pytest.mark.parametrize(
    ("path", "code"),
    [(".env", "unreadable_file"), ("cart.py", "no_such_file"), ("..", "outside_project")],
)
def test_a_bad_path_is_named(shop, path, code):
    with pytest.raises(CitepackError) as caught:
        shop.outline(path)
    assert caught.value.code == code


def test_a_request_for_an_overview_gets_the_outline(shop):
    for task in (
        "What does this repo do?",
        "give me an overview",
        "Can you explain this codebase to me, please",
        "how is the project structured",
        "What\u2019s this project about?",
        "project structure",
        "I'm new here, where do I start?",
        f"what does {shop.root.name} do",
        "이 프로젝트 설명해줘",
    ):
        pack = shop.pack(task)
        assert pack.outline and pack.outline.kind == "project", task
    assert pack.retrieval.top_hit == pack.files[0].path == pack.evidence[0].path == "README.md"
    assert "- 4 `class Cart(Base)` shop/cart.py:4" in shop.markdown(pack)
    assert shop.pack("an overview of tests/").outline.path == "tests/"
    checked = shop.check_pack(shop.pack("overview", save=True).id)
    assert {one.freshness for one in checked.evidence} == {"fresh"}


def test_a_task_that_only_has_such_a_word_is_ordinary(shop):
    for task in (
        "fix the overview page",
        "where is the overview",
        "what does Cart do",
        "explain the Repository",
        "what does this repo do with taxes",
        "give me an overview of refunds",
        "the app does work",
        "start the app",
        "how do I start the app",
        "layout",
    ):
        assert shop.pack(task).outline is None, task


def test_keys_that_share_a_line_are_not_nested(repo):
    workspace = Workspace(repo.commit({"a.json": '{"a": {"b": 1}, "c": [1, 2]}'}).root)
    found = workspace.outline("a.json").definitions
    assert [(one.symbol, one.depth) for one in found] == [("a", 0), ("c", 0)]


def test_a_dot_is_the_current_folder_and_no_path_is_the_project(shop, repo):
    assert repo.cli("outline", ".", "--json", cwd="shop").json["path"] == "shop/"
    assert repo.cli("outline", "--json", cwd="shop").json["kind"] == "project"
    found = repo.cli("search", "--exact", "Cart", "--in", ".", "--json", cwd="tests").json
    assert [hit["path"] for hit in found["hits"]] == ["tests/test_cart.py"]


def test_a_manifests_description_may_take_several_lines(repo):
    manifest = '[package]\nname = "http"\ndescription = """\nTypes for\nrequests.\n"""\n'
    with repo.commit({"http/Cargo.toml": manifest}).project().snapshot() as snapshot:
        assert summary_of(Citer(snapshot), "http/") == "Types for requests."
