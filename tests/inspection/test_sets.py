import base64
import json
from pathlib import Path

import pytest
from msgspec.structs import replace
from PIL import Image

from citepack.core.errors import InputError, LimitError, RefusedError
from citepack.inspection import sets
from citepack.inspection.lots import Upload
from citepack.inspection.operations.sets import (
    AddCases,
    EditTruth,
    ImportSet,
    ListSets,
    RemoveCases,
    SetRequest,
    add_cases,
    edit_truth,
    import_set,
    list_sets,
    open_set,
    remove_cases,
    show_set,
)
from citepack.inspection.records import Thresholds
from tests.inspection.samples import (
    HERE,
    THERE,
    chunk,
    found,
    header,
    own_lot,
    png,
    real,
    saved_set,
    source,
    with_chunks,
)


def test_a_case_keeps_the_exact_png_truth_and_baseline(project):
    image = with_chunks(png(HERE), chunk(b"tEXt", b"tool\0scanner 4"))
    saved_set(
        project, truth={"a": [real(HERE)]}, baseline={"a": [found(HERE, 0.2)]}, images={"a": image}
    )
    (case,) = open_set(project, SetRequest("kept")).cases
    assert (case.png, list(case.truth[0].box), case.baseline[0].score) == (image, HERE, 0.2)


def test_only_failures_are_saved_and_all_or_none(project):
    own_lot(project)
    with pytest.raises(InputError, match="no mistake on 'right'"):
        add_cases(project, AddCases("kept", ("missed", "right")))
    assert list_sets(project, ListSets()).sets == []


def test_the_first_case_fixes_the_thresholds(project):
    saved_set(project, iou=1, score=0.3)
    truth, baseline = (
        {"b": [], "c": [real(HERE)]},
        {"b": [found(HERE, 0.4)], "c": [found(HERE, 0.4)]},
    )
    view = saved_set(project, truth=truth, baseline=baseline, score=0.8)
    assert view.thresholds == Thresholds(1, 0.3)
    assert [case.id for case in view.cases] == ["missed", "invented", "b"]
    assert "not the lot's" in view.notes[0]


def test_saving_again_changes_nothing_and_another_image_cannot_take_an_id(project):
    first = saved_set(project)
    assert saved_set(project).fingerprint == first.fingerprint
    with pytest.raises(InputError, match="different case named 'missed'"):
        saved_set(project, truth={"missed": [real(THERE)]}, baseline={"missed": []})


def test_edited_truth_needs_a_review(project):
    own_lot(project)
    adding = AddCases("kept", ("right",), truth=source([real(THERE), real(HERE)]))
    with pytest.raises(InputError, match="reviewed"):
        add_cases(project, adding)
    added = add_cases(project, replace(adding, reviewed=True))
    assert (added.cases[0].review.by, added.cases[0].errors.fn) == ("test@example.com", 1)

    editing = EditTruth("kept", "right", source({"objects": []}))
    with pytest.raises(InputError, match="reviewed"):
        edit_truth(project, editing)
    edited = edit_truth(project, replace(editing, reviewed=True))
    assert (edited.cases[0].errors.fp, edited.fingerprint != added.fingerprint) == (1, True)


def test_the_limits_on_cases_and_bytes(project):
    names = [f"die-{number}" for number in range(49)]
    own_lot(project, {name: [real(HERE)] for name in names}, dict.fromkeys(names, ()))
    assert len(add_cases(project, AddCases("full", tuple(names[:48]))).cases) == 48
    with pytest.raises(LimitError, match="49 cases; the limit is 48"):
        add_cases(project, AddCases("full", (names[48],)))
    assert len(remove_cases(project, RemoveCases("full", (names[0],))).cases) == 47

    heavy = with_chunks(png(), chunk(b"juNk", bytes(3 * 2**20 - len(png()) - 12)))
    truth = {name: [real(HERE)] for name in "abcde"}
    own_lot(project, truth, dict.fromkeys(truth, ()), {**dict.fromkeys("abcd", heavy), "e": png()})
    assert add_cases(project, AddCases("heavy", tuple("abcd"))).png_bytes == 12 * 2**20
    with pytest.raises(LimitError, match="bytes of PNG"):
        add_cases(project, AddCases("heavy", ("e",)))
    with pytest.raises(LimitError, match="18 MiB"):
        sets.open_set(b" " * (18 * 2**20 + 1), "big.json")


