"""The client of the Gazebo server process: it starts it, sends it requests, and kills it."""

import os
import re
import signal
import subprocess
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from eafg_core.errors import DeviceError
from eafg_sim.gazebo.install import environment, python_command

_TIMEOUT = 120.0
"""The timeout of one reply, in seconds. A request covers only a few steps, or one frame."""
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")


class Server:
    def __init__(self, prefix: Path, setup: dict[str, Any], folder: Path) -> None:
        """`folder` is a temporary one that holds the world. The server removes it if this process is killed."""
        self._log, self._failure = folder / "server.log", ""
        self._timeout = None if setup["gui"] else _TIMEOUT
        """No timeout with a GUI, where the user may pause the world."""
        self._connection, theirs = Pipe()
        with theirs, self._log.open("wb") as output:
            # In a session of its own it does not hear Ctrl-C, and so is still there to stop the robot.
            self._process = subprocess.Popen(
                python_command(prefix, str(Path(__file__).with_name("server.py")), str(theirs.fileno())),
                env=environment(prefix),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        # If it has ended already, the first request finds out why.
        with suppress(OSError):
            self._connection.send(setup | {"parent": os.getpid(), "folder": str(folder)})

    def ask(self, *request: object) -> Any:
        if self._failure:
            raise DeviceError(self._failure)
        # An exchange that is interrupted leaves a reply behind, which the next request must not take for its own.
        self._failure = "Gazebo was interrupted"
        try:
            self._connection.send(request)
            answered = self._connection.poll(self._timeout)
            error, reply = self._connection.recv() if answered else (f"no answer in {_TIMEOUT:g} s", None)
        except (EOFError, OSError):
            error, reply = "its server has ended", None
        if error is not None:
            self.close()
            self._failure = f"Gazebo failed: {error}{self._logged_error()}"
            raise DeviceError(self._failure)
        self._failure = ""
        return reply

    def close(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._connection.close()

    def _logged_error(self) -> str:
        """The first error in its log."""
        lines = _COLOURS.sub("", self._log.read_text(errors="replace")).splitlines()
        errors = [line.strip() for line in lines if re.search(r"\[error\]|Error", line)]
        return f" ({errors[0][:300]})" if errors else ""
