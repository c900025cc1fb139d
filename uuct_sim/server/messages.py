"""Requests and replies as msgpack-RPC's bytes."""

import socket
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgpack
import numpy as np

from uuct_sim.simulators.airsim.replies import FLOAT32
from uuct_sim.simulators.airsim.wire import REPLY, REQUEST

LARGEST_REQUEST_BYTES = 1 << 20
LONGEST_ARRAY = 1 << 15  # above the waypoints that fit a request. msgpack makes room for an array before it comes


class Double(float):
    """Goes on the wire with 64 bits."""


def _pack(value: Any, packer: msgpack.Packer, pieces: list[Any]) -> None:
    """As rpclib packs: floats take 32 bits, whole numbers too. Arrays of floats skip Python's."""
    if isinstance(value, np.ndarray):
        tagged = np.empty(value.size, [("tag", "u1"), ("value", ">f4")])
        tagged["tag"], tagged["value"] = FLOAT32, value.ravel()
        pieces += [packer.pack_array_header(value.size), tagged.tobytes()]
    elif isinstance(value, dict):
        pieces.append(packer.pack_map_header(len(value)))
        for key, item in value.items():
            pieces.append(packer.pack(key))
            _pack(item, packer, pieces)
    elif isinstance(value, list):
        pieces.append(packer.pack_array_header(len(value)))
        for item in value:
            _pack(item, packer, pieces)
    else:
        pieces.append(msgpack.packb(float(value)) if isinstance(value, Double) else packer.pack(value))


def pack_reply(number: int, error: str | None, result: Any) -> bytes:
    pieces: list[Any] = []
    _pack([REPLY, number, error, result], msgpack.Packer(use_single_float=True, buf_size=256), pieces)
    return b"".join(pieces)


def read_requests(connection: socket.socket) -> Iterator[tuple[int, str, list[Any]]]:
    """Until the client leaves, or sends what is too large or is not a request."""
    unpacker = msgpack.Unpacker(max_buffer_size=LARGEST_REQUEST_BYTES, max_array_len=LONGEST_ARRAY)
    received = finished = 0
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
