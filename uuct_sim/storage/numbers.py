"""Tables of numbers as comma-separated text. Python's own formatting would hold up a crowd of hundreds."""

import numpy as np

from uuct_sim.compiled import Array, kernel, u64

_EMPTY = np.iinfo(np.int64).min
_COMMA, _LINE_END, _MINUS, _POINT, _ZERO = b",\n-.0"
_LONGEST = 24  # characters of one value


def as_lines(table: Array, decimals: list[int] | None = None) -> str:
    """Each column with its number of decimals, or all as whole numbers. NaN leaves its field empty."""
    places = np.zeros(table.shape[1], np.int64) if decimals is None else np.array(decimals, np.int64)
    if table.dtype.kind == "f":
        table = np.where(np.isnan(table), _EMPTY, np.rint(table * 10.0**places))
    return _write(np.ascontiguousarray(table, np.int64), places).tobytes().decode("ascii")


@kernel
def _write(table: Array, places: Array) -> Array:
    """From the last character to the first, since that is the order in which digits come."""
    text = np.empty(table.size * _LONGEST, np.uint8)
    at = len(text)
    for row in range(len(table) - 1, -1, -1):
        for column in range(table.shape[1] - 1, -1, -1):
            at -= 1
            text[u64(at)] = _LINE_END if column == table.shape[1] - 1 else _COMMA
            if table[row, column] == _EMPTY:
                continue
            rest, digits = u64(abs(table[row, column])), 0
            while rest or digits <= places[column]:
                if digits and digits == places[column]:
                    at -= 1
                    text[u64(at)] = _POINT
                at -= 1
                text[u64(at)], rest, digits = u64(_ZERO) + rest % u64(10), rest // u64(10), digits + 1
            if table[row, column] < 0:
                at -= 1
                text[u64(at)] = _MINUS
    return text[at:]
