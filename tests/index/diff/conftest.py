"""Changes are made in memory, over one empty repository."""

import re
from textwrap import dedent

import pytest

from citepack.index.diff.breaks import find_breaks
from citepack.operations.evidence.read_change import change_of_edits
from tests.support import Folder

_MARK = re.compile(r" *<-(error|warning)$", re.MULTILINE)


@pytest.fixture(scope="session")
def empty_project(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("empty")).init().project()


@pytest.fixture
def changed(empty_project):
    """Call `look` with the change that `edits` make to `files`.

    An edit is a file's new text, None to delete it, or a pair of old and new text in it.
    """

    def run(files, edits, look):
        old = {path: dedent(text).lstrip("\n") for path, text in files.items()}
        new = dict(old)
        for path, edit in edits.items():
            if isinstance(edit, tuple):
                assert edit[0] in old[path]
                new[path] = old[path].replace(*edit)
            else:
                new[path] = edit and dedent(edit).lstrip("\n")
        before, after = (
            {
                path: None if text is None else _MARK.sub("", text).encode()
                for path, text in side.items()
            }
            for side in (old, new)
        )
        with empty_project.snapshot() as snapshot:
            return look(change_of_edits(empty_project, snapshot, after, originals=before)), new

    return run


@pytest.fixture
def judged(changed):
    """Assert that the findings are on the lines that end in `<-error` or `<-warning`."""

    def run(files, edits):
        breaks, new = changed(files, edits, find_breaks)
        marked = [
            (path, number, mark[1])
            for path, text in new.items()
            for number, line in enumerate((text or "").split("\n"), 1)
            if (mark := _MARK.search(line))
        ]
        found = [(one.path, one.line, one.severity) for one in breaks.diagnostics]
        assert sorted(found) == sorted(marked), [one.message for one in breaks.diagnostics]
        return breaks

    return run
