"""Rewriting a user's function so that, once compiled, it raises where it would part from Python.

Compiled integers have 64 bits, and nothing can stop a compiled loop or recursion. So arithmetic
becomes calls that check for overflow, and `while` loops and calls of itself are counted.
"""

import ast
import copy
import operator
import warnings
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any

from numba import types
from numba.extending import intrinsic, overload, register_jitable

_WORD_BITS = 64
_MOST_TURNS = 10_000_000  # of one loop
_DEEPEST = 900  # a little under Python's own limit
_PREFIX = "arena_checked_"  # of every name that is added to the user's code
_DEPTH = f"{_PREFIX}depth"

HELPERS: dict[str, Any] = {}
"""The globals that rewritten code needs."""


def _flagging_overflow(instruction: str) -> Any:
    """Make an operation on two words that gives its result, and whether it has overflowed."""

    @intrinsic  # type: ignore[untyped-decorator]
    def operation(typing: Any, a: Any, b: Any) -> Any:
        result = types.Tuple([types.int64, types.boolean])

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            both = getattr(builder, instruction)(*values)
            parts = [builder.extract_value(both, place) for place in (0, 1)]
            return context.make_tuple(builder, result, parts)

        return result(types.int64, types.int64), emit

    return operation


def _exact(instruction: str) -> Any:
    operation = _flagging_overflow(instruction)

    def exact(a: int, b: int) -> int:
        result, has_overflowed = operation(a, b)
        if has_overflowed:
            raise OverflowError
        return result  # type: ignore[no-any-return]

    return register_jitable(exact)


_add, _subtract, _multiply = (_exact(f"s{name}_with_overflow") for name in ("add", "sub", "mul"))


@register_jitable  # type: ignore[untyped-decorator]
def _power(a: int, b: int) -> int:
    if b < 0:  # Python gives a float
        raise OverflowError
    result = 1
    while b:
        if b & 1:
            result = _multiply(result, a)
        b >>= 1
        if b:
            a = _multiply(a, a)
    return result


@register_jitable  # type: ignore[untyped-decorator]
def _shift_left(a: int, b: int) -> int:
    if not 0 <= b < _WORD_BITS or (a << b) >> b != a:
        raise OverflowError
    return a << b


@register_jitable  # type: ignore[untyped-decorator]
def _shift_right(a: int, b: int) -> int:
    if b < 0:
        raise OverflowError
    return a >> min(b, _WORD_BITS - 1)


def _helper(name: str, choose: Callable[..., Callable[..., Any]]) -> None:
    """Add a function to `HELPERS`. `choose` gives its source for the types of the arguments."""

    def helper(*arguments: Any) -> None:
        raise NotImplementedError("only compiled code calls this")

    helper.__name__ = helper.__qualname__ = _PREFIX + name
    overload(helper, jit_options={"forceinline": True})(choose)
    HELPERS[_PREFIX + name] = helper


def _is_word(kind: Any) -> bool:
    """Say whether a type fits a signed word. NumPy's unsigned words wrap in Python too."""
    return isinstance(kind, types.Integer) and (kind.signed or kind.bitwidth < _WORD_BITS)


def _operator(plain: Callable[[Any, Any], Any], exact: Any) -> None:
    def choose(a: Any, b: Any) -> Callable[..., Any]:
        def on_words(a: Any, b: Any) -> Any:
            return exact(types.int64(a), types.int64(b))

        def on_others(a: Any, b: Any) -> Any:
            return plain(a, b)

        return on_words if _is_word(a) and _is_word(b) else on_others

    _helper(plain.__name__, choose)


_OPERATORS = {
    ast.Add: ("add", _add),
    ast.Sub: ("sub", _subtract),
    ast.Mult: ("mul", _multiply),
    ast.Pow: ("pow", _power),
    ast.LShift: ("lshift", _shift_left),
    ast.RShift: ("rshift", _shift_right),
}
for _name, _on_words in _OPERATORS.values():
    _operator(getattr(operator, _name), _on_words)
    _operator(getattr(operator, f"i{_name}"), _on_words)


def _sum(values: Any) -> Callable[..., Any]:
    def of_words(values: Any) -> int:
        total = 0
        for value in values:
            total = _add(total, value)
        return total

    def of_others(values: Any) -> Any:
        return sum(values)

    are_words = _is_word(getattr(values, "dtype", None)) and getattr(values, "ndim", 1) == 1
    return of_words if are_words else of_others


def _int(value: Any) -> Callable[..., Any]:
    def of_float(value: Any) -> int:
        if not abs(value) < 2.0 ** (_WORD_BITS - 1):
            raise OverflowError
        return int(value)

    def of_other(value: Any) -> int:
        return int(value)

    return of_float if isinstance(value, types.Float) else of_other


