import pytest

from citepack.core.errors import InputError, LimitError, RefusedError
from citepack.inspection.operations.scoring import (
    CompareEndpoints,
    CompareImported,
    compare_endpoints,
    compare_imported,
    preview_comparison,
)
from citepack.inspection.records import InputText
from tests.inspection.samples import BASELINE, HERE, PERFECT, TRUTH, classes, found, records, source

PAYLOAD = InputText("payload.json", '{"dataframe_records": [{"id": "a", "x": 1.50}, {"id": "b"}]}')


def labelled(**labels):
    rows = [{"id": name, "label": label, "score": 0.9} for name, label in labels.items()]
    return lambda exchange: exchange.reply({"predictions": rows})


def test_both_get_the_same_bytes_in_turn_and_are_timed(project, serve):
    def slowly(exchange):
        exchange.server.closing.wait(0.1)
        exchange.alone = not b.received
        labelled(a="ok", b="ok")(exchange)

    a, b = serve(slowly), serve(labelled(a="defect", b="ok"))
    with pytest.raises(RefusedError):
        compare_endpoints(project, CompareEndpoints(a.url, b.url, PAYLOAD))
    truth = source([{"id": "a", "label": "defect"}, {"id": "b", "label": "ok"}])
    request = CompareEndpoints(a.url, b.url, PAYLOAD, truth, confirmed="flag")
    result = compare_endpoints(project, request)
    assert [one.body for one in a.received + b.received] == [PAYLOAD.text.encode()] * 2
    assert a.received[0].alone
    assert (result.a.seconds >= 0.09, result.b.seconds > 0) == (True, True)
    assert (result.a.evaluation.fn, result.b.evaluation.fn, result.complete) == (1, 0, True)
    assert (result.agreeing, [one.id for one in result.differences]) == (1, ["a"])


def test_a_failed_side_has_no_figures_and_the_other_is_still_shown(project, serve):
    a, b = serve(lambda e: e.reply(b"id,label\na,ok")), serve(labelled(a="ok", b="ok"))
    result = compare_endpoints(project, CompareEndpoints(a.url, b.url, PAYLOAD, confirmed="flag"))
    assert (result.a.seconds, result.a.evaluation, result.complete) == (None, None, False)
    assert (result.b.evaluation.predicted, result.b.evaluation.accuracy) == ({"ok": 2}, None)


def test_ids_are_checked_against_the_payload(project, serve):
    a, b = serve(labelled(a="ok")), serve(labelled(a="ok", b="ok", z="ok"))
    result = compare_endpoints(project, CompareEndpoints(a.url, b.url, PAYLOAD, confirmed="flag"))
    assert not result.complete
    assert [one.message for one in result.diagnostics] == [
        "A has no prediction for 'b'.",
        "B answered for ids that weren't sent: 'z'.",
    ]


def test_imported_predictions_have_no_timing(project):
    nudged = {**PERFECT, "right": [found([31, 30, 12, 8], 0.7), found(HERE, 0.1)]}
    sides = (source(records(side)) for side in (BASELINE, nudged, TRUTH))
    result = compare_imported(project, CompareImported(*sides))
    assert (result.a.seconds, result.b.seconds, result.a.model.kind) == (None, None, "imported")
    assert [one.id for one in result.differences] == ["missed", "invented"]
    assert (result.a.evaluation.f1, result.b.evaluation.f1) == (0.5, 1)


def test_both_sides_have_one_positive_label(project):
    def compared(a, b, truth, positive=None):
        request = CompareImported(classes(a), classes(b), classes(truth), positive=positive)
        return compare_imported(project, request)

    for truth in ("1 1 0 0", "0 0 0 0"):
        with pytest.raises(InputError, match="different labels for a defect: 'defect', '1'"):
            compared("1 1 0 0", "defect defect ok ok", truth)
    named = compared("1 1 0 0", "defect defect ok ok", "1 1 0 0", "1")
    assert [(side.evaluation.positive, side.evaluation.tp) for side in (named.a, named.b)] == [
        ("1", 2),
        ("1", 0),
    ]
    clean = compared("ok ok", "defect ok", "ok ok")
    assert (clean.a.evaluation.fp, clean.b.evaluation.fp) == (0, 1)


def test_without_truth_both_sides_have_one_spelling_or_a_warning(project):
    request = CompareImported(classes("Defect Defect OK"), classes("defect defect ok"))
    result = compare_imported(project, request)
    assert result.a.evaluation.predicted == result.b.evaluation.predicted == {"Defect": 2, "OK": 1}

    a, b = (source(records({"a": [found(HERE, label=label)]})) for label in ("Pit", "pit"))
    (warning,) = compare_imported(project, CompareImported(a, b)).diagnostics
    assert warning.message == "'Pit' and 'pit' count as different labels."


def test_limits(project, serve):
    def imported(ids, objects):
        side = source(records({str(n): [found(HERE)] * objects for n in range(ids)}))
        return compare_imported(project, CompareImported(side, side))

    assert (imported(500, 0).agreeing, imported(1, 100).agreeing) == (500, 1)
    for too_much in ((501, 0), (1, 101)):
        with pytest.raises(LimitError):
            imported(*too_much)
    url = serve(labelled()).url
    for payload in ({"inputs": "x" * 512_000}, {"inputs": {"id": list(range(501))}}):
        with pytest.raises(LimitError):
            preview_comparison(project, CompareEndpoints(url, url, source(payload)))
    with pytest.raises(InputError, match="this machine only"):
        preview_comparison(project, CompareEndpoints(url, "http://model.invalid", PAYLOAD))
