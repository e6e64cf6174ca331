"""Drafts that are written inside `citepack run`, with real bubblewrap."""

import shlex

import pytest

from citepack import InputError, Workspace
from citepack.changes.sandbox import find_bubblewrap
from citepack.operations.changes.sandbox import RunRequest, run
from tests.knowledge.pages import ROUTE
from tests.support import CITEPACK, missing_part

CLI = shlex.join(CITEPACK)


@pytest.mark.slow
def test_they_arrive_unreviewed_on_todays_lines_or_are_quoted_in_a_warning(shop):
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
    (draft,) = project.drafts.list().drafts
    assert report.drafts == [draft] and draft.id in (shop.root / "said.txt").read_text()
    assert (draft.freshness, draft.sources[0].start_line) == ("fresh", 8)
    dropped = [found.message for found in report.diagnostics if found.code == "bad_outbox"]
    assert len(dropped) == 2 and any('"It only sums." was dropped' in text for text in dropped)
    assert project.facts.list().facts == []
