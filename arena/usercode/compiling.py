"""Compiling Python that was not written for Numba, and saying plainly why that may fail.

Numba is given copies of the user's functions, in which their helpers are compiled too, and the
lists outside any function, which it would refuse, are frozen. Every index is checked.
"""

import inspect
import linecache
import re
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import is_jitted

from arena.common.text import shorten
from arena.native import checked, compiler, internals  # noqa: F401  (`compiler` teaches Numba ours)
from arena.native.fingerprint import fingerprint, names_in

from .definitions import Definitions
from .files import is_library

_LONGEST_TUPLE = 32  # a longer list of numbers becomes an array, which compiles sooner

# What Numba says, and what to tell a user.
_ADVICE = {
    r"global name '(\w+)'.*<class '(dict|set|frozenset)'>": (
        r"\1 is a \2 outside any function; use a list or a NumPy array"
    ),
    r"global name '(\w+)'.*<class 'type'>": r"\1 is a class; use plain functions and arrays",
    r"Untyped global name '(\w+)'": r"it does not know `\1`; do without it, with loops and arrays",
    r"yield in a closure|generator expression": "write the generator expression as a `for` loop",
    r"Cannot resolve setattr": "it changes an attribute; keep all that changes in the board",
    r"STORE_GLOBAL": "it changes a global variable; keep that value in an argument or a local one",
    r"IMPORT_NAME": "move the import to the top of the file",
    r"SET_ADD|MAP_ADD": "write the set or dict comprehension as a `for` loop",
    r"list\(undefined\)": "it cannot tell what an empty list will hold; build it with `append`",
    r"Cannot unify .* for '(\w+)\b": r"\1 holds values of different types; give each its own name",
    r"Can't unify return type": "a function returns values of different types; return one type",
    r"Unknown attribute '(\w+)'": r"it does not know `.\1` here; write that step as a loop",
    r"unsupported NumPy function '([\w.]+)'": r"it does not know `\1`; write that step as a loop",
    r"No implementation of function Function\(<(?:built-in )?(?:function|class) '?"
    r"(?:np_|arena_checked_)?(\w+)": (
        r"it cannot use `\1` with such values; write that step with loops and single numbers"
    ),
}


def callback(function: Callable[..., float], *, is_kept_on_disk: bool = True) -> Any:
    """Compile a function of words that calls `Copies`, as `jit.callback` would."""
    signature = types.float64(*[types.int64] * function.__code__.co_argcount)
    with warnings.catch_warnings(action="ignore"):
        if not is_kept_on_disk:
            return numba.cfunc(signature)(function)
        return internals.cached_cfunc(function, signature, {})


