"""Changes in a workspace: reading each clone's diff, and keeping to each clone's roles."""

import json
import shutil

import pytest

from citepack.core.errors import InputError
from citepack.hook.replies import PASS
from citepack.operations.changes.apply import ApplyRequest, apply
from citepack.operations.changes.guard import GuardRequest, guard
from citepack.operations.changes.proposals import ProposeRequest, propose
from citepack.operations.changes.sandbox import RunRequest, run
from citepack.operations.evidence.impact import ImpactRequest, impact
from citepack.operations.evidence.pack import PackRequest, pack
from citepack.operations.knowledge.check_diff import CheckDiff, check_diff
from citepack.operations.roles import ShowRole, UseRole, show_role, use_role
from tests.agent_shop import event, hook, tool_call
from tests.operations.test_uses_across_clones import LIBRARY, SERVICE
from tests.operations.test_workspace import BILLING, ROLES, above, clone, inside, list_in_settings
from tests.support import need_sandbox

__all__ = ["above"]
NO_REFUND = {"src/refunds.py": "def repay(order, fee):\n    return 0\n"}
RULES = {
    "citepack.toml": f'[sources]\nnever_read = ["private/**"]\n{ROLES}',
    "private/a": "zebra\n",
}


def breaks(folder, **request):
    report = check_diff(folder.project(), CheckDiff(**request))
    return {one.path for one in report.diagnostics if one.severity == "error"}


def test_every_clones_change_is_checked_and_followed(above):
    billing = inside(above, "billing").commit({"tests/test_api.py": "from src.api import post\n"})
    billing.write(NO_REFUND)
    inside(above, "core").write({"src/engine.py": "def ignite(fuel):\n    return fuel\n"})
    report = check_diff(above.project(), CheckDiff())
    reached = impact(above.project(), ImpactRequest(diff="HEAD"))
    assert report.changed == reached.changed == ["billing/src/refunds.py", "core/src/engine.py"]
    assert not report.passed and breaks(above) == {"billing/src/api.py"}
    assert "billing/src/api.py" in [one.path for one in reached.affected]
    patch = billing.git("diff", "--src-prefix=a/billing/", "--dst-prefix=b/billing/") + "\n"
    billing.git("checkout", ".")
    assert (breaks(above), breaks(above, patch=patch)) == (set(), {"billing/src/api.py"})


def test_a_file_that_a_clone_deleted_can_be_named(above):
    billing = inside(above, "billing")
    billing.git("rm", "src/refunds.py")
    billing.commit()
    reached = impact(above.project(), ImpactRequest(("billing/src/refunds.py",)))
    assert reached.deleted == ["billing/src/refunds.py"]
    assert [one.path for one in reached.affected] == ["billing/src/api.py"]


def test_a_clone_that_lacks_the_revision_is_named(above):
    billing = inside(above, "billing")
    billing.git("tag", "v1")
    billing.commit(NO_REFUND)
    assert breaks(above, diff="v1") == {"billing/src/api.py"}
    [note, *_] = check_diff(above.project(), CheckDiff("v1")).notes
    assert note == "core/ wasn't compared: git knows no revision v1."
    with pytest.raises(InputError, match="no revision v2"):
        breaks(above, diff="v2")


