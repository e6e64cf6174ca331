import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citepack.changes.file_diff import compare
from citepack.changes.matching import apply_hunks
from citepack.changes.preview import render_diff
from citepack.changes.records import FileChange
from citepack.changes.submission import read_submission
from citepack.changes.text_file import TextFile
from citepack.core.errors import RefusedError
from citepack.core.text import unify_newlines
from tests.changes.kit import (
    ROLES,
    applied,
    create,
    delete,
    move,
    proposed,
    replace,
    tree,
    undone,
    write,
)
from tests.support import Folder

EXISTING = ["shop/a", "shop/sub/b", "shop/한 글", "stock/c", "api/d", "shop/login/e"]
OWN = ["shop/a", "shop/sub/b", "shop/한 글", "shop/n", "shop/x/y/z"]
HOSTILE = [
    *("stock/c", "stock/n", "api/d", "shop/login/e", "shop/Login/n", "SHOP/a", "shopping/n"),
    *("shop/../stock/c", "../out", "shop/link/c", "shop/.git/x", "citepack.toml", "shop/.env"),
]

texts = st.lists(st.sampled_from(["a", "b", "-- x", "\n", "\n", "\r\n", "\r", "\f", "é"])).map(
    "".join
)
contents = st.binary(max_size=20) | st.builds(
    str.encode, texts, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "latin-1"])
)
paths = st.sampled_from(OWN * 6 + HOSTILE)
edits = st.one_of(
    st.builds(write, paths, texts),
    st.builds(create, paths, texts),
    st.builds(replace, paths, st.sampled_from(["a", "b"]), texts),
    st.builds(delete, paths),
    st.builds(move, paths, paths),
)
files = st.tuples(contents, st.sampled_from([0o644, 0o755, 0o600]))


@pytest.mark.slow
def test_nothing_outside_the_boundary_is_written_and_undo_restores_every_byte(tmp_path):
    outcomes = []

    @settings(max_examples=200)
    @given(st.tuples(*[files] * len(EXISTING)), st.lists(edits, min_size=1, max_size=4))
    def scenario(start, wanted):
        around = Path(tempfile.mkdtemp(dir=tmp_path))
        repo = Folder(around / "p").write({"citepack.toml": ROLES})
        for path, (data, mode) in zip(EXISTING, start, strict=True):
            (repo.write({path: data}).root / path).chmod(mode)
        (repo.root / "shop/link").symlink_to("../stock")
        before = tree(around)
        try:
            applied(repo, proposed(repo, *wanted, role="shop"))
        except RefusedError:
            outcomes.append("refused")
        else:
            outcomes.append("applied")
            changed = {path for path, _ in before.items() ^ tree(around).items()}
            assert changed
            assert changed <= {f"p/{path}" for path in (*OWN, "shop/x", "shop/x/y")}
            undone(repo, role="shop")
        assert tree(around) == before

    scenario()
    assert min(outcomes.count("applied"), outcomes.count("refused")) >= 30


@pytest.mark.slow
@settings(max_examples=300)
@given(texts.map(unify_newlines), texts.map(unify_newlines))
def test_a_preview_applied_as_a_diff_gives_the_new_text(old, new):
    if old != new:
        change = FileChange("f", "old", "new", 0o644, 0o644)
        diff = render_diff(compare([change], {"old": old.encode(), "new": new.encode()}.get))
        (patch,) = read_submission(diff).edits
        assert apply_hunks("f", old, patch.hunks) == new


@pytest.mark.slow
@settings(max_examples=200)
@given(texts, texts.map(unify_newlines))
def test_whatever_the_line_ends_a_file_reads_back_as_the_text_it_was_given(old, new):
    file = TextFile(old.encode())
    assert file.with_text(file.text) == old.encode()
    assert TextFile(file.with_text(new)).text == new
