"""Running a command under bubblewrap."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from citepack.changes.masks import Mask, is_within, real_path
from citepack.changes.mounts import Mount
from citepack.core.errors import InputError, LimitError

_MAX_ARGUMENTS = 9_000  # bubblewrap's own limit
_EMPTIED = ("/tmp", "/var/tmp", "/run")
CACHES = {
    "TMPDIR": "/tmp",
    "XDG_CACHE_HOME": "/tmp/cache",
    "npm_config_cache": "/tmp/cache/npm",
    "MYPY_CACHE_DIR": "/tmp/cache/mypy",
    "RUFF_CACHE_DIR": "/tmp/cache/ruff",
}
_ISOLATION = ("--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL")
_SYSTEM = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")


class SandboxLayout(NamedTuple):
    root: Path
    cwd: Path
    mounts: Sequence[Mount]
    read_only: Sequence[Path]
    """Places that must be visible, and stay unwritten: git's folders, our state and settings."""
    hidden: Sequence[Path]
    writable: Sequence[Path]
    """The user's own choices, outside the project."""
    private: tuple[Path, Path]
    """A folder outside, and where it appears inside."""
    links: Sequence[tuple[Path, Path]]
    scratch: Path
    """A folder that the command can't see, for the files that stand in for hidden ones."""
    network: bool
    spared: Sequence[Path] = ()
    """Files that stay readable inside the `hidden` folders."""
    masks: Sequence[Mask] = ()
    """The user's own credentials."""
    readable: Sequence[Path] = ()
    """What stays visible inside a masked or an emptied folder."""


def find_bubblewrap() -> str:
    """Return bubblewrap's path, after testing that it can make a sandbox here."""
    program = shutil.which("bwrap") if sys.platform == "linux" else None
    if program is None:
        raise InputError(
            "no_sandbox",
            "There is no sandbox here, so the command was not run.",
            hint="It needs Linux with bubblewrap, as from `apt install bubblewrap`.",
        )
    trial = subprocess.run(
        [program, *_SYSTEM, *_ISOLATION, "true"], capture_output=True, check=False
    )
    if trial.returncode:
        cause = trial.stderr.decode("utf-8", "replace").strip().rstrip(".")
        raise InputError(
            "no_sandbox",
            f"bubblewrap can't make a sandbox here ({cause}), so the command was not run.",
            hint="The system must allow it to use user namespaces.",
        )
    return program


def run_sandboxed(
    program: str,
    layout: SandboxLayout,
    command: Sequence[str],
    variables: dict[str, str],
    output: int | None,
) -> int:
    """The command's exit status, or 128 plus the signal that ended it.

    `variables` are the whole environment of bubblewrap too, which `/proc/1/environ` shows inside.
    """
    options = f"{variables.get('PYTEST_ADDOPTS', '')} -o cache_dir=/tmp/cache/pytest".strip()
    environment = {**variables, **CACHES, "PYTEST_ADDOPTS": options}
    arguments = [program, *bubblewrap_arguments(layout, command[0]), "--", *command]
    if len(arguments) > _MAX_ARGUMENTS:
        raise LimitError(
            "too_many_mounts",
            f"This boundary takes {len(layout.mounts):,} mounts, more than bubblewrap can make, "
            "so the command was not run.",
            hint="Each read-only or hidden file in a writable folder takes one. Name whole "
            "folders in the role's patterns.",
        )
    with (
        subprocess.Popen(arguments, env=environment, stdout=output) as process,
        _signals_passed_to(process),
    ):
        status = process.wait()
    return status if status >= 0 else 128 - status


