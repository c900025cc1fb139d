"""Listens for msgpack-RPC requests and sends the replies."""

import socket
import socketserver
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import msgpack
import numpy as np

from uuct_sim.errors import UuctError
from uuct_sim.server.api import Api
from uuct_sim.simulators.airsim.replies import FLOAT32
from uuct_sim.simulators.airsim.wire import REPLY, REQUEST

LARGEST_REQUEST_BYTES = 1 << 20


def pack(value: Any, packer: msgpack.Packer, pieces: list[Any]) -> None:
    """As rpclib packs: every float takes 32 bits, whole numbers too. Arrays of floats skip Python's."""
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
        pieces.append(packer.pack(value))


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
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _handle(self, connection: socket.socket, *_: object) -> Any:
        """Serve one client until it leaves, or sends what is not a request."""
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        requests = msgpack.Unpacker(max_buffer_size=LARGEST_REQUEST_BYTES)
        packer = msgpack.Packer(use_single_float=True)
        self._connections.add(connection)
        try:
            while received := connection.recv(1 << 16):
                requests.feed(received)
                for request in requests:
                    match request:
                        case [int(kind), int(number), str(method), list(arguments)] if kind == REQUEST:
                            pieces: list[Any] = []
                            pack([REPLY, number, *self.api.answer(method, arguments)], packer, pieces)
                            connection.sendall(b"".join(pieces))
                        case _:
                            return
        except (OSError, ValueError, msgpack.UnpackException):
            return
        finally:
            self._connections.discard(connection)
