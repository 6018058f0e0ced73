"""A reading is found once, in a copy of the user's code that is then thrown away.

It is kept as a pickle, in which the user's classes, functions and constants go by their names. So
it fits any other copy of that code: another worker's, or one with other `constants`.
"""

import dataclasses
import enum
import inspect
import io
import json
import pickle
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from arena.common.errors import InputError
from arena.native import cache
from arena.usercode.files import file_digest, name_of
from arena.usercode.loading import Loaded

from ..calling.reading import Given, Reading
from ..loading import Found, load_afresh
from ..request import Request
from .nearby import nearby_files
from .project import users_function

_OWN_FILE = ""
_GIVEN = None  # before the name of a global that is an argument
# The default of a dataclass's field that has a factory, which is known by its identity.
_WITH_A_FACTORY = dataclasses.make_dataclass(
    "_", [("x", list, dataclasses.field(default_factory=list))]
)
_BY_A_FACTORY = inspect.signature(_WITH_A_FACTORY).parameters["x"].default
_pickles: dict[str, bytes] = {}


def reading_for(found: Found, request: Request) -> Reading:
    nearby = nearby_files(Path(request.source.file)) if request.source.file else []
    home = request.source.home
    files = [(name_of(file, home), file_digest(file)) for file in nearby]
    own_version = cache.folder_digest(Path(__file__).parents[1])
    key = repr((request.key_as_written(), files, found.data(), own_version))
    if key not in _pickles:
        if (saved := cache.read("reading", key)) is None:
            saved = _find(request)
            cache.write("reading", key, saved)
        _pickles[key] = saved
    reading: Reading = _Unpickler(_pickles[key], found.code).load()
    return reading


def _find(request: Request) -> bytes:
    """Try it as written, since `constants` may turn its sign. But it may need them to run."""
    from .detection import find_reading

    errors = []
    for each in [request._replace(constants={}), request] if request.constants else [request]:
        try:
            found = load_afresh(each)
            with found.code.opened.watching():
                reading = find_reading(found, each)
        except InputError as error:
            errors.append(error)
            continue
        _Pickler(buffer := io.BytesIO(), found.code).dump(reading)
        return buffer.getvalue()
    raise errors[-1]


def _named(code: Loaded) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Give all that the user's modules and their classes hold, each with the way to it."""
    namespaces = {_OWN_FILE: code.namespace}
    for path, module in code.modules.items():
        name = _OWN_FILE if vars(module) is code.namespace else name_of(path, code.source.home)
        namespaces[name] = vars(module)
        yield (name,), module
    for file, namespace in namespaces.items():
        for name, value in list(namespace.items()):
            yield (file, name), value
            for kind in value.__mro__[:-1] if inspect.isclass(value) else ():
                for member, own in vars(kind).items():
                    yield (file, name, member), getattr(own, "__func__", own)


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, code: Loaded) -> None:
        super().__init__(file)
        self._globals: dict[str, tuple[str, ...]] = {}
        self._names: dict[int, tuple[str, ...]] = {}
        for name, value in _named(code):
            is_code = inspect.isfunction(value) or isinstance(value, ModuleType)
            self._globals.setdefault(name[-1], name)
            if is_code or (_goes_by_name(value) and not name[-1].startswith("__")):
                self._names.setdefault(id(value), name)
            if function := users_function(value):  # behind a cache, or Numba's wrapper
                self._names.setdefault(id(function), name)

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, Given) and value.name and value.name in self._globals:
            return json.dumps([_GIVEN, *self._globals[value.name]])
        if value is _BY_A_FACTORY:
            return repr(value)
        name = self._names.get(id(value))
        return name and json.dumps(name)  # a new string, which is itself nobody's constant


def _goes_by_name(value: Any) -> bool:
    """Say whether a value must keep its identity, as text may that code compares with `is`."""
    if isinstance(value, enum.Enum):
        return True
    if isinstance(value, str):
        return len(value) > 1 or not value.isascii()  # Python has one copy of a plain letter
    return not isinstance(value, int | float | tuple | list | dict | set | None)


class _Unpickler(pickle.Unpickler):
    def __init__(self, saved: bytes, code: Loaded) -> None:
        super().__init__(io.BytesIO(saved))
        self._code = code

    def persistent_load(self, name: Any) -> Any:
        if name == repr(_BY_A_FACTORY):
            return _BY_A_FACTORY
        file, *members = json.loads(name)
        if file is _GIVEN:
            return Given(self._value_of(*members), members[-1])
        return self._value_of(file, *members)

    def _value_of(self, file: str, *path: str) -> Any:
        members = list(path)
        code, source = self._code, self._code.source
        if file == _OWN_FILE and members:
            value = code.namespace[members.pop(0)]
        else:
            value = code.neighbour((source.home / file).resolve() if file else Path(source.file))
        for member in members:
            value = inspect.getattr_static(value, member)
            value = value.__func__ if isinstance(value, staticmethod | classmethod) else value
        return value
