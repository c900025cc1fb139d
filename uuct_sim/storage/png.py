"""Writes and reads PNGs. On a mask's long runs, ISA-L is several times faster than the image libraries' zlib."""

import struct
from collections import defaultdict

import cv2
import numpy as np
from isal import igzip_lib, isal_zlib

from uuct_sim.compiled import Array, i32, kernel, lean_kernel, u64

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_HEADER = struct.Struct(">IIBBBBB")
_GREY, _RGB, _INDEXED, _GREY_ALPHA, _RGBA = 0, 2, 3, 4, 6  # colour types
_CHANNELS = {_GREY: 1, _RGB: 3, _INDEXED: 1, _GREY_ALPHA: 2, _RGBA: 4}
_MODES = {(_GREY, 8): "L", (_GREY, 16): "I;16", (_INDEXED, 8): "P", (_RGB, 8): "RGB", (_RGBA, 8): "RGBA"}
_FIRST_BYTES = 8
_NO_FILTER, _SUB, _UP, _AVERAGE, _PAETH = range(5)


def encode_indices(indices: Array, palette: bytes) -> bytes:
    scanlines = cv2.copyMakeBorder(indices, 0, 0, 1, 0, cv2.BORDER_CONSTANT, value=_NO_FILTER)
    return _file(indices, _INDEXED, scanlines, _chunk(b"PLTE", palette))


def encode_16_bits(image: Array) -> bytes:
    return _file(image, _GREY, _scanlines_16(image))


def _chunk(kind: bytes, body: bytes) -> bytes:
    checksum = isal_zlib.crc32(body, isal_zlib.crc32(kind))
    return b"".join([struct.pack(">I", len(body)), kind, body, struct.pack(">I", checksum)])


def _deflate(data: memoryview) -> bytes:
    """ISA-L's fast loop hashes a memory address if it starts a stream, so its bytes would differ about once in 5,000
    runs. A first few bytes, flushed apart, take its slow loop instead."""
    deflater = isal_zlib.compressobj(1)
    start = deflater.compress(data[:_FIRST_BYTES]) + deflater.flush(isal_zlib.Z_SYNC_FLUSH)
    return b"".join([start, deflater.compress(data[_FIRST_BYTES:]), deflater.flush()])


def _file(image: Array, colour_type: int, scanlines: Array, palette_chunk: bytes = b"") -> bytes:
    header = _HEADER.pack(image.shape[1], image.shape[0], 8 * image.itemsize, colour_type, 0, 0, 0)
    pixels = _chunk(b"IDAT", _deflate(scanlines.reshape(-1).data))
    return b"".join([SIGNATURE, _chunk(b"IHDR", header), palette_chunk, pixels, _chunk(b"IEND", b"")])


@kernel
def _scanlines_16(image: Array) -> Array:
    """Big-endian rows, each byte less the one a pixel before it."""
    scanlines = np.empty((image.shape[0], 1 + 2 * image.shape[1]), np.uint8)
    for y in range(image.shape[0]):
        row, line = image[y], scanlines[y]
        line[0], line[1], line[2] = _SUB, row[0] >> 8, row[0] & 255
        for x in range(image.shape[1] - 1):
            line[2 * x + 3], line[2 * x + 4] = (row[x + 1] >> 8) - (row[x] >> 8), row[x + 1] - row[x]
    return scanlines


