"""Reads msgpack values from a socket, with float arrays going straight into numpy.

A 720p depth image is an array of 921,600 floats. msgpack's own unpacker would make a Python object of each.
"""

import socket
import time
import weakref
from collections import defaultdict, deque
from typing import Any

import msgpack
import numpy as np

from uuct_sim.compiled import Array, kernel

BUFFER_BYTES = 1 << 18
MOST_BYTES = 1 << 28  # of one reply's strings and floats: above three layers of the largest size that a level allows
MOST_VALUES = 1_000_000  # in all of its other arrays and maps
MOST_NESTING = 16
LARGE_BYTES, SPARE_BUFFERS = 1 << 16, 6  # memory for values this large is used again
LONG_ARRAY = 16  # shorter arrays stay lists

FLOAT32 = 0xCA
_SCALAR_BYTES = {0xC0: 0, 0xC2: 0, 0xC3: 0, FLOAT32: 4, 0xCB: 8} | {0xCC + n: 1 << n % 4 for n in range(8)}
_NUMBERS = {*range(0x80), *range(0xE0, 0x100), *(tag for tag, size in _SCALAR_BYTES.items() if size)}
# For each kind with a length: the tags that spell the length out, and how many bytes they take for it.
_LENGTH_BYTES = {
    **{tag: ("bytes", size) for tag, size in ((0xC4, 1), (0xC5, 2), (0xC6, 4))},
    **{tag: ("text", size) for tag, size in ((0xD9, 1), (0xDA, 2), (0xDB, 4))},
    **{tag: ("array", size) for tag, size in ((0xDC, 2), (0xDD, 4))},
    **{tag: ("map", size) for tag, size in ((0xDE, 2), (0xDF, 4))},
}


class MalformedReply(Exception):
    pass


@kernel
def _read_floats(packed: Array, bits: Array) -> int:
    """Read tagged big-endian floats up to the end of either array, or another tag. Returns how many."""
    count, other_tags = min(len(packed) // 5, len(bits)), 0
    for i in range(count):  # with no early exit, so that it vectorises
        other_tags |= packed[5 * i] ^ FLOAT32
        bits[i] = packed[5 * i + 1] << 24 | packed[5 * i + 2] << 16 | packed[5 * i + 3] << 8 | packed[5 * i + 4]
    if other_tags:
        count = 0
        while packed[5 * count] == FLOAT32:
            count += 1
    return count


class ReplyReader:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._buffer = memoryview(bytearray(BUFFER_BYTES))
        self._start = self._end = 0
        self._deadline = 0.0
        self._bytes = self._values = 0  # of the reply being read
        self._spare: dict[int, deque[bytearray]] = defaultdict(lambda: deque(maxlen=SPARE_BUFFERS))

    def read(self, deadline: float) -> Any:
        """The next value, by `deadline` on the monotonic clock. Binaries are numpy arrays of bytes."""
        self._deadline, self._bytes, self._values = deadline, 0, 0
        return self._value(0)

    def _receive(self, into: memoryview) -> int:
        if (remaining := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._connection.settimeout(remaining)
        if not (count := self._connection.recv_into(into)):
            raise ConnectionResetError("the connection was closed")
        return count

    def _peek(self, count: int) -> memoryview:
        """All that is buffered, which is at least `count` bytes. For small counts."""
        if self._end - self._start < count:
            left = bytes(self._buffer[self._start : self._end])
            self._buffer[: len(left)], self._start, self._end = left, 0, len(left)
            while self._end < count:
                self._end += self._receive(self._buffer[self._end :])
        return self._buffer[self._start : self._end]

    def _take(self, count: int) -> memoryview:
        taken = self._peek(count)[:count]
        self._start += count
        return taken

    def _memory(self, count: int) -> Array:
        """Fresh pages cost as much as reading an image, so memory comes back here when nothing views it any more."""
        self._bytes += count
        if self._bytes > MOST_BYTES:
            raise MalformedReply(f"a reply of over {MOST_BYTES:,} bytes")
        if count < LARGE_BYTES:
            return np.empty(count, np.uint8)
        spare = self._spare[count]
        memory = spare.pop() if spare else bytearray(count)
        array = np.frombuffer(memory, np.uint8)
        weakref.finalize(array, spare.append, memory)
        return array

    def _binary(self, count: int) -> Array:
        binary = self._memory(count)
        filled = min(count, self._end - self._start)
        binary.data[:filled] = self._take(filled)
        while filled < count:
            filled += self._receive(binary.data[filled:])
        return binary

    def _floats(self, count: int) -> Array:
        """Runs of 32-bit floats are read at once. Some builds pack whole numbers as integers in between."""
        floats, filled = self._memory(4 * count).view(np.float32), 0
        while filled < count:
            if self._peek(1)[0] != FLOAT32:
                if not isinstance(number := self._value(MOST_NESTING), int | float):
                    raise MalformedReply("an array of floats holds something else")
                floats[filled], filled = number, filled + 1
                continue
            run = _read_floats(np.frombuffer(self._peek(5), np.uint8), floats[filled:].view(np.uint32))
            self._start, filled = self._start + 5 * run, filled + run
        return floats

    def _value(self, depth: int) -> Any:
        tag = self._peek(1)[0]
        if tag in _NUMBERS or tag in _SCALAR_BYTES:
            return msgpack.unpackb(self._take(1 + _SCALAR_BYTES.get(tag, 0)))
        self._start += 1
        if tag < 0xC0:
            kind, length = ("text", tag & 0x1F) if tag >= 0xA0 else ("array" if tag >= 0x90 else "map", tag & 0xF)
        elif tag in _LENGTH_BYTES:
            kind, size = _LENGTH_BYTES[tag]
            length = int.from_bytes(self._take(size))
        else:
            raise MalformedReply(f"unexpected tag {tag:#x}")
        if depth >= MOST_NESTING:
            raise MalformedReply("a value is too deeply nested")

        if kind == "bytes":
            return self._binary(length)
        if kind == "text":
            return str(self._binary(length).data, "utf-8", "replace")
        if kind == "array" and length >= LONG_ARRAY and self._peek(1)[0] in _NUMBERS:
            return self._floats(length)
        self._values += length
        if self._values > MOST_VALUES:
            raise MalformedReply(f"a reply of over {MOST_VALUES:,} values")
        if kind == "map":
            return {str(self._value(depth + 1)): self._value(depth + 1) for _ in range(length)}
        return [self._value(depth + 1) for _ in range(length)]
