"""Runs the regression gate on a saved set, and saves and lists its results."""

from collections.abc import Callable
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from citepack.changes.records import Channel
from citepack.core.errors import CitepackError, ConflictError, InputError
from citepack.core.files import replace_file
from citepack.core.text import pluralize, well_formed
from citepack.core.user_settings import Endpoint
from citepack.inspection.gate import Errors, GateResult, judge
from citepack.inspection.models import ModelInfo, Watch, run_model
from citepack.inspection.operations.lots import open_store
from citepack.inspection.operations.scoring import UploadPreview, when_sending
from citepack.inspection.operations.sets import SetRequest, open_set, set_file
from citepack.inspection.serving import choose_detector
from citepack.inspection.sets import RegressionSet
from citepack.inspection.versioned_json import encode_stored
from citepack.operations.operation import Effect, operation
from citepack.operations.project import Project


class GateRequest(Struct, frozen=True):
    set: str
    """A saved set's name, or the path of its file."""
    endpoint: Endpoint | str
    """Only the user may choose it. Pass a name from a repository through `user_endpoint`."""
    max_fp: int = 0
    max_fn: int = 0
    fingerprint: str | None = None
    """The preview's, if a person saw one: a set that has changed since is refused."""
    confirmed: Channel | None = None
    watch: Watch | None = None


class ResultRequest(Struct, frozen=True):
    id: str | None = None
    """None means the latest."""


class ListResults(Struct, frozen=True):
    limit: int | None = 20
    """None lists them all."""
    set: str | None = None
    """Only this set's results, by its name or its file."""


class ResultList(Struct, frozen=True):
    results: list[GateResult]


@operation(Effect.READS)
def preview_gate(project: Project, request: GateRequest) -> UploadPreview:
    """Check the set and the endpoint, and say how many cases would go where."""
    Errors(request.max_fp, request.max_fn)
    saved = open_set(project, SetRequest(request.set))
    return _upload_preview(saved, choose_detector(request.endpoint, Watch()).info)


@operation(Effect.WRITES, needs_yes=when_sending(preview_gate))
def run_gate(project: Project, request: GateRequest) -> GateResult:
    """Send a set's PNGs to a model, judge its answers, and save the result."""
    allowed, watch = Errors(request.max_fp, request.max_fn), request.watch or Watch()
    saved = open_set(project, SetRequest(request.set))
    if request.fingerprint not in (None, saved.fingerprint):
        raise ConflictError("changed", f"The set {saved.name} has changed since it was shown.")
    model = choose_detector(request.endpoint, watch)
    attempts = run_model(model, [(case.id, case.png) for case in saved.cases], watch)
    result = judge(saved, model.info, attempts, allowed, cancelled=watch.cancelled)
    path = open_store(project).path("result", result.id)
    result = replace(
        result, evidence=well_formed(str(path)), set_file=set_file(project, request.set)
    )
    result = _freshness_marker(project)(result)
    replace_file(path, encode_stored(result))
    return result


@operation(Effect.READS)
def show_result(project: Project, request: ResultRequest) -> GateResult:
    """Show a saved result of the gate."""
    return _freshness_marker(project)(open_store(project).result(request.id))


@operation(Effect.READS)
def list_results(project: Project, request: ListResults) -> ResultList:
    """List the gate's latest results, newest first."""
    if request.limit is not None and request.limit < 1:
        raise InputError("bad_limit", "The limit must be at least 1.")
    wanted = request.set and (
        set_file(project, request.set) or open_set(project, SetRequest(request.set)).name
    )
    store, results = open_store(project), list[GateResult]()
    for name in store.names("result"):
        if len(results) == request.limit:
            break
        try:
            result = store.result(name)
        except InputError as error:
            project.notify(error.message)
            continue
        if not wanted or wanted == (result.set_file or result.set):
            results.append(result)
    return ResultList([*map(_freshness_marker(project), results)])


def _freshness_marker(project: Project) -> Callable[[GateResult], GateResult]:
    """Make a function that compares a result with its set as it is now. Each set is read once."""

    @cache
    def fingerprint(reference: str) -> str | None:
        try:
            return open_set(project, SetRequest(reference)).fingerprint
        except CitepackError:
            return None

    def mark(result: GateResult) -> GateResult:
        if (current := fingerprint(result.set_file or result.set)) is None:
            return replace(result, freshness="unknown")
        return replace(result, freshness="fresh" if current == result.fingerprint else "stale")

    return mark


def _upload_preview(saved: RegressionSet, model: ModelInfo) -> UploadPreview:
    count = len(saved.cases)
    what = f"the PNGs of {pluralize(count, 'case')}, without truth or baseline,"
    return UploadPreview((model,), count, what, saved.fingerprint)
