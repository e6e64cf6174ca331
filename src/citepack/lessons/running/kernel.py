"""Manages one Jupyter kernel, which starts on first use and again after it dies."""

import os
import queue
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from threading import Event
from typing import Any

import msgspec
from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import KernelManager

from citepack.core.errors import CitepackError
from citepack.core.text import pluralize
from citepack.lessons.model import CellRun, RunStatus
from citepack.lessons.running.environment import Environment
from citepack.lessons.running.outputs import Collector

_START_SECONDS = 120
_INTERRUPT_SECONDS = 5
_POLL_SECONDS = 0.05
_LONGEST_SOCKET_FOLDER = 70
_OPTIONS = (
    "--HistoryManager.enabled=False",
    "--InteractiveShell.xmode=Plain",
    "--InteractiveShell.cache_size=0",
    "--PlainTextFormatter.pprint=False",  # values read as they do in plain Python
)
_TEMPORARY = ("IPYTHONDIR", "CITEPACK_KERNEL_TEMP")
_PROBE = "_citepack_probe"
_RESTARTED = "The kernel starts again with the next run, and your code is saved."


class _OneSpec(KernelSpecManager):
    def __init__(self, argv: list[str]) -> None:
        super().__init__()
        self._argv = argv

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return KernelSpec(argv=self._argv, language="python")


