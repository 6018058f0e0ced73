"""From a `Source` to something to call: a function, a method, or one nested in a Kaggle agent."""

import ast
import contextlib
import functools
import inspect
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from arena.common.errors import InputError
from arena.common.text import unknown
from arena.games import Game
from arena.usercode.care import WaitsForPlayer
from arena.usercode.definitions import mangled
from arena.usercode.functions import enclosed_by
from arena.usercode.importing import Namespace
from arena.usercode.loading import Loaded, Trees
from arena.usercode.outline import DEFINITIONS, Outline, defines, is_main_block
from arena.usercode.script import Doubt, Script
from arena.usercode.stand_ins import Missing

from ..outside.kinds import lichess_framework
from ..outside.kinds.kaggle import OVERAGE_SECONDS, Struct
from .calling.call import Config
from .constants import Constants, constants_in
from .finding.names import parameters_of
from .jitted import check_bounds
from .request import Request

_FILES_KEPT = 64


@dataclass
class Found:
    """A heuristic in the code that holds it."""

    code: Loaded
    function: Callable[..., Any]
    name: str  # as it is shown in a call
    owner: type | None = None  # the class of a method that still needs its `self`
    is_in_an_agent: bool = False
    doubts: list[Doubt] = field(default_factory=list)
    as_a_program: Callable[[], Any] = contextlib.nullcontext  # for its first calls, which may load

    @functools.cached_property
    def parameters(self) -> list[inspect.Parameter]:
        """The function's parameters that can be given by place, without a method's `self`."""
        return parameters_of(self.function)[0 if self.owner is None else 1 :]

    @functools.cached_property
    def parameter_names(self) -> list[str]:
        return [each.name for each in self.parameters]

    @property
    def imports_numpy(self) -> bool:
        values = (value for namespace in self.code.namespaces for value in namespace.values())
        return any(v is np or v is np.array or isinstance(v, np.ndarray) for v in values)

    def data(self) -> list[str]:
        """Give the digests of all that it has read so far, its project's modules included."""
        read = self.code.digests | self.code.opened.data()
        return [*sorted(set(read.values())), *self.code.opened.values()]


_kept: dict[object, Found] = {}


def load(request: Request, copy: int = 0) -> Found:
    """Load each copy once in a process, and again when something that it read has changed."""
    key = (request.source, json.dumps(request.constants), request.game, copy)
    if key not in _kept or _kept[key].code.has_changed:
        if len(_kept) >= _FILES_KEPT:
            del _kept[next(iter(_kept))]
        _kept[key] = load_afresh(request)
    return _kept[key]


def load_afresh(request: Request) -> Found:
    code = Loaded(request.source)
    found = _in_its_file(code, request) if request.source.file else _unpickled(code)
    check_bounds(code.namespaces)
    return found


def _unpickled(code: Loaded) -> Found:
    function, name = code.unpickle(), str(code.source.name)
    code.namespace = getattr(getattr(function, "py_func", function), "__globals__", {})
    if list(inspect.signature(function).parameters)[:1] == ["self"]:
        raise InputError(f"{name} is a method: give it with its object, as in Bot().rate")
    return Found(code, function, name)


def _in_its_file(code: Loaded, request: Request) -> Found:
    file, trees, game = code.files[0], code.parse(), request.game
    shared = {} if game.has_cells else _modules_of_the_rules(game, code)
    _write_constants(request, trees, shared)
    name = _in_full(str(request.source.name), trees[file])
    name = _as_a_method(name, trees[file])
    script = Script(trees, [name])
    if any(map(lichess_framework.is_used_in, trees.values())):
        script.stand_ins.modules = lichess_framework.modules()
    agent = _functions_around(trees[file]).get(name)
    with code.running(script, shared):
        scope = _inside(agent, script, code.namespace, game) if agent else code.namespace
    for block in filter(is_main_block, trees[file].body if file in shared else ()):
        script.note_main_block(block)
    name = name.rpartition(".")[2] if agent else name
    function, owner = _member(scope, name, file, trees[file])
    doubts = script.doubts + _unused_constants(request)
    return Found(code, function, name, owner, bool(agent), doubts, script.as_a_program)


def _modules_of_the_rules(game: Game, code: Loaded) -> dict[Path, ModuleType]:
    """Give the modules that have its states' classes. They stand for copies of their files too."""
    modules: dict[Path, ModuleType] = game.start.rules.modules
    by_content = {(file.name, game.files[str(file.resolve())]): modules[file] for file in modules}
    contents = {file: (file.name, code.digests[str(file)]) for file in code.files}
    copies = {file: by_content[each] for file, each in contents.items() if each in by_content}
    return copies | modules


