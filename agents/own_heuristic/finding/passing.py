"""What the project's own calls pass for an argument, followed back to where that is written."""

import ast
import collections
import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from arena.usercode.definitions import name_in
from arena.usercode.outline import is_main_block

from .symbols import distinct

_MOST_STEPS = 4  # from one name to the next
_COPYING = ("copy", "deepcopy", "dict", "list")


class Passed(NamedTuple):
    value: Any
    name: str = ""  # of the global that holds it


class _MadeBy(NamedTuple):
    function: str


_Origins = Iterator[Passed | _MadeBy]


class _Scope(NamedTuple):
    """Where an expression stands."""

    tree: ast.Module
    kind: ast.ClassDef | None = None
    function: ast.FunctionDef | None = None


class Calls:
    """The likeliest of the `trees` come first. `loaded` gives the values of a name's globals."""

    def __init__(self, trees: Iterable[ast.Module], loaded: Callable[[str], list[Any]]) -> None:
        self._loaded, self._passed_to = loaded, functools.cache(self._origins)
        self._calls: dict[str, list[tuple[ast.Call, _Scope]]] = collections.defaultdict(list)
        self._homes: dict[str, list[ast.Module]] = collections.defaultdict(list)  # of each name
        waiting: list[tuple[ast.AST, _Scope]] = [(tree, _Scope(tree)) for tree in trees]
        waiting.reverse()
        while waiting:
            node, scope = waiting.pop()
            if isinstance(node, ast.Call):
                self._calls[name_in(node.func)].append((node, scope))
            elif isinstance(node, ast.ClassDef | ast.FunctionDef):
                self._homes[node.name].append(scope.tree)
                is_a_class = isinstance(node, ast.ClassDef)
                scope = scope._replace(**{"kind" if is_a_class else "function": node})  # type: ignore[arg-type]
            waiting += [(child, scope) for child in ast.iter_child_nodes(node)][::-1]

    def passed_to(self, name: str, place: int, keyword: str) -> list[Passed]:
        found = self._passed_to(name, place, keyword, _MOST_STEPS)
        constants = (each for each in found if isinstance(each, Passed))
        return distinct(constants, lambda each: repr(each.value))

    def makers_of(self, name: str, place: int, keyword: str) -> set[str]:
        """Name the functions whose answer is passed, or a copy of it."""
        found = self._passed_to(name, place, keyword, _MOST_STEPS + 2)
        return {each.function for each in found if isinstance(each, _MadeBy)}

    def worked_out(self, name: str, place: int, keyword: str) -> list[tuple[str, list[int]]]:
        """List the helpers whose answer is passed, each with the places of its own arguments."""
        found = []
        for call, scope in self._calls_of(name):
            given = list(map(ast.dump, call.args))
            for passed in argument_of(call, place, keyword):
                nodes = ast.walk(scope.function or scope.tree)
                values = list(assigned_to(getattr(passed, "id", ""), nodes, ast.Name)) or [passed]
                match distinct(values, ast.dump):
                    case [ast.Call(helper, [_, *_] as arguments, [])]:
                        if set(own := list(map(ast.dump, arguments))) <= set(given):
                            found.append((name_in(helper), list(map(given.index, own))))
        return found

    def is_called(self, name: str) -> bool:
        return bool(self._calls_of(name))

    def is_ever_given(self, name: str, place: int, keyword: str) -> bool:
        return any(argument_of(call, place, keyword) for call, _ in self._calls_of(name))

    def is_left_out(self, name: str, place: int, keyword: str) -> bool:
        """Say whether any call leaves an argument its default, as no call at all does."""
        given = [argument_of(call, place, keyword) for call, _ in self._calls_of(name)]
        return not (given and all(given))

    def _calls_of(self, name: str, home: ast.Module | None = None) -> list[tuple[ast.Call, _Scope]]:
        """Another file that defines the name calls its own."""
        homes = self._homes.get(name, [])
        others = [each for each in homes if each is not (home or homes[0])]
        return [each for each in self._calls.get(name, ()) if each[1].tree not in others]

    def _origins(
        self, name: str, place: int, keyword: str, steps: int, home: ast.Module | None = None
    ) -> list[Passed | _MadeBy]:
        return distinct(
            value
            for call, scope in self._calls_of(name, home)
            for expression in argument_of(call, place, keyword)
            for value in self._values(expression, scope, steps)
        )

    def _values(self, expression: ast.expr, scope: _Scope, steps: int) -> _Origins:
        with contextlib.suppress(ValueError, TypeError, SyntaxError):
            yield Passed(ast.literal_eval(expression))
            return
        match expression:
            case _ if not steps:
                return
            case ast.BoolOp(_, [first, *_, second]) | ast.IfExp(_, first, second):
                yield from self._values(first, scope, steps)
                yield from self._values(second, scope, steps)
            case ast.Call(function, arguments) if name_in(function) in _COPYING:
                copied = arguments[0] if arguments else getattr(function, "value", function)
                yield from self._values(copied, scope, steps)
            case ast.Call(function):
                yield _MadeBy(name_in(function))
            case ast.Attribute(ast.Name("self"), name) if scope.kind:
                for method in (m for m in scope.kind.body if isinstance(m, ast.FunctionDef)):
                    for value in assigned_to(name, ast.walk(method), ast.Attribute):
                        yield from self._values(value, scope._replace(function=method), steps - 1)
            case ast.Name(name) if scope.function and name in _locals_of(scope.function):
                yield from self._of_a_local(name, scope, steps - 1)
            case ast.Name(name) | ast.Attribute(ast.Name(), name):
                yield from self._of_a_global(name, scope.tree, steps - 1)

    def _of_a_local(self, name: str, scope: _Scope, steps: int) -> _Origins:
        function = scope.function
        assert function
        for value in assigned_to(name, ast.walk(function), ast.Name):
            yield from self._values(value, scope, steps)
        order = parameters_in(function)
        if name in order:
            called = (
                scope.kind.name if scope.kind and function.name == "__init__" else function.name
            )
            yield from self._passed_to(called, order.index(name), name, steps, scope.tree)
            defaults = dict(zip(order[::-1], function.args.defaults[::-1], strict=False))
            if name in defaults and self.is_left_out(called, order.index(name), name):
                yield from self._values(defaults[name], _Scope(scope.tree), steps)

    def _of_a_global(self, name: str, tree: ast.Module, steps: int) -> _Origins:
        if values := self._loaded(name):
            yield Passed(values[0], name)
        # The main block never runs, but it may give the program another value than an import has.
        blocks = (node for block in filter(is_main_block, tree.body) for node in ast.walk(block))
        for value in assigned_to(name, blocks if values else tree.body, ast.Name):
            yield from self._values(value, _Scope(tree), steps)


def parameters_in(function: ast.FunctionDef) -> list[str]:
    return [each.arg for each in function.args.args if each.arg not in ("self", "cls")]


def argument_of(call: ast.Call, place: int, keyword: str) -> list[ast.expr]:
    """Give what a call passes for one parameter, as a list that is empty if it passes nothing."""
    by_keyword = [each.value for each in call.keywords if each.arg == keyword]
    return by_keyword or call.args[place : place + 1]


def assigned_to(name: str, nodes: Iterable[ast.AST], kind: type) -> Iterator[ast.expr]:
    for node in nodes:
        match node:
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                if isinstance(target, kind) and name_in(target) == name:
                    yield value


@functools.lru_cache(maxsize=256)
def _locals_of(function: ast.FunctionDef) -> set[str]:
    nodes = list(ast.walk(function))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return stored | {node.arg for node in nodes if isinstance(node, ast.arg)}
