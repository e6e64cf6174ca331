import json
import os
import zipfile
from io import BytesIO

import pytest
from msgspec import structs

from citepack.assistant.control import ApprovalDecision, Control
from citepack.core.errors import InputError, LimitError
from citepack.core.identity import now
from citepack.operations.assistant.ask import AskRequest, ask
from citepack.operations.changes.apply import ApplyRequest, apply
from citepack.workshop.archive import verify_archive, write_archive
from citepack.workshop.conditions import CHECKS
from citepack.workshop.operations.browser import OpenBrowser, open_browser
from citepack.workshop.operations.checks import CheckRequest, check_conditions
from citepack.workshop.operations.impact_and_failures import (
    FindFailures,
    TaskImpact,
    find_failures,
    task_impact,
)
from citepack.workshop.operations.reports import ReportRequest, create_report
from citepack.workshop.recipes import AnalyseBlock, ReviewBlock, VerifyBlock
from citepack.workshop.records import save
from tests.assistant.stand_in import Calls
from tests.workshop.kit import started, step
from tests.workshop.site import RAISE_FEE, raising_fee, shows


def members_of(data):
    with zipfile.ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(output := BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return output.getvalue()


@pytest.mark.slow
def test_a_report_ties_each_check_to_its_tree(shop, project, url, model, tmp_path):
    model.play(raising_fee())
    asked = ask(project, AskRequest(f"{RAISE_FEE} <script>alert(1)</script> for Zq8-late-secret"))

    def check():
        open_browser(project, OpenBrowser(url))
        return check_conditions(project, CheckRequest((shows("#fee", "costs 7"),), wait=0))

    before = check()
    apply(project, ApplyRequest(asked.proposal.id, "terminal"))
    after = check()
    shop.write({".env": "API_TOKEN=Zq8-late-secret\n"})

    path = tmp_path / "evidence.zip"
    made = shop.cli("report", "create", asked.task_id, "-o", path, "--captures", "--json")
    members = members_of(path.read_bytes())
    report = json.loads(members["report.json"])
    (task,) = report["tasks"]
    assert (task["status"], task["checks"]) == ("finished", [after.id])
    assert [(one["path"], one["how"]) for one in task["changed"]] == [("index.html", "applied")]
    assert [one["channel"] for one in task["approvals"]] == ["terminal"]
    seen = [(one["passed"], one["tree"]["sha256"]) for one in report["checks"]]
    assert seen == [(True, after.tree.sha256), (False, before.tree.sha256)]
    assert before.tree != after.tree
    assert report["checks"][0]["results"][0]["screenshot"] in members
    assert b"<script>" not in members["report.html"]
    assert not any(b"Zq8-late" in data for data in members.values())
    assert shop.cli("report", "verify", path, "--fingerprint", made.json["fingerprint"]).status == 0
    assert shop.cli("report", "create", asked.task_id, "-o", path).status == 2

    path.write_bytes(zipped({**members, "report.json": b"{}"}))
    outcome = shop.cli("report", "verify", path)
    assert (outcome.status, outcome.out.split("\n")[0]) == (1, "changed: report.json")


@pytest.mark.slow
def test_a_recipes_own_check_is_pictured_and_its_rejection_is_told(shop, project, url, model):
    model.play("The fee is 5.")
    fee = (shows("#fee", "costs 5"),)
    run = step(
        project, started(project, AnalyseBlock(RAISE_FEE), VerifyBlock(fee, url), ReviewBlock())
    )
    run = step(project, run)
    (own,) = CHECKS.all(project.records)
    for number in range(6):
        save(project.records, CHECKS, structs.replace(own, id=f"check_{number}", created_at=now()))
    assert shop.cli("recipe", "reject", run.id, "Too dear").status == 0
    assert shop.cli("recipe", "step", run.id, "--yes").status == 2
    made = create_report(project, ReportRequest((run.attempts[0].task,), with_captures=True))
    members = members_of(made.data)
    assert f"captures/{own.id}.png" in members
    assert b"A person rejected it: Too dear" in members["report.html"]


def test_a_fingerprint_is_found_in_what_was_copied_with_it():
    data, digest = write_archive({"a": b"1"})
    for pasted in (
        f"Fingerprint: {digest}.",
        f"sha256:{digest.upper()}",
        f"{digest[:40]}\n{digest[40:]}",
    ):
        assert verify_archive(data, pasted).intact
    for wrong in ("", digest[:-1], f"{digest}0", "0" * 64):
        found = verify_archive(data, wrong)
        assert (found.intact, found.fingerprint_matches, len(found.findings)) == (False, False, 1)


def test_checkpoints_are_capped_and_cuts_are_marked(project, model):
    edits = [{"op": "create", "path": f"notes/{n:02}.txt", "content": "a\n"} for n in range(32)]
    edits[0]["content"] = "a long line\n" * 6_000
    model.play({"answer": "Done.", "edits": edits})
    task = ask(project, AskRequest(RAISE_FEE)).task_id
    assert len(create_report(project, ReportRequest((task,))).members) == 3
    members = members_of(create_report(project, ReportRequest((task,), with_checkpoints=True)).data)
    report = json.loads(members["report.json"])
    assert (len(report["checkpoints"]), report["checkpoints"][0]["after"]["cut"]) == (30, True)
    assert members["checkpoints/01-after.txt"].endswith(b"was cut]\n")
    assert report["omitted"] == ["2 checkpoints, over the limit of 30."]
    assert b"nothing here is verified" in members["report.html"]


def test_limits(project):
    with pytest.raises(LimitError, match="from 1 to 10 tasks"):
        create_report(project, ReportRequest(tuple(map(str, range(11)))))
    with pytest.raises(LimitError, match="limit is 16 MiB"):
        write_archive({"noise.png": os.urandom(2**24)})


def test_every_kind_of_tampering_is_found():
    data, fingerprint = write_archive({"a": b"1", "b": b"2", "c": b"3"})
    members = members_of(data)
    del members["b"]
    faults = verify_archive(zipped({**members, "a": b"0", "d": b"4"})).faults
    assert {one.member: one.problem for one in faults} == {
        "a": "changed",
        "b": "missing",
        "d": "added",
    }
    forged, _ = write_archive({"a": b"0", "b": b"2", "c": b"3"})
    assert verify_archive(forged).intact and not verify_archive(forged, fingerprint).intact
    for not_a_report in (b"text", data[:-30], zipped({"a": b"1"})):
        with pytest.raises(InputError):
            verify_archive(not_a_report)


def test_a_zip_that_would_fill_the_memory_is_refused_unread():
    with pytest.raises(LimitError, match="larger than any"):
        verify_archive(zipped({"manifest.json": b"[]," * 100_000}, zipfile.ZIP_DEFLATED))
    with pytest.raises(InputError, match="compressed in a way"):
        verify_archive(zipped(members_of(write_archive({})[0]), zipfile.ZIP_LZMA))


def test_failed_tools_are_grouped_and_a_tasks_change_has_an_impact(shop, project, model):
    failing = "echo 'NameError: delivery_fee is not defined, try {}'; exit 1"
    edit = {"op": "replace", "path": "shop/fees.py", "old": "5", "new": "7"}
    model.play(
        *(Calls(("run_command", {"command": failing.format(number)})) for number in (1, 2)),
        {"answer": "Done.", "edits": [edit, {"op": "create", "path": "new.py", "content": "\n"}]},
    )
    control = Control(approver=lambda _asked: ApprovalDecision(True, "terminal"))
    task = ask(project, AskRequest("Change delivery_fee in shop/fees.py", control=control)).task_id
    sent = len(model.requests)
    (group,) = find_failures(project, FindFailures()).groups
    assert (group.kind, group.count, group.records[0].split("/")[0]) == ("tool_failure", 2, task)
    assert "try 2" in group.text and "isn't imported" in group.causes[0]
    assert ("shop/fees.py" in [one.path for one in group.sources], len(model.requests)) == (
        True,
        sent,
    )

    found = task_impact(project, TaskImpact(task))
    (test,) = found.affected
    assert (test.path, test.kind, test.via[0].line) == ("tests/test_fees.py", "test", 3)
    assert found.notes[0] == "new.py isn't in the project yet."
    assert "tests/test_fees.py:3" in shop.cli("report", "impact", task).out
