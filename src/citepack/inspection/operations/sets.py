"""Creates and edits regression sets. A set is given by its name or by its file's path."""

import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from citepack.changes.transaction import FileWrite
from citepack.core.errors import CitepackError, InputError, NotFoundError, RefusedError
from citepack.core.files import replace_file
from citepack.core.identity import now, sha256_hex
from citepack.core.text import nfc, well_formed
from citepack.inspection import sets
from citepack.inspection.limits import MAX_SET_BYTES
from citepack.inspection.lots import Die, Lot, Upload
from citepack.inspection.operations.lots import open_store
from citepack.inspection.reading.sources import read_edited_truth
from citepack.inspection.records import InputText
from citepack.inspection.sets import RegressionCase, RegressionSet, TruthReview
from citepack.inspection.store import checked_name, is_file_name
from citepack.inspection.views import SetView, lot_view, set_view
from citepack.operations.knowledge.arguments import author
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project
from citepack.operations.roles import current_boundary, require_role
from citepack.operations.transactions import write_files
from citepack.policy.boundary import WRITABLE


class SetRequest(Struct, frozen=True):
    set: str
    """A saved set's name, or the path of a `.json` file."""


class AddCases(Struct, frozen=True):
    set: str
    dies: tuple[str, ...] = ()
    all_failures: bool = False
    lot: str | None = None
    """None means the latest."""
    truth: InputText | None = None
    """Corrected truth for the one die."""
    reviewed: bool = False


class EditTruth(Struct, frozen=True):
    set: str
    case: str
    truth: InputText
    reviewed: bool = False


class RemoveCases(Struct, frozen=True):
    set: str
    cases: tuple[str, ...]


class ImportSet(Struct, frozen=True):
    file: Upload
    name: str | None = None
    """None keeps the name that is in the file."""


class ListSets(Struct, frozen=True):
    pass


class SetEntry(Struct, frozen=True):
    name: str
    cases: int | None
    error: str | None = None
    """Why it can't be opened."""


class SetList(Struct, frozen=True):
    sets: list[SetEntry]


class _SetFile:
    def __init__(self, project: Project, reference: str) -> None:
        self._project, self._store = project, open_store(project)
        self._reference = nfc(reference.strip())
        path = Path(os.path.realpath(project.location.cwd / reference.strip()))
        # Only `.json` asks for a new file: "lot 7/line A" is a name that can't be used.
        has_folder = Path(self._reference).name != self._reference
        self.is_file = is_file_name(self._reference) or (has_folder and path.is_file())
        self.path = path if self.is_file else self._store.path("set", self._reference)
        self._digest: str | None = None

    @property
    def name(self) -> str:
        return well_formed(self.path.stem) if self.is_file else self._reference

    def read(self) -> RegressionSet:
        if not self.is_file:
            self._store.find("set", self._reference)
        elif not self.path.is_file():
            raise NotFoundError("no_such_set", f"{self._reference} is not a file.")
        with self.path.open("rb") as file:
            data = file.read(MAX_SET_BYTES + 1)
        self._digest = sha256_hex(data)
        saved = sets.open_set(data, self._reference if self.is_file else str(self.path))
        if self.is_file or saved.name.casefold() == self.name.casefold():
            return saved
        # It was carried over from another work tree under a new name, since its own was taken.
        return sets.with_cases(replace(saved, name=self.name), saved.cases)

    def write(self, saved: RegressionSet, notes: tuple[str, ...] = ()) -> SetView:
        data, root = sets.encode_set(saved), self._project.root
        if self.is_file and self.path.is_relative_to(root):
            path = self.path.relative_to(root).as_posix()
            decision = require_role(current_boundary(self._project)).decide(path)
            if decision != WRITABLE:
                raise RefusedError(decision.code, f"{path} {decision.reason}.")
            write_files(self._project, [FileWrite(path, data, self._digest)])
        else:
            replace_file(self.path, data)
        return self.view(saved, notes)

    def view(self, saved: RegressionSet, notes: tuple[str, ...] = ()) -> SetView:
        return set_view(saved, well_formed(str(self.path)), notes)


def set_file(project: Project, reference: str) -> str | None:
    """Return the path that a reference stands for, or None when it is a set's name."""
    file = _SetFile(project, reference)
    return well_formed(str(file.path)) if file.is_file else None


@operation(Effect.READS)
def open_set(project: Project, request: SetRequest) -> RegressionSet:
    """Load a set with its images, checking its fingerprint and limits."""
    return _SetFile(project, request.set).read()


