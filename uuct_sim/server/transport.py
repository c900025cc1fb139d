"""Listens for clients, and serves each in a thread of its own."""

import socket
import socketserver
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from uuct_sim.errors import UuctError
from uuct_sim.server.api import Api
from uuct_sim.server.drone import Move
from uuct_sim.server.messages import pack_reply, read_requests
from uuct_sim.server.world_calls import MapChange

MOST_CONNECTIONS = 100


class Server:
    """A running server. `url` is what `--sim` takes."""

    def __init__(self, host: str, port: int, make_api: Callable[[], Api]) -> None:
        try:
            self._listener = socketserver.ThreadingTCPServer((host, port), self._handle, bind_and_activate=False)
            self._listener.allow_reuse_address = self._listener.daemon_threads = True
            self._listener.request_queue_size = MOST_CONNECTIONS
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
        sending, waiting = threading.Lock(), None

        def reply(number: int, error: str | None, result: Any) -> None:
            with sending:
                connection.sendall(pack_reply(number, error, result))

        def reply_later(number: int, move: Move) -> None:
            while not move.ended.wait(0.01):
                if connection not in self._connections:
                    return
                self.api.keep_time()
            with suppress(OSError):
                reply(number, None, move.succeeded)

        self._connections.add(connection)
        try:
            if len(self._connections) > MOST_CONNECTIONS:
                return
            for number, method, arguments in read_requests(connection):
                error, result = self.api.answer(method, arguments)
                if isinstance(result, Move) and not result.ended.is_set():
                    if waiting:  # its move has just been cancelled, but a client that never reads could hold it up
                        waiting.join()
                    waiting = threading.Thread(target=reply_later, args=(number, result), daemon=True)
                    waiting.start()
                elif isinstance(result, MapChange):
                    reply(number, None, True)
                    self.api.change_world(result.world)
                    self.drop_connections()
                else:
                    reply(number, error, result.succeeded if isinstance(result, Move) else result)
        except OSError:
            return
        finally:
            self._connections.discard(connection)
