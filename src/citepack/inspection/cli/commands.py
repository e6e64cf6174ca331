"""The `citepack inspect` commands that evaluate, simulate, regress, list results and compare."""

import click
from msgspec.structs import replace

from citepack.cli.options import current_project
from citepack.cli.output import emit, exit_if
from citepack.cli.output_files import empty_folder, force_option, output_path
from citepack.cli.prompts import yes_option
from citepack.inspection.cli import inputs, views
from citepack.inspection.cli.inputs import ENDPOINT_HELP, optional_source, source
from citepack.inspection.lots import lot_files
from citepack.inspection.operations import gate, lots, scoring
from citepack.inspection.operations.gate import GateRequest, ListResults, ResultRequest
from citepack.inspection.operations.lots import InspectLot, LotRequest
from citepack.inspection.records import Thresholds
from citepack.inspection.versioned_json import encode_stored

_LOT = InspectLot()


@click.command()
@click.option("--truth", metavar="FILE", help="JSON, COCO JSON or CSV. Without it, no accuracy.")
@click.option("--predictions", metavar="FILE", required=True, help="In any of the same forms.")
@inputs.threshold_options
@inputs.positive_option
def evaluate(
    truth: str | None, predictions: str, iou: float, score: float, positive: str | None
) -> None:
    """Count hits, false positives and false negatives.

    Exits 1 when the two files don't cover the same ids.
    """
    thresholds = Thresholds(iou, score)
    request = scoring.EvaluateRequest(
        source(predictions), optional_source(truth), thresholds, positive
    )
    result = scoring.evaluate(current_project(), request)
    emit(result, views.evaluation_text)
    exit_if(not result.ids_agree)


@click.command()
@click.option("--seed", default=_LOT.seed, show_default=True, help="Which wafer to make.")
@click.option("--across", default=_LOT.across, show_default=True, help="Dies across the wafer.")
@click.option(
    "--defect-rate", default=_LOT.defect_rate, show_default=True, help="The share of bad dies."
)
@click.option("--images", metavar="DIR", help="Inspect your own PNGs instead.")
@click.option("--truth", metavar="FILE", help="Their truth, by file name.")
@click.option("--predictions", metavar="FILE", help="What a model said of them; none is called.")
@click.option("--endpoint", default="demo", show_default=True, help=f"{ENDPOINT_HELP}; or demo-2.")
@inputs.endpoint_options
@inputs.threshold_options
@click.option("--output", "-o", metavar="DIR", help="Also write PNGs, truth and predictions here.")
@yes_option
def simulate(
    *,
    seed: int,
    across: int,
    defect_rate: float,
    images: str | None,
    truth: str | None,
    predictions: str | None,
    endpoint: str,
    iou: float,
    score: float,
    output: str | None,
    yes: bool,
    **overrides: object,
) -> None:
    """Inspect a seeded synthetic wafer, or your own images.

    Exits 1 when a die got no prediction.
    """
    if predictions and endpoint != "demo":
        raise click.UsageError("Give --predictions or --endpoint, not both.")
    folder = empty_folder(output) if output else None
    project = current_project()
    request = InspectLot(
        inputs.chosen_model(endpoint, overrides),
        Thresholds(iou, score),
        seed,
        across,
        defect_rate,
        None if images is None else inputs.images_in(images),
        optional_source(truth),
        optional_source(predictions),
    )
    confirmed = inputs.consent(lots.preview_lot(project, request), yes)
    with inputs.watching() as watch:
        lot = lots.inspect_lot(project, replace(request, confirmed=confirmed, watch=watch))
    if folder:
        for name, data in lot_files(lots.open_lot(project, LotRequest(lot.id))):
            (folder / name).write_bytes(data)
    emit(lot, views.lot_text)
    exit_if(lot.completed < len(lot.dies))


@click.command("lots")
def list_lots() -> None:
    """List the kept lots, whose failures `cases add --lot` can save."""
    emit(
        lots.list_lots(current_project(), lots.ListLots()), lambda kept: views.lots_text(kept.lots)
    )


@click.command()
@click.argument("name", metavar="SET")
@click.option("--endpoint", required=True, help=f"{ENDPOINT_HELP}; or demo or demo-2.")
@inputs.endpoint_options
@click.option("--max-fp", default=0, show_default=True, help="False positives allowed in all.")
@click.option("--max-fn", default=0, show_default=True, help="False negatives allowed in all.")
@click.option("--output", "-o", metavar="FILE", help="Also write the result here.")
@force_option
@yes_option
def regress(
    *,
    name: str,
    endpoint: str,
    max_fp: int,
    max_fn: int,
    output: str | None,
    force: bool,
    yes: bool,
    **overrides: object,
) -> None:
    """Run the gate: a set's PNGs against a new model.

    SET is a saved set's name, or its file. Exits 0 only when the gate passes.
    """
    path = output_path(output, force) if output else None
    project = current_project()
    request = GateRequest(name, inputs.chosen_model(endpoint, overrides), max_fp, max_fn)
    preview = gate.preview_gate(project, request)
    request = replace(
        request, fingerprint=preview.fingerprint, confirmed=inputs.consent(preview, yes)
    )
    with inputs.watching() as watch:
        result = gate.run_gate(project, replace(request, watch=watch))
    if path:
        path.write_bytes(encode_stored(result))
    emit(result, views.gate_text)
    exit_if(not result.passed)


@click.command()
@click.argument("id", required=False)
@click.option("--limit", default=20, show_default=True, help="How many to list.")
@click.option("--set", "set_name", metavar="SET", help="List only this set's results.")
def results(id: str | None, limit: int, set_name: str | None) -> None:
    """List the gate's saved results, or show one."""
    if id:
        emit(gate.show_result(current_project(), ResultRequest(id)), views.gate_text)
    else:
        found = gate.list_results(current_project(), ListResults(limit, set_name))
        emit(found, lambda listed: views.results_text(listed.results))


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--payload", metavar="FILE", help="The JSON to send. A and B are then endpoints.")
@click.option("--truth", metavar="FILE", help="Without it, no accuracy is shown.")
@inputs.threshold_options
@inputs.positive_option
@yes_option
def compare(
    a: str,
    b: str,
    payload: str | None,
    truth: str | None,
    iou: float,
    score: float,
    positive: str | None,
    yes: bool,
) -> None:
    """Compare two files of predictions, or two local endpoints.

    An endpoint is a URL, a name from your settings, or JSON such as
    '{"url": "http://127.0.0.1:5001/invocations", "tokenEnv": "MODEL_TOKEN"}'.
    Exits 1 when a model failed, or left an id out.
    """
    project, judging = current_project(), (optional_source(truth), Thresholds(iou, score), positive)
    if payload is None:
        if any("://" in side for side in (a, b)):
            raise click.UsageError("To call endpoints, give the JSON to send with --payload.")
        result = scoring.compare_imported(
            project, scoring.CompareImported(source(a), source(b), *judging)
        )
    else:
        request = scoring.CompareEndpoints(a, b, source(payload), *judging)
        confirmed = inputs.consent(scoring.preview_comparison(project, request), yes)
        with inputs.watching() as watch:
            request = replace(request, confirmed=confirmed, watch=watch)
            result = scoring.compare_endpoints(project, request)
    emit(result, views.comparison_text)
    exit_if(not result.complete)
