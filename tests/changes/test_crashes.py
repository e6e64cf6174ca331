"""A failure, a kill or a power cut at every write of apply, undo and recovery."""

import errno
import itertools
import os
import shutil
import signal
import subprocess

import pytest

from citepack.changes import transaction
from citepack.changes.filesystem import FileSystem
from citepack.core.errors import CitepackError, ConflictError, InputError
from citepack.operations import apply_record
from citepack.operations.knowledge.events import ListEvents, list_events
from citepack.operations.roles import ShowRole, show_role
from tests.changes.kit import applied, create, delete, proposed, replace, tree, undone
from tests.support import CITEPACK

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

STEPS = [name for name in vars(FileSystem) if not name.startswith("_")]
OLD = {"a": "old\n", "bin/b": "old\n", "bin/gone": "bye\n"}
EDITS = [
    replace("a", "old", "new"),
    create("new/deep/c"),
    delete("bin/gone"),
    replace("bin/b", "old", "new"),
]


class Faulty(FileSystem):
    """Calls `strike` in place of its nth step. A struck `create` leaves half a file."""

    def __init__(self, at, strike, lasting=False):
        self.left, self.strike, self.lasting = at, strike, lasting

    def __getattribute__(self, name):
        real = super().__getattribute__(name)
        if name not in STEPS:
            return real

        def step(*arguments, **options):
            self.left -= 1
            if self.left == -1 or (self.left < 0 and self.lasting):
                if name == "create":
                    path, data, mode = arguments
                    real(path, data[: len(data) // 2], mode)
                self.strike()
            return real(*arguments, **options)

        return step


class Forgetful(FileSystem):
    """Can lose whatever wasn't synced, as a power cut does."""

    def __init__(self):
        self.unsynced_names = []
        self.unsynced_files = {}

    def create(self, path, data, mode, like=None):
        super().create(path, data, mode)
        self.unsynced_files[path.stat().st_ino] = os.open(path, os.O_WRONLY)
        self.unsynced_names.append((path.parent, lambda: path.unlink(missing_ok=True)))

    def sync(self, path):
        self.unsynced_files.pop(path.stat().st_ino, None)
        self.unsynced_names = [each for each in self.unsynced_names if each[0] != path]

    def replace(self, source, target):
        self.remember(source, target)
        super().replace(source, target)

    def publish(self, source, target):
        self.remember(target)
        super().publish(source, target)

    def remove(self, path):
        self.remember(path)
        super().remove(path)

    def make_folder(self, path):
        super().make_folder(path)
        self.unsynced_names.append((path.parent, lambda: shutil.rmtree(path)))

    def remove_folder(self, path):
        super().remove_folder(path)
        self.unsynced_names.append((path.parent, path.mkdir))

    def remember(self, *paths):
        for path in paths:
            old = (path.read_bytes(), path.stat().st_mode) if path.exists() else None

            def restore(path=path, old=old):
                path.unlink(missing_ok=True)
                if old and path.parent.exists():
                    FileSystem().create(path, *old)

            self.unsynced_names.append((path.parent, restore))

    def cut_power(self, forgets):
        for descriptor in self.unsynced_files.values():
            os.ftruncate(descriptor, 0)
        for folder, revert in reversed(self.unsynced_names):
            if forgets(folder):
                revert()
        kill()


class PowerCut(Faulty, Forgetful):
    def __init__(self, at, forgets):
        Faulty.__init__(self, at, lambda: self.cut_power(forgets))
        Forgetful.__init__(self)


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def failing(number):
    def strike():
        raise OSError(number, os.strerror(number))

    return strike


def struck(files, action):
    """Run `action` in a real child process on these files. Whether the fault was reached."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, 1, -signal.SIGKILL)
        return status != 0
    status = 99
    try:
        transaction.FileSystem = lambda: files
        try:
            action()
        except CitepackError as error:
            assert error.code == "system_error"
        status = int(files.left < 0)
    finally:
        os._exit(status)


class Scene:
    """A proposal, the two trees that may come of it, and a way back to any saved moment."""

    def __init__(self, repo):
        self.repo = repo.write(OLD)
        shutil.rmtree(repo.root / ".git/hooks", ignore_errors=True)
        (repo.root / "bin/b").chmod(0o755)
        self.old = tree(repo.root)
        self.view = proposed(repo, *EDITS)
        self.save("proposed")
        self.apply()
        self.new = tree(repo.root)
        self.save("applied")

    def apply(self):
        applied(self.repo, self.view)

    def any_command(self):
        show_role(self.repo.project(), ShowRole())

    def save(self, name):
        shutil.rmtree(self.repo.root.with_name(name), ignore_errors=True)
        shutil.copytree(self.repo.root, self.repo.root.with_name(name))

    def load(self, name):
        shutil.rmtree(self.repo.root)
        shutil.copytree(self.repo.root.with_name(name), self.repo.root)

    def each_fault(self, moment, action, files_at):
        """Yields after `action` was struck at its first step, then at its second, and so on."""
        for step in itertools.count():
            self.load(moment)
            if not struck(files_at(step), action):
                assert step > 0
                return
            yield step

    def settled(self):
        """After the next command: which tree it is, once the records have agreed with that."""
        kinds = [event.kind for event in list_events(self.repo.project(), ListEvents()).events]
        now = tree(self.repo.root)
        assert now in (self.old, self.new)
        assert not (self.repo.project().state_dir / "journal").exists()
        assert kinds in ([["apply"]] if now == self.new else [[], ["undo", "apply"]])
        return "new" if now == self.new else "old"

    def die_before_the_commit(self):
        for _ in self.each_fault("proposed", self.apply, FAULTS["kill"]):
            if tree(self.repo.root) == self.new:
                return


FAULTS = {
    "kill": lambda step: Faulty(step, kill),
    "ENOSPC": lambda step: Faulty(step, failing(errno.ENOSPC), lasting=True),
    "EIO": lambda step: Faulty(step, failing(errno.EIO)),
    "power cut": lambda step: PowerCut(step, lambda folder: True),
    "power cut, journal behind": lambda step: PowerCut(step, lambda f: ".git" in f.parts),
    "power cut, tree behind": lambda step: PowerCut(step, lambda f: ".git" not in f.parts),
}


@pytest.fixture
def scene(repo):
    return Scene(repo)


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_apply_is_whole_whichever_step_fails(scene, fault):
    ends = [scene.settled() for _ in scene.each_fault("proposed", scene.apply, FAULTS[fault])]
    assert ends == sorted(ends, reverse=True)  # one commit point: old before it, new after
    assert len(ends) > 25
    assert set(ends) == {"old", "new"}


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["kill", "ENOSPC", "power cut"])
def test_undo_is_whole_whichever_step_fails(scene, fault):
    steps = scene.each_fault("applied", lambda: undone(scene.repo), FAULTS[fault])
    assert {scene.settled() for _ in steps} == {"old", "new"}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_recovery_can_fail_at_any_step_and_be_repeated(scene, fault):
    """From each kind of crash: siblings staged, half swapped, all swapped, and committed."""
    moments = {}
    for _ in scene.each_fault("proposed", scene.apply, FAULTS["kill"]):
        now = tree(scene.repo.root)
        stages = tuple(path.suffix for path in scene.repo.root.glob(".git/citepack/journal/*"))
        swapped = sum(now.get(edit["path"]) != scene.old.get(edit["path"]) for edit in EDITS)
        if stages and swapped in (0, 2, 4):
            scene.save(moments.setdefault((stages, swapped), f"crash{len(moments)}"))
    assert len(moments) == 5
    for (stages, _), moment in moments.items():
        ends = {scene.settled() for _ in scene.each_fault(moment, scene.any_command, FAULTS[fault])}
        assert ends == {"new" if stages == (".committed",) else "old"}


def test_a_failed_write_is_put_back_at_once(repo, monkeypatch):
    class ThirdFails(FileSystem):
        def replace(self, source, target):
            if target.name == "f2":
                failing(errno.EIO)()
            super().replace(source, target)

    before = tree(repo.write({f"f{n}": "a" for n in range(5)}).root)
    view = proposed(repo, *(replace(f"f{n}", "a", "b") for n in range(5)), create("d/e"))
    monkeypatch.setattr(transaction, "FileSystem", ThirdFails)
    with pytest.raises(CitepackError, match="Input/output error"):
        applied(repo, view)
    assert tree(repo.root) == before


def test_an_editor_that_saves_during_the_apply_keeps_its_edit(scene, monkeypatch):
    class Meddling(FileSystem):
        def publish(self, source, target):
            scene.repo.write({"bin/b": "typed just now\n"})
            super().publish(source, target)

    scene.load("proposed")
    monkeypatch.setattr(transaction, "FileSystem", Meddling)
    with pytest.raises(ConflictError):
        scene.apply()
    assert tree(scene.repo.root) == scene.old | {"bin/b": (0o100755, b"typed just now\n")}


def test_failed_bookkeeping_fails_no_apply_and_is_made_up_for(scene, monkeypatch):
    scene.load("proposed")
    with monkeypatch.context() as patch:
        patch.setattr(apply_record, "record_event", lambda *_, **__: failing(errno.ENOSPC)())
        scene.apply()
    assert scene.settled() == "new"


@pytest.mark.slow
def test_status_recovers_and_says_so_but_a_hook_only_reports(scene):
    scene.die_before_the_commit()
    said = []
    show_role(scene.repo.project(notify=said.append), ShowRole(), recover=False)
    assert ("unfinished" in said[0], tree(scene.repo.root)) == (True, scene.new)
    outcome = scene.repo.cli("status")
    assert (outcome.status, tree(scene.repo.root)) == (0, scene.old)
    assert "Recovered an interrupted apply of 4 files" in outcome.err


@pytest.mark.slow
def test_the_guard_looks_only_after_recovering(scene):
    scene.load("proposed")
    scene.repo.commit()
    scene.save("proposed")
    scene.die_before_the_commit()
    assert scene.repo.cli("guard", "--json").json["changed"] == 0


@pytest.mark.slow
def test_an_edit_after_the_crash_stops_recovery_and_loses_nothing(scene):
    scene.die_before_the_commit()
    edited = tree(scene.repo.write({"a": "typed later\n"}).root)
    with pytest.raises(ConflictError) as caught:
        scene.apply()
    assert scene.repo.cli("status").err.count("changed afterwards") == 1
    assert tree(scene.repo.root) == edited
    kept = caught.value.diagnostics[0].message.split()[3].rstrip(".")
    shutil.copyfile(kept, scene.repo.root / "a")
    assert scene.settled() == "old"


def test_a_journal_from_a_newer_version_is_left_alone(scene):
    scene.repo.write({".git/citepack/journal/tx_0.prepared": '{"version": 2}'})
    with pytest.raises(InputError, match="has format 2"):
        scene.apply()


def test_a_held_lock_is_a_conflict(scene, monkeypatch):
    from citepack.operations.transactions import transactions

    monkeypatch.setattr(transaction, "LOCK_WAIT_SECONDS", 0.05)
    with transactions(scene.repo.project()).locked(), pytest.raises(ConflictError, match="Another"):
        undone(scene.repo)


@pytest.mark.slow
def test_of_sixteen_conflicting_applies_exactly_one_wins(repo):
    repo.write({"a": "old", "b": "old"})
    views = [
        proposed(repo, replace("a", "old", f"{n}"), create(f"own{n}"), replace("b", "old", f"{n}"))
        for n in range(16)
    ]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": repo.root}
    processes = [subprocess.Popen([*CITEPACK, "apply", v.id, "--yes"], **quiet) for v in views]
    statuses = [process.wait() for process in processes]
    assert sorted(statuses) == [0] + [3] * 15
    winner = str(statuses.index(0))
    assert {path: data.decode() for path, (_, data) in tree(repo.root).items()} == {
        "a": winner,
        "b": winner,
        f"own{winner}": "new\n",
    }
