"""The user's own objects: their attributes and special methods."""

import functools
import operator
from dataclasses import dataclass
from types import FunctionType, MemberDescriptorType, MethodType
from typing import Any

import numpy as np

from .memory import Memory, Selection, Stream
from .symbols import ABSENT, Binary, Choice, Symbol, Text, Unknown, Untraceable, Word, parts_of
from .syntax import is_traced

_MISSING: Any = object()
_OF_MEMORY = ("flat", "data", "base")


@dataclass(frozen=True, eq=False)
class MethodOf:
    """A method of a symbol."""

    owner: Any
    name: str


class Objects(Memory):
    def call(self, function: Any, /, *arguments: Any, **named: Any) -> Any:
        raise NotImplementedError

    def special(self, value: Any, name: str) -> Any:
        """Give a method such as `__len__`, if the user has written it."""
        method = getattr(type(value), name, None)
        is_the_users = is_traced(method) and not isinstance(value, Symbol)
        return MethodType(method, value) if method and is_the_users else None

    def new_object(self, kind: type) -> Any:
        made: Any = self.made(object.__new__(kind))
        self.made(self.fields(made))
        return made

    def attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Symbol | Selection):
            return self._attribute_of_a_symbol(owner, name)
        member = self._in_its_class(owner, name)
        if isinstance(member, property) and is_traced(member.fget) and not isinstance(owner, type):
            return self.call(member.fget, owner)
        overlay = self.overlays.get(id(owner))
        own = overlay[1] if overlay else getattr(owner, "__dict__", None)
        if type(own) is dict and name in own and not _is_a_data_descriptor(member):
            guard, value = parts_of(own[name])
            return self.branch(guard, lambda: value, lambda: self._missing(owner, name, member))
        if isinstance(member, functools.cached_property):
            self.set_attribute(owner, name, value := self.call(member.func, owner))
            return value
        if getter := self.special(member, "__get__"):
            given = (None, owner) if isinstance(owner, type) else (owner, type(owner))
            return self.call(getter, *given)
        if _is_a_librarys_descriptor(member) and self.is_symbolic(owner):
            raise Untraceable(f"a library works out `{name}` from what depends on the board")
        is_asked_for = member is _MISSING and self.special(owner, "__getattr__")
        if is_asked_for or isinstance(member, Symbol):
            return self._missing(owner, name, member)
        if name in _OF_MEMORY and isinstance(owner, np.ndarray) and self.has_shadow(owner):
            if name != "flat":
                raise Untraceable("it looks at an array's memory")
            return self.call(owner.flatten)
        return self.really(getattr, owner, name)

    def _in_its_class(self, owner: Any, name: str) -> Any:
        for kind in (owner if isinstance(owner, type) else type(owner)).__mro__:
            if id(kind) in self.overlays and name in (written := self.overlays[id(kind)][1]):
                return _Written(written[name])
            if name in vars(kind):
                return vars(kind)[name]
        return _MISSING

    def _missing(self, owner: Any, name: str, member: Any) -> Any:
        if type(member) is _Written:
            return member.value
        if member is not _MISSING and not hasattr(member, "__get__"):
            return member
        if method := self.special(owner, "__getattr__"):
            return self.call(method, name)
        return self.fail(AttributeError)

    def _attribute_of_a_symbol(self, owner: Any, name: str) -> Any:
        if type(owner) is Choice:
            return self.split(owner, lambda option: self.attribute(option, name))
        if type(owner) is Unknown:
            return owner
        if type(owner) is Selection and name in ("size", "shape"):
            if any(isinstance(parts_of(each)[1], np.ndarray) for each in owner):
                width = len(parts_of(owner[0])[1])
                rows = self.call(len, owner)
                return self.call(operator.mul, rows, width) if name == "size" else (rows, width)
            return self.call(len, owner) if name == "size" else (self.call(len, owner),)
        is_a_method = callable(getattr(np.ndarray, name, None))
        if type(owner) is Stream or (type(owner) is Selection and not is_a_method):
            raise Untraceable(f"it asks for `{name}` of what depends on the board")
        if (
            type(owner) in (Text, Selection, Word, Binary)
            or self.lifted(_is_a_method, owner, name) is True
        ):
            return MethodOf(owner, name)
        return self.lifted(getattr, owner, name)

    def set_attribute(self, owner: Any, name: str, value: Any) -> None:
        if type(owner) is Choice:
            self.split(owner, lambda option: self.set_attribute(option, name, value))
            return
        member = None if isinstance(owner, type) else self._in_its_class(owner, name)
        is_special = _is_a_data_descriptor(member) or name == "__class__"
        if isinstance(member, property) and is_traced(member.fset):
            self.call(member.fset, owner, value)
        elif name == "__dict__":
            self.replace(self.fields(owner), dict(value))
        elif is_special or isinstance(owner, Symbol | np.ndarray | tuple):
            raise Untraceable(f"it sets `{name}` of a `{type(owner).__name__}`")
        elif self.special(owner, "__setattr__"):
            raise Untraceable(f"`{type(owner).__name__}` has a `__setattr__` of its own")
        else:
            fields = self.fields(owner)
            if id(owner) in self.overlays and name not in fields:
                fields[name] = getattr(owner, name, ABSENT)  # as it was all along
            self.touch(fields)
            fields[name] = value


class _Written(Symbol):
    """A class's attribute that the trace has set."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value


def _is_a_data_descriptor(member: Any) -> bool:
    """A slot only holds a value."""
    return hasattr(type(member), "__set__") and type(member) is not MemberDescriptorType


def _is_a_librarys_descriptor(member: Any) -> bool:
    """Such as another library's cached property, which would run the user's code untraced."""
    getter = member.fget if isinstance(member, property) else getattr(type(member), "__get__", None)
    return type(getter) is FunctionType or type(getter) is operator.attrgetter


def _is_a_method(value: Any, name: str) -> bool:
    return callable(getattr(value, name))
