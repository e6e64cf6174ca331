import pytest

from citepack.operations.evidence import impact as operation
from citepack.operations.evidence.impact import ImpactRequest, impact

SHOP = {
    "tax.py": "def rate():\n    return 1\n\ndef label():\n    return 'tax'\n",
    "cart.py": (
        "from tax import rate, label\n\n"
        "def total():\n    return rate()\n\n"
        "def title():\n    return label()\n"
    ),
    "tests/test_total.py": "from cart import total\n\ndef test_it():\n    total()\n",
    "tests/test_title.py": "from cart import title\n\ndef test_it():\n    title()\n",
}


def after(repo, files, path, old, new, **options):
    assert old in files[path]
    repo.commit(files).write({path: files[path].replace(old, new)})
    return impact(repo.project(), ImpactRequest(diff="HEAD", **options))


def sure(result):
    return sorted(one.path for one in result.resolved)


def test_a_diff_follows_only_the_definitions_that_changed(repo):
    result = after(repo, SHOP, "tax.py", "return 1", "return 2")
    assert [(one.symbol, one.change) for one in result.changed_symbols] == [("rate", "changed")]
    assert sure(result) == ["cart.py", "tests/test_total.py"]
    assert [(s.path, s.line, s.within, s.symbol) for s in result.affected[-1].via] == [
        ("tests/test_total.py", 4, "test_it", "total"),
        ("cart.py", 4, "total", "rate"),
    ]
    assert (result.totals, result.stopped) == ({"module": 1, "page": 0, "test": 1}, None)
    repo.commit()
    assert impact(repo.project(), ImpactRequest(diff="HEAD~1..HEAD")).affected == result.affected


@pytest.mark.parametrize(
    ("old", "new", "tests"),
    [
        ("def rate", "# Taxes.\n\ndef rate", 0),
        ("def rate", "def unused(): ...\n\ndef rate", 0),
        ("def rate", "print(1)\n\ndef rate", 2),
        ("def rate", "def fee", 2),  # `cart.py` can no longer be imported
    ],
)
def test_how_far_an_edit_reaches(repo, old, new, tests):
    assert after(repo, SHOP, "tax.py", old, new).totals["test"] == tests


def test_a_name_that_is_passed_on_from_elsewhere(repo):
    files = {
        "p/__init__.py": "from .a import f, g\n",
        "p/a.py": "def f(): ...\ndef g(): ...\n",
        "p/b.py": "def f(): ...\n",
        "uses_f.py": "import p\n\ndef run():\n    p.f()\n",
        "uses_g.py": "from p import g\ng()\n",
        "main.py": "from uses_f import run\nrun()\n",
    }
    result = after(repo, files, "p/__init__.py", "f, g", "g\nfrom .b import f")
    assert sure(result) == ["main.py", "uses_f.py"]


CLASSES = {
    "base.py": (
        "class Base:\n    size = 1\n\n"
        "    def __init__(self):\n        self.a = 1\n\n"
        "    def on_event(self):\n        return 3\n"
    ),
    "child.py": "from base import Base\n\nclass Child(Base): ...\n",
    "makes.py": "import child\n\ndef make():\n    child.Child()\n",
    "reads.py": "import base\n\ndef size(one: base.Base):\n    return one.size\n",
}


def test_a_constructor_reaches_what_makes_objects_and_no_annotation(repo):
    assert sure(after(repo, CLASSES, "base.py", "a = 1", "a = 2")) == ["child.py", "makes.py"]


def test_a_field_reaches_its_readers(repo):
    result = after(repo, CLASSES, "base.py", "size = 1", "size = 2")
    assert sure(result) == ["child.py", "makes.py", "reads.py"]


def test_the_users_of_a_class_are_guesses_for_a_method_that_nothing_calls(repo):
    result = after(repo, CLASSES, "base.py", "return 3", "return 4")
    assert (sure(result), [one.path for one in result.guesses]) == ([], ["child.py", "reads.py"])
    assert result.guesses[0].via[0].why == "uses Base, and no caller of on_event is known"


def test_a_call_on_an_unknown_type_is_a_guess_and_ends_the_chain(repo):
    files = {
        "cart.py": "class Cart:\n    def reckon(self):\n        return 1\n",
        "view.py": "def show(cart):\n    return cart.reckon()\n",
        "main.py": "from view import show\nshow(1)\n",
    }
    result = after(repo, files, "cart.py", "1", "2")
    assert [(one.path, one.confidence) for one in result.affected] == [("view.py", "guessed")]
    assert "`cart`" in result.affected[0].via[0].why
    assert sum(result.totals.values()) == 0


FIXTURES = SHOP | {
    "tests/db/conftest.py": (
        "import pytest\nfrom tax import rate\n\n"
        "@pytest.fixture\ndef taxed():\n    return rate()\n\n"
        '@pytest.fixture(name="order")\ndef _order(taxed): ...\n'
    ),
    "tests/db/test_asks.py": "def test_it(\n    order,\n): ...\n",
    "tests/db/test_marks.py": '@pytest.mark.usefixtures("taxed")\ndef test_it(): ...\n',
    "tests/db/test_idle.py": "def test_it():\n    order = 1\n",
    "tests/test_outside.py": "def test_it(order): ...\n",
}