def test_a_submodule_is_compared_with_the_commit_that_was_recorded(repo, above):
    inside(above, "billing").commit({"NEWS": "Not this change's.\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", above.root / "billing", "sub")
    repo.commit().commit({"app.txt": "x\n"})
    assert check_diff(repo.project(), CheckDiff("HEAD~1")).changed == ["app.txt"]
    inside(repo, "sub").commit(NO_REFUND)
    assert check_diff(repo.project(), CheckDiff()).changed == ["sub/src/refunds.py"]
    repo.commit()
    assert (breaks(repo), breaks(repo, diff="HEAD~1..HEAD")) == (set(), {"sub/src/api.py"})


@pytest.fixture(params=["plain", "git", "ignoring"])
def ruled(request, above):
    """The folder above a clone that has roles."""
    inside(above, "billing").commit(RULES)
    if request.param != "plain":
        above.init().git("commit", "--allow-empty", "-m", "Begin")
    if request.param == "ignoring":
        above.write({".git/info/exclude": "billing/\n"})
    return above


def creating(folder, path, **options):
    text = json.dumps({"edits": [{"op": "create", "path": path, "content": "x = 1\n"}]})
    return propose(folder.project(**options), ProposeRequest(text))


def test_a_proposal_from_above_does_not_pass_a_clones_roles(ruled):
    assert creating(ruled, "billing/src/new.py", role="api").status == "blocked"
    assert creating(ruled, "notes.py", role="api").status == "ready"


def test_a_listed_clones_path_makes_no_folder_in_the_project(above):
    list_in_settings(above.root / "billing", above.root / "core")
    core = inside(above, "core")
    apply(core.project(), ApplyRequest(creating(core, "billing/src/new.py").id, "flag"))
    assert (above.root / "billing/src/new.py").exists() and not (core.root / "billing").exists()


def test_the_guard_judges_each_clone_by_its_own_committed_roles(ruled):
    billing = inside(ruled, "billing").write({"src/api.py": "", **NO_REFUND})

    def violations():
        return [one.path for one in guard(ruled.project(role="api"), GuardRequest()).violations]

    assert violations() == ["billing/src/refunds.py"]
    inside(ruled, "core").write({"citepack.toml": ROLES}).commit()
    (billing.root / "citepack.toml").unlink()
    assert violations() == ["billing/citepack.toml", "billing/src/refunds.py"]


def test_the_hook_keeps_to_a_clones_rules(ruled):
    assert denied(ruled, "Write", file_path="billing/src/refunds.py")
    assert not denied(ruled, "Write", file_path="billing/src/api.py")
    assert not denied(ruled, "Write", file_path="core/src/engine.py")
    for command in ("echo > billing/src/refunds.py", "rm -rf billing", "grep -r zebra ."):
        assert denied(ruled, "Bash", command=command), command
    ruled.write({"citepack.toml": '[sources]\nnever_read = ["billing/src/refunds.py"]\n'})
    assert denied(ruled, "Read", file_path="billing/src/refunds.py")


def test_a_stop_reports_what_a_turn_changed_in_a_clone(ruled):
    billing = inside(ruled, "billing")
    assert "billing/src/refunds.py is read-only" in after_a_turn(
        ruled, lambda: billing.commit(NO_REFUND)
    )
    assert after_a_turn(ruled, lambda: billing.write({"src/api.py": ""})) == repr(PASS)
    assert "is gone" in after_a_turn(ruled, lambda: shutil.rmtree(billing.root))


OUTER = """[sources]
never_read = ["billing/private/**"]
[roles.api]
write = ["billing/**"]
read = ["billing/src/refunds.py"]
"""


@pytest.fixture(params=["plain", "untracked", "submodules"])
def outer(request, above):
    """A folder with roles, whose clones have no settings."""
    inside(above, "billing").commit({".gitignore": "*.log\n", "private/a": "zebra\n"})
    inside(above, "core").commit({".gitignore": "*.log\n"})
    above.write({"citepack.toml": OUTER})
    if request.param != "plain":
        above.init().git("add", "citepack.toml")
        for name in ("billing", "core") if request.param == "submodules" else ():
            above.git("submodule", "add", f"./{name}", name)
        above.git("commit", "-m", "Begin")
    return above


def denied(folder, tool, **given):
    return hook(tool_call(folder, tool, **given), role="api") != PASS


def after_a_turn(folder, action):
    hook(event(folder, "UserPromptSubmit", prompt="Go on"), role="api")
    action()
    return repr(hook(event(folder, "Stop"), role="api"))


def guarded(folder):
    return guard(folder.project(role="api"), GuardRequest())


def test_the_roles_above_judge_each_file_of_a_clone_without_settings(outer):
    billing, core = inside(outer, "billing"), inside(outer, "core")
    assert after_a_turn(outer, lambda: billing.write({"src/new.py": ""})) == repr(PASS)
    # A repository that git doesn't know yet, where the role may write nothing, is itself a change.
    new = (
        {"core"} if (outer.root / ".git").exists() and not outer.git("ls-files", "core") else set()
    )
    assert {one.path for one in guarded(outer).violations} == new
    said = after_a_turn(outer, lambda: (core.write({"NEWS": ""}), billing.write(NO_REFUND)))
    assert "core/NEWS is read-only" in said and "billing/src/refunds.py is read-only" in said
    assert "billing/src/api.py:1: `refund` was" in said
    assert {one.path for one in guarded(outer).violations} == {
        "billing/src/refunds.py",
        "core/NEWS",
        *new,
    }
    for command in ("rm -r core/src", "cd billing && git checkout ."):
        assert denied(outer, "Bash", command=command), command
    assert not denied(outer, "Bash", command="echo > core/build.log")


def test_a_clones_own_settings_do_not_lift_the_roles_above(outer):
    assert denied(outer, "Write", file_path="billing/citepack.toml")
    assert denied(outer, "Bash", command="touch billing/citepack.toml")
    findings = creating(outer, "billing/citepack.toml", role="api").diagnostics
    assert "approval_required" in [one.code for one in findings]
    billing = inside(outer, "billing")
    assert "billing/citepack.toml changes only" in after_a_turn(
        outer, lambda: billing.commit({"citepack.toml": ""})
    )
    core = inside(outer, "core").commit({"citepack.toml": ""})
    assert denied(outer, "Write", file_path="billing/src/refunds.py")
    assert not denied(outer, "Write", file_path="billing/src/api.py")
    for command in ("cd billing && echo > src/refunds.py", "rm -rf core"):
        assert denied(outer, "Bash", command=command), command
    assert creating(outer, "core/new.py", role="api").status == "blocked"
    assert creating(outer, "billing/new.py", role="api").status == "ready"
    project, paths = outer.project(role="api"), ("billing/src/api.py", "billing/src/refunds.py")
    assert [one.access for one in show_role(project, ShowRole(paths)).paths] == ["write", "read"]
    files = pack(project, PackRequest("post a refund of an order")).files
    assert [one.access for path in paths for one in files if one.path == path] == ["write", "read"]
    assert "core/NEWS is read-only" in after_a_turn(outer, lambda: core.write({"NEWS": ""}))
    assert "core/NEWS" in [one.path for one in guarded(outer).violations]


def test_a_stop_inside_a_clone_is_still_judged_from_above(outer, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(outer.root))
    billing = inside(outer, "billing").commit({"citepack.toml": ""})
    said = after_a_turn(billing, lambda: billing.write(NO_REFUND))
    assert "billing/src/refunds.py is read-only" in said


def test_an_agents_own_git_init_lifts_no_rule(repo, monkeypatch):
    files = {f"billing/{path}": text for path, text in BILLING.items()}
    repo.commit({"citepack.toml": OUTER, "billing/citepack.toml": "", **files})
    billing = inside(repo, "billing").write({"private/a": "zebra\n"}).init()
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.root))
    assert denied(billing, "Write", file_path="src/refunds.py")
    assert denied(billing, "Read", file_path="private/a")
    assert denied(billing, "Bash", command="grep -r zebra .")
    assert not denied(billing, "Write", file_path="src/api.py")


