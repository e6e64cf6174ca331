"""Builds the command with which a host starts citepack, and tests that it works."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import NamedTuple

from citepack.core.errors import InputError
from citepack.hosts.registry import Host

_TIMEOUT_SECONDS = 60
_HANDSHAKE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "citepack-install", "version": "1"},
}


class LaunchCommand(NamedTuple):
    program: tuple[str, ...]
    warn: bool = False
    prompt_pack: bool = False

    def server(self, host: Host) -> list[str]:
        folder = ["-C", host.project_variable] if host.project_variable else []
        return [*self.program, "mcp", *folder]

    def hook(self, host: Host, stage: str) -> str:
        """The shell command that runs the hook for `stage`."""
        words = [*self.program, "hook", "--host", host.name, "--event", stage]
        if stage == "prompt" and self.prompt_pack and host.takes_context:
            words.append("--pack")
        if stage != "prompt" and self.warn:
            words.append("--warn")
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def find_program(typed: str | None) -> tuple[str, ...]:
    """Choose how to start citepack. Plain `citepack` suits a team, if a host will find it.

    A host that is started from the desktop or another terminal has no virtual environment active.
    """
    if typed is not None:
        return _words(typed)
    folders = os.environ.get("PATH", "").split(os.pathsep)
    permanent = [f for f in folders if os.path.isabs(f) and not _is_environment(Path(f).parent)]
    if shutil.which("citepack", path=os.pathsep.join(permanent)):
        return ("citepack",)
    if script := shutil.which("citepack", path=os.path.dirname(sys.executable)):
        return (Path(script).as_posix(),)
    return (Path(sys.executable).as_posix(), "-P", "-m", "citepack")


def smoke_test(launch: LaunchCommand, host: Host, root: Path) -> None:
    """Run the hook and the server as the host would. A host ignores a hook that fails to start."""
    _try_hook(launch._replace(warn=False).hook(host, "tool"), root)
    _try_server([*launch.program, "mcp"], root)


def _words(typed: str) -> tuple[str, ...]:
    try:
        words = [typed] if os.path.isfile(typed) else shlex.split(typed.replace("\\", "/"))
    except ValueError as error:
        raise InputError("bad_usage", f"--command can't be read: {error}.") from error
    if not words:
        raise InputError("bad_usage", "--command is empty.")
    # A hook runs wherever the agent has gone, so a relative path would stop working.
    program = Path(words[0]).expanduser()
    return (program.absolute().as_posix() if "/" in words[0] else words[0], *words[1:])


def _is_environment(prefix: Path) -> bool:
    is_conda = (prefix / "conda-meta").is_dir() and prefix.parent.name == "envs"
    return is_conda or (prefix / "pyvenv.cfg").is_file()


def _try_hook(line: str, root: Path) -> None:
    forbidden = {"file_path": str(root / ".git" / "config")}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": forbidden}
    payload = json.dumps({**event, "cwd": str(root)}).encode()
    try:
        done = subprocess.run(
            line, shell=True, cwd=root, input=payload, capture_output=True, timeout=_TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise _failed(line, b"it didn't answer") from error
    if done.returncode != 2 or b"citepack: .git/config " not in done.stderr:
        raise _failed(line, done.stderr or b"it let a forbidden write through")


def _try_server(command: list[str], root: Path) -> None:
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _HANDSHAKE}
    pipe = subprocess.PIPE
    try:
        server = subprocess.Popen(command, cwd=root, stdin=pipe, stdout=pipe, stderr=pipe)
    except OSError as error:
        raise _failed(shlex.join(command), str(error).encode()) from error
    assert server.stdin and server.stdout
    watchdog = threading.Timer(_TIMEOUT_SECONDS, server.kill)
    watchdog.start()
    try:
        server.stdin.write(f"{json.dumps(request)}\n".encode())
        server.stdin.flush()
        answer = server.stdout.readline()
    except OSError:
        answer = b""
    finally:
        stderr = server.communicate()[1]
        watchdog.cancel()
    if b'"serverInfo"' not in answer:
        raise _failed(shlex.join(command), stderr or answer or b"it didn't answer")


def _failed(command: str, output: bytes) -> InputError:
    cause = output.decode("utf-8", "replace").strip().rpartition("\n")[2].rstrip(".")
    return InputError(
        "command_failed",
        f"Nothing was installed, because `{command}` doesn't work: {cause}.",
        hint="Put citepack on the PATH, or say how to start it with --command.",
    )
