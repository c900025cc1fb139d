"""A msgpack-RPC client in which every call has a deadline."""

import socket
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import msgpack

from uuct_sim.errors import UuctError
from uuct_sim.simulators.airsim.replies import MalformedReply, ReplyReader
from uuct_sim.simulators.airsim.wire import DEFAULT_PORT, REPLY, REQUEST

Call = tuple[Any, ...]  # a method, then its arguments
FIRST_CONTACT_SECONDS = 5.0
CALL_SECONDS = 60.0
MOST_IN_FLIGHT = 256  # so that neither side can block on a full socket while the other is still sending


class RemoteError(UuctError):
    """The simulator answered a call with an error."""


class ConnectionLost(UuctError):
    """The connection closed, or its bytes stopped making sense. A new one may work."""


def _plain(value: Any) -> Any:
    """msgpack knows nothing of numpy's numbers."""
    return value.tolist()


def host_and_port(url: str) -> tuple[str, int]:
    try:
        parts = urlsplit(url)
        if parts.scheme != "airsim" or not parts.hostname or parts.path.strip("/"):
            raise ValueError
        return parts.hostname.encode("idna").decode(), DEFAULT_PORT if parts.port is None else parts.port
    except ValueError:
        raise UuctError(f"'{url}' is not an address. Write it as airsim://127.0.0.1:{DEFAULT_PORT}.") from None


class Client:
    def __init__(self, url: str, call_seconds: float = CALL_SECONDS) -> None:
        """Connects to `airsim://HOST:PORT`, and makes sure that something there answers."""
        self.url = url
        self._numbers = count()
        self._posted: dict[int, str] = {}
        deadline = time.monotonic() + FIRST_CONTACT_SECONDS
        try:
            self._socket = socket.create_connection(host_and_port(url), FIRST_CONTACT_SECONDS * 0.8)
        except OSError as error:
            raise UuctError(
                f"No simulator at {url} ({error.strerror or error}). Start AirSim or `uuct serve`, or mend the address."
            ) from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._reader = ReplyReader(self._socket)
        self._seconds = max(deadline - time.monotonic(), 1)
        self.call("ping")
        self._seconds = call_seconds

    def call(self, method: str, *arguments: Any) -> Any:
        return self.call_all([(method, *arguments)])[0]

    def call_all(self, calls: Iterable[Call]) -> list[Any]:
        """Send calls without waiting in between. They may run in any order."""
        waiting, results = list(calls), []
        for start in range(0, len(waiting), MOST_IN_FLIGHT):
            results += self._exchange({next(self._numbers): call for call in waiting[start : start + MOST_IN_FLIGHT]})
        return results

    def post(self, method: str, *arguments: Any) -> None:
        """Start a call that answers only when it ends, such as a move. If it fails, a later call says so."""
        number = next(self._numbers)
        self._posted[number] = method
        with self._explaining(method):
            self._send({number: (method, *arguments)})

    def close(self) -> None:
        self._socket.close()

    def _send(self, calls: dict[int, Call]) -> None:
        requests = (
            msgpack.packb([REQUEST, number, call[0], call[1:]], default=_plain) for number, call in calls.items()
        )
        self._socket.settimeout(self._seconds)
        self._socket.sendall(b"".join(requests))

    def _exchange(self, calls: dict[int, Call]) -> list[Any]:
        results: dict[int, Any] = {}
        unanswered, failures = dict(calls), []
        with self._explaining(next(iter(calls.values()))[0]):
            self._send(calls)
            while unanswered:
                match self._reader.read(time.monotonic() + self._seconds):
                    case [int(kind), int(number), error, result] if kind == REPLY and number in unanswered:
                        method, results[number] = unanswered.pop(number)[0], result
                    case [int(kind), int(number), error, _] if kind == REPLY and number in self._posted:
                        method = self._posted.pop(number)
                    case _:
                        raise MalformedReply("not a reply to a call")
                if error is not None:
                    failures.append(f"The simulator refused {method}: {error}")
        if failures:
            raise RemoteError(failures[0])
        return [results[number] for number in calls]

    @contextmanager
    def _explaining(self, method: str) -> Iterator[None]:
        simulator = f"The simulator at {self.url}"
        try:
            yield
        except BaseException as error:
            self.close()  # the stream is now out of step
            if isinstance(error, TimeoutError):
                wait = f"did not answer {method} within {self._seconds:.0f} s"
                raise UuctError(f"{simulator} {wait}. Is the level playing?") from None
            if isinstance(error, MalformedReply):
                raise ConnectionLost(
                    f"{simulator} does not speak AirSim's protocol ({error}). Check the port."
                ) from None
            if isinstance(error, OSError):
                raise ConnectionLost(f"{simulator} dropped the connection during {method}. Did it crash?") from None
            raise
