"""Diffs and code as HTML, and the map's data and layout."""

import re
from html import unescape
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from citepack.core.errors import InputError
from citepack.core.text import printable
from citepack.index.graph.file_groups import layers
from citepack.operations.evidence.map import MapRequest, project_map
from citepack.operations.knowledge.concepts import ConfirmConcepts, ShowConcept, confirm_concepts
from citepack.operations.knowledge.page_changes import page_changes
from citepack.studio.diffs import parse_diff
from citepack.studio.markup import code_html, diff_html, markdown_html
from citepack.studio.pages.map.layout import NODE_HEIGHT, WIDTH, lay_out, main_links
from tests.studio.shop import FALL_BACK, FILES, open_shop, propose

TRICKY = st.text("<>&\"'`/\\#{}\t\x1b\u202e a=1\ufeff한", max_size=30)


@pytest.fixture
def shop(repo):
    return open_shop(repo)


def words_of(html):
    return unescape(re.sub("<[^>]*>", "", html))


@given(TRICKY, st.sampled_from(["a.py", "a.html", "a.md", "a.rs", "a"]))
def test_colouring_keeps_every_character(line, path):
    assert words_of(code_html(line, path, 1)) == printable(line)


@given(TRICKY, TRICKY, TRICKY)
def test_a_diff_keeps_every_character(shared, old, new):
    (file,) = parse_diff(f"@@ -1 +1 @@\n-{shared}{old}\n+{shared}{new}\n")
    assert words_of(diff_html(file.hunks, "a.py")) == printable(shared + old + shared + new)


def test_markdown_has_no_html_links_or_images():
    source = "<b>x</b> [a](/b) ![c](/d) <mailto:e> **f**"
    assert re.findall(r"<(\w+)", markdown_html(source)) == ["p", "strong"]


def test_lines_that_look_like_headers_stay_lines(repo):
    repo.commit({"a b.sql": "-- one\nkeep\n", "old.txt": "x\n"})
    edits = [
        {"op": "write", "path": "a b.sql", "content": "++ two\nkeep\n@@ -1 +1 @@\n"},
        {"op": "move", "path": "old.txt", "to": "new.txt"},
    ]
    files = {f.path: f for f in parse_diff(propose(repo, "", *edits, role=None).diff)}
    (hunk,) = files["a b.sql"].hunks
    lines = [line.sign + line.text for line in hunk.lines]
    assert lines == ["--- one", "+++ two", " keep", "+@@ -1 +1 @@"]
    assert files["new.txt"].notes == ["rename from old.txt", "rename to new.txt"]


def test_the_map_has_owners_access_and_cited_links(shop):
    found = project_map(shop.project(role="payments"), MapRequest())
    areas = {area.name: (area.owners, area.access) for area in found.areas}
    assert areas["contracts/money.py"] == (["platform"], ["propose"])
    assert areas["storefront/cart.py"] == (["storefront"], ["read"])
    assert "payments/test_router.py" not in areas
    lines = {(link.source, link.target): link.example.line for link in found.links}
    assert lines["storefront/checkout.py", "payments/router.py"] == 2


def test_a_proposal_s_map_holds_only_what_it_reaches(shop):
    request = MapRequest(proposal=propose(shop, "", FALL_BACK).id)
    found = project_map(shop.project(), request)
    assert {area.name: area.changed for area in found.areas} == {
        "payments/router.py": 1,
        "payments/test_router.py": 0,
        "storefront/app.py": 0,
        "storefront/checkout.py": 0,
    }
    with pytest.raises(InputError, match="Give one of"):
        project_map(shop.project(), MapRequest(paths=("payments",), diff="HEAD"))


def test_a_large_project_is_folded_with_no_file_lost_and_no_box_on_another(repo):
    files = {f"big/m{n}.py": f"from big import m{(n + 1) % 60}\n" for n in range(60)}
    project = repo.commit({**files, "app/main.py": "from big import m1\n"}).project()
    whole, inside = (project_map(project, MapRequest(folder)) for folder in (".", "big"))
    assert {area.name: area.files for area in whole.areas} == {"app/main.py": 1, "big/": 60}
    assert sum(area.files for area in inside.areas if not area.outside) == 60
    assert [area.name for area in inside.areas if area.outside] == ["app/"]
    assert len(inside.areas) < 30
    layout = lay_out(inside.areas, inside.links)
    assert all(0 <= place.left <= WIDTH - layout.node_width for place in layout.places.values())
    for a, b in combinations(layout.places.values(), 2):
        assert abs(a.left - b.left) > layout.node_width or abs(a.top - b.top) > NODE_HEIGHT


