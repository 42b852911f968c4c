"""The banks under gunicorn, as a child process that can be killed and started again."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from .client import Address, Client


class ServerError(Exception):
    """The server did not start, or did not do what was asked."""


class Server:
    """It keeps the listening socket, so the address stays the same across a restart."""

    def __init__(self, folder: Path, listener: socket.socket, arguments: Sequence[str]) -> None:
        self.folder = folder
        self.address: Address = listener.getsockname()
        self._listener = listener
        self._arguments = arguments
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Returns when the server answers."""
        socket_fd = self._listener.fileno()
        command = [sys.executable, "-m", "gunicorn", f"--bind=fd://{socket_fd}"]
        self._process = subprocess.Popen(
            [*command, "--log-level=warning", *self._arguments],
            cwd=Path(__file__).parent.parent,
            env=os.environ | {"BANKS_FOLDER": str(self.folder)},
            pass_fds=[socket_fd],
            start_new_session=True,
        )
        with ThreadPoolExecutor(1) as pool:
            first_answer = pool.submit(self.call, "GET", "/api/faults")
            while not wait([first_answer], timeout=0.1).done:
                if (status := self._process.poll()) is not None:
                    # This resets the waiting connection.
                    self._listener.close()
                    raise ServerError(f"gunicorn exited with status {status}")
            first_answer.result()

    def kill(self) -> None:
        """Ends every process of the server at once, with no chance to finish anything."""
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None

    def call(self, method: str, path: str, body: object = None) -> Any:
        """The body of the reply to a request that must succeed."""
        with closing(Client(self.address)) as client:
            answer = client.request(method, path, body)
        if answer.status >= 400:
            raise ServerError(f"{method} {path}: {answer.body['detail']}")
        return answer.body


@contextmanager
def running(folder: Path, *arguments: str) -> Iterator[Server]:
    """A server on a free loopback port. `arguments` are gunicorn's."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = Server(folder, listener, arguments)
        try:
            server.start()
            yield server
        finally:
            server.kill()
