"""Raw memory and calls by address, for kernels that cannot afford arrays. Nothing is checked.

All but the first two functions exist only in compiled code: `instructions` defines them.
"""

import math
import mmap
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

WORD_BYTES = 8

Pointer = Any  # to 64-bit words or floats, indexed like an array
StateT = TypeVar("StateT")


def address_of(array: np.ndarray[Any, Any]) -> int:
    """Give an array's address, which is valid for as long as the caller keeps the array."""
    return int(array.ctypes.data)


def untouched_zeros(shape: tuple[int, ...], kind: npt.DTypeLike) -> np.ndarray[Any, Any]:
    """Make an array that takes memory only where it is used. NumPy's would take whole megabytes."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), kind).reshape(shape)


def floats_at(address: int) -> Pointer:
    raise NotImplementedError


def words_at(address: int) -> Pointer:
    raise NotImplementedError


def shorts_at(address: int) -> Pointer:
    """Give a pointer to unsigned integers of 16 bits."""
    raise NotImplementedError


def record_at(address: int, dtype: np.dtype[Any]) -> Any:
    """Give the record that lies at an address. `dtype` must be a constant."""
    raise NotImplementedError


def records_at(address: int, dtype: np.dtype[Any]) -> Pointer:
    """Give a pointer to a row of records. `dtype` must be a constant."""
    raise NotImplementedError


def pointer_address(pointer: Pointer) -> int:
    raise NotImplementedError


def call_at(address: int, arguments: tuple[Any, ...]) -> float:
    """Call a `jit.callback`, with exactly its argument types."""
    raise NotImplementedError


def call_for_word(address: int, arguments: tuple[Any, ...]) -> int:
    """Call a C function that returns a word."""
    raise NotImplementedError


def on_stack(state: object) -> int:
    """Copy a state to the stack, and give its address. It is valid until the caller returns."""
    raise NotImplementedError


def stack_words(count: int) -> Pointer:
    """Reserve a constant number of words on the stack, until the caller returns."""
    raise NotImplementedError


def load_state(like: StateT, words: Pointer, start: int, stride: int) -> StateT:
    """Read a state of the class of `like`, whose field n is `words[start + n * stride]`."""
    raise NotImplementedError


def store_state(state: object, words: Pointer, start: int, stride: int) -> None:
    """Write a state's fields where `load_state` reads them."""
    raise NotImplementedError


def blend(mask: int, yes: StateT, no: StateT) -> StateT:
    """Give `yes` if the mask is all ones and `no` if it is 0, without a branch."""
    raise NotImplementedError
