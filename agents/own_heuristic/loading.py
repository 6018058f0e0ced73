"""From a `Source` to something to call: a function, a method, or one nested in a Kaggle agent."""

import ast
import base64
import inspect
import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from arena.agent.base import Observed
from arena.common.errors import InputError
from arena.common.text import unknown
from arena.games import Game
from arena.usercode.files import has_opaque_code
from arena.usercode.loading import LOADING, described, load_module
from arena.usercode.watching import Opened

from ..outside import objects
from ..outside.host.compatibility import restore_numpy_names_in
from ..outside.host.kaggle import OVERAGE_SECONDS, Struct, redirect_paths
from .constants import Constants
from .forms import Config
from .methods import Method
from .outline import DEFINITIONS, defines, parsed
from .script import Namespace, Script
from .source import Source
from .stand_ins import WaitsForPlayer

_FILES_KEPT = 64


@dataclass
class Loaded:
    function: Callable[..., Any] | Method
    name: str  # as it is shown in a call
    files: list[Path]
    namespaces: list[Namespace]  # of the user's modules
    imports_numpy: bool
    is_in_an_agent: bool = False
    notices: list[str] = field(default_factory=list)
    opened: Opened = field(init=False)  # as it loaded, and in any call since
    is_opaque: bool = field(init=False)  # it may read files that Python does not see

    @property
    def observed(self) -> Observed:
        opened, unseen = self.opened, {"files", "variables"} if self.is_opaque else ()
        read, written, variables = map(frozenset, (opened.read, opened.written, opened.variables))
        return Observed(read, written, variables=variables, unseen=frozenset(unseen))


_kept: dict[object, Loaded] = {}


def load(source: Source, game: Game) -> Loaded:
    """Once a process, and again when one of its files has changed."""
    key = (source, game, source.digest())
    if key not in _kept or _kept[key].opened.has_changed:
        if len(_kept) >= _FILES_KEPT:
            del _kept[next(iter(_kept))]
        with (opened := Opened(source.home, source.files())).watching():
            loaded = _from_file(source, source.file, game) if source.file else _unpickled(source)
        loaded.opened = opened
        modules = objects.modules_used(source.pickled, loaded.files)
        loaded.is_opaque = has_opaque_code(modules - {"sqlite3"})  # which says what it opens
        _kept[key] = loaded
    return _kept[key]


def _unpickled(source: Source) -> Loaded:
    sys.path += [f for place in source.imports if (f := str(Path(place).parent)) not in sys.path]
    try:
        function = pickle.loads(base64.b64decode(objects.unpack(source.pickled)[1]))
    except Exception as error:
        raise InputError(f"{source.name} cannot be loaded: {described(error, '?')}") from None
    namespace = getattr(getattr(function, "py_func", function), "__globals__", {})
    if list(inspect.signature(function).parameters)[:1] == ["self"]:
        raise InputError(f"{source.name} is a method: give it with its object, as in Bot().rate")
    return Loaded(function, source.name, source.files(), [namespace], _has_numpy([namespace]))


def _has_numpy(namespaces: list[Namespace]) -> bool:
    return any(
        value is np or value is np.array or isinstance(value, np.ndarray)
        for namespace in namespaces
        for value in namespace.values()
    )


def _from_file(source: Source, file: Path, game: Game) -> Loaded:
    trees = {each: parsed(each) for each in source.files()}
    restore_numpy_names_in(trees.values())
    redirect_paths(trees[file], file.parent)
    if source.constants:
        Constants(list(trees.values()), source.name).write_in(source.constants)
    name = _in_full(source.name, trees[file])
    script, agent = Script(trees, name), _functions_around(trees[file]).get(name)

    def run(file: Path, namespace: Namespace) -> None:
        script.run(file, namespace)
        scopes.append(_inside(agent, script, namespace, game) if agent else namespace)

    scopes: list[Namespace] = []
    with LOADING, script.running():
        load_module(file, run, variant=source.constants_json)
    name = name.rpartition(".")[2] if agent else name
    function = _member(scopes[0], name, file, trees[file])
    notices = [*script.doubts, *_unused_constants(source)]
    notices += function.doubts(game) if isinstance(function, Method) else []
    namespaces = script.namespaces
    return Loaded(
        function, name, [*trees], namespaces, _has_numpy(namespaces), bool(agent), notices
    )