CROWD = {
    "lib/deep/tax.py": "def rate(): ...\n",
    **{f"lib/u{n}.py": f"from lib.deep.tax import rate\ndef f{n}(): rate()\n" for n in range(40)},
    **{f"app/a{n}.py": f"from lib.u{n} import f{n}\nf{n}()\n" for n in range(40)},
}


@pytest.mark.parametrize("folder", [".", "lib", "app"])
def test_a_changed_file_has_its_own_box_with_its_direct_users_beside_it(repo, folder):
    found = project_map(repo.write(CROWD).project(), MapRequest(folder, paths=("lib/deep/tax.py",)))
    places = lay_out(found.areas, found.links).places
    columns = {}
    for area in found.areas:
        columns.setdefault(places[area.name].left, []).append(area)
    *further, direct, (changed,) = (columns[left] for left in sorted(columns))
    assert (changed.name, changed.changed) == ("lib/deep/tax.py", 1)
    assert sorted(area.files for area in direct) == [1] * 10 + [30]
    assert sum(area.files for column in further for area in column) == 40


@pytest.mark.parametrize(
    "asked", [MapRequest(), MapRequest("lib"), MapRequest(paths=("lib/deep/tax.py",))]
)
def test_every_folded_box_can_be_opened_down_to_its_files(repo, asked):
    project = repo.write(CROWD).project()
    for _ in range(10):
        names = [area.name for area in project_map(project, asked).areas]
        if folded := [name for name in names if name not in CROWD]:
            asked = structs.replace(asked, unfolded=(*asked.unfolded, *folded))
    assert asked.unfolded and names == sorted(CROWD)


def test_the_main_package_is_opened_before_the_samples_beside_it(repo):
    files = {f"src/lib/m{n}.py": "from lib import m0\n" for n in range(24)}
    files |= {f"samples/s{n}.py": "from lib import m0\n" for n in range(8)}
    found = project_map(repo.commit(files).project(), MapRequest())
    sizes = {area.name: area.files for area in found.areas}
    assert (sizes["samples/"], sizes["src/lib/m0.py"], sizes["src/lib/*"]) == (8, 1, 4)
    assert (len(sizes), sum(sizes.values())) == (22, 32)


def test_a_dense_map_keeps_each_area_s_heaviest_link(repo):
    imports = "".join(f"import m{n}\n" for n in range(8)) + "import m0 as again\n"
    found = project_map(
        repo.commit({f"m{n}.py": imports for n in range(8)}).project(), MapRequest()
    )
    main = main_links(found.links, found.areas)
    assert (len(found.links), len(main)) == (56, 8)
    assert {link.target for link in main if link.source != "m0.py"} == {"m0.py"}


def test_a_cycle_is_cut_at_its_lightest_link():
    links = {("a", "b"): 5, ("b", "c"): 5, ("c", "a"): 1}
    assert layers("abc", links) == {"a": 2, "b": 1, "c": 0}


def test_a_page_s_change_is_found_through_commits_and_deletion(shop):
    def cause():
        (only,) = page_changes(shop.project(), ShowConcept("refunds")).causes
        return only

    shop.write({"payments/refunds.py": FILES["payments/refunds.py"].replace("= 30", "= 7")})
    assert "-REFUND_DAYS = 30\n+REFUND_DAYS = 7" in cause().diff
    assert [commit.subject for commit in cause().commits] == ["Shorten the refund window"]
    shop.git("rm", "-qf", "payments/refunds.py")
    assert "deleted file" in cause().diff

    shop.write({"payments/refunds.py": "NEVER_COMMITTED = 1\n"})
    confirm_concepts(shop.project(), ConfirmConcepts(("refunds",)))
    shop.write({"payments/refunds.py": "NEVER_COMMITTED = 2\n"})
    assert (cause().reason, cause().diff) == ("changed", None)
