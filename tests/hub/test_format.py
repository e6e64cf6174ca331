"""What a released citepack published stays readable. Never write `format-1.json` again."""

import json
from pathlib import Path
from urllib.parse import quote

import pytest

from citepack import Workspace
from tests.hub.proxy import Request
from tests.hub.test_reading import BILLING, DUNNING, MONEY

pytestmark = pytest.mark.slow
WRITES = json.loads(Path(__file__).with_name("format-1.json").read_text("utf-8"))
"""The requests that published `BILLING`, a page, a fact and a minified file, less the index."""


def test_the_first_format_answers_and_is_published_over(hub):
    index = quote(f"/{hub.prefix}-repo-acme+billing")
    for method, path, body in WRITES:
        status, answer = Request(method, index + path, {}, body.encode(), hub.url).forward()
        assert status < 300 and not answer.get("errors")
    pack = hub.outsider.pack("Chasing debts with send_overdue_reminder", hub=True)
    assert (pack.evidence[0].path, pack.evidence[0].symbol) == (DUNNING, "send_overdue_reminder")
    assert [note.freshness for note in (*pack.facts, *pack.concepts)] == ["fresh", "fresh"]
    assert hub.outsider.show(pack.evidence[0].chunk_id, hub=True).path == DUNNING
    assert (
        Workspace(hub.repository("acme/money", MONEY).root).refs("round_cents", hub=True).total == 4
    )
    [minified] = hub.outsider.refs("app_wide_hook", hub=True).unexamined
    assert minified.path == "acme/billing/app.min.js"
    Workspace(hub.repository("acme/billing", BILLING).root).hub.publish(force=True)
    assert (hub.paths(), hub.documents("note")) == (sorted(BILLING), [])
