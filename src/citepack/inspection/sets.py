"""Builds and validates regression sets: saved failures in one file with a fingerprint."""

import codecs
import json
from collections.abc import Sequence
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from citepack.core.errors import InputError, NotFoundError
from citepack.core.identity import sha256_hex
from citepack.inspection import limits
from citepack.inspection.images import png_size
from citepack.inspection.lots import Die, Lot, check_count, check_inside
from citepack.inspection.matching import Matching, match
from citepack.inspection.models import ModelInfo
from citepack.inspection.reading.validation import Reader, tidy
from citepack.inspection.records import Defects, ImageRecord, Thresholds
from citepack.inspection.versioned_json import decode_stored, encode_stored


class TruthReview(Struct, frozen=True, forbid_unknown_fields=True):
    """Who said that they checked edited truth, and when. It is a record, not a proof."""

    by: str | None
    at: str


class RegressionCase(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    truth: Defects
    baseline: Defects
    """All of the baseline model's predictions, including low-scoring ones."""
    baseline_model: ModelInfo
    synthetic: bool
    review: TruthReview | None
    png: bytes

    def matching(self, thresholds: Thresholds) -> Matching:
        return match(self.truth, self.baseline, thresholds)


class RegressionSet(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    format: Literal["citepack-regression-set"] = "citepack-regression-set"
    version: int = 1
    fingerprint: str = ""
    name: str
    thresholds: Thresholds
    cases: tuple[RegressionCase, ...]

    @property
    def png_bytes(self) -> int:
        return sum(len(case.png) for case in self.cases)

    def case(self, name: str) -> RegressionCase:
        for case in self.cases:
            if case.id == tidy(name):
                return case
        raise NotFoundError("no_such_case", f"The set {self.name} has no case {name!r}.")


def case_from(
    lot: Lot, die: Die, edited: Defects | None, review: TruthReview | None
) -> RegressionCase:
    if die.predicted is None:
        raise InputError("no_baseline", f"{die.id!r} has no prediction to keep. {die.error}")
    if edited is None and die.truth is None:
        raise InputError("no_truth", f"{die.id!r} has no truth. Write it, and mark it reviewed.")
    synthetic = lot.seed is not None
    case = RegressionCase(
        die.id, die.truth or (), die.predicted, lot.model, synthetic, None, die.png
    )
    return case if edited is None or edited == die.truth else with_truth(case, edited, review)


def with_truth(case: RegressionCase, edited: Defects, review: TruthReview | None) -> RegressionCase:
    if review is None:
        raise InputError(
            "not_reviewed",
            f"The truth of {case.id!r} was edited, so it must be marked as reviewed.",
            hint="Check it against the image, then tick Reviewed or pass --reviewed.",
        )
    check_inside(edited, case.id, *png_size(case.png, case.id))
    return replace(case, truth=edited, review=review)


def with_cases(saved: RegressionSet, cases: Sequence[RegressionCase]) -> RegressionSet:
    """Return the set with exactly `cases`, each of which must be a failure at its thresholds."""
    for case in cases:
        matching = case.matching(saved.thresholds)
        if not matching.fp and not matching.fn:
            raise InputError(
                "not_a_failure",
                f"The baseline makes no mistake on {case.id!r} at {saved.thresholds}.",
                hint="A set holds failures only, at the thresholds of its first case.",
            )
    changed = replace(saved, cases=tuple(cases))
    _check(changed, f"The set {saved.name}")
    return replace(changed, fingerprint=_fingerprint(changed))


def encode_set(saved: RegressionSet) -> bytes:
    data = encode_stored(saved)
    limits.at_most(limits.MAX_SET_BYTES, len(data), "The set", "bytes", "set_too_large")
    return data


def open_set(data: bytes, name: str) -> RegressionSet:
    """Check the size, the fingerprint and every PNG's header and checksums. No pixel is decoded."""
    if len(data) > limits.MAX_SET_BYTES:
        raise limits.over(name, limits.MAX_SET_BYTES, "set_too_large")
    saved = decode_stored(data.removeprefix(codecs.BOM_UTF8), RegressionSet, name, "set")
    if saved.fingerprint != _fingerprint(saved):
        raise InputError(
            "damaged_set",
            f"{name} doesn't match its fingerprint: it was damaged, or edited by hand.",
            hint="Restore the file. To correct a case, use `citepack inspect cases truth`.",
        )
    _check(saved, name)
    return saved


def _fingerprint(saved: RegressionSet) -> str:
    """Hash the content, not the layout, so that git or a formatter may rewrite line ends."""
    cuts = Thresholds(float(saved.thresholds.iou), float(saved.thresholds.score))
    content = msgspec.to_builtins(replace(saved, fingerprint="", thresholds=cuts))
    return sha256_hex(json.dumps(content, sort_keys=True, separators=(",", ":")).encode())


def _check(saved: RegressionSet, name: str) -> None:
    """Validate a set's contents. Anyone can compute a fingerprint, so a match isn't enough."""
    limits.at_most(limits.MAX_CASES, len(saved.cases), name, "cases", "set_too_large")
    limits.at_most(limits.MAX_SET_PNG_BYTES, saved.png_bytes, name, "bytes of PNG", "set_too_large")
    reader = Reader(name, predicted=True)
    for number, case in enumerate(saved.cases, 1):
        if reader.word(case.id, "id", f"Case {number}"):
            reader.add(ImageRecord(case.id), f"case {number}")
        png_size(case.png, f"The image of {case.id!r}")
        check_count(case.truth, case.id)
        check_count(case.baseline, case.id)
        for defect in (*case.truth, *case.baseline):
            reader.box(list(defect.box), repr(case.id), may_be_flat=True)
        for defect in case.baseline:
            reader.score(defect.score, repr(case.id))
    reader.finish()
