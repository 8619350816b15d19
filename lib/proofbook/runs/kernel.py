"""A kernel of its own for one run, spoken to by Jupyter's messaging protocol."""

import hmac
import json
import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic, sleep
from typing import Any

import psutil
import zmq
from jupyter_client.connect import write_connection_file
from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel
from jupyter_client.manager import KernelManager
from jupyter_client.session import Session

from proofbook.base.errors import InputError, unknown
from proofbook.base.supervisor import GRACE_SECONDS, OUTER_SCRATCH, Supervisor, ask_to_end
from proofbook.study.notebook import Notebook

START_SECONDS = 60
_POLL_MILLISECONDS = 100
_QUEUED_MESSAGES = 50

# The last one makes ipykernel drop the output of subprocesses.
_NOT_INHERITED = ("PYTHONSTARTUP", "MPLBACKEND", "JPY_SESSION_NAME", "JPY_PARENT_PID", "PYTEST_CURRENT_TEST")

Listener = Callable[[str, dict[str, Any]], None]


class Died(Exception):
    """The kernel's process has ended."""


class Halted(Exception):
    """The time is up, or the run was told to stop."""


@dataclass(frozen=True)
class Choice:
    """Which kernel runs a notebook. With no `name` it is proofbook's own interpreter."""

    name: str | None = None
    language: str = "python"


def chosen(notebook: Notebook, asked: str | None) -> Choice:
    """A notebook in Python needs no kernelspec. One in another language uses its own, or is refused."""
    language = notebook.language.lower()
    own = (notebook.document.get("metadata") or {}).get("kernelspec", {}).get("name")
    if not asked and language.startswith("python"):
        return Choice()
    specs = KernelSpecManager()
    try:
        spec = specs.get_kernel_spec(asked or own or language)
    except NoSuchKernel:
        problem = unknown("kernel", asked or own or language, specs.find_kernel_specs())
        advice = (
            "" if asked else f". The notebook is in {notebook.language}: install its kernel, or pass --kernel"
        )
        raise InputError(problem + advice) from None
    if spec.language.lower() == "python" and not language.startswith("python"):
        raise InputError(
            f"{notebook.path.name} is in {notebook.language}, and the kernel {asked or own} runs Python"
        )
    is_ours = (
        spec.argv[0] in ("python", "python3", sys.executable)
        and "ipykernel_launcher" in spec.argv
        and not spec.env
    )
    return Choice() if is_ours else Choice(asked or own or language, spec.language)