DAMAGE = {
    "truth": (lambda file: file["cases"][0]["truth"].clear(), "fingerprint"),
    "baseline": (lambda file: file["cases"][1]["baseline"].clear(), "fingerprint"),
    "image": (lambda file: file["cases"][0].update(png=base64.b64encode(png()).decode()), "finger"),
    "threshold": (lambda file: file["thresholds"].update(score=0.1), "fingerprint"),
    "a case gone": (lambda file: file["cases"].pop(), "fingerprint"),
    "no fingerprint": (lambda file: file.pop("fingerprint"), "fingerprint"),
    "an endpoint": (lambda file: file.update(endpoint="demo"), "unknown field"),
    "newer": (lambda file: file.update(version=2), "format 2"),
}


@pytest.mark.parametrize(("damage", "words"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_set_is_refused_undecoded_and_left_alone(project, monkeypatch, damage, words):
    path = Path(saved_set(project).path)
    damage(file := json.loads(path.read_bytes()))
    path.write_text(json.dumps(file))
    monkeypatch.setattr(Image, "open", lambda *_, **__: pytest.fail("It was decoded."))
    with pytest.raises(InputError, match=words):
        add_cases(project, AddCases("kept", all_failures=True))
    assert json.loads(path.read_bytes()) == file
    assert words in list_sets(project, ListSets()).sets[0].error


def test_a_right_fingerprint_does_not_excuse_an_oversized_image(project):
    saved_set(project)
    saved = open_set(project, SetRequest("kept"))
    huge = png()[:8] + header(30_000, 30_000) + png()[33:]
    saved = replace(saved, cases=(replace(saved.cases[0], png=huge),))
    data = sets.encode_set(replace(saved, fingerprint=sets._fingerprint(saved)))
    with pytest.raises(LimitError, match="30,000"):
        sets.open_set(data, "set.json")


def test_a_reformatted_file_still_opens_and_a_cut_one_does_not(project):
    view = saved_set(project)
    data = Path(view.path).read_bytes()
    text = json.dumps(json.loads(data), indent=4, sort_keys=True).replace(".0,", ",")
    reopened = sets.open_set(text.replace("\n", "\r\n").encode("utf-8-sig"), "set.json")
    assert reopened.fingerprint == view.fingerprint
    with pytest.raises(InputError, match="damaged"):
        sets.open_set(data[:-40], "set.json")


def test_a_set_as_a_file_in_the_project_obeys_the_boundary(repo):
    repo.write({"citepack.toml": '[roles.qa]\nwrite = ["qa/**"]\n'})
    project = repo.project(role="qa")
    saved_set(project, "qa/gate.json")
    assert len(remove_cases(project, RemoveCases("qa/gate.json", ("missed",))).cases) == 1
    with pytest.raises(RefusedError):
        saved_set(project, "src/gate.json")
    assert not (repo.root / "src").exists()


def test_importing_never_overwrites_or_follows_the_name_in_the_file(project):
    saved_set(project)
    saved = open_set(project, SetRequest("kept"))

    def upload(**changes):
        changed = replace(saved, **changes)
        return Upload("set.json", sets.encode_set(sets.with_cases(changed, changed.cases)))

    with pytest.raises(InputError, match="already named"):
        import_set(project, ImportSet(upload(cases=saved.cases[:1])))
    with pytest.raises(InputError, match="can't name a set"):
        import_set(project, ImportSet(upload(name="../up.json")))
    import_set(project, ImportSet(upload(), "회귀 세트"))
    assert len(show_set(project, SetRequest("회귀 세트")).cases) == 2
