"""A handoff carries a hidden value to its owner, and never shows it."""

import json

import pytest
from msgspec import structs

from citepack import Workspace
from citepack.changes.records import HANDOFFS
from citepack.core.errors import RefusedError
from citepack.operations.setup.gc import GcRequest, collect_garbage
from tests.changes.kit import create, move, proposed, replace

PASSWORD = "plum4821tree"
LINE = f'password = "{PASSWORD}"\n'
MANIFEST = "kind: Secret\napiVersion: v1\nstringData:\n" + "".join(
    f"  {name}: {name}-{PASSWORD}\n" for name in ("one", "two")
)


def hand_off(team, *edits):
    view = proposed(team, *edits, role="shop")
    assert PASSWORD not in repr(view)
    (notice,) = view.handoffs
    return notice.id


def take(lead, id):
    view = lead.handoffs.accept(id)
    outputs = [view, lead.changes.apply(view.id, yes=True), lead.handoffs.show(id)]
    assert PASSWORD not in repr([*outputs, lead.handoffs.list(with_answered=True)])


@pytest.fixture
def lead(team):
    return Workspace(team.root, role="lead")


def test_the_owner_writes_the_real_value_even_after_gc(team, lead):
    id = hand_off(team, create("api/a.py", LINE), move("api/orders.txt", "api/sales.txt"))
    assert collect_garbage(team.project(), GcRequest(0)).removed["proposals"] == 1
    take(lead, id)
    assert (team.root / "api/a.py").read_text() == LINE
    assert sorted(path.name for path in (team.root / "api").iterdir()) == ["a.py", "sales.txt"]


def test_it_is_accepted_in_another_work_tree_whose_file_has_moved_on(team, tmp_path):
    rest = "a = 1\nb = 2\nc = 3\n"
    team.commit({"api/a.py": f'{rest}password = "old-{PASSWORD}"\n'})
    id = hand_off(team, replace("api/a.py", f"old-{PASSWORD}", PASSWORD))
    team.git("worktree", "add", "--quiet", "--detach", tmp_path / "other")
    file = tmp_path / "other/api/a.py"
    file.write_text(f"import os\n{file.read_text()}")
    take(Workspace(tmp_path / "other", role="lead"), id)
    assert file.read_text() == f"import os\n{rest}{LINE}"


def test_edits_that_differ_only_in_the_hidden_value_are_two_handoffs(team, lead):
    lines = (LINE.replace("plum", "pear"), LINE, LINE)
    first, second, again = (hand_off(team, create("api/a.py", line)) for line in lines)
    assert first != second == again
    take(lead, second)
    assert (team.root / "api/a.py").read_text() == LINE


def test_it_is_not_exported(team, lead):
    with pytest.raises(RefusedError, match="adds a line with a secret"):
        lead.handoffs.export_text(hand_off(team, create("api/a.py", LINE)))


def test_an_imported_file_cannot_name_saved_versions(team, lead):
    hidden = lead.handoffs.show(hand_off(team, create("api/a.py", LINE)))
    file = json.loads(lead.handoffs.export_text(hand_off(team, create("api/b.txt"))))
    saved = [structs.asdict(one) for one in hidden.saved_files]
    file["handoff"] |= {"id": "handoff_0123456789ab", "saved_files": saved}
    view = lead.handoffs.accept(lead.handoffs.import_text(json.dumps(file)).id)
    assert [one.path for one in view.files] == ["api/b.txt"]


def store_unredacted(team, lead, edit):
    """As a release did that didn't know these values for secrets."""
    id, records = hand_off(team, edit), team.project().records
    stored = HANDOFFS.get(records, id)
    diff = stored.diff.replace("two: <redacted>", f"two: two-{PASSWORD}")
    diff = diff.replace('"<redacted>"', f'"{PASSWORD}"')
    assert PASSWORD in diff
    with records.write() as connection:
        HANDOFFS.save(connection, structs.replace(stored, diff=diff, saved_files=[]))
    assert lead.handoffs.show(id).diff == lead.handoffs.list().handoffs[0].diff == stored.diff
    return id


def test_an_older_handoff_hides_the_value_that_it_adds_and_still_writes_it(team, lead):
    id = store_unredacted(team, lead, create("api/a.py", LINE))
    with pytest.raises(RefusedError, match="adds a line with a secret"):
        lead.handoffs.export_text(id)
    take(lead, id)
    assert (team.root / "api/a.py").read_text() == LINE


def test_an_older_handoff_hides_a_value_that_only_the_whole_file_marks(team, lead):
    team.commit({"api/a.yaml": f"{MANIFEST}metadata:\n  name: a\n  namespace: b\n"})
    id = store_unredacted(team, lead, replace("api/a.yaml", "namespace: b", "namespace: c"))
    assert PASSWORD not in lead.handoffs.export_text(id)
    assert PASSWORD not in repr(lead.handoffs.reject(id))
