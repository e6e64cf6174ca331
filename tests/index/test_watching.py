"""A long-running process skips the look at every file only while nothing has changed."""

import mmap
import os
import shutil
import sys
import time

import pytest

from citepack.index import index, watcher
from tests.support import Folder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has inotify")


def state(project):
    with project.snapshot() as snapshot:
        hashes = {path: entry.sha256 for path, entry in snapshot.files.items()}
        return hashes, snapshot.skipped, snapshot.git, len(snapshot.history().ages)


@pytest.fixture
def watched(repo, monkeypatch):
    """Makes a project whose last snapshot came from the watch alone."""
    monkeypatch.setattr(watcher, "MIN_FILES", 0)
    looks = []
    listing = index.GitListing
    monkeypatch.setattr(index, "GitListing", lambda place: looks.append(1) or listing(place))
    repo.commit({"a.py": "a = 1\n", "pkg/b.py": "b = 1\n", "built/kept.py": "kept = 1\n"})
    repo.commit({".gitignore": "built/\n*.log\n"})
    repo.write({"logs/run.log": "", "built/out.py": "", "new/c.py": "", "own/d.py": ""})
    repo.write({"own/.gitignore": "*\n"})
    (repo.root / "empty/inner").mkdir(parents=True)

    def watch():
        project = repo.project()
        for _ in range(600):
            looks.clear()
            state(project)
            if not looks:
                return project, looks
            time.sleep(0.05)
        pytest.fail("the tree was never watched")

    return watch


def same_size_and_time(repo, outside):
    before = (repo.root / "a.py").stat()
    (repo.root / "a.py").write_text("a = 2\n")
    os.utime(repo.root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))


def through_a_hard_link(repo, outside):
    os.link(repo.root / "a.py", outside / "link")
    (outside / "link").write_text("a = 2\n")


def through_a_memory_map(repo, outside):
    with open(repo.root / "a.py", "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[4:5] = b"2"


def users_ignore_file(repo, outside):
    Folder(outside).write({"ignore": "new/\n"})
    repo.git("config", "--global", "core.excludesFile", str(outside / "ignore"))


def tree_replaced(repo, outside):
    shutil.move(repo.root, outside / "old")
    shutil.copytree(outside / "old", repo.root).joinpath("a.py").write_text("a = 2\n")


CHANGES = {
    "edit": same_size_and_time,
    "hard link": through_a_hard_link,
    "memory map": through_a_memory_map,
    "user's ignore file": users_ignore_file,
    "tree replaced": tree_replaced,
    "deletion": lambda repo, _: (repo.root / "pkg/b.py").unlink(),
    "folder moved": lambda repo, _: (repo.root / "pkg").rename(repo.root / "lib"),
    "in an empty folder": lambda repo, _: repo.write({"empty/inner/e.py": ""}),
    "among ignored files": lambda repo, _: repo.write({"logs/e.py": ""}),
    "untracked file": lambda repo, _: repo.write({"new/c.py": "c = 2\n"}),
    "tracked in an ignored folder": lambda repo, _: repo.write({"built/kept.py": "kept = 2\n"}),
    "self-ignoring folder": lambda repo, _: repo.write({"own/.gitignore": ""}),
    "exclude file": lambda repo, _: repo.write({".git/info/exclude": "new/\n"}),
    "forced add": lambda repo, _: repo.git("add", "--force", "built/out.py"),
    "branch moved": lambda repo, _: repo.git("update-ref", "refs/heads/main", "HEAD~"),
    "new branch": lambda repo, _: repo.git("switch", "--create", "other"),
    "settings": lambda repo, _: repo.write({"citepack.toml": '[sources]\nnever_read = ["pkg"]\n'}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_next_snapshot_sees_a_change(repo, watched, tmp_path_factory, change):
    project, _ = watched()
    before = state(project)
    CHANGES[change](repo, tmp_path_factory.mktemp("outside"))
    after = state(project)
    assert after != before
    assert after == state(repo.project())


def test_writing_to_ignored_files_does_not_end_the_watch(repo, watched):
    project, looks = watched()
    repo.write({"logs/run.log": "started\n"})
    state(project)
    assert looks == []


def test_an_index_that_was_discarded_is_built_again(repo, watched):
    project, _ = watched()
    before = state(project)
    repo.project().index.discard()
    assert state(project) == before