def bubblewrap_arguments(layout: SandboxLayout, program: str) -> Iterator[str]:
    yield from (*_SYSTEM, *_ISOLATION)
    if not layout.network:
        yield "--unshare-net"
    if _allows_input_injection():
        yield "--new-session"
    for folder in filter(os.path.isdir, _EMPTIED):
        yield from ("--tmpfs", os.path.realpath(folder))
    for place in _paths_to_restore(program, layout):
        real = real_path(place)  # a second mount of a folder would show what is masked in it
        yield from ("--ro-bind" if real == place else "--symlink", str(real), str(place))
    ours = [layout.root, *layout.read_only]
    masks = _visible_masks(layout)
    user_mounts = _user_mounts(layout, masks)
    # The project may lie in a masked folder, and a masked file in the project.
    yield from (word for path, words in user_mounts if not is_within(path, ours) for word in words)
    yield from ("--ro-bind", str(layout.root), str(layout.root))
    empty_file = layout.scratch / "empty"
    empty_file.touch()
    for mount in layout.mounts:
        yield from _mount(layout.root / mount.path, mount, empty_file)
    for path in layout.read_only:
        yield from ("--ro-bind", str(path), str(path))
    for path in layout.hidden:
        yield from ("--tmpfs", str(path))
    for path in layout.spared:
        yield from ("--ro-bind", str(path), str(path))
    yield from (word for path, words in user_mounts if is_within(path, ours) for word in words)
    for path in (*layout.hidden, *(mask.path for mask in masks if mask.content is None)):
        yield from ("--remount-ro", str(path))
    yield from ("--bind", *map(str, layout.private))
    for target, link in layout.links:
        yield from ("--symlink", str(target), str(link))
    yield from ("--chdir", str(layout.cwd))


def _visible_masks(layout: SandboxLayout) -> list[Mask]:
    """The masks that aren't already inside one of the project's hidden paths."""
    covered = [*layout.hidden, *(layout.root / m.path for m in layout.mounts if m.kind == "hidden")]
    return [m for m in layout.masks if m.path in layout.spared or not is_within(m.path, covered)]


def _user_mounts(layout: SandboxLayout, masks: list[Mask]) -> list[tuple[Path, tuple[str, ...]]]:
    """Bubblewrap's arguments for the user's own places, outermost first."""
    mounts: dict[Path, tuple[str, ...]] = {}
    folders = [mask.path for mask in masks if mask.content is None]
    for path in layout.readable:
        for place in (real_path(path.parent) / path.name, real_path(path)):
            if is_within(place, folders) and not is_within(place, layout.writable):
                mounts[place] = ("--ro-bind", str(path))
    mounts |= {path: ("--bind", str(path)) for path in layout.writable}
    for number, mask in enumerate(masks):
        if mask.content is None:
            mounts[mask.path] = ("--tmpfs",)
        else:
            stand_in = layout.scratch / f"mask-{number}"
            stand_in.write_bytes(mask.content)
            mounts[mask.path] = ("--ro-bind", str(stand_in))
    return [(path, (*mounts[path], str(path))) for path in sorted(mounts)]


def _mount(place: Path, mount: Mount, empty_file: Path) -> tuple[str, ...]:
    if mount.kind != "hidden":
        return ("--bind" if mount.kind == "writable" else "--ro-bind", str(place), str(place))
    if mount.is_folder:
        return ("--tmpfs", str(place), "--remount-ro", str(place))
    return ("--ro-bind", str(empty_file), str(place))


def _paths_to_restore(program: str, layout: SandboxLayout) -> list[Path]:
    """The paths in the emptied folders that the command, or citepack itself, needs mounted."""
    places = [
        *(sys.prefix, sys.base_prefix, str(Path(__file__).parents[2]), os.path.expanduser("~")),
        *os.get_exec_path(),
        shutil.which(program) or "",
        os.path.realpath("/etc/resolv.conf") if layout.network else "",
        *map(str, layout.readable),
    ]
    emptied = [real_path(folder) for folder in _EMPTIED]
    found = {Path(os.path.abspath(place)) for place in places if place and os.path.exists(place)}
    found |= {*map(real_path, found)}
    inside = {path for path in found if any(folder in path.parents for folder in emptied)}
    return sorted(path for path in inside if inside.isdisjoint(path.parents))


def _allows_input_injection() -> bool:
    """Whether TIOCSTI works. With it, a program could type `citepack approve` into the shell."""
    with suppress(OSError):
        return Path("/proc/sys/dev/tty/legacy_tiocsti").read_text().strip() != "0"
    return True


@contextmanager
def _signals_passed_to(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """Forward signals to the command instead of exiting, so that the guard always runs after it."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    earlier = {
        number: signal.signal(number, lambda number, _frame: process.send_signal(number))
        for number in ((signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if on_main_thread else ())
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
