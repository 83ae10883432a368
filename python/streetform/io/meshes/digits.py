"""Lines of numbers as text, without a loop over the lines.

A field is an (N, width) array of characters, in which zeros are padding.
"""

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.uint8]

_GROUP = 10_000
_PLACES = 10 ** np.arange(3, -1, -1)
_NUMBERS = np.arange(_GROUP)[:, None]
_PADDED = (_NUMBERS // _PLACES % 10 + ord("0")).astype(np.uint8)
# Four digits as one word: first without leading zeros, then with them.
_WORDS = np.vstack([_PADDED * (_NUMBERS >= _PLACES), _PADDED]).view(np.uint32).ravel()


def whole(values: NDArray[np.integer], least_digits: int = 1) -> Field:
    """Of numbers that are not negative."""
    digits = max(len(str(values.max(initial=0))), least_digits)
    words = np.empty((len(values), -(-digits // 4)), np.uint32)
    for column in words.T[::-1]:
        rest = values // _GROUP
        column[:] = _WORDS.take(values - _GROUP * (rest - (rest > 0)))
        values = rest
    text = words.view(np.uint8)[:, -digits:]
    for column in text.T[-least_digits:]:
        column |= ord("0")
    return text


def fixed(values: NDArray[np.float64], decimals: int) -> list[Field | bytes]:
    units = np.rint(np.abs(values) * 10**decimals).astype(np.int64)
    integer = units // 10**decimals
    sign = (values < 0).view(np.uint8)[:, None] * np.uint8(ord("-"))
    return [sign, whole(integer), b".", whole(units - integer * 10**decimals, decimals)]


def lines(count: int, fields: list[Field | bytes]) -> bytes:
    """The fields side by side. One that is `bytes` is the same in each line."""
    arrays = (np.frombuffer(part, np.uint8) if isinstance(part, bytes) else part for part in fields)
    table = np.hstack([np.broadcast_to(array, (count, array.shape[-1])) for array in arrays])
    return table.tobytes().translate(None, b"\0")
