"""From a user's file to a `Game`. Its rules are four functions, or a class."""

import ast
import contextlib
import hashlib
import inspect
import os
import pickle
import random
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from arena.common.errors import InputError, RulesError, warn_once
from arena.common.processes import python_command
from arena.common.text import find, listing, unknown, value_text
from arena.games.family import spelled
from arena.games.game import Game
from arena.usercode.files import file_digest
from arena.usercode.functions import culprit_in
from arena.usercode.importing import LOADING, Namespace
from arena.usercode.loading import Loaded
from arena.usercode.script import Script
from arena.usercode.source import Source

from . import board_rules, class_trial, classes
from .calling import FAILURES, call_rule, failed
from .frameworks import FRAMEWORKS, EasyAi, Framework
from .names import OPTIONAL_NAMES, OptionalNames
from .state import ExternalState

_FORMS: dict[tuple[str, ...], type[Framework] | None] = {  # by the names of their rules
    tuple(board_rules.FUNCTIONS): None,
    **{framework.methods: framework for framework in FRAMEWORKS},
}
_OTHER_METHODS = [name for framework in FRAMEWORKS for name in framework.other_methods]
_APART = "ARENA_TRYING_RULES"  # set for the process that tries them
_MOST_IMPORTS, _SECONDS_FOR_IMPORTS = 12, 1.0
_WORDS = {"true": True, "false": False, "null": None}


class _Reference(NamedTuple):
    """What the user wrote: `mine.py` or `mine.py:Class`, and perhaps options such as `:n=6`."""

    file: Path
    name: str
    options: tuple[tuple[str, str], ...]

    def spelled(self, file: str) -> str:
        return spelled(f"{file}:{self.name}" if self.name else file, dict(self.options))


class _Start(NamedTuple):
    """A file that has just been run."""

    code: Loaded
    state: ExternalState
    names: OptionalNames
    owner: str  # the class or object that has the rules, unless they are functions


_loaded: dict[_Reference, tuple[Game, Loaded]] = {}


def game_in_file(file: Path, name: str, options: Mapping[str, Any]) -> Game:
    """Load it once in a process, and again when something that it read has changed."""
    written = tuple(sorted((key, value_text(value)) for key, value in options.items()))
    for key, text in written:
        if "," in text:
            raise InputError(f"the game's option {key} cannot hold a comma; write a list as 2/3/4")
    with LOADING:  # meanwhile, another thread's heuristic may be loading in its own folder
        reference = _Reference(file.resolve(), name, written)
        if not reference.file.is_file():
            raise InputError(f"there is no file {reference.file}")
        try:
            if reference not in _loaded or _loaded[reference][1].has_changed:
                _loaded[reference] = _load(reference)
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from None
        return _loaded[reference][0]


def _load(reference: _Reference) -> tuple[Game, Loaded]:
    file = reference.file
    if Source(str(file)).is_opaque() and _APART not in os.environ:
        _try_apart(reference)
    generators = _generators()
    code, start, names, owner = _run(reference)
    again = _further_starts(reference, code, has_drawn=generators != _generators())
    trial: Any = class_trial if isinstance(start, classes.ClassState) else board_rules
    with code.opened.watching():  # a rule may read its data when it is first asked
        fields = trial.try_out(start, again, names)
    start.rules.modules = code.modules

    files = dict(code.digests)
    for data, content in code.opened.data().items():
        files.setdefault(str(Path(data).resolve()), content)
    for module in code.modules:  # from elsewhere in its project
        files.setdefault(str(module.resolve()), file_digest(module))
    code.digests = files
    which = [owner, repr(reference.options)] if owner else []
    identity = " ".join([*files.values(), *code.opened.values(), *which])
    game = Game(
        name=reference.spelled(file.name),
        title=names.title(owner or file.stem),
        reference=reference.spelled(str(file)),
        files=files,
        version=int(hashlib.sha256(identity.encode()).hexdigest()[:12], 16),
        move_at=None,
        max_plies=start.rules.most_plies,
        **fields,
    )
    return game, code


