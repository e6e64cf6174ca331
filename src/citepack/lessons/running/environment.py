"""Creates the lessons' own Python environment, and installs packages into it with uv.

It falls back to citepack's packages, so the first lesson needs no download, and nothing is
ever installed into citepack's environment.
"""

import os
import site
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path

from filelock import FileLock, Timeout
from packaging.requirements import InvalidRequirement, Requirement
from uv import find_uv_bin

from citepack.core.errors import CitepackError, ConflictError, InputError
from citepack.core.identity import stable_id
from citepack.lessons.model import Package
from citepack.repo.location import data_home
from citepack.repo.redaction import redact

_HOST_VARIABLE = "CITEPACK_LESSONS_HOST"
_HOST_PTH = (
    "import os, site; list(map(site.addsitedir, filter(None, "
    f"os.environ.get('{_HOST_VARIABLE}', '').split(os.pathsep))))\n"
)
_INSTALL_SECONDS = 1_800
_LOCK_SECONDS = 60
_LOG_LINES = 12


def lessons_home() -> Path:
    return data_home() / "lessons"


class Environment:
    def __init__(self) -> None:
        name = stable_id("python{}.{}".format(*sys.version_info), sys.base_prefix, length=8)
        chosen = os.environ.get("CITEPACK_LESSONS_ENV")
        self.folder = Path(chosen).absolute() if chosen else lessons_home() / name
        places = dict.fromkeys(("base", "platbase"), str(self.folder))
        self._site = Path(sysconfig.get_path("purelib", "venv", places))
        scripts = Path(sysconfig.get_path("scripts", "venv", places))
        self.python = scripts / ("python.exe" if os.name == "nt" else "python")
        self._host = site.getsitepackages()
        if site.ENABLE_USER_SITE:
            self._host.insert(0, site.getusersitepackages())

    def prepare(self) -> None:
        marker = self._site / "citepack_host.pth"
        if self.python.exists() and marker.exists() and marker.read_text("utf-8") == _HOST_PTH:
            return
        with self._lock():
            if any(self.folder.glob("*")) and not self._site.is_dir():
                message = f"{self.folder} holds something other than an environment of this Python."
                hint = "Remove it, or set CITEPACK_LESSONS_ENV to a new folder."
                raise InputError("bad_environment", message, hint=hint)
            if not self.python.exists():
                venv.create(self.folder, symlinks=os.name != "nt")
            marker.write_text(_HOST_PTH, "utf-8")

    def variables(self) -> dict[str, str]:
        """Return the environment variables for a kernel. A plot must not open a window."""
        dropped = ("CITEPACK_", "MPLBACKEND", "PYTHONHOME", "PYTHONSTARTUP")
        return {
            name: value for name, value in os.environ.items() if not name.startswith(dropped)
        } | {
            _HOST_VARIABLE: os.pathsep.join(self._host),
            "VIRTUAL_ENV": str(self.folder),
            "PATH": os.pathsep.join([str(self.python.parent), os.environ.get("PATH", "")]),
            "PYTHONUTF8": "1",
        }

    def check(self, requirements: Iterable[str]) -> list[Package]:
        return [self._package(text) for text in dict.fromkeys(requirements)]

    def _package(self, text: str) -> Package:
        wanted = _requirement(text)
        if wanted.name in sys.stdlib_module_names or (
            wanted.marker and not wanted.marker.evaluate()
        ):
            return Package(text, None, False)
        for found in distributions(name=wanted.name, path=[str(self._site), *self._host]):
            fits = wanted.specifier.contains(found.version, prereleases=True)
            return Package(text, found.version, not fits)
        return Package(text, None, True)

    def install(self, requirements: Sequence[str]) -> None:
        self.prepare()
        names = [str(_requirement(text)) for text in requirements]
        command = [
            find_uv_bin(),
            "pip",
            "install",
            "-q",
            "--python",
            str(self.python),
            "--",
            *names,
        ]
        try:
            with self._lock():
                # Not from the project's folder, whose uv.toml could choose the index.
                done = subprocess.run(
                    command,
                    cwd=self.folder,
                    env=os.environ | {"NO_COLOR": "1"},
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_INSTALL_SECONDS,
                )
        except subprocess.TimeoutExpired as error:
            raise _failure(names, f"It took over {_INSTALL_SECONDS // 60} minutes.") from error
        if done.returncode:
            lines = done.stderr.decode("utf-8", "replace").strip().splitlines()
            raise _failure(names, redact("\n".join(lines[-_LOG_LINES:])))

    @contextmanager
    def _lock(self) -> Iterator[None]:
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(f"{self.folder}.lock", timeout=_LOCK_SECONDS):
                yield
        except Timeout as error:
            raise ConflictError("locked", "Another install is under way.") from error


def _requirement(text: str) -> Requirement:
    """Parse a requirement. Lessons are untrusted, so URLs, files and options are refused."""
    try:
        wanted = Requirement(text)
    except InvalidRequirement:
        wanted = None
    if wanted is None or wanted.url or wanted.name.lower().endswith((".whl", ".gz", ".zip")):
        hint = "Write a name with an optional version, as pandas>=2."
        raise InputError("bad_package", f"{text!r} is not a package's name.", hint=hint)
    return wanted


def _failure(names: Sequence[str], log: str) -> CitepackError:
    return CitepackError(
        "install_failed",
        f"uv couldn't install {', '.join(names)}.\n{log}",
        hint="Your work is saved. Check the name and the network, then try again.",
    )