def _unused_constants(source: Source) -> list[str]:
    used = source.constants_in_files().used if source.constants else []
    return [f"it does not seem to use {name}" for name in source.constants if name not in used]


def _members(tree: ast.Module) -> dict[str, ast.FunctionDef | ast.ClassDef]:
    """Each `Class.method` and `agent.helper` of a file, with what it is defined in."""
    return {
        f"{outer.name}.{inner.name}": outer
        for outer in tree.body
        if isinstance(outer, ast.FunctionDef | ast.ClassDef)
        for inner in outer.body
        if isinstance(inner, ast.FunctionDef) and not inner.name.startswith("__")
    }


def _functions_around(tree: ast.Module) -> dict[str, ast.FunctionDef]:
    return {name: f for name, f in _members(tree).items() if isinstance(f, ast.FunctionDef)}


def _in_full(name: str, tree: ast.Module) -> str:
    """A method or a nested function needs no more than its own name, if no other has that."""
    owners = [full for full, outer in _members(tree).items() if full == f"{outer.name}.{name}"]
    outside = (statement for statement in tree.body if not isinstance(statement, DEFINITIONS))
    bound = {getattr(n, "id", getattr(n, "name", "")) for s in outside for n in ast.walk(s)}
    is_at_the_top = defines(tree, name) or not bound.isdisjoint((name, "*"))
    return owners[0] if len(owners) == 1 and not is_at_the_top else name


def _inside(agent: ast.FunctionDef, script: Script, module: Namespace, game: Game) -> Namespace:
    """An agent's local names at its first turn. Its body is run as a script, but for its answer."""
    rows, columns = game.shape
    observation = Struct(
        board=[0] * (rows * columns), mark=1, step=0, remainingOverageTime=OVERAGE_SECONDS
    )
    names = [argument.arg for argument in agent.args.args]
    namespace = module | dict(zip(names, (observation, Config.of(game)), strict=False))
    namespace[WaitsForPlayer.__name__] = WaitsForPlayer
    script.run_part([_AsScript().visit(statement) for statement in agent.body], namespace)
    for statement in (each for each in agent.body if isinstance(each, ast.Global)):
        module |= {name: namespace[name] for name in statement.names if name in namespace}
    if names and names[0] in script.outline.needed:
        script.doubts.append(
            f"it depends on the agent's `{names[0]}`, which stays that of the first player on the "
            "empty board"
        )
    return namespace


class _AsScript(ast.NodeTransformer):
    """The agent's locals become globals, and a `return` abandons its statement."""

    def __init__(self) -> None:
        self._depth = 0  # of helpers, whose own locals and returns stay as they are

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self._depth += 1
        self.generic_visit(node)
        self._depth -= 1
        return node

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.AST:
        return ast.copy_location(ast.Global(node.names), node) if self._depth == 1 else node

    def visit_Return(self, node: ast.Return) -> ast.AST:
        leave = ast.copy_location(ast.Raise(ast.Name(WaitsForPlayer.__name__, ast.Load())), node)
        return node if self._depth else ast.fix_missing_locations(leave)


def _member(
    namespace: Namespace, name: str, file: Path, tree: ast.Module
) -> Callable[..., Any] | Method:
    head, *rest = name.split(".")
    owner, member = None, namespace.get(head)
    for attribute in rest:
        owner, member = member, getattr(member, attribute, None)
    if not callable(member) or inspect.isclass(member):
        functions = [key for key, value in namespace.items() if _is_function(value)]
        raise InputError(f"{file}: {unknown('function', name, [*functions, *_members(tree)])}")
    if inspect.isclass(owner) and inspect.isfunction(inspect.getattr_static(owner, rest[-1])):
        return Method(owner, rest[-1])
    return member  # type: ignore[no-any-return]


def _is_function(value: Any) -> bool:
    return inspect.isfunction(getattr(value, "py_func", value))
