import io

import numpy as np
import pytest
from PIL import Image

from citepack.core.errors import InputError, RefusedError
from citepack.inspection.demo import DEMOS
from citepack.inspection.images import decode_grey
from citepack.inspection.lots import Upload
from citepack.inspection.operations.lots import InspectLot, LotRequest, inspect_lot, open_lot
from citepack.inspection.synthesis import make_wafer
from tests.inspection import samples
from tests.inspection.samples import HERE, chunk, found, header, own_lot, png, real, with_chunks


def test_a_seed_fixes_the_wafer():
    wafer = make_wafer(3, 7, 0.8)
    assert wafer == make_wafer(3, 7, 0.8)
    assert not {die.png for die in wafer} & {die.png for die in make_wafer(4, 7, 0.8)}
    assert {one.label for die in wafer for one in die.truth} == {"particle", "scratch", "pattern"}
    assert (0, 0) not in {(die.column, die.row) for die in wafer}
    assert not any(die.truth for die in make_wafer(3, 5, 0))


def test_the_demo_is_labelled_and_makes_both_kinds_of_mistake(project):
    lot = inspect_lot(project, InspectLot(across=7))
    assert (lot.model.kind, "not a real model" in lot.model.name) == ("demo", True)
    assert {"clean", "found", "over", "under"} <= {die.verdict for die in lot.dies}
    better = inspect_lot(project, InspectLot("demo-2", across=7))
    assert better.evaluation.f1 > lot.evaluation.f1 > 0.5


def test_the_demo_looks_at_pixels():
    assert DEMOS["demo"].detect("a", png()) == ()
    assert [one.box for one in DEMOS["demo"].detect("a", png([21, 9, 7, 12]))] == [(21, 9, 7, 12)]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "LA", "I;16"])
def test_any_kind_of_png_is_seen_alike(mode):
    grey, file = Image.open(io.BytesIO(png(HERE))), io.BytesIO()
    wide = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
    (wide if mode == "I;16" else grey.convert(mode)).save(file, "PNG")
    assert (decode_grey(file.getvalue(), "a") == np.asarray(grey)).all()


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (png()[:8] + header(50_000, 50_000) + png()[33:], "50,000 × 50,000"),
        (with_chunks(png(), header(50_000, 50_000)), "50,000 × 50,000"),
        (with_chunks(png(), chunk(b"juNk", bytes(4 * 2**20))), "the limit is 4,194,304"),
        (with_chunks(png(), chunk(b"acTL", (2).to_bytes(4) + bytes(4))), "animated"),
        (png()[:-20], "cut short"),
        (png()[:45] + b"?" + png()[46:], "checksum"),
        (b"\xff\xd8\xff\xe0 a JPEG", "not a PNG"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_image_is_refused_before_it_is_decoded(project, monkeypatch, data, words):
    monkeypatch.setattr(Image, "open", lambda *_, **__: pytest.fail("It was decoded."))
    with pytest.raises(InputError, match=words):
        inspect_lot(project, InspectLot(images=(Upload("a.png", data),)))


def test_undecodable_pixels_fail_only_their_own_die(project):
    broken = png()[:33] + chunk(b"IDAT", b"not deflate") + chunk(b"IEND")
    lot = inspect_lot(project, InspectLot(images=(Upload("a.png", broken), Upload("b.png", png()))))
    assert [die.verdict for die in lot.dies] == ["failed", "quiet"]
    assert lot.evaluation is None


def test_own_images_take_places_from_their_names_and_unknown_truth_is_not_clean(project):
    images = dict.fromkeys(["w_x-1_y5", "w_x2_y7", "w_x0_y5"], png())
    truth = {"w_x-1_y5.png": [real(HERE)], "gone": []}
    lot = own_lot(project, truth, {"w_x-1_y5": [], "w_x2_y7": [found(HERE)]}, images)
    places = [(die.column, die.row, die.verdict) for die in lot.dies]
    assert places == [(0, 0, "under"), (3, 2, "flagged"), (1, 0, "failed")]
    assert [one.code for one in lot.diagnostics] == [
        "missing_record",
        "unknown_id",
        "missing_record",
    ]


def test_own_images_with_coco_files(project):
    truth = {
        "images": [{"id": 5, "file_name": "dies/a.png"}, {"id": 6, "file_name": "dies/b.png"}],
        "categories": [{"id": 1, "name": "particle"}],
        "annotations": [{"image_id": 6, "category_id": 1, "bbox": HERE}],
    }
    request = InspectLot(
        images=(Upload("a.png", png()), Upload("b.png", png())),
        truth=samples.source(truth),
        predictions=samples.source([{"image_id": 6, "category_id": 1, "bbox": HERE, "score": 1}]),
    )
    assert [die.verdict for die in inspect_lot(project, request).dies] == ["clean", "found"]


def test_truth_outside_its_image_is_refused(project):
    with pytest.raises(InputError, match="leaves the 64 × 64 image"):
        own_lot(project, {"a": [real([40, 40, 50, 50])]}, {"a": []})


def test_the_users_model_gets_a_lot_only_with_consent(project, serve):
    server = serve(lambda exchange: exchange.predict([]))
    with pytest.raises(RefusedError, match="9 dies"):
        inspect_lot(project, InspectLot(server.url, across=3))
    assert not server.received
    lot = inspect_lot(project, InspectLot(server.url, across=3, confirmed="flag"))
    assert (lot.model.kind, lot.completed, len(server.received)) == ("endpoint", 9, 9)
    assert open_lot(project, LotRequest()).id == lot.id