def _further_starts(reference: _Reference, code: Loaded, *, has_drawn: bool) -> list[ExternalState]:
    """Import it again, as each worker will. One that `has_drawn` numbers could agree by luck."""
    if not any(b"random" in source.read_bytes() for source in code.files):
        return []
    deadline = time.monotonic() + _SECONDS_FOR_IMPORTS
    starts = [_run(reference).state]
    while has_drawn and len(starts) < _MOST_IMPORTS and time.monotonic() < deadline:
        starts.append(_run(reference).state)
    return starts


def _generators() -> bytes:
    """Give the state of Python's own random generator, and of NumPy's if that is loaded."""
    of_numpy = sys.modules.get("numpy.random")
    return pickle.dumps((random.getstate(), of_numpy and of_numpy.get_state()))


def _try_apart(reference: _Reference) -> None:
    """Load it in another process first, where a crash in compiled code can be named."""
    loading = (
        f"from arena.games import find_game; find_game({reference.spelled(str(reference.file))!a})"
    )
    environment = os.environ | {_APART: "1", "PYTHONFAULTHANDLER": "1"}
    ended = subprocess.run(python_command(loading), input=b"", capture_output=True, env=environment)
    _, is_fatal, report = ended.stderr.decode(errors="replace").partition("Fatal Python error: ")
    if is_fatal:
        culprit = culprit_in(report) or reference.file.name
        raise RulesError(f"{culprit} crashes its process: {report.splitlines()[0].lower()}")


def _run(reference: _Reference) -> _Start:
    file, code = reference.file, Loaded(Source(str(reference.file)))
    trees = code.parse()
    script = Script(trees, _names_to_use(trees[file], reference.name), is_shared=True)
    with code.running(script):
        owner = _owner_of_the_rules(code.namespace, reference)
        if owner:
            state, names = _start_of_a_class(code, script, owner, reference)
        elif reference.options:
            raise InputError(f"{file.name} has no options; remove {reference.options[0][0]}")
        else:
            names = OptionalNames(code.namespace, file.name)
            state = board_rules.first_state(code.namespace, code.files, names)
    for doubt in dict.fromkeys(doubt.text for doubt in script.doubts):
        warn_once(f"{file.name}: {doubt}")
    return _Start(code, state, names, owner)


def _names_to_use(tree: ast.Module, name: str) -> list[str]:
    """Name all that may hold the rules, so that whatever they need of the file is run."""
    classes_in_it = [each.name for each in tree.body if isinstance(each, ast.ClassDef)]
    methods = [f".{method}" for form in (*_FORMS, _OTHER_METHODS) for method in form]
    names = [*board_rules.FUNCTIONS, *OPTIONAL_NAMES, *classes_in_it, name]
    return [*filter(None, names), *(methods if classes_in_it else ())]


def _owner_of_the_rules(namespace: Namespace, reference: _Reference) -> str:
    """Name the class or object that has them. It is empty if they are functions."""
    file = reference.file.name
    if not reference.name and all(callable(namespace.get(f)) for f in board_rules.FUNCTIONS):
        return ""
    games = [
        name for name, value in namespace.items() if inspect.isclass(value) and _form_of(value)
    ]
    own = [name for name in games if namespace[name].__module__ == namespace["__name__"]]
    if reference.name:
        if reference.name not in namespace:
            raise InputError(f"{file}: {unknown('game class', reference.name, games)}")
        if not _form_of(namespace[reference.name]):
            raise InputError(f"{file}: {reference.name} is no game. {_what_a_game_needs()}")
        return reference.name
    if len(own or games) > 1:
        choices = ", ".join(f"{file}:{name}" for name in own or games)
        raise InputError(f"{file} holds several games; pick one of {choices}")
    if not games and namespace.keys().isdisjoint(board_rules.FUNCTIONS):
        raise InputError(f"{file} has no function start(), and no game. {_what_a_game_needs()}")
    return next(iter(own or games), "")


def _what_a_game_needs() -> str:
    ours, *others = (listing(form, len(form)) for form in _FORMS)
    theirs = "; or ".join(f"{m} ({f.title})" for m, f in zip(others, FRAMEWORKS, strict=True))
    return (
        f"A game has the functions or methods {ours}: `arena init --game` writes an example. "
        f"Or it is a class with {theirs}"
    )


