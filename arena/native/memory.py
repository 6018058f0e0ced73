"""Raw memory and calls by address, for kernels that cannot afford arrays. Nothing is checked.

But for `address_of`, these exist only in compiled code: `instructions` defines them.
"""

from typing import Any, TypeVar

import numpy as np

Pointer = Any  # to 64-bit words or floats, indexed like an array
StateT = TypeVar("StateT")


def address_of(array: np.ndarray[Any, Any]) -> int:
    """Valid for as long as the caller keeps the array."""
    return int(array.ctypes.data)


def floats_at(address: int) -> Pointer:
    raise NotImplementedError


def words_at(address: int) -> Pointer:
    raise NotImplementedError


def record_at(address: int, dtype: np.dtype[Any]) -> Any:
    """The record that lies there. `dtype` must be a constant."""
    raise NotImplementedError


def pointer_address(pointer: Pointer) -> int:
    raise NotImplementedError


def call_at(address: int, arguments: tuple[Any, ...]) -> float:
    """Call a `jit.callback`, with exactly its argument types."""
    raise NotImplementedError


def stack_words(count: int) -> Pointer:
    """Room for a constant number of words, until the caller returns."""
    raise NotImplementedError


def load_state(like: StateT, words: Pointer, start: int, stride: int) -> StateT:
    """A state of the class of `like`, whose field n is `words[start + n * stride]`."""
    raise NotImplementedError


def store_state(state: object, words: Pointer, start: int, stride: int) -> None:
    """The reverse of `load_state`."""
    raise NotImplementedError


def blend(mask: int, yes: StateT, no: StateT) -> StateT:
    """One state where the mask is all ones and the other where it is 0, without a branch."""
    raise NotImplementedError
