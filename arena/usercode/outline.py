"""What some functions need of their files, from their text. It goes by names, and may overstate."""

import ast
import collections
import functools
from collections.abc import Collection, Iterator, Sequence

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_STATEMENTS_KEPT = 2048
_LOOPS = (ast.For, ast.While, ast.comprehension)
_JOINING = ("connect", "bind", "create_connection")
_CHANGING_METHODS = {"append", "extend", "insert", "add", "update", "setdefault", "fill", "sort"}
_CHANGING_FUNCTIONS = {"shuffle", "copyto", "put", "fill_diagonal"}  # their first argument


def is_main_block(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"


def defines(outer: ast.Module | ast.FunctionDef | ast.ClassDef, name: str) -> bool:
    return any(isinstance(each, ast.FunctionDef) and each.name == name for each in outer.body)


def bound_by_imports(statements: Sequence[ast.stmt]) -> set[str]:
    """Give the names that the imports in these statements bind, `*` among them."""
    aliases = (n for each in statements for n in ast.walk(each) if isinstance(n, ast.alias))
    return {alias.asname or alias.name.partition(".")[0] for alias in aliases}


class Outline:
    """`names` are of the code that arena will use: `score`, `Bot.score`, or any class's `.play`."""

    def __init__(self, trees: Sequence[ast.Module], names: Collection[str]) -> None:
        self._functions = {name.rpartition(".")[2] for name in names}
        nodes = [node for tree in trees for node in ast.walk(tree)]
        self._definitions: dict[str, list[ast.stmt]] = collections.defaultdict(list)
        for node in nodes:
            if isinstance(node, DEFINITIONS):
                self._definitions[node.name].append(node)
        self._modules = {n for node in nodes if isinstance(node, ast.Import) for n in _bound(node)}
        self._stands_for = self._aliases(nodes)
        # A method needs its class, but a nested function does not need all of its agent.
        agents = {n for n, defs in self._definitions.items() if any(map(self._is_agent, defs))}
        parts = {part for name in names if name[0] != "." for part in name.split(".")}
        parts -= agents - self._functions
        self.own_code = self._reached(parts | self._functions, ())
        self.read_by_own_code = set[str]().union(*map(self._globals_read, self.own_code))
        self.needed = parts | self.read_by_own_code
        # Such as a cache, or a model that it loads when first called.
        self.written_by_itself = {
            n for code in self.own_code for n in set.union(*_written(code)) - _local_names(code)
        }
        self._add_sources(list(self._statements(trees)))

    def plays_games(self, statement: ast.stmt) -> bool:
        """Say whether running it calls one of the functions from a loop."""
        code = self._run_by(statement)
        has_loop = any(isinstance(node, _LOOPS) for each in code for node in _nodes(each))
        return has_loop and any(not self._functions.isdisjoint(_mentioned(each)) for each in code)

    def goes_online(self, statement: ast.stmt) -> bool:
        """Say whether it joins a game over a socket of which the functions have no need."""
        has_no_need = "socket" in self._modules - self.needed and not self.writes(statement)
        return has_no_need and any(self.uses(statement, name) for name in _JOINING)

    def uses(self, statement: ast.stmt, name: str) -> bool:
        return any(name in _mentioned(code) for code in self._run_by(statement))

    def writes(self, statement: ast.stmt, also: Collection[str] = ()) -> set[str]:
        """Give the needed names that running it binds, or whose values it changes."""
        names = _bound(statement)
        for code in self._run_by(statement):
            rebound, changed = _written(code)
            names |= (rebound | changed) - _local_names(code)
            names.update(*(self._stands_for.get(name, ()) for name in changed))
        return names & self.needed.union(also)

    def set_by(self, statement: ast.stmt) -> set[str]:
        """Give the names that its own text binds."""
        return _written(statement)[0]

    def bound_by(self, statement: ast.stmt) -> set[str]:
        """Give the globals that it binds: by assigning, defining or importing them."""
        if isinstance(statement, DEFINITIONS):
            return _bound(statement)
        return self.set_by(statement) | bound_by_imports([statement])

    def handed_over_by(self, statement: ast.stmt) -> set[str]:
        """Give the needed names whose values its own text passes to a function."""
        nodes = () if isinstance(statement, DEFINITIONS) else ast.walk(statement)
        given = (each for node in nodes if isinstance(node, ast.Call) for each in node.args)
        return self.needed.intersection(name for each in given for name in _referred_to(each))

    @functools.cached_property
    def read_anywhere(self) -> set[str]:
        """The globals that any function or class reads."""
        definitions = (each for same in self._definitions.values() for each in same)
        return set[str]().union(*map(self._globals_read, definitions))

    def _is_agent(self, node: ast.AST) -> bool:
        """Say whether it is a function around one of ours."""
        return isinstance(node, ast.FunctionDef) and any(defines(node, f) for f in self._functions)

    def _statements(self, trees: Sequence[ast.Module]) -> Iterator[ast.stmt]:
        """Give those at the top of a file, in its main block, and beside a nested function."""
        for statement in (each for tree in trees for each in tree.body):
            if self._is_agent(statement) or is_main_block(statement):
                yield from statement.body  # type: ignore[attr-defined]
            else:
                yield statement

    def _add_sources(self, waiting: list[ast.stmt]) -> None:
        """Add to the needed names all that their values are made from."""
        while sources := [each for each in waiting if self.writes(each)]:
            waiting = [each for each in waiting if each not in sources]
            for source in (each for each in sources if not self.plays_games(each)):
                self.needed.update(*map(self._globals_read, self._run_by(source)))

    def _globals_read(self, code: ast.stmt) -> set[str]:
        """Name the globals that code reads: its module's, and others' as in `settings.WEIGHT`."""
        attributes = (node for node in _nodes(code) if isinstance(node, ast.Attribute))
        of_modules = {a.attr for a in attributes if getattr(a.value, "id", "") in self._modules}
        return _names_read(code) | of_modules

    def _run_by(self, statement: ast.stmt) -> list[ast.stmt]:
        if isinstance(statement, DEFINITIONS + IMPORTS):
            return []
        return [statement, *self._reached(_mentioned(statement), self.own_code)]

    def _reached(self, names: Collection[str], but: Collection[ast.stmt]) -> list[ast.stmt]:
        """Give the functions and classes that these names lead to."""
        found: dict[ast.stmt, None] = {}
        waiting = list(names)
        while waiting:
            for definition in self._definitions.get(waiting.pop(), ()):
                if definition not in found and definition not in but:
                    found[definition] = None
                    waiting += _mentioned(definition)
        return list(found)

    def _aliases(self, nodes: Sequence[ast.AST]) -> dict[str, set[str]]:
        """For each name, those whose value or a part of it may go by that name too."""
        aliases: dict[str, set[str]] = collections.defaultdict(set)
        for node in nodes:
            for name, value in self._namings(node):
                aliases[name].update(_referred_to(value))
        for _ in range(3):  # each round doubles the length of the chains that are followed
            for others in aliases.values():
                others.update(*(aliases.get(other, ()) for other in list(others)))
        return aliases

    def _namings(self, node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
        """Give the names that an assignment, a loop or a call gives to values."""
        match node:
            case ast.Assign([target, *_], value) | ast.For(target, value):
                if isinstance(target, ast.Name | ast.Tuple):
                    yield from ((name, value) for name in _referred_to(target))
            case ast.Call(ast.Name(called) | ast.Attribute(_, called) as function, arguments):
                for each in self._definitions.get(called, ()):
                    names = [a.arg for a in each.args.args] if hasattr(each, "args") else []
                    owner = [function] if names[:1] in (["self"], ["cls"]) else []
                    yield from zip(names, [*owner, *arguments], strict=False)


def _referred_to(value: ast.expr) -> Iterator[str]:
    """Give the names of which an expression is a part, and no copy: TABLE, for `TABLE[0].cells`."""
    match value:
        case ast.Name(name):
            yield name
        case ast.Attribute(whole) | ast.Subscript(whole):
            yield from _referred_to(whole)
        case ast.Tuple(parts) | ast.Call(ast.Name("enumerate" | "zip"), parts):
            for part in parts:
                yield from _referred_to(part)


def _nodes(code: ast.stmt) -> Iterator[ast.AST]:
    """Walk the code, but not a class's ordinary methods, which are reached by their own names."""
    if not isinstance(code, ast.ClassDef):
        return ast.walk(code)
    body = [s for s in code.body if not isinstance(s, DEFINITIONS) or s.name.startswith("__")]
    return (node for part in (*code.bases, *body) for node in ast.walk(part))


def _bound(statement: ast.stmt) -> set[str]:
    """Give the names that a definition or an import binds."""
    if isinstance(statement, IMPORTS):
        return bound_by_imports([statement])
    return {statement.name} if isinstance(statement, DEFINITIONS) else set()


@functools.lru_cache(maxsize=_STATEMENTS_KEPT)
def _local_names(code: ast.stmt) -> set[str]:
    if not isinstance(code, DEFINITIONS):
        return set()
    bound = {node.arg for node in _nodes(code) if isinstance(node, ast.arg)} | _written(code)[0]
    for node in _nodes(code):
        if isinstance(node, ast.Global | ast.Nonlocal):
            bound -= set(node.names)
        elif isinstance(node, ast.arguments):  # as in `def score(board, TABLE=TABLE)`
            bound -= {name for default in node.defaults for name in _referred_to(default)}
    return bound


def _names_read(code: ast.stmt) -> set[str]:
    names = (node for node in _nodes(code) if isinstance(node, ast.Name))
    return {node.id for node in names if isinstance(node.ctx, ast.Load)} - _local_names(code)


@functools.lru_cache(maxsize=_STATEMENTS_KEPT)
def _mentioned(code: ast.stmt) -> set[str]:
    return _names_read(code) | {n.attr for n in _nodes(code) if isinstance(n, ast.Attribute)}


@functools.lru_cache(maxsize=_STATEMENTS_KEPT)
def _written(code: ast.stmt) -> tuple[set[str], set[str]]:
    """Give the names that it binds, and those whose values it changes in place."""
    rebound, changed = set(), []
    for node in _nodes(code):
        match node:
            case ast.Name(name, ast.Store()):
                rebound.add(name)
            case ast.Attribute(whole, _, ast.Store()) | ast.Subscript(whole, _, ast.Store()):
                changed.append(whole)
            case ast.Attribute(whole, method) if method in _CHANGING_METHODS:
                changed.append(whole)
            case ast.Call(ast.Attribute(_, name), [first, *_]) if name in _CHANGING_FUNCTIONS:
                changed.append(first)
    return rebound, {name for value in changed for name in _referred_to(value)}
