import pytest

from citepack.core.errors import InputError
from citepack.knowledge.events import EventLinks, FileHashes, record_event
from citepack.operations.knowledge.events import AddEvent, ListEvents, add_event, list_events


def texts(project, **filters):
    return [event.text for event in list_events(project, ListEvents(**filters)).events]


def test_events_are_listed_newest_first_and_filtered(repo):
    project = repo.project()
    add_event(project, AddEvent("Outage", "incident", ("pay/router.py",), "2020-03-01T09:00+09:00"))
    add_event(project, AddEvent("First", paths=("payroll.py",)))
    add_event(project, AddEvent("Second"))
    assert texts(project) == ["Second", "First", "Outage"]
    assert texts(project, kind="incident") == texts(project, path="pay") == ["Outage"]
    assert texts(project, since="2020-03-01T00:00:01Z") == ["Second", "First"]
    assert texts(project, limit=1) == ["Second"]


def test_links_are_kept_and_secrets_are_not(repo):
    project = repo.project()
    key = "AKIA" + "Q7ZP4XK2M9TB6WRD"
    links = EventLinks(task=f"rotate {key}", pack="pack_1", hashes=(FileHashes("a.py", None, "f"),))
    record_event(project.records, "apply", f"Used {key}", links=links, details={"log": key})
    (event,) = list_events(project, ListEvents()).events
    assert (event.links.pack, event.paths) == ("pack_1", ("a.py",))
    assert key.encode() not in project.records.path.read_bytes()


def test_listing_creates_no_database(repo):
    project = repo.project()
    assert texts(project) == []
    assert not project.records.exists()


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        (AddEvent("  "), "empty_text"),
        (AddEvent("x", at="last week"), "bad_time"),
        (AddEvent("All passed", kind="test"), "bad_kind"),
        (AddEvent("x", paths=("../y",)), "outside_project"),
    ],
)
def test_bad_events_are_refused(repo, request_, code):
    with pytest.raises(InputError) as raised:
        add_event(repo.project(), request_)
    assert raised.value.code == code


@pytest.mark.slow
def test_the_commands(repo):
    added = repo.cli("event", "add", "-", "--kind", "decision", "--json", stdin="결제 재시도 중단")
    assert repo.cli("event", "list", "--json").json == {"events": [added.json]}
    assert "decision  결제 재시도 중단" in repo.cli("event", "list").out


def test_an_event_with_an_id_is_recorded_once(repo):
    project = repo.project()
    for _ in range(2):
        record_event(project.records, "apply", "Applied", event_id="event_1")
    assert texts(project) == ["Applied"]