def test_the_guard_finds_ignored_clones_and_names_those_elsewhere(repo, above):
    repo.commit({".gitignore": "repos/\n"})
    clone(repo, "repos/shop", BILLING | RULES).write(NO_REFUND)
    clone(repo, "repos/a/b", BILLING | RULES).write(NO_REFUND)
    list_in_settings(repo.root / "repos/a/b", above.root / "core")
    report = guarded(repo)
    paths = [one.path for one in report.violations]
    assert paths == ["repos/a/b/src/refunds.py", "repos/shop/src/refunds.py"]
    [note] = report.diagnostics
    assert f"{above.root / 'core'} wasn't judged" in note.message


@pytest.mark.parametrize("listed", ["billing", "."])
@pytest.mark.parametrize("command", ["cd ../billing && make", "ruff format ../billing/src", "make"])
def test_a_stop_judges_a_listed_clone_that_the_turn_named(above, listed, command):
    billing, core = inside(above, "billing").commit(RULES), inside(above, "core")
    use_role(billing.project(), UseRole("api"))
    list_in_settings(above.root / listed)
    hook(event(core, "UserPromptSubmit", prompt="Go on"))
    assert hook(tool_call(core, "Bash", command=command)) == PASS
    billing.write(NO_REFUND)
    said = repr(hook(event(core, "Stop")))
    assert ("src/refunds.py is read-only for the role api" in said) == ("billing" in command)


def test_a_stop_inside_a_listed_clone_judges_the_project_that_was_left(above, monkeypatch):
    billing, core = inside(above, "billing").commit(RULES), inside(above, "core")
    core.commit({"citepack.toml": ""})
    list_in_settings(core.root)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(billing.root))
    hook(event(billing, "UserPromptSubmit", prompt="Go on"))
    billing.write(NO_REFUND)
    assert "1 file changed during this turn" in repr(hook(event(core, "Stop")))


def test_a_folder_of_clones_says_where_its_roles_are(above):
    inside(above, "billing").commit(RULES)
    shown = above.cli("role", "show").out
    assert "billing has its own roles: api" in shown and "may be written" not in shown
    assert "citepack -C billing role use api" in above.cli("role", "use", "api").err
    with pytest.raises(InputError, match="the role typo"):
        show_role(above.project(role="api,typo"), ShowRole())


def test_the_guard_does_not_pass_over_a_clone_whose_git_is_broken(above):
    (above.root / "core/.git/HEAD").unlink()
    assert [(one.path, one.code) for one in guard(above.project(), GuardRequest()).violations] == [
        ("core/", "broken_clone")
    ]


def test_a_stop_reports_what_a_turn_broke_in_another_clone(above):
    library = clone(above, "library", LIBRARY)
    clone(above, "service", SERVICE)
    emptied = {"src/acme_money/cents.py": "", "src/acme_money/__init__.py": ""}
    hook(event(above, "UserPromptSubmit", prompt="Go on"))
    library.write(emptied)
    assert "service/shop/pay.py:1" in repr(hook(event(above, "Stop")))


@pytest.mark.slow
def test_the_sandbox_keeps_to_a_clones_rules(above):
    need_sandbox()
    inside(above, "billing").commit(RULES)
    clone(above, "old", {"citepack.toml": "[sources\n"})
    script = (
        "test -e old/citepack.toml && exit 9;"
        "echo > billing/src/refunds.py && exit 10; grep zebra billing/private/a && exit 11;"
        "mv billing moved && exit 12; echo > billing/src/api.py && echo > core/src/engine.py"
    )
    report = run(above.project(role="api"), RunRequest(("sh", "-c", script)))
    assert (report.exit_status, report.guard.violations) == (0, [])