def _write_constants(request: Request, trees: Trees, shared: dict[Path, ModuleType]) -> None:
    if not request.constants:
        return
    before = {file: ast.dump(tree) for file, tree in trees.items() if file in shared}
    Constants(list(trees.values()), str(request.source.name)).write_in(request.constants)
    if changed := [file for file in before if ast.dump(trees[file]) != before[file]]:
        raise InputError(
            f"`constants` cannot change {changed[0].name}, which holds the game's rules: move the "
            "heuristic and its constants to a file of their own"
        )


def _unused_constants(request: Request) -> list[Doubt]:
    used = constants_in(request.source).used if request.constants else []
    unused = (name for name in request.constants if name not in used)
    return [Doubt(name, f"it does not seem to use {name}", is_certain=False) for name in unused]


def _members(tree: ast.Module) -> dict[str, ast.FunctionDef | ast.ClassDef]:
    """Each `Class.method` and `agent.helper` of a file, with what it is defined in."""
    found = {}
    outers = [(s.name, s) for s in tree.body if isinstance(s, ast.FunctionDef | ast.ClassDef)]
    for name, outer in outers:  # which grows
        for inner in outer.body:
            if isinstance(inner, ast.FunctionDef) and not inner.name.endswith("__"):
                found[f"{name}.{inner.name}"] = outer
                if isinstance(outer, ast.ClassDef):
                    outers.append((f"{name}.{inner.name}", inner))
    return found


def _functions_around(tree: ast.Module) -> dict[str, ast.FunctionDef]:
    return {name: f for name, f in _members(tree).items() if isinstance(f, ast.FunctionDef)}


def _in_full(name: str, tree: ast.Module) -> str:
    """Give the full name of a method or a nested function, if nothing else has its short one."""
    owners = [full for full in _members(tree) if full.rpartition(".")[2] == name]
    outside = (statement for statement in tree.body if not isinstance(statement, DEFINITIONS))
    bound = {getattr(n, "id", getattr(n, "name", "")) for s in outside for n in ast.walk(s)}
    is_at_the_top = defines(tree, name) or not bound.isdisjoint((name, "*"))
    return owners[0] if len(owners) == 1 and not is_at_the_top else name


def _as_a_method(name: str, tree: ast.Module) -> str:
    """Turn a method into the function inside it, which keeps its `self` and what it needs."""
    method = _functions_around(tree).get(name)
    if not method or name.count(".") < 2:
        return name
    kind, _, own_name = name.split(".")
    own = next(s for s in method.body if isinstance(s, ast.FunctionDef) and s.name == own_name)
    others = [each for each in method.body if each is not own]
    before = Outline([ast.Module([*others, own], [])], [own_name])
    needed = [
        s
        for s in others
        if s in before.own_code or (before.writes(s) and not before.plays_games(s))
    ]
    own.args.args[:0] = method.args.args[:1]
    method.name, method.args, method.body = own_name, own.args, [*needed, *own.body]
    method.decorator_list = []
    return f"{kind}.{own_name}"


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
        text = (
            f"it depends on the agent's `{names[0]}`, which stays that of the first player on the "
            "empty board"
        )
        script.doubts.append(Doubt(names[0], text, is_certain=False))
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
) -> tuple[Callable[..., Any], type | None]:
    """Give a function, and its class if it is a method that needs a `self`."""
    head, *rest = name.split(".")
    owner, member, attribute = None, namespace.get(head), ""
    for part in rest:
        kind = member if inspect.isclass(member) else type(member)
        attribute = mangled(part, kind.__name__)
        owner, member = member, getattr(member, attribute, None)
    if isinstance(member, Missing):
        raise InputError(f"{file}: {name} needs a library that is not installed: {member._reason}")
    if not callable(member) or inspect.isclass(member):
        functions = [key for key, value in namespace.items() if _is_function(value)]
        raise InputError(f"{file}: {unknown('function', name, [*functions, *_members(tree)])}")
    _see_through_a_decorator(member)
    is_static = isinstance(inspect.getattr_static(owner, attribute, 0), staticmethod | classmethod)
    needs_self = inspect.isclass(owner) and not is_static and _takes_self(member)
    return member, owner if needs_self else None


def _see_through_a_decorator(wrapper: Any) -> None:
    """Do as `functools.wraps` would have done, for a wrapper that takes any arguments."""
    if inspect.isfunction(wrapper) and not wrapper.__code__.co_argcount:
        inside = list(filter(inspect.isfunction, enclosed_by(wrapper)))
        if len(inside) == 1 and not hasattr(wrapper, "__wrapped__"):
            _see_through_a_decorator(inside[0])
            functools.update_wrapper(wrapper, inside[0])


def _takes_self(method: Callable[..., Any]) -> bool:
    """Tell a method from a plain function in a class, which is called as `Tools.middle(grid)`."""
    first = next(iter(inspect.signature(method).parameters), "")
    return bool(first) and not re.search("board|grid|state|game|cells|pos", first.lower())


def _is_function(value: Any) -> bool:
    return inspect.isfunction(getattr(value, "py_func", value))