def _count(done: Any, most: Any) -> Callable[..., Any]:
    def count(done: Any, most: Any) -> Any:
        if done >= most:
            raise RuntimeError
        return done + 1

    return count


_BUILT_INS = {"pow": 2, "sum": 1, "int": 1}  # with so many arguments, each has a helper
_helper("sum", _sum)
_helper("int", _int)
_helper("count", _count)


def rewritten(
    function: FunctionType, node: ast.FunctionDef | ast.Lambda, owner: str
) -> tuple[CodeType, tuple[Any, ...] | None]:
    """Give a function's checked code, and the default arguments that go with it.

    `node` is its text, and `owner` names the class around it, if there is one.
    """
    old = function.__code__
    new = _Checking(frozenset(_BUILT_INS.keys() & function.__globals__.keys())).visit(
        copy.deepcopy(node)
    )
    # These give it the same private names and the same variables from outside.
    module: Any = ast.parse(
        f"class {owner or '_'}:\n def {_PREFIX}outer({','.join(old.co_freevars)}): 0"
    )
    outer = module.body[0].body[0]
    outer.body = [new if isinstance(new, ast.FunctionDef) else ast.Expr(new)]
    if isinstance(new, ast.FunctionDef) and new.name not in old.co_freevars:
        outer.body.insert(0, ast.Global([new.name]))
    with warnings.catch_warnings(action="ignore"):
        code = compile(
            ast.fix_missing_locations(module), old.co_filename, "exec", dont_inherit=True
        )
    found = next(each for each in _codes_in(code) if each.co_name == old.co_name)
    has_depth = _DEPTH in found.co_varnames
    return found, (*(function.__defaults__ or ()), 0) if has_depth else function.__defaults__


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _codes_in(constant)


def _call(helper: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(_PREFIX + helper, ast.Load()), list(arguments), [])


def _assignment(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _counted(name: str, most: int) -> ast.expr:
    return _call("count", ast.Name(name, ast.Load()), ast.Constant(most))


class _Checking(ast.NodeTransformer):
    def __init__(self, shadowed: frozenset[str]) -> None:
        self._shadowed = shadowed

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        is_sequence = any(isinstance(n, ast.List | ast.Tuple) for n in (node.left, node.right))
        if is_sequence or type(node.op) not in _OPERATORS:
            return node
        return ast.copy_location(_call(_OPERATORS[type(node.op)][0], node.left, node.right), node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | list[ast.stmt]:
        if type(node.op) not in _OPERATORS:
            return self.generic_visit(node)
        # The target is now read and then written, but a call in it must still be made just once.
        node.target = (calls := _CallsFirst()).visit(node.target)
        before = [self.visit(statement) for statement in calls.statements]
        self.generic_visit(node)
        old = copy.deepcopy(node.target)
        old.ctx = ast.Load()
        new = _call(f"i{_OPERATORS[type(node.op)][0]}", old, node.value)
        return [ast.copy_location(s, node) for s in (*before, ast.Assign([node.target], new))]

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.func, "id", "")
        match node.args:  # Numba compiles a list comprehension, and no generator expression
            case [ast.GeneratorExp(item, loops)] if name in ("sum", "min", "max"):
                node.args = [ast.copy_location(ast.ListComp(item, loops), node)]
        if _BUILT_INS.get(name) != len(node.args) or node.keywords or name in self._shadowed:
            return node
        return ast.copy_location(_call(name, *node.args), node)

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        self.generic_visit(node)
        turns = f"{_PREFIX}turns_{node.lineno}"
        node.body.insert(0, _assignment(turns, _counted(turns, _MOST_TURNS)))
        return [ast.copy_location(_assignment(turns, ast.Constant(0)), node), node]

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        calls = (each for each in ast.walk(node) if isinstance(each, ast.Call))
        if of_itself := [call for call in calls if getattr(call.func, "id", "") == node.name]:
            node.args.args.append(ast.arg(_DEPTH))
            node.args.defaults.append(ast.Constant(0))
            for call in of_itself:
                call.keywords.append(ast.keyword(_DEPTH, _counted(_DEPTH, _DEEPEST)))
        return node


class _CallsFirst(ast.NodeTransformer):
    """Moves the calls out of an expression, into `statements` that go before it."""

    def __init__(self) -> None:
        self.statements: list[ast.stmt] = []

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = f"{_PREFIX}call_{node.lineno}_{node.col_offset}"
        self.statements.append(_assignment(name, node))
        return ast.Name(name, ast.Load())