def _form_of(owner: Any) -> tuple[str, ...] | None:
    """Give the names of its rules. A base class that only declares them has none."""
    for form in _FORMS:
        methods = [getattr(owner, name, None) for name in form]
        if all(map(callable, methods)) and not all(map(_does_nothing, methods[:2])):
            return form
    return None


def _does_nothing(method: Any) -> bool:
    """Say whether its body is only `pass`, or raises `NotImplementedError`."""
    code = getattr(method, "__code__", None)
    if code is None:
        return False
    if code.co_names:
        return bool(code.co_names == ("NotImplementedError",))
    return set(code.co_consts) <= {None, method.__doc__}


def _start_of_a_class(
    code: Loaded, script: Script, name: str, reference: _Reference
) -> tuple[ExternalState, OptionalNames]:
    owner = code.namespace[name]
    form = _form_of(owner) or ()
    if framework := _FORMS[form]:
        script.stand_ins.builtins["print"] = _print_only_pictures
    arguments = framework.first_arguments(owner) if framework and inspect.isclass(owner) else ()
    rules = _built(owner, arguments, reference._replace(name=name))
    members = {key: getattr(rules, key) for key in (*form, *OPTIONAL_NAMES) if hasattr(rules, key)}
    names = OptionalNames(code.namespace | members, reference.file.name)
    if framework is EasyAi:
        _refuse_a_global_game(type(rules), code, script)
    if framework:
        return classes.first_state(framework, rules, reference.file, names), names
    return board_rules.first_state(members, code.files, names), names


def _refuse_a_global_game(kind: type, code: Loaded, script: Script) -> None:
    """Refuse methods that read a global game, as `game.win()` in easyAI's first example does."""
    for name in sorted(script.outline.read_by_own_code):
        if isinstance(code.namespace.get(name), kind):
            raise RulesError(
                f"{code.files[0].name}: the methods of {kind.__name__} read `{name}`, which is "
                f"only the game that the file itself plays; write `self` for `{name}` in them"
            )


def _built(owner: Any, arguments: Sequence[Any], reference: _Reference) -> Any:
    """Make an object of the class, with the user's options. An object is used as it is."""
    signature = inspect.signature(owner if inspect.isclass(owner) else lambda: None)
    known = list(signature.parameters)[len(arguments) :]
    options = {find(key, known) or key: _read(text) for key, text in reference.options}
    try:
        signature.bind(*arguments, **options)
    except TypeError:
        if stray := [key for key in options if key not in known]:
            raise InputError(f"{reference.name}: {unknown('option', stray[0], known)}") from None
        parameters = (signature.parameters[key] for key in known if key not in options)
        missing = {p.name: "..." for p in parameters if p.default is p.empty and "*" not in str(p)}
        example = reference._replace(options=(*reference.options, *missing.items()))
        raise InputError(
            f"{reference.name} needs {listing(list(missing))}: name the game as "
            f"{example.spelled(reference.file.name)} (a list is written as 3/4/5)"
        ) from None
    if not inspect.isclass(owner):
        return owner
    try:  # in a list, since `call_rule` would read out an object that is an iterator
        return call_rule(lambda: [owner(*arguments, **options)], ())[0]
    except FAILURES as error:
        rule = f"{reference.file.name}: {reference.name}"
        raise failed(rule, error, str(reference.file), "when it is built") from None


def _read(text: str) -> Any:
    """Read an option as a number, a list of numbers such as 2/3/4, true, false, null, or text."""
    with contextlib.suppress(ValueError):
        numbers = [int(n) if n.lstrip("+-").isdigit() else float(n) for n in text.split("/")]
        return numbers if len(numbers) > 1 else numbers[0]
    return _WORDS.get(text.lower(), text)


def _print_only_pictures(*values: Any, **how: Any) -> None:
    """Stand in for `print`: such rules often announce each move, and a search tries millions."""
    if isinstance(sys.stdout, classes.Picture) or how.get("file"):
        print(*values, **how)
