"""What only the command line does: asking, exit statuses, `init` and `test`."""

import json
import os
import subprocess

import pytest

from citepack.changes.records import APPROVALS
from citepack.core.errors import InputError, RefusedError
from citepack.operations.changes.approvals import ApproveRequest, approve
from citepack.operations.changes.role_tests import RunTests, run_tests
from citepack.operations.knowledge.events import ListEvents, list_events
from citepack.operations.roles import current_boundary
from citepack.operations.setup.init import (
    SuggestSettings,
    WriteSettings,
    suggest_settings,
    write_settings,
)
from tests.changes.kit import create, proposed, replace, violations
from tests.support import CITEPACK

CODEOWNERS = """\
# Everything else
*                      @acme/platform
/contracts/            @acme/platform lead@example.com
services/pay/          @acme/pay
/services/pay/keys/    sec@example.com  # needs care
docs/*                 @writer
/My\\ Notes/            @writer
/generated/
"""


def on_terminal(repo, *arguments, typed):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    done = subprocess.run(
        [*CITEPACK, *arguments],
        cwd=repo.root,
        stdin=theirs,
        capture_output=True,
        text=True,
        timeout=120,
    )
    os.close(ours)
    os.close(theirs)
    return done


@pytest.mark.slow
def test_apply_asks_and_never_assumes(repo):
    view = proposed(repo, create("a", "\x1b[2Jhi\n"))
    assert view.id in repo.cli("apply", "--yes").err
    assert repo.cli("apply", view.id, "--json").json["error"] == "confirmation_required"
    declined = on_terminal(repo, "apply", view.id, typed="n\n")
    assert (declined.returncode, (repo.root / "a").exists()) == (1, False)
    assert "+\\x1b[2Jhi" in declined.stderr
    assert on_terminal(repo, "apply", view.id, typed="y\n").returncode == 0
    assert APPROVALS.all(repo.project().records)[0].channel == "terminal"
    assert repo.cli("apply", view.id, "--yes").status == 3


@pytest.mark.slow
def test_a_blocked_proposal_says_how_to_waive_and_that_asks(repo):
    id = proposed(repo, create("a.py", "def (")).id
    words = repo.cli("review").out.rpartition(": citepack ")[2].split()
    asked = on_terminal(repo, *words, typed="y\n")
    assert (asked.returncode, "[syntax_error]" in asked.stderr) == (0, True)
    assert "[syntax_waived]" in repo.cli("apply", id, "--yes").out


@pytest.mark.slow
def test_review_lets_a_person_pick_files(repo):
    proposed(repo, create("bad.py", "def ("), create("good.txt"))
    picked = on_terminal(repo, "review", "--pick", "--json", typed="n\ny\n")
    view = json.loads(picked.stdout)
    assert (view["status"], [file["path"] for file in view["files"]]) == ("ready", ["good.txt"])


@pytest.mark.slow
def test_a_handoff_is_exported_and_imported_as_a_file(team, tmp_path):
    id = proposed(team, replace("api/orders.txt", "id", "key"), role="shop").handoffs[0].id
    assert team.cli("handoff", "export", id, tmp_path / "h.json").status == 0
    assert team.cli("handoff", "export", id, tmp_path / "h.json").status == 2
    (team.root / ".git/citepack/records.sqlite").unlink()
    assert team.cli("handoff", "import", tmp_path / "h.json", "--json").json["id"] == id


@pytest.mark.slow
def test_the_repositorys_commands_run_only_once_that_text_is_approved(repo):
    settings = '[roles.a]\ntest = ["echo ran > ran", "exit {}"]\n'
    project = repo.write({"citepack.toml": settings.format(3)}).project(role="a")
    with pytest.raises(RefusedError) as caught:
        run_tests(project, RunTests())
    assert not (repo.root / "ran").exists()
    approve(project, ApproveRequest(caught.value.metadata["id"], "flag"))
    report = run_tests(project, RunTests())
    assert (report.passed, [result.exit_status for result in report.results]) == (False, [0, 3])
    (event,) = list_events(project, ListEvents()).events
    assert (event.kind, event.role, event.details["passed"]) == ("test", "a", False)
    repo.write({"citepack.toml": settings.format(0)})
    assert repo.cli("test", "--role", "a").status == 1
    assert on_terminal(repo, "test", "--role", "a", typed="y\n").returncode == 0


def test_init_suggests_roles_from_owners_and_layout(repo):
    repo.commit(
        {
            ".github/CODEOWNERS": CODEOWNERS,
            "CODEOWNERS": "* @ignored",
            "package-lock.json": "{}",
            "services/pay/package.json": '{"scripts": {"test": "jest"}}',
            "services/web.app/go.mod": "module web\n",
            "tests/fixtures/x/package.json": "{}",
        }
    )
    found = suggest_settings(repo.project(), SuggestSettings())
    assert not (repo.root / "citepack.toml").exists()
    write_settings(repo.project(), WriteSettings(found.text, "flag"))
    boundaries = [current_boundary(repo.project(role=name)) for name in found.roles]
    for path, writers in {
        "services/pay/a.js": ["pay"],
        "services/web.app/a.go": ["web.app"],
        "contracts/a.yaml": ["acme-platform"],
        "docs/a.md": ["writer"],
        "My Notes/a.md": ["writer"],
        "docs/deep/a.md": ["platform"],
        "README.md": ["platform"],
        "package-lock.json": found.roles,
    }.items():
        assert [b.name for b in boundaries if b.access(path) == "write"] == writers, path
    pay = boundaries[0]
    assert pay.decide("services/pay/keys/a.js").needs_approval
    assert (pay.role.approvers, pay.role.test) == (
        ("sec@example.com",),
        ("cd services/pay && npm test",),
    )
    assert violations(repo, "pay") == {}
    with pytest.raises(InputError, match="already"):
        write_settings(repo.project(), WriteSettings(found.text, "flag"))


@pytest.mark.slow
def test_init_writes_only_when_told_to(repo):
    assert "[sources]" in repo.cli("init").out
    assert not (repo.root / "citepack.toml").exists()
    assert repo.cli("init", "--yes", "--json").json["written"]
    assert current_boundary(repo.project()).access("anything") == "write"
