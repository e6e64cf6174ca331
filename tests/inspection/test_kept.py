"""The lots and gate results that are kept, and how they are found again."""

import pytest

from citepack.core.errors import InputError
from citepack.inspection.lots import Upload
from citepack.inspection.models import Watch
from citepack.inspection.operations import gate, lots, sets
from tests.inspection.samples import own_lot, saved_set


def test_a_name_is_never_taken_for_a_path_nor_a_path_for_a_name(project):
    with pytest.raises(InputError, match="can't name a set"):
        saved_set(project, "lot 7/line A")
    assert not [*project.root.glob("lot*")]
    saved_set(project, "lot7.json")
    file = Upload("lot7.json", (project.root / "lot7.json").read_bytes())
    with pytest.raises(InputError, match="can't name a set"):
        sets.import_set(project, sets.ImportSet(file, "lot7.json"))


def test_results_belong_to_their_set_and_go_stale_with_it(repo, project):
    def listed(name):
        found = gate.list_results(project, gate.ListResults(1, name)).results
        return [(result.id, result.freshness) for result in found]

    ids = {}
    for name in ("kept", "qa/kept.json"):
        saved_set(project, name)
        ids[name] = gate.run_gate(project, gate.GateRequest(name, "demo")).id
    sets.remove_cases(project, sets.RemoveCases("kept", ("missed",)))
    assert listed("kept") == [(ids["kept"], "stale")]
    assert listed("qa/kept.json") == [(ids["qa/kept.json"], "fresh")]
    assert "This result is stale" in repo.cli("inspect", "results", ids["kept"]).out
    (project.root / "qa/kept.json").unlink()
    assert listed("qa/kept.json") == [(ids["qa/kept.json"], "unknown")]


def test_cancelled_runs_never_push_out_a_finished_lot(repo, project):
    good, watch = own_lot(project), Watch()
    watch.cancel()
    for _ in range(11):
        lots.inspect_lot(project, lots.InspectLot(across=1, watch=watch))
    rows = repo.cli("inspect", "lots").out.splitlines()
    assert [row.endswith("0 of 1 die, cancelled") for row in rows] == [True] * 9 + [False]
    assert lots.open_lot(project, lots.LotRequest(good.id)).id in rows[-1]
