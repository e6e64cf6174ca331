"""Runs the regression gate as a step of a workshop recipe."""

from msgspec import json, structs

from citepack.changes.records import Channel
from citepack.core.extras import require_extra
from citepack.operations.project import Project
from citepack.operations.recipe_gate import GateOutcome, PreparedGate


def prepare_gate(
    project: Project, set_name: str, endpoint: str, max_fp: int, max_fn: int
) -> PreparedGate:
    """Preview a gate run. The run is refused if the set changes after the preview."""
    require_extra("inspection")
    from citepack.inspection.endpoints import user_endpoint  # needs the extra
    from citepack.inspection.operations.gate import GateRequest, preview_gate, run_gate

    request = GateRequest(set_name, user_endpoint(endpoint), max_fp, max_fn)
    shown = preview_gate(project, request)

    def run(channel: Channel) -> GateOutcome:
        bound = structs.replace(request, fingerprint=shown.fingerprint, confirmed=channel)
        result = run_gate(project, bound)
        whole = json.encode(result).decode()
        return GateOutcome(result.id, result.passed, result.summary, result.reasons, whole)

    return PreparedGate([shown.words, f"  set {set_name}, fingerprint {shown.fingerprint}"], run)
