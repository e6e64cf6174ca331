"""Set up `.venv` from the lock file when needed, then run something in it.

python3 dev.py citepack ARGS...         the command line; installs no extra
python3 dev.py install                  only install, with every extra and the developers' tools
python3 dev.py test [ARGS...]           the tests; the arguments go to pytest
python3 dev.py test --quick [ARGS...]   the core's tests that aren't marked slow
python3 dev.py lint                     ruff, mypy and import-linter
python3 dev.py freeze                   record the public surface and the stored formats
"""

import hashlib
import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")
LOCK = ROOT / "requirements.lock"
PROJECT = ROOT / "pyproject.toml"
LINTERS = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]
CORE = ["core", "repo", "store", "policy", "index", "changes", "knowledge", "context"]
QUICK = ["-m=not slow", "--override-ini=testpaths=" + " ".join(f"tests/{name}" for name in CORE)]


def install(everything):
    """Only the base is compiled ahead: the rest would take minutes, and compiles as it is used."""
    import tomllib

    extras = tomllib.loads(PROJECT.read_text("utf-8"))["project"]["optional-dependencies"]
    parts = {"citepack": ["--editable", ROOT]}
    if everything:
        parts["extras"] = ["--no-compile", *(line for lines in extras.values() for line in lines)]
        parts["tools"] = ["--no-compile", "--requirement", LOCK]
    wanted = hashlib.sha256(LOCK.read_bytes() + PROJECT.read_bytes()).hexdigest()
    for part, arguments in parts.items():
        stamp = VENV / f"{part}.sha256"
        if not (stamp.is_file() and stamp.read_text() == wanted):
            print(f"Installing into .venv: {part} ...", file=sys.stderr)
            pip_install(*arguments)
            stamp.write_text(wanted)


def pip_install(*arguments):
    # Debian's Python comes without ensurepip; the system's pip can fill the environment instead.
    own_pip = importlib.util.find_spec("ensurepip") is not None
    if not (VENV / "citepack.sha256").exists():
        venv.create(VENV, with_pip=own_pip, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip"] if own_pip else [sys.executable, "-m", "pip", "--python", PYTHON]
    command = [*pip, "install", "--quiet", "--constraint", LOCK, *arguments]
    if subprocess.call(command, stdout=sys.stderr):
        sys.exit("The installation failed; pip's message is above.")


def run(tool, *arguments, cwd=None):
    path = f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"
    # With no bytecode cache, every process would compile the checkout anew.
    environment = {**os.environ, "PATH": path, "PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.call([BIN / tool, *arguments], cwd=cwd, env=environment)


def main(command="", *arguments):
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before anything checks
        sys.exit("citepack needs Python 3.11 or later.")
    if command not in ("citepack", "install", "test", "lint", "freeze"):
        sys.exit(__doc__)
    install(everything=command != "citepack")
    if command == "install":
        return 0
    if command == "test":
        words = [part for word in arguments for part in (QUICK if word == "--quick" else [word])]
        return run("pytest", "--numprocesses=auto", *words, cwd=ROOT)
    if command == "lint":
        return max([run(*linter, cwd=ROOT) for linter in LINTERS])
    if command == "freeze":
        return run("python", "-m", "tests.release.freeze", cwd=ROOT)
    return run("citepack", *arguments)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