class Kernel:
    """`scratch` is a private folder for this kernel alone."""

    def __init__(
        self,
        launcher: Supervisor,
        choice: Choice,
        cwd: Path,
        scratch: Path,
        env: Mapping[str, str],
        modules: Sequence[str],
    ) -> None:
        has_ipc = not choice.name and zmq.has("ipc") and sys.platform != "win32"
        sockets: dict[str, Any] = (
            {"transport": "ipc", "ip": str(scratch / "k")} if has_ipc else {"ip": "127.0.0.1"}
        )
        self._session = Session(username="proofbook")
        file, link = write_connection_file(str(scratch / "kernel.json"), key=self._session.key, **sockets)
        (scratch / "profile").mkdir()
        private = {"IPYTHONDIR": str(scratch / "profile"), OUTER_SCRATCH: str(scratch)}
        inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        request: dict[str, Any] = {"cwd": str(cwd), "env": inherited | private | dict(env)}
        if choice.name:
            manager = KernelManager(kernel_name=choice.name, connection_file=file)
            request["command"] = manager.format_kernel_cmd()
            request["env"] |= manager.kernel_spec.env  # type: ignore[union-attr]
        else:
            request |= {"arguments": ["-f", file], "modules": list(modules)}
        try:
            self._process = launcher.start(request)
        except (OSError, ValueError, psutil.Error):
            raise InputError(
                "could not start a kernel; the cause, if there is one to show, is above"
            ) from None
        self._launcher = launcher
        self._poller = zmq.Poller()
        self._shell, self._iopub, self._control = (
            self._connected(kind, f"{link['transport']}://{link['ip']}{'-' if has_ipc else ':'}{link[port]}")  # type: ignore[literal-required]
            for kind, port in (
                (zmq.DEALER, "shell_port"),
                (zmq.SUB, "iopub_port"),
                (zmq.DEALER, "control_port"),
            )
        )
        self._iopub.subscribe(b"")
        self._request = ""
        self._orphans: list[int] = []
        self.deadline = float("inf")
        self.stop = threading.Event()

    def _connected(self, kind: int, address: str) -> Any:
        socket: Any = zmq.Context.instance().socket(kind)
        socket.linger, socket.rcvhwm = 0, _QUEUED_MESSAGES
        socket.reconnect_ivl = 5  # The kernel is listening within milliseconds.
        socket.connect(address)
        self._poller.register(socket, zmq.POLLIN)
        return socket

    def wait_until_ready(self) -> None:
        """Until output arrives, since what is published before the subscription is lost."""
        give_up = monotonic() + START_SECONDS
        while monotonic() < give_up:
            self._session.send(self._shell, "kernel_info_request", {})
            while not (ready := self._poll()) and monotonic() < give_up:
                pass
            if self._iopub in ready or self._iopub.poll(20):
                return
            self._session.recv(self._shell)
        raise Died

    def execute(self, code: str, listener: Listener, silent: bool = False) -> dict[str, Any]:
        """The kernel's reply. `listener` gets the type and content of each message that the code causes."""
        content = {
            "code": code,
            "silent": silent,
            "store_history": not silent,
            "user_expressions": {},
            "allow_stdin": False,
            "stop_on_error": False,
        }
        request: Any = self._session.send(self._shell, "execute_request", content)
        self._request = request["header"]["msg_id"]
        reply, is_idle = None, False
        while reply is None or not is_idle:
            for socket in self._poll():
                kind, content, is_ours = self._received(socket)
                if kind == "status":
                    is_idle = is_idle or (is_ours and content["execution_state"] == "idle")
                elif socket is self._iopub:
                    listener(kind, content)
                elif is_ours:
                    reply = content
        return reply

    def shut_down(self, seconds: float) -> None:
        """Asks a kernel that is not ours to end by itself, so that it can close its files."""
        self._session.send(self._control, "shutdown_request", {"restart": False})
        give_up = monotonic() + seconds
        while monotonic() < give_up and self._is_alive():
            sleep(0.02)

    def wind_down(self, listener: Listener) -> None:
        """Gives the kernel SIGTERM and a moment to clean up, and keeps what it prints meanwhile."""
        with suppress(psutil.Error):
            for child in self._process.children(recursive=True):
                self._launcher.watch(child.pid)
                self._orphans.append(child.pid)
        ask_to_end(self._process)
        give_up = monotonic() + GRACE_SECONDS
        while monotonic() < give_up and ((has_output := self._iopub.poll(20)) or self._is_alive()):
            if has_output:
                listener(*self._received(self._iopub)[:2])

    def close(self) -> None:
        for pid in (self._process.pid, *self._orphans):
            self._launcher.end(pid)
        self._shell.close()
        self._iopub.close()
        self._control.close()

    def _poll(self) -> list[Any]:
        if self.stop.is_set() or monotonic() > self.deadline:
            raise Halted
        ready = [socket for socket, _ in self._poller.poll(_POLL_MILLISECONDS)]
        if not ready and not self._is_alive():
            raise Died
        return ready

    def _received(self, socket: Any) -> tuple[str, dict[str, Any], bool]:
        """Not by `Session.recv`, which spends most of its time parsing dates."""
        frames: Any = self._session.feed_identities(socket.recv_multipart())[1]
        signature, *parts = frames[:5]
        if not hmac.compare_digest(signature, self._session.sign(parts)):
            return "", {}, False
        header, parent, _, content = (json.loads(each.decode(errors="replace")) for each in parts)
        return header["msg_type"], content, parent.get("msg_id") == self._request

    def _is_alive(self) -> bool:
        try:
            return self._process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False
