from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from citepack.core.errors import InputError, LimitError, RefusedError
from citepack.operations.changes.apply import ApplyRequest, apply
from citepack.workshop.operations import compare
from citepack.workshop.operations.common_types import EmptyRequest
from citepack.workshop.operations.compare import ComparisonId, SideRequest, StartComparison
from citepack.workshop.pixels import difference
from tests.assistant.shop import write_settings
from tests.support import Folder
from tests.workshop.site import RAISE_FEE, raising_fee

PAIR = StartComparison(RAISE_FEE, "Make delivery cost 9 in index.html")


def test_what_is_not_copied_is_listed(shop, project):
    unwanted = [".env", "node_modules/a/index.js", "dist/app.js", "logs/today.log"]
    shop.commit({".gitignore": "logs/\nnode_modules/\n", "shop/build/rules.py": "RULES = 1\n"})
    shop.write({**dict.fromkeys(unwanted, "x"), "huge.txt": "x" * (2**21 + 1), "run.sh": "true"})
    (shop.root / "run.sh").chmod(0o755)
    (shop.root / "link").symlink_to("index.html")
    view = compare.start_comparison(project, PAIR)
    assert {one.path: one.reason for one in view.not_copied} == {
        ".env": "credential file",
        "dist/": "build output",
        "huge.txt": "over the limit of 2,048 KiB",
        "link": "symbolic link",
        "logs/": "ignored by git",
        "node_modules/": "dependencies",
    }
    for side in view.sides:
        copy = Path(side.path)
        assert not any((copy / path).exists() for path in [*unwanted, "link", "huge.txt"])
        assert (copy / "shop/build/rules.py").exists() and (copy / "run.sh").stat().st_mode & 0o100
        assert (side.status, side.changes) == ("not_started", [])


def test_limits(project):
    write_settings("[workshop]\ncopy_files = 3\n")
    with pytest.raises(LimitError, match="up to 3 files"):
        compare.start_comparison(project, PAIR)
    write_settings("")
    first, *_ = [compare.start_comparison(project, PAIR) for _ in range(3)]
    with pytest.raises(LimitError, match=r"Too many comparisons.*up to 3"):
        compare.start_comparison(project, PAIR)
    with pytest.raises(RefusedError):
        compare.remove_comparison(project, compare.RemoveComparison(first.id))
    compare.remove_comparison(project, compare.RemoveComparison(first.id, "flag"))
    assert not Path(first.sides[0].path).exists()
    assert len(compare.list_comparisons(project, EmptyRequest()).comparisons) == 2


@pytest.mark.slow
def test_each_side_is_its_own_and_one_becomes_a_proposal(shop, project, model):
    model.play(raising_fee(7), raising_fee(9))
    view = shop.cli("compare", "start", PAIR.a, PAIR.b, "--json").json
    id, (a, b) = view["id"], view["sides"]
    assert (a["status"], a["changes"], a["check"]) == ("finished", [], None)
    with pytest.raises(InputError, match="No file has changed"):
        compare.take_side(project, SideRequest(id, "b"))

    copy = Folder(b["path"])
    apply(copy.project(), ApplyRequest(b["proposal"], "terminal"))
    copy.write({".env": "A=1"})
    copy.write({"notes.txt": "메모\r\n".encode("cp949"), "logo.png": b"\x89PNG\0\0\1"})
    (copy.root / "notes.txt").chmod(0o755)
    (copy.root / "frozen.html").unlink()
    a, b = compare.show_comparison(project, ComparisonId(id)).sides
    changed = ["frozen.html", "index.html", "logo.png", "notes.txt"]
    assert (a.changes, [one.path for one in b.changes]) == ([], changed)
    assert "index.html" in shop.cli("compare", "show", id).out

    taken = compare.take_side(project, SideRequest(id, "b"))
    assert [(one.path, one.reason) for one in taken.left_out] == [(".env", "credential file")]
    assert (taken.proposal.status, shop.git("status", "--short")) == ("ready", "")
    apply(project, ApplyRequest(taken.proposal.id, "terminal"))
    for path in changed[1:]:
        assert (shop.root / path).read_bytes() == (copy.root / path).read_bytes()
    assert (shop.root / "notes.txt").stat().st_mode & 0o100
    assert not (shop.root / "frozen.html").exists()


def test_taking_a_side_never_overwrites_later_work(shop, project):
    view = compare.start_comparison(project, PAIR)
    Folder(view.sides[0].path).write({"shop/fees.py": "FEE = 7\n"})
    shop.write({"shop/fees.py": "FEE = 6\n"})
    proposal = compare.take_side(project, SideRequest(view.id, "a")).proposal
    assert (proposal.status, proposal.diagnostics[0].code) == ("blocked", "stale_base")


def test_a_change_of_mode_alone_is_taken_and_the_projects_own_is_kept(shop, project):
    shop.write(dict.fromkeys(["on.sh", "off.sh", "ours.sh", "both.sh"], "true\n"))
    (shop.root / "off.sh").chmod(0o755)
    view = compare.start_comparison(project, PAIR)
    copy = Folder(view.sides[0].path).write({"ours.sh": "false\n", "both.sh": "false\n"})
    (copy.root / "both.sh").chmod(0o755)
    (copy.root / "on.sh").chmod(0o755)
    (copy.root / "off.sh").chmod(0o644)
    (shop.root / "ours.sh").chmod(0o755)
    changes = compare.show_comparison(project, ComparisonId(view.id)).sides[0].changes
    wanted = {"off.sh": False, "on.sh": True, "ours.sh": None, "both.sh": True}
    assert {one.path: one.executable for one in changes} == wanted
    assert "off.sh  no longer executable" in shop.cli("compare", "show", view.id).out
    proposal = compare.take_side(project, SideRequest(view.id, "a")).proposal
    apply(project, ApplyRequest(proposal.id, "terminal"))
    assert [path for path in wanted if not (shop.root / path).stat().st_mode & 0o100] == ["off.sh"]


def test_one_shade_and_a_missing_row_both_differ():
    def png(height, corner):
        image = Image.new("RGB", (4, height), "white")
        image.putpixel((0, 0), corner)
        image.save(output := BytesIO(), "PNG")
        return output.getvalue()

    found = difference(png(2, (0, 0, 0)), png(3, (0, 0, 1)))
    assert (found.different, found.total) == (5, 12)
    drawn = Image.open(BytesIO(found.png))
    assert [drawn.getpixel((x, 0)) for x in (0, 1)] == [(220, 30, 60), (254, 254, 254)]