class Png:
    """A file whose checksums hold, since a flipped bit could make a person. Damage raises ValueError."""

    def __init__(self, data: bytes) -> None:
        chunks = _read_chunks(data)
        header = b"".join(chunks[b"IHDR"])
        if len(header) != _HEADER.size or header[9] not in _CHANNELS:
            raise ValueError("its header is wrong")
        self.width, self.height, self._bits, colour_type, _, _, self._interlaced = _HEADER.unpack(header)
        self.palette = b"".join(chunks[b"PLTE"]) if colour_type == _INDEXED else b""
        self._channels, self._deflated = _CHANNELS[colour_type], b"".join(chunks[b"IDAT"])
        # Pillow's name for it, or None for the rare kinds that are left to Pillow.
        self.mode = None if self._interlaced or chunks[b"acTL"] else _MODES.get((colour_type, self._bits))

    def values(self) -> Array:
        """For a file that has a `mode`."""
        scanlines = self._scanlines()
        rows = np.empty((self.height, scanlines.shape[1] - 1), np.uint8)
        _unfilter(scanlines, self._channels * self._bits // 8, np.zeros_like(rows[0]), rows)
        if self._bits == 16:
            return rows.view(">u2").astype(np.uint16)
        return rows if self._channels == 1 else rows.reshape(self.height, self.width, self._channels)

    def verify_length(self) -> None:
        """Pillow fills in any rows that a file lacks."""
        if not self._interlaced:
            self._scanlines()

    def _scanlines(self) -> Array:
        """Each row's bytes, after one that names its filter."""
        size = self.height * (1 + (self.width * self._channels * self._bits + 7) // 8)
        # Without zlib's header and its slow checksum. The chunks' own have already covered the same data.
        inflater = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_DEFLATE)
        inflated = inflater.decompress(self._deflated[2:], size + 1)
        if not inflater.eof or len(inflated) != size or not self.width * self.height:
            raise ValueError("its pixels are cut short, or run on")
        return np.frombuffer(inflated, np.uint8).reshape(self.height, -1)


def _read_chunks(data: bytes) -> dict[bytes, list[bytes]]:
    chunks, start = defaultdict(list), len(SIGNATURE)
    while (kind := data[start + 4 : start + 8]) != b"IEND":
        end = start + 8 + int.from_bytes(data[start : start + 4])
        if end + 4 > len(data):
            raise ValueError("it is cut short")
        body = data[start + 8 : end]
        if isal_zlib.crc32(body, isal_zlib.crc32(kind)) != int.from_bytes(data[end : end + 4]):
            raise ValueError("a checksum is wrong")
        chunks[kind].append(body)
        start = end + 4
    return chunks


@lean_kernel
def _unfilter(scanlines: Array, pixel_bytes: int, above: Array, rows: Array) -> None:
    """A filter stores each byte less a guess, made from the same byte of the pixels to its left and above."""
    height, length = rows.shape
    for y in range(height):
        method, line, row = scanlines[y, 0], scanlines[y, 1:], rows[y]
        if method == _NO_FILTER:
            for x in range(length):
                row[x] = line[x]
        elif method == _UP:
            for x in range(length):
                row[x] = line[x] + above[x]
        elif method == _SUB and pixel_bytes == 3:  # as OpenCV writes colour; the three sums run side by side
            red = green = blue = 0
            for x in range(length // 3):
                red, green, blue = red + line[3 * x], green + line[3 * x + 1], blue + line[3 * x + 2]
                row[3 * x], row[3 * x + 1], row[3 * x + 2] = red, green, blue
        elif method <= _PAETH:
            for first in range(pixel_bytes):
                _unfilter_from_left(method, line, above, row, first, pixel_bytes)
        else:
            raise ValueError("a row has an unknown filter")
        above = row


@lean_kernel
def _unfilter_from_left(method: int, line: Array, above: Array, row: Array, first: int, step: int) -> None:
    left = corner = i32(0)
    for place in range(first, len(row), step):
        x = u64(place)
        up = i32(above[x])
        if method == _SUB:
            guess = left
        elif method == _AVERAGE:
            guess = (left + up) >> 1
        else:  # whichever of the three is nearest to left + up - corner
            from_left, from_up, from_corner = abs(up - corner), abs(left - corner), abs(left + up - 2 * corner)
            guess = left if from_left <= min(from_up, from_corner) else up if from_up <= from_corner else corner
        left, corner = (line[x] + guess) & 255, up
        row[x] = left
