"""A spoilt input is read, or refused with a message. Nothing else is raised."""

from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile

from hypothesis import given

from citepack.core.errors import InputError
from citepack.workshop.archive import verify_archive, write_archive
from citepack.workshop.conditions import ElementState, judge, read_conditions
from citepack.workshop.parsing import pretty
from citepack.workshop.recipes import read_recipe
from citepack.workshop.recording import Recording
from citepack.workshop.test_export import write_test
from tests.damage import damaged_bytes, damaged_json

PAGE = "http://localhost/cart"
CONDITIONS = [
    {"kind": "text", "selector": "#total", "value": "$42"},
    {"kind": "url", "value": PAGE},
    {"kind": "noErrors"},
]
RECIPE = {
    "version": 1,
    "blocks": [
        {"kind": "read", "paths": ["a.py"], "evaluators": {"names": ["brief"], "timeout": 5}},
        {"kind": "generate", "request": "Mend it"},
        {"kind": "verify", "url": PAGE, "conditions": CONDITIONS[:2]},
        {"kind": "verify", "gate": {"set": "kept", "endpoint": "new", "max_fp": 1}},
    ],
}
MEMBERS = {"report.json": b"{}", "captures/a.png": b"picture" * 9}
ARCHIVE, FINGERPRINT = write_archive(MEMBERS)


@given(damaged_json(CONDITIONS))
def test_conditions_that_are_read_can_be_judged_and_drafted(text):
    try:
        conditions = read_conditions(text)
    except InputError:
        return
    for condition in conditions:
        assert judge(condition, ElementState(1, text="$42"), PAGE, []).observed
    compile(write_test(Recording(PAGE), conditions, "python", str).text, "draft", "exec")


@given(damaged_json(RECIPE))
def test_a_recipe_that_is_read_is_saved_as_the_same(text):
    try:
        recipe = read_recipe(text, "a.json")
    except InputError:
        return
    assert read_recipe(pretty(recipe), "a.json") == recipe


@given(damaged_bytes(ARCHIVE))
def test_an_archive_is_intact_only_if_its_members_are(data):
    with suppress(InputError):
        if verify_archive(data, FINGERPRINT).intact:
            assert {name: ZipFile(BytesIO(data)).read(name) for name in MEMBERS} == MEMBERS
