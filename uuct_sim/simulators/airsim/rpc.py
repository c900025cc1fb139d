"""A msgpack-RPC client in which every call has a deadline."""

import socket
import time
from collections.abc import Iterable
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import msgpack

from uuct_sim.errors import UuctError
from uuct_sim.simulators.airsim.replies import MalformedReply, ReplyReader
from uuct_sim.simulators.airsim.wire import DEFAULT_PORT, REPLY, REQUEST

FIRST_CONTACT_SECONDS = 5.0
CALL_SECONDS = 60.0
MOST_IN_FLIGHT = 256  # so that neither side can block on a full socket while the other is still sending


class RemoteError(UuctError):
    """The simulator answered a call with an error."""


class Client:
    def __init__(self, url: str, call_seconds: float = CALL_SECONDS) -> None:
        """Connects to `airsim://HOST:PORT`, and makes sure that something there answers."""
        self.url = url
        self._numbers = count()
        deadline = time.monotonic() + FIRST_CONTACT_SECONDS
        try:
            parts = urlsplit(url)
            if not parts.hostname or parts.path.strip("/"):
                raise ValueError
            address = parts.hostname, DEFAULT_PORT if parts.port is None else parts.port
            self._socket = socket.create_connection(address, FIRST_CONTACT_SECONDS * 0.8)
        except ValueError:
            raise UuctError(f"'{url}' is not an address. Write it as airsim://127.0.0.1:{DEFAULT_PORT}.") from None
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

    def call_all(self, calls: Iterable[tuple[Any, ...]]) -> list[Any]:
        """Send calls, each a method and its arguments, without waiting in between. They may run in any order."""
        waiting, results = list(calls), []
        for start in range(0, len(waiting), MOST_IN_FLIGHT):
            results += self._exchange({next(self._numbers): call for call in waiting[start : start + MOST_IN_FLIGHT]})
        return results

    def close(self) -> None:
        self._socket.close()

    def _exchange(self, calls: dict[int, tuple[Any, ...]]) -> list[Any]:
        first_method = next(iter(calls.values()))[0]
        replies: dict[int, tuple[Any, Any]] = {}
        requests = (msgpack.packb([REQUEST, number, call[0], call[1:]]) for number, call in calls.items())
        try:
            self._socket.settimeout(self._seconds)
            self._socket.sendall(b"".join(requests))
            while len(replies) < len(calls):
                match self._reader.read(time.monotonic() + self._seconds):
                    case [int(kind), int(number), error, result] if kind == REPLY and number in calls:
                        replies[number] = error, result
                    case _:
                        raise MalformedReply("not a reply to a call")
        except BaseException as error:
            self.close()  # the stream is now out of step
            if isinstance(error, TimeoutError):
                cause = f"did not answer {first_method} within {self._seconds:.0f} s. Is the level running?"
            elif isinstance(error, MalformedReply):
                cause = f"does not speak AirSim's protocol ({error}). Check the port."
            elif isinstance(error, OSError):
                cause = f"dropped the connection during {first_method}. Did it crash?"
            else:
                raise
            raise UuctError(f"The simulator at {self.url} {cause}") from None
        for number, (failure, _) in replies.items():
            if failure is not None:
                raise RemoteError(f"The simulator refused {calls[number][0]}: {failure}")
        return [replies[number][1] for number in calls]