class Copies:
    """Copies of the functions in users' files, each compiled when it is first called.

    Given their `definitions`, they are rewritten by `checked` to raise where Python would differ.
    """

    def __init__(self, definitions: Definitions | None = None) -> None:
        self._definitions = definitions
        self._callers: list[object] = []  # of the function that is being copied
        self._made: dict[object, Any] = {}

    def of(self, value: Any, names: Sequence[str] = ()) -> Any:
        """Give what compiled code sees in place of a value, of which it uses these `names`."""
        if inspect.ismethod(value) and self._definitions:
            return self._method(value)
        value = getattr(value, "unchecked", value) if is_jitted(value) else value
        plain = value.py_func if is_jitted(value) else value
        if inspect.isfunction(plain) and _is_users(plain.__code__.co_filename):
            if self._definitions and value in self._callers[:-1]:
                raise ValueError(f"{plain.__name__} calls itself through another function")
            return self._made.get(value) or self._function(value)
        if inspect.ismodule(value) and _is_users(vars(value).get("__file__")):
            return self._made.get((value, *names)) or self._module(value, names)
        return _frozen(value)

    def for_python(self, jitted: Any) -> Any:
        """Give a copy of a function that the user has compiled, which keeps it as `unchecked`."""
        if (copy := self.of(jitted)) is not jitted:
            copy.unchecked = jitted
            internals.add_cache(copy, copy.py_func)
        return copy

    def _function(self, original: Any) -> Any:
        function = getattr(original, "py_func", original)
        scope: dict[str, Any] = {"__name__": __name__}
        code, defaults = function.__code__, function.__defaults__
        if self._definitions and not is_jitted(original):  # which Python calls compiled, too
            code, defaults = checked.rewritten(function, *self._definitions.of(code))
            scope |= checked.HELPERS
        copy = FunctionType(code, scope, None, defaults, function.__closure__)
        copy.__qualname__ = f"{function.__name__}_{fingerprint(function)[:12]}"
        options = {"nopython": True, "forceinline": True}
        if is_jitted(original):
            options = original.targetoptions | {"locals": original.locals}
        made = self._made[original] = numba.jit(**options | {"boundscheck": True})(copy)
        self._callers.append(original)
        scope |= self._seen_in(function.__globals__, list(names_in(code)))
        self._callers.pop()
        if is_jitted(original) and (signatures := internals.stated_signatures(original)):
            for signature in signatures:
                made.compile(signature)
            made.disable_compile()
        return made

    def _method(self, bound: MethodType) -> Any:
        """Its `self` becomes a module, whose members Numba takes for constants."""
        if bound in self._callers:
            raise ValueError(f"the method {bound.__name__} calls itself")
        method, owner = self.of(bound.__func__), bound.__self__
        names = [name for name in names_in(bound.__code__) if hasattr(owner, name)]
        self._callers.append(bound)
        members = {name: self.of(getattr(owner, name)) for name in names}
        self._callers.pop()
        itself = ModuleType(f"self_{fingerprint([*members.items()])[:12]}")
        vars(itself).update(members)

        def call(*arguments: Any) -> Any:
            return method(itself, *arguments)

        call.__qualname__ = f"{bound.__name__}_{fingerprint(call)[:12]}"
        return numba.njit(forceinline=True)(call)

    def _module(self, module: ModuleType, names: Sequence[str]) -> ModuleType:
        copy = self._made[module, *names] = ModuleType(module.__name__)
        vars(copy).update(self._seen_in(vars(module), names))
        return copy

    def _seen_in(self, scope: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
        return {name: self.of(scope[name], names) for name in names if name in scope}


def _is_users(file: str | None) -> bool:
    return file is not None and not is_library(Path(file))


def _frozen(value: Any) -> Any:
    """Turn a list into a tuple or an array, which is read alike, and cannot be changed."""
    if type(value) not in (list, tuple, range):
        return value
    is_mixed = type(value) is list and set(map(type, value)) == {int, float}  # as in [0, 0.5]
    if (len(value) > _LONGEST_TUPLE or is_mixed) and (array := _as_array(value)) is not None:
        return array
    are_lists = all(type(item) in (list, tuple) for item in value)
    if are_lists and len(set(map(len, value))) > 1:  # tuples of two lengths are two types
        width = next((np.shape(item)[1:] for item in value if item), ())
        rows = [_as_array(item) if item else np.zeros((0, *width), np.int64) for item in value]
        if all(row is not None for row in rows):
            return tuple(rows)
    return tuple(map(_frozen, value))


def _as_array(value: Any) -> Any:
    try:
        array = np.array(value)
    except ValueError:
        return None
    return array if array.dtype.kind in "bif" else None


def why_not_compiled(error: Exception, files: Sequence[Path]) -> str:
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    found = (re.search(pattern, text) for pattern in _ADVICE)
    first = next(filter(None, found), None)
    lines = (line.strip() for line in text.splitlines())
    said = next((line for line in lines if line and not line.startswith("Failed in")), "")
    reason = first.expand(_ADVICE[first.re.pattern]) if first else shorten(said, 120)
    return f"Numba cannot compile {_place(text, files)}: {reason}"


def _place(text: str, files: Sequence[Path]) -> str:
    """Quote the first of the user's lines that Numba names."""
    for match in re.finditer(r'File "([^"]*)", line (\d+)|(\S+\.py) \((\d+)\)', text):
        name, number = Path(match[1] or match[3]).name, int(match[2] or match[4])
        for file in (file for file in files if file.name == name):
            linecache.checkcache(str(file))
            code = shorten(linecache.getline(str(file), number).strip())
            place = f"line {number}" if file == files[0] else f"line {number} of {name}"
            return f"{place}, `{code}`" if code else place
    return "it"