@operation(Effect.READS)
def show_set(project: Project, request: SetRequest) -> SetView:
    """List a set's cases, checking its fingerprint and limits."""
    file = _SetFile(project, request.set)
    return file.view(file.read())


@operation(Effect.READS)
def list_sets(project: Project, request: ListSets) -> SetList:
    """List the saved sets, most recently changed first."""
    entries = []
    for name in open_store(project).names("set"):
        try:
            entries.append(SetEntry(name, len(_SetFile(project, name).read().cases)))
        except CitepackError as error:
            entries.append(SetEntry(name, None, error.message))
    return SetList(entries)


@operation(Effect.PROPOSES)
def add_cases(project: Project, request: AddCases) -> SetView:
    """Save failures of a lot, all or none. The first case of a set fixes its thresholds."""
    store, file = open_store(project), _SetFile(project, request.set)
    lot = store.lot(request.lot)
    edited = read_edited_truth(request.truth) if request.truth else None
    with store.locked():
        saved = file.read() if file.path.exists() else None
        if saved is None or not saved.cases:
            saved = RegressionSet(name=file.name, thresholds=lot.thresholds, cases=())
        notes = []
        if saved.thresholds != lot.thresholds:
            notes.append(f"Judged at the set's {saved.thresholds}, not the lot's {lot.thresholds}.")
        review = _review(project, request.reviewed)
        cases = {case.id: case for case in saved.cases}
        for die in _chosen(replace(lot, thresholds=saved.thresholds), request):
            if die.id not in cases:
                cases[die.id] = sets.case_from(lot, die, edited, review)
            else:
                notes.append(_already_saved(cases[die.id], die, edited is not None))
        return file.write(sets.with_cases(saved, [*cases.values()]), tuple(notes))


@operation(Effect.PROPOSES)
def edit_truth(project: Project, request: EditTruth) -> SetView:
    """Correct the truth of a saved case. It must be marked as reviewed."""
    file, truth = _SetFile(project, request.set), read_edited_truth(request.truth)
    with open_store(project).locked():
        saved = file.read()
        edited = sets.with_truth(
            saved.case(request.case), truth, _review(project, request.reviewed)
        )
        cases = [edited if case.id == edited.id else case for case in saved.cases]
        return file.write(sets.with_cases(saved, cases))


@operation(Effect.PROPOSES)
def remove_cases(project: Project, request: RemoveCases) -> SetView:
    """Take cases out of a set."""
    file = _SetFile(project, request.set)
    with open_store(project).locked():
        saved = file.read()
        gone = {saved.case(name).id for name in request.cases}
        return file.write(sets.with_cases(saved, [c for c in saved.cases if c.id not in gone]))


@operation(Effect.PROPOSES)
def import_set(project: Project, request: ImportSet) -> SetView:
    """Check a set's file, and keep a copy under a name."""
    saved, store = sets.open_set(request.file.data, request.file.name), open_store(project)
    name = checked_name("set", request.name or saved.name)  # never a path: it may be the file's
    path = store.path("set", name)
    saved = sets.with_cases(replace(saved, name=name), saved.cases)
    data = sets.encode_set(saved)
    with store.locked():
        if path.exists() and path.read_bytes() != data:
            message = f"Another set is already named {name!r}."
            raise InputError("set_exists", message, hint="Import it under a new name.")
        replace_file(path, data)
    return set_view(saved, well_formed(str(path)))


def _review(project: Project, reviewed: bool) -> TruthReview | None:
    return TruthReview(author(project), now()) if reviewed else None


def _chosen(lot: Lot, request: AddCases) -> list[Die]:
    failures = [die.id for die in lot_view(lot).dies if die.is_failure and request.all_failures]
    names = list(dict.fromkeys([*request.dies, *failures]))
    if not names and request.all_failures:
        raise InputError("no_failures", f"The lot {lot.id} has no failure at {lot.thresholds}.")
    if not names:
        raise InputError("no_dies", "Name the dies to save, or ask for all failures.")
    if request.truth and len(names) > 1:
        raise InputError("bad_usage", "Corrected truth is for one die at a time.")
    return [lot.die(name) for name in names]


def _already_saved(case: RegressionCase, die: Die, edited: bool) -> str:
    if case.png != die.png or edited:
        raise InputError(
            "duplicate_id",
            f"The set already has a different case named {case.id!r}.",
            hint="Correct its truth in the set, or remove it first.",
        )
    return f"{case.id!r} was already saved, and keeps its truth and baseline."
