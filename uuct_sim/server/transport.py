"""Listens for msgpack-RPC requests and sends the replies."""

import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Self

import msgpack
import numpy as np

from uuct_sim.errors import UuctError
from uuct_sim.server.api import Api
from uuct_sim.server.drone import Move
from uuct_sim.server.flight_calls import Double
from uuct_sim.server.world_calls import MapChange
from uuct_sim.simulators.airsim.replies import FLOAT32
from uuct_sim.simulators.airsim.wire import REPLY, REQUEST

LARGEST_REQUEST_BYTES = 1 << 20


def pack(value: Any, packer: msgpack.Packer, pieces: list[Any]) -> None:
    """As rpclib packs: floats take 32 bits, whole numbers too. Arrays of floats skip Python's."""
    if isinstance(value, np.ndarray):
        tagged = np.empty(value.size, [("tag", "u1"), ("value", ">f4")])
        tagged["tag"], tagged["value"] = FLOAT32, value.ravel()
        pieces += [packer.pack_array_header(value.size), tagged.tobytes()]
    elif isinstance(value, dict):
        pieces.append(packer.pack_map_header(len(value)))
        for key, item in value.items():
            pieces.append(packer.pack(key))
            pack(item, packer, pieces)
    elif isinstance(value, list):
        pieces.append(packer.pack_array_header(len(value)))
        for item in value:
            pack(item, packer, pieces)
    else:
        pieces.append(msgpack.packb(float(value)) if isinstance(value, Double) else packer.pack(value))


def _read_requests(connection: socket.socket) -> Iterator[tuple[int, str, list[Any]]]:
    """Until the client leaves, or sends what is too large or is not a request."""
    unpacker, received, finished = msgpack.Unpacker(max_buffer_size=LARGEST_REQUEST_BYTES), 0, 0
    with suppress(ValueError, TypeError, msgpack.UnpackException):
        while received - finished <= LARGEST_REQUEST_BYTES and (data := connection.recv(1 << 16)):
            unpacker.feed(data)
            received += len(data)
            for request in unpacker:
                finished = unpacker.tell()
                match request:
                    case [int(kind), int(number), str(method), list(arguments)] if kind == REQUEST:
                        yield number, method, arguments
                    case _:
                        return


class Server:
    """A running server. `url` is what `--sim` takes."""

    def __init__(self, host: str, port: int, make_api: Callable[[], Api]) -> None:
        try:
            self._listener = socketserver.ThreadingTCPServer((host, port), self._handle, bind_and_activate=False)
            self._listener.allow_reuse_address = self._listener.daemon_threads = True
            self._listener.server_bind()
        except (OSError, OverflowError) as error:
            self._listener.server_close()
            raise UuctError(f"Cannot listen on {host}:{port} ({error}). Choose another --port or --host.") from None
        self.host, self.port = host, self._listener.server_address[1]
        self._connections: set[socket.socket] = set()
        try:
            self.api = make_api()
            self._listener.server_activate()  # only now, so that no client waits on a world still being built
        except BaseException:
            self._listener.server_close()
            raise
        self._thread = threading.Thread(target=self._listener.serve_forever, args=(0.05,), daemon=True)
        self._thread.start()

    @property
    def url(self) -> str:
        return f"airsim://{self.host}:{self.port}"

    def wait(self) -> None:
        """Block until `close` is called from another thread, or Ctrl-C."""
        while self._thread.is_alive():
            self._thread.join(0.5)

    def close(self) -> None:
        self._listener.shutdown()
        self._listener.server_close()
        self.drop_connections()

    def drop_connections(self) -> None:
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _handle(self, connection: socket.socket, *_: object) -> Any:
        """Serve one client. A move is answered when it ends, so replies may come out of order."""
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sending = threading.Lock()

        def reply(number: int, error: str | None, result: Any) -> None:
            pieces: list[Any] = []
            pack([REPLY, number, error, result], msgpack.Packer(use_single_float=True, buf_size=256), pieces)
            with sending:
                connection.sendall(b"".join(pieces))

        def reply_later(number: int, move: Move) -> None:
            while not move.ended.wait(0.01):
                if connection not in self._connections:
                    return
                self.api.keep_time()
            with suppress(OSError):
                reply(number, None, move.succeeded)

        self._connections.add(connection)
        try:
            for number, method, arguments in _read_requests(connection):
                error, result = self.api.answer(method, arguments)
                if isinstance(result, Move) and not result.ended.is_set():
                    threading.Thread(target=reply_later, args=(number, result), daemon=True).start()
                elif isinstance(result, MapChange):
                    reply(number, None, True)
                    self.api.change_map(result.name)
                    self.drop_connections()
                else:
                    reply(number, error, result.succeeded if isinstance(result, Move) else result)
        except OSError:
            return
        finally:
            self._connections.discard(connection)
