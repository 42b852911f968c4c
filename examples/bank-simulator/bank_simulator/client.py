"""An HTTP client of the banks."""

from collections.abc import Mapping
from http.client import HTTPConnection, HTTPException
from typing import Any, NamedTuple

import msgspec

Address = tuple[str, int]

TIMEOUT_SECONDS = 60


class Answer(NamedTuple):
    """A reply. A connection that fails counts as a 503: either way, the caller must ask again."""

    status: int
    body: Any


class Client:
    """One kept-alive connection, for one thread."""

    def __init__(self, address: Address) -> None:
        self._connection = HTTPConnection(*address, timeout=TIMEOUT_SECONDS)

    def request(
        self, method: str, path: str, body: object = None, headers: Mapping[str, str] | None = None
    ) -> Answer:
        content = None if body is None else msgspec.json.encode(body)
        try:
            self._connection.request(
                method, path, content, {"Content-Type": "application/json", **(headers or {})}
            )
            response = self._connection.getresponse()
            return Answer(response.status, msgspec.json.decode(response.read()))
        except (OSError, HTTPException) as error:
            self.close()
            return Answer(503, {"code": "no_answer", "detail": f"no answer: {error}"})

    def close(self) -> None:
        self._connection.close()
