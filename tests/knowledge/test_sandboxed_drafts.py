"""Drafts that are written inside `citepack run`, with real bubblewrap."""

import shlex

import pytest

from citepack import InputError, Workspace
from citepack.changes.sandbox import find_bubblewrap
from citepack.core.errors import LimitError, RefusedError
from citepack.operations.changes.sandbox import RunRequest, run
from citepack.operations.outbox_files import MAX_OUTBOX_BYTES, read_outbox, write_outbox
from tests.knowledge.pages import ROUTE
from tests.support import CITEPACK, missing_part

CLI = shlex.join(CITEPACK)


@pytest.mark.slow
def test_they_arrive_unreviewed_on_todays_lines_and_stale_if_those_changed(shop):
    try:
        find_bubblewrap()
    except InputError as error:
        missing_part(error.message)
    script = f"""
        {CLI} draft add 'The first willing provider wins.' --source {ROUTE} > said.txt || exit 10
        {CLI} draft add 'It only sums.' --source cart.py:1-2 || exit 11
        {CLI} draft accept $(grep -o 'draft_[0-9a-f]*' said.txt) && exit 12
        sed -i '1i # Routing.' pay/router.py && sed -i s/sum/max/ cart.py
        cd /run/citepack/project_*/outbox-drafts
        sed -i s/pending/accepted/ * && echo junk > draft_000000000000
    """
    report = run(shop.project(), RunRequest(("sh", "-c", script)))
    assert report.exit_status == 0
    project = Workspace(shop.root)
    drafts = project.drafts.list().drafts
    moved, changed = sorted(drafts, key=lambda draft: draft.freshness)
    assert sorted(report.drafts, key=repr) == sorted(drafts, key=repr)
    assert moved.id in (shop.root / "said.txt").read_text()
    assert (moved.freshness, moved.sources[0].start_line) == ("fresh", 8)
    assert (changed.text, changed.freshness) == ("It only sums.", "stale")
    assert [found.code for found in report.diagnostics].count("bad_outbox") == 1
    assert project.facts.list().facts == []
    with pytest.raises(RefusedError, match=r"cites cart\.py"):
        project.drafts.accept(changed.id)


def test_an_outbox_refuses_what_would_not_be_taken_from_it(tmp_path):
    with pytest.raises(LimitError, match="too large"):
        write_outbox(tmp_path / "out", "large", bytes(MAX_OUTBOX_BYTES + 1))
    for number in range(200):
        write_outbox(tmp_path / "out", str(number), b"{}")
    with pytest.raises(LimitError, match="Only 200"):
        write_outbox(tmp_path / "out", "one more", b"{}")
    names, problems = read_outbox(tmp_path / "out", "drafts")
    assert (len(names), problems) == (200, [])
