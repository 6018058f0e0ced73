"""Calls that need not be traced again, such as a scan for one colour, which both sides make."""

import collections
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .memory import LISTS, Memory
from .symbols import Formula, Maybe, Symbol, Table, is_plain
from .tables import ByIdentity, key_of

_CALLS_KEPT = 4  # of one function in one trace; any that is called more often is small
_LARGEST_KEY = 20_000  # items


class _TooLarge(Exception):
    pass


class Repeats:
    """The answers of calls so far, shared with an `earlier` trace of the same objects."""

    def __init__(self, memory: Memory, earlier: "Repeats | None") -> None:
        self._memory, self._calls = memory, collections.Counter[FunctionType]()
        self._answers: dict[object, Any] = earlier._answers if earlier else {}

    def answer(self, function: FunctionType, given: Any, work: Callable[[], Any]) -> Any:
        """Do a call's work, unless it was done in the same state, and gave nothing but a number."""
        memory = self._memory
        self._calls[function] += 1
        if self._calls[function] > _CALLS_KEPT or not (key := self._key(function, given)):
            return work()
        if key in self._answers:
            return self._answers[key]
        answer, has_effects = memory.watched(work)
        if not has_effects and (type(answer) in (Table, Formula) or is_plain(answer)):
            self._answers[key] = answer
        return answer

    def _key(self, function: FunctionType, given: Any) -> object:
        """Describe all that a call can see: its arguments, and what is older than the trace."""
        memory, seen = self._memory, dict[int, Any]()
        changed = [box for box, _ in memory.outside_changes()]
        try:
            state = self._outline((*given, tuple(changed), memory.assumptions), seen)
        except _TooLarge:
            return None
        return function, state, *map(ByIdentity, changed)

    def _outline(self, value: Any, seen: dict[int, Any]) -> object:
        memory = self._memory
        if type(value) is Maybe:
            return Maybe, self._outline(value.guard, seen), self._outline(value.item, seen)
        if is_plain(value):
            return key_of(value)
        is_code = isinstance(value, type | ModuleType | FunctionType)
        if isinstance(value, Symbol) or is_code:
            return ByIdentity(value)
        if id(value) in seen:
            return seen[id(value)][0]
        seen[id(value)] = len(seen), value
        parts = self._parts(value)
        if len(seen) + len(parts) > _LARGEST_KEY:
            raise _TooLarge
        own = type(value) if memory.is_new(value) or type(value) is tuple else ByIdentity(value)
        return own, *[self._outline(part, seen) for part in parts]

    def _parts(self, value: Any) -> list[Any]:
        if isinstance(value, np.ndarray):
            return [value.shape, str(value.dtype), *self._memory.objects(value).flat]
        if isinstance(value, dict):
            return [*value, *value.values()]
        if isinstance(value, (*LISTS, tuple, set, frozenset)):
            return list(value)
        if self._memory.is_new(value):
            return [self._memory.fields(value)]
        # One of the tracer's own objects, such as a lambda, may change.
        if type(value).__module__.startswith(__package__ or ""):
            raise _TooLarge
        return []