@pytest.mark.parametrize(("options", "more"), [("", []), ("(autouse=True)", ["test_idle.py"])])
def test_a_fixture_reaches_the_tests_that_get_it(repo, options, more):
    conftest = FIXTURES["tests/db/conftest.py"].replace("fixture\n", f"fixture{options}\n")
    result = after(repo, FIXTURES | {"tests/db/conftest.py": conftest}, "tax.py", "1", "2")
    names = {path.rpartition("/")[2] for path in sure(result)}
    expected = {"cart.py", "test_total.py", "conftest.py", "test_asks.py", "test_marks.py"}
    assert names == {*expected, *more}


def test_a_handler_reaches_the_users_of_what_it_is_registered_with(repo):
    files = {
        "views.py": "bp = Blueprint()\n\n@bp.route('/')\ndef index():\n    return 1\n",
        "app.py": "import views\n\ndef create():\n    return App(views.bp)\n",
    }
    assert sure(after(repo, files, "views.py", "return 1", "return 2")) == ["app.py"]


def test_a_dotted_path_in_a_string_is_a_guess(repo):
    files = SHOP | {"settings.py": 'HOOKS = ["tax.rate"]\n', "other.py": 'A = "rate"\n'}
    result = after(repo, files, "tax.py", "1", "2")
    assert [(one.path, one.via[0].why) for one in result.guesses] == [
        ("settings.py", "named in a string")
    ]


@pytest.mark.parametrize(
    ("export", "use"),
    [
        ("export default { go: () => rate() };", 'import a from "./a";\nexport const b = () => a;'),
        ("export default wrap(rate);", 'import a from "./a";\nexport const b = () => a();'),
        ("module.exports = [rate];", 'const a = require("./a");\nexports.b = () => a[0];'),
        ("export const page = rate();", 'export const b = () => import("./a");'),
    ],
)
def test_javascript_that_is_used_without_its_name(repo, export, use):
    files = {
        "tax.js": "export function rate() {\n  return 1;\n}\n",
        "a.js": f'import {{ rate }} from "./tax";\n{export}\n',
        "b.js": f"{use}\n",
        "c.js": 'import { b } from "./b";\nb();\n',
    }
    assert sure(after(repo, files, "tax.js", "1", "2")) == ["a.js", "b.js", "c.js"]


def test_imports_for_their_effect_are_followed(repo):
    repo.write({"a.js": "window.a = 1;\n", "b.js": 'import "./a";\n', "c.js": 'import "./b";\n'})
    assert sure(impact(repo.project(), ImpactRequest(["a.js"]))) == ["b.js", "c.js"]


def test_a_go_interface_that_a_distant_type_merely_fits(repo):
    user = "type Closer interface { Close() }\nfunc Stop(c Closer) { c.Close() }\n"
    files = {
        "go.mod": "module example.com/m\n",
        "a/file.go": "package a\ntype File struct{}\nfunc (f File) Close() { println(1) }\n",
        "a/stop.go": f"package a\n{user}",
        "b/stop.go": f"package b\n{user}",
    }
    result = after(repo, files, "a/file.go", "1", "2")
    assert (sure(result), [one.path for one in result.guesses]) == (["a/stop.go"], ["b/stop.go"])


def test_a_method_that_only_a_library_calls(repo):
    files = {
        "Task.java": "class Task extends Thread {\n @Override\n void run() { f(1); }\n}\n",
        "Pool.java": "class Pool {\n  void go() { new Thread(new Task()).start(); }\n}\n",
        "Idle.java": "class Idle {\n  void take(Task task) {}\n}\n",
    }
    assert sure(after(repo, files, "Task.java", "1", "2")) == ["Pool.java"]


def test_a_script_reaches_the_page_that_loads_it(repo):
    files = {
        "app.js": "function go() { return 1; }\n",
        "a.html": '<script src="app.js"></script>\n',
    }
    result = after(repo, files, "app.js", "1", "2")
    assert [(one.path, one.kind) for one in result.resolved] == [("a.html", "page")]


def test_a_header_reaches_what_includes_it(repo):
    repo.write({"a.h": "int f(void);\n", "b.c": '#include "a.h"\nint g(void) { return f(); }\n'})
    assert sure(impact(repo.project(), ImpactRequest(["a.h"]))) == ["b.c"]


def test_a_search_that_stops_says_where_and_can_be_made_to_go_on(repo, monkeypatch):
    files = {f"m{n}.py": f"import m{n - 1}\ndef f{n}(): m{n - 1}.f{n - 1}()\n" for n in range(1, 9)}
    monkeypatch.setattr(operation, "MAX_WORK", 10_000)
    result = after(repo, files | {"m0.py": "def f0(): 1\n"}, "m0.py", "1", "2")
    assert [one.distance for one in result.affected] == [*range(1, result.stopped.distance)]
    assert f"Files {result.stopped.distance} or more steps away may be missing" in result.notes[0]
    whole = impact(repo.project(), ImpactRequest(diff="HEAD", exhaustive=True))
    assert (whole.totals["module"], whole.stopped) == (8, None)


def test_a_common_name_leaves_room_for_the_rest(repo, monkeypatch):
    files = {f"u{n}.py": "from tax import rate\nrate()\n" for n in range(60)}
    monkeypatch.setattr(operation, "MAX_WORK", 60_000)
    files |= {f"v{n}.py": "from tax import label\nlabel()\n" for n in range(70)}
    result = after(repo, SHOP | files, "tax.py", "1\n\ndef label():", "2\n\ndef label(a):")
    assert (result.stopped.distance, result.stopped.common_names) == (1, ["rate", "label"])
    assert "Direct users may be missing" in result.notes[0]
    assert {"u0.py", "v0.py"} <= set(sure(result))
