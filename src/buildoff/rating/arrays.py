"""Array types, and the grouped sums that every estimate is made of."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]

# A table with a slot for every key beats sorting while it has this few slots an item.
DENSE_SLOTS = 3


def total(codes: Codes, values: Floats, size: int) -> Floats:
    """The sum of `values` for each code below `size`."""
    return np.bincount(codes, values, size).astype(np.float64, copy=False)


def ratio(top: Floats | float, bottom: Floats, otherwise: float = 0.0) -> Floats:
    """`top / bottom` where the bottom is positive."""
    shape = np.broadcast_shapes(np.shape(top), np.shape(bottom))
    result = np.full(shape, otherwise, dtype=np.float64)
    np.divide(top, bottom, out=result, where=bottom > 0)
    return result


def ordered(keys: Codes) -> tuple[Codes, Codes]:
    """The stable order of non-negative keys, and the keys in that order."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys, kind="stable")
        return order, keys[order]
    # Sorting each key with its position in its low bits is several times faster than argsort.
    packed = keys << bits
    packed |= np.arange(len(keys))
    packed.sort()
    order = packed & ((1 << bits) - 1)
    packed >>= bits
    return order, packed


def first_of_run(keys: Codes) -> Mask:
    first = np.ones(len(keys), dtype=bool)
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    return first


def unique(keys: Codes) -> Codes:
    """The distinct non-negative keys in order."""
    size = int(keys.max(initial=0)) + 1
    if size > DENSE_SLOTS * len(keys):
        in_order = np.sort(keys)
        return in_order[first_of_run(in_order)]
    seen = np.zeros(size, dtype=bool)
    seen[keys] = True
    return np.flatnonzero(seen)


def distinct(keys: Codes) -> tuple[Codes, Codes]:
    """The distinct non-negative keys in order, and each item's position among them."""
    size = int(keys.max(initial=0)) + 1
    if size <= DENSE_SLOTS * len(keys):
        found, places = unique(keys), np.empty(size, dtype=np.int64)
        places[found] = np.arange(len(found))
        return found, places.take(keys)
    order, in_order = ordered(keys)
    first = first_of_run(in_order)
    positions = np.empty_like(keys)
    positions[order] = np.cumsum(first) - 1
    return in_order[first], positions


def paired(one: Codes, other: Codes) -> Codes:
    """A code for each combination of two codes, with gaps for those that never occur."""
    return one * (int(other.max(initial=0)) + 1) + other


def crossed(one: Codes, other: Codes) -> Codes:
    """A code for each combination of two codes that occurs, with no gaps."""
    return distinct(paired(one, other))[1]