class Kernel:
    """A kernel for one thread at a time. Any thread may set `interruption`."""

    def __init__(self, environment: Environment, folder: Path) -> None:
        self.environment = environment
        self.folder = folder
        self.interruption = Event()
        self._manager: KernelManager | None = None
        self._client: BlockingKernelClient | None = None
        self._private = ""

    @property
    def is_alive(self) -> bool:
        return self._manager is not None and bool(self._manager.is_alive())

    def start(self) -> BlockingKernelClient:
        """Start the kernel unless it is running, and return its client."""
        if self._client and self.is_alive:
            return self._client
        self.stop()
        self.environment.prepare()
        self.folder.mkdir(parents=True, exist_ok=True)
        self._private = tempfile.mkdtemp(prefix="citepack-")
        log = Path(self._private, "log")
        try:
            client = self._launch(log)
            client.wait_for_ready(_START_SECONDS)
        except (RuntimeError, OSError) as error:
            said = log.read_text("utf-8", "replace").strip().splitlines() if log.exists() else []
            self.stop()
            raise CitepackError(
                "kernel_failed",
                f"The kernel didn't start: {said[-1] if said else error}",
                hint=f"Removing {self.environment.folder} gives the lessons a new environment.",
            ) from error
        module = f"__import__('sys').modules.setdefault({_PROBE!r}, type(__builtins__)('probe'))"
        for name in ("probe.py", "bindings.py"):
            source = Path(__file__).with_name(name).read_text("utf-8")
            client.execute(f"exec({source!r}, vars({module}))", silent=True)
        return client

    def _launch(self, log: Path) -> BlockingKernelClient:
        python = str(self.environment.python)
        argv = [python, "-P", "-m", "ipykernel_launcher", "-f", "{connection_file}", *_OPTIONS]
        # Other users of the machine can listen to a port, but not to a socket in a private folder.
        has_sockets = os.name != "nt" and len(os.fsencode(self._private)) < _LONGEST_SOCKET_FOLDER
        self._manager = KernelManager(
            kernel_spec_manager=_OneSpec(argv),
            connection_file=os.path.join(self._private, "kernel.json"),
            transport="ipc" if has_sockets else "tcp",
            ip=os.path.join(self._private, "socket") if has_sockets else "127.0.0.1",
        )
        with log.open("wb") as errors:
            self._manager.start_kernel(
                cwd=str(self.folder),
                env=self.environment.variables() | dict.fromkeys(_TEMPORARY, self._private),
                stdout=subprocess.DEVNULL,  # ours may be carrying JSON or MCP
                stderr=errors,
            )
        client = self._client = self._manager.blocking_client()
        client.start_channels(stdin=False, hb=False, control=False)
        return client

    def stop(self) -> None:
        manager, client, self._manager, self._client = self._manager, self._client, None, None
        if client:
            client.stop_channels()
        if manager and manager.has_kernel:
            manager.shutdown_kernel(now=True)
        if self._private:
            shutil.rmtree(self._private, ignore_errors=True)

    def run(self, code: str, timeout: float, collector: Collector) -> CellRun:
        """Run a cell's code. Another thread may read `collector.outputs` meanwhile."""
        return self._execute(code, timeout, collector, is_probe=False)

    def forget(self, names: Iterable[str]) -> None:
        self._send("".join(f"globals().pop({name!r}, None)\n" for name in sorted(names)))

    def tell(self, name: str, argument: object) -> None:
        """Call a function of `probe.py` or `bindings.py`, without waiting for it."""
        self._send(_probe_call(name, argument))

    def _send(self, code: str) -> None:
        """The kernel takes requests in order, so there is no need to wait."""
        if self._client and self.is_alive:
            self._client.execute(code, silent=True, stop_on_error=False)

    def probe(self, name: str, argument: object, timeout: float) -> tuple[CellRun, str]:
        """Call such a function and wait. The text is its result as JSON, if the run is ok."""
        collector = Collector()
        run = self._execute(_probe_call(name, argument), timeout, collector, is_probe=True)
        return run, collector.probed or "null"

    def _execute(
        self, code: str, timeout: float, collector: Collector, *, is_probe: bool
    ) -> CellRun:
        client = self.start()
        started = time.monotonic()
        id = client.execute(
            code, store_history=not is_probe, allow_stdin=False, stop_on_error=False
        )
        status, message = self._wait(client, id, collector, timeout)
        if status == "ok" and collector.error_name:
            status, message = "error", f"{collector.error_name}: {collector.error_value}"
        return CellRun(
            status=status,
            outputs=tuple(o for o in collector.outputs if status == "error" or o.kind != "error"),
            message=message.removesuffix(": "),
            error_name=collector.error_name if status == "error" else "",
            error_line=collector.error_line,
            is_cut=collector.is_cut,
            seconds=round(time.monotonic() - started, 3),
        )

    def _wait(
        self, client: BlockingKernelClient, id: str, collector: Collector, timeout: float
    ) -> tuple[RunStatus, str]:
        deadline = time.monotonic() + timeout
        stopped: tuple[RunStatus, str] | None = None
        has_begun = False
        while True:
            message = _next_message(client)
            if message is None and not self.is_alive:
                self.stop()
                cause = "The kernel died, as after a crash or a lack of memory."
                return "died", f"{cause} {_RESTARTED}"
            if message and message["parent_header"].get("msg_id") == id:
                if message["content"].get("execution_state") == "idle":
                    _drain(client)
                    return stopped or ("ok", "")
                collector.add(message["msg_type"], message["content"])
                has_begun |= message["msg_type"] == "execute_input"
            is_late = time.monotonic() > deadline
            if stopped and is_late:
                self.stop()
                return stopped[0], f"{stopped[1]} It had to be killed. {_RESTARTED}"
            # A kernel ignores an interrupt that comes before the code has begun.
            is_unwanted = is_late or (has_begun and self.interruption.is_set())
            if is_unwanted and not stopped and self._manager:
                late = f"The cell was stopped after {pluralize(round(timeout), 'second')}."
                stopped = ("timeout", late) if is_late else ("interrupted", "You stopped the cell.")
                self._manager.interrupt_kernel()
                deadline = time.monotonic() + _INTERRUPT_SECONDS


def _probe_call(name: str, argument: object) -> str:
    sent = msgspec.json.encode(argument).decode()
    return f"__import__({_PROBE!r}).answer({name!r}, get_ipython().user_ns, {sent!r})"


def _next_message(client: BlockingKernelClient) -> dict[str, Any] | None:
    try:
        message: dict[str, Any] = client.iopub_channel.get_msg(timeout=_POLL_SECONDS)
    except queue.Empty:
        return None
    return message


def _drain(client: BlockingKernelClient) -> None:
    """Discard shell replies, which repeat the outputs and would pile up unread."""
    while client.shell_channel.msg_ready():
        client.shell_channel.get_msg(timeout=0)
