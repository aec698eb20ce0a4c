"""64-bit rolling hashes, and finding them among sorted keys."""

import numpy as np

from firstlang.models.text.compiling import compiled

SEED = np.uint64(0x243F6A8885A308D3)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
END = np.uint64(0xFFFFFFFFFFFFFFFF)  # closes every list of keys, so that a search needs no bounds check


@compiled
def roll(state: np.uint64, symbol: np.uint64) -> np.uint64:
    return (state ^ (state >> _HALF) ^ np.uint64(symbol)) * _MULTIPLIER


@compiled
def hash_span(symbols: np.ndarray, start: int, end: int) -> np.uint64:
    state = SEED
    for i in range(start, end):
        state = roll(state, symbols[i])
    return state


@compiled
def lengthen(hashes: np.ndarray, symbols: np.ndarray, order: int, wanted: int) -> int:
    """Turns the hashes of the `order`-grams into those of the `wanted`-grams, and returns their number."""
    if order == 0:
        hashes[: len(symbols)] = SEED
    for offset in range(order, wanted):
        following = symbols[offset:]
        for i in range(len(following)):
            hashes[i] = roll(hashes[i], following[i])
    return max(len(symbols) - wanted + 1, 0)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def close(keys: np.ndarray) -> np.ndarray:
    return np.append(keys, END)


def directory_of(keys: np.ndarray) -> np.ndarray:
    """For each value of a hash's top bits, where its keys start; there are more entries than keys."""
    bits = len(keys).bit_length()
    return np.searchsorted(keys, np.arange(2**bits, dtype=np.uint64) << np.uint64(64 - bits)).astype(np.uint32)


@compiled
def search_start(key: np.uint64, directory: np.ndarray) -> np.uint64:
    # Unsigned indices spare numba's check for negative ones.
    return np.uint64(directory[((key >> _HALF) * np.uint64(len(directory))) >> _HALF])


@compiled
def find(key: np.uint64, keys: np.ndarray, directory: np.ndarray) -> np.uint64:
    """The key's place, or that of `END`."""
    at = search_start(key, directory)
    # Two steps without a branch settle nearly every search; a mispredicted branch costs more than both.
    at += np.uint64(keys[at] < key)
    at += np.uint64(keys[at] < key)
    while keys[at] < key:
        at += np.uint64(1)
    return at if keys[at] == key else np.uint64(len(keys) - 1)
