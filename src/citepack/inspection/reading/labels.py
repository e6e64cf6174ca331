"""Unifies the spellings of class labels, such as `Defect`, `defect.` and `ｄｅｆｅｃｔ`."""

import unicodedata
from collections import Counter

from msgspec.structs import replace

from citepack.core.errors import Diagnostic
from citepack.inspection.records import ImageRecords


def label_key(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".。") or label


def spelt_alike(*files: ImageRecords | None) -> list[ImageRecords | None]:
    """Give each class its commonest spelling in all files, with a warning for each other one."""
    records = (record for file in files if file for record in file.by_id.values())
    uses = Counter(record.label for record in records if record.label)
    usual: dict[str, str] = {}
    for label, _ in uses.most_common():
        usual.setdefault(label_key(label), label)
    respelt = {label: new for label in uses if (new := usual[label_key(label)]) != label}
    return [file and _respell(file, respelt) for file in files]


def _respell(records: ImageRecords, respelt: dict[str, str]) -> ImageRecords:
    by_id, used = dict(records.by_id), {}
    for name, record in records.by_id.items():
        if record.label in respelt:
            used[record.label] = respelt[record.label]
            by_id[name] = replace(record, label=respelt[record.label])
    warnings = (
        Diagnostic(
            "respelt_label", "warning", f"The label {old!r} is read as {new!r}.", records.name
        )
        for old, new in used.items()
    )
    return replace(records, by_id=by_id, warnings=(*records.warnings, *warnings))
