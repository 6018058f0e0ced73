"""Running a function's statements and expressions, on values that may be symbols."""

import ast
import builtins
import dataclasses
import functools
import linecache
import operator
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from arena.common.text import shorten
from arena.usercode.definitions import Definitions, FunctionNode

from . import calls, containers, methods, operators
from .choices import negation
from .containers import each, exactly, items_of, set_item
from .frames import Closure, Frame
from .listing import as_key
from .memory import Stream
from .objects import Objects
from .paths import Dead, Names, Region
from .repeats import Repeats
from .symbols import ABSENT, Failure, Maybe, TooWide, Unknown, Untraceable, has_gaps
from .syntax import has_continue, is_traced, is_users
from .tables import Effort

ModelOf = Callable[[Any], Callable[..., Any] | None]
"""Gives what stands for a function of a game's own library. That takes the tracer first."""

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Mod: operator.mod,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.MatMult: operator.matmul,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.is_,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.IsNot: operator.is_not,
}
_CONVERSIONS = {ord("s"): str, ord("r"): repr, ord("a"): ascii}
_DEEPEST_CALL = 40
_MOST_UNSURE_TURNS = 120  # of a `while` loop whose end depends on the board


class Tracer(Objects):
    operate = operators.operate
    truth = containers.truth
    call = calls.call

    def __init__(
        self, definitions: Definitions, model_of: ModelOf, earlier: "Tracer | None" = None
    ) -> None:
        super().__init__(earlier)
        self.definitions, self.model_of, self._depth = definitions, model_of, 0
        self.repeats: Repeats = Repeats(self, earlier.repeats if earlier else None)
        self.is_in_numba = False

    # Functions.

    def is_callback(self, value: Any) -> bool:
        return type(value) is Closure or is_traced(getattr(value, "__func__", value))

    def as_callback(self, value: Any) -> Any:
        """Let a library call the user's function, through the tracer."""
        return functools.partial(self.call, value) if self.is_callback(value) else value

    def run_body(self, frame: Frame) -> Any:
        body = frame.closure.node.body
        self._depth += 1
        try:
            if self._depth > _DEEPEST_CALL:
                raise Untraceable("it has a recursion whose end depends on the board")
            if not isinstance(body, list):
                return self._value(body, frame)
            frame.call = self.region()
            return self.run(frame.call, lambda: self._block(body, frame))
        except Untraceable as error:
            error.place = error.place or _place_of(frame)
            raise
        finally:
            self._depth -= 1

    def generate(self, frame: Frame, visit: containers.Visit) -> None:
        """Run a generator, and at each `yield`, the body of the loop that goes through it."""
        outside = self.handlers

        def consume(item: Any) -> None:
            inside, self.handlers = self.handlers, outside
            try:
                visit(item)
            finally:
                self.handlers = inside

        frame.consumer = consume
        self.run_body(frame)

    # Names.

    def _read(self, name: str, frame: Frame) -> Any:
        scope, closure = frame if name in frame.local else frame.scope_of(name), frame.closure
        if scope:
            value = scope.names.read(name) if name in scope.names else ABSENT
        elif name in closure.cells:
            return self.attribute(closure.cells[name], "cell_contents")
        elif name in closure.globals:
            value = closure.globals[name]
        else:
            value = vars(builtins).get(name, ABSENT)
        if type(value) is not Maybe:
            return value
        self.require(value.guard, UnboundLocalError if scope else NameError)
        return value.item

    def _write(self, name: str, value: Any, frame: Frame) -> None:
        scope = frame.scope_of(name)
        if not scope and name in frame.closure.cells:
            self.set_attribute(frame.closure.cells[name], "cell_contents", value)
            return
        names = scope.names if scope else frame.closure.globals
        self.touch(names)
        names[name] = value

    def _assign(self, target: ast.expr, value: Any, frame: Frame) -> None:
        match target:
            case ast.Name(name):
                self._write(name, value, frame)
            case ast.Attribute(owner, name):
                self.set_attribute(self._value(owner, frame), frame.mangled(name), value)
            case ast.Subscript(box, key):
                set_item(self, self._value(box, frame), self._value(key, frame), value)
            case ast.Tuple(targets) | ast.List(targets):
                self.split_choices(value, lambda items: self._unpack(targets, items, frame))

    def _unpack(self, targets: list[ast.expr], items: Any, frame: Frame) -> None:
        starred = [place for place, each in enumerate(targets) if isinstance(each, ast.Starred)]
        if type(items) is Unknown:
            values: list[Any] = [items] * len(targets)
        elif starred:
            values = exactly(self, items)
            self.require(len(values) >= len(targets) - 1, ValueError)
            rest = slice(starred[0], len(values) - len(targets) + starred[0] + 1)
            values[rest] = [self.made(values[rest])]
        else:
            values = containers.unpacked(self, items, len(targets))
        for target, value in zip(targets, values, strict=True):
            self._assign(target.value if isinstance(target, ast.Starred) else target, value, frame)

    # Statements.

    def _block(self, statements: list[ast.stmt], frame: Frame) -> None:
        Effort.spend(len(statements))
        for statement in statements:
            frame.line = statement.lineno
            _STATEMENTS.get(type(statement), _refuse)(self, statement, frame)

    def _expression_statement(self, node: ast.Expr, frame: Frame) -> None:
        self._value(node.value, frame)

    def _assignment(self, node: ast.Assign | ast.AnnAssign, frame: Frame) -> None:
        if node.value:
            value = self._value(node.value, frame)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self._assign(target, value, frame)

    def _augmented_assignment(self, node: ast.AugAssign, frame: Frame) -> None:
        def changed(old: Any) -> Any:
            step = self._value(node.value, frame)
            return operators.in_place(self, _OPERATORS[type(node.op)], old, step)

        def change_item(box: Any, key: Any) -> None:
            set_item(self, box, key, changed(containers.item(self, box, key)))

        match node.target:
            case ast.Name(name):
                self._write(name, changed(self._read(name, frame)), frame)
            case ast.Attribute(holder, name):
                owner, name = self._value(holder, frame), frame.mangled(name)
                self.set_attribute(owner, name, changed(self.attribute(owner, name)))
            case ast.Subscript(holder, index):
                # A branch for each key keeps each counter a sum.
                boxes, keys = self._value(holder, frame), self._value(index, frame)
                if isinstance(keys, tuple) and slice not in map(type, keys):
                    keys = as_key(self, keys)
                self.split_choices(boxes, lambda b: self.split(keys, lambda k: change_item(b, k)))

    def _delete(self, node: ast.Delete, frame: Frame) -> None:
        for target in node.targets:
            if isinstance(target, ast.Name):
                self._write(target.id, ABSENT, frame)
            elif isinstance(target, ast.Subscript):
                box, key = self._value(target.value, frame), self._value(target.slice, frame)
                if self.is_symbolic(key) or containers.is_unordered(box):
                    _refuse(self, node, frame)
                containers.change(self, box, operator.delitem, key)
            else:
                _refuse(self, node, frame)

    def _if(self, node: ast.If, frame: Frame) -> None:
        test, run = self._test(node.test, frame), self._block
        self.branch(test, lambda: run(node.body, frame), lambda: run(node.orelse, frame))

    def _for(self, node: ast.For, frame: Frame) -> None:
        def visit(item: Any) -> None:
            self._assign(node.target, item, frame)
            self._turn(node, frame)

        items = self._value(node.iter, frame)
        self._loop(node, frame, lambda: each(self, items, visit))

    def _while(self, node: ast.While, frame: Frame) -> None:
        def turns(finished: Region) -> None:
            unsure_turns, ways_out = 0, (finished.exits, frame.loop.exits, frame.call.exits)
            while unsure_turns < _MOST_UNSURE_TURNS:
                frame.line, exits = node.lineno, sum(map(len, ways_out))
                goes_on = self._test(node.test, frame)
                self.branch(goes_on, lambda: None, lambda: self.leave(finished))
                if finished.left is True or frame.loop.left is True:
                    raise Dead
                self._turn(node, frame)
                unsure_turns += exits < sum(map(len, ways_out))
            frame.line = node.lineno
            raise Untraceable("it has a loop whose end depends on the board")

        self._loop(node, frame, lambda: self.run(region := self.region(), lambda: turns(region)))

    def _loop(self, node: ast.For | ast.While, frame: Frame, turns: Callable[[], Any]) -> None:
        outer, region = (frame.loop, frame.turn), self.region()

        def whole() -> None:
            frame.loop = region
            try:
                turns()
            finally:
                frame.loop, frame.turn = outer
            self._block(node.orelse, frame)

        self.run(region, whole)

    def _turn(self, node: ast.For | ast.While, frame: Frame) -> None:
        if has_continue(node):
            frame.turn = self.region()
            self.run(frame.turn, lambda: self._block(node.body, frame))
        else:
            self._block(node.body, frame)

    def _return(self, node: ast.Return, frame: Frame) -> None:
        self.leave(frame.call, node.value and self._value(node.value, frame))

    def _raise(self, node: ast.Raise, frame: Frame) -> None:
        error = node.exc and self._value(node.exc, frame)
        error = self.call(error) if isinstance(error, type) else error
        self.fail(error.kind if type(error) is Failure else None)

    def _assert(self, node: ast.Assert, frame: Frame) -> None:
        self.require(self._test(node.test, frame), AssertionError)

    def _try(self, node: ast.Try, frame: Frame) -> None:
        if node.finalbody:
            raise Untraceable("it has a `finally`")

        def after(failure: Failure | None) -> Any:
            if failure is None:
                return self._block(node.orelse, frame)
            for handler in node.handlers:
                caught = self._value(handler.type, frame) if handler.type else BaseException
                if issubclass(failure.kind, caught):  # type: ignore[arg-type]
                    if handler.name:
                        error = Unknown(Untraceable("it looks at an exception"))
                        self._write(handler.name, error, frame)
                    return self._block(handler.body, frame)
            return self.fail(failure.kind)

        self.attempt(lambda: self._block(node.body, frame), after)

    def _with(self, node: ast.With, frame: Frame) -> None:
        """NumPy's warnings change no value, and a position that has one is left to the function."""
        for each_item in node.items:
            function = getattr(each_item.context_expr, "func", None)
            if not function or self._value(function, frame) is not np.errstate:
                _refuse(self, node, frame)
        self._block(node.body, frame)

    def _definition(self, node: ast.FunctionDef, frame: Frame) -> None:
        function = self._lambda(node, frame)
        for decorator in node.decorator_list:
            if "cache" not in ast.unparse(decorator):
                raise Untraceable(f"`{node.name}` has a decorator")
        self._write(node.name, function, frame)

    def _import(self, node: ast.Import | ast.ImportFrom, frame: Frame) -> None:
        code, found = compile(ast.Module([node], []), frame.closure.file, "exec"), dict[str, Any]()
        self.really(exec, code, frame.closure.globals, found)
        for name, value in found.items():
            self._write(name, value, frame)

    # Expressions.

    def _value(self, node: ast.expr, frame: Frame) -> Any:
        return _EXPRESSIONS.get(type(node), _refuse)(self, node, frame)

    def _values(self, nodes: Sequence[ast.expr], frame: Frame) -> list[Any]:
        values: list[Any] = []
        for node in nodes:
            if type(node) is ast.Starred:
                more = self._value(node.value, frame)
                methods.call(self, self.made(values), "extend", [more], {})
            else:
                values.append(self._value(node, frame))
        return values

    def _test(self, node: ast.expr, frame: Frame) -> Any:
        """Give the condition under which an expression is true."""
        if type(node) is ast.BoolOp:
            return self._joined_tests(type(node.op) is ast.And, node.values, frame)
        return self.truth(self._value(node, frame))

    def _joined_tests(self, is_and: bool, nodes: list[ast.expr], frame: Frame) -> Any:
        condition = self._test(nodes[0], frame)
        for node in nodes[1:]:
            rest = functools.partial(self._test, node, frame)
            sides = (rest, lambda: False) if is_and else (lambda: True, rest)
            condition = self.branch(condition, *sides)
        return condition

    def _boolean_operation(self, node: ast.BoolOp, frame: Frame) -> Any:
        value = self._value(node.values[0], frame)
        for part in node.values[1:]:
            condition, rest = self.truth(value), functools.partial(self._value, part, frame)
            is_and = type(node.op) is ast.And
            same = functools.partial(lambda v: v, (not is_and) if condition is value else value)
            value = self.branch(condition, *((rest, same) if is_and else (same, rest)))
        return value

    def _unary_operation(self, node: ast.UnaryOp, frame: Frame) -> Any:
        if type(node.op) is ast.Not:
            return negation(self._test(node.operand, frame))
        return self.operate(_OPERATORS[type(node.op)], self._value(node.operand, frame))

    def _binary_operation(self, node: ast.BinOp, frame: Frame) -> Any:
        a, b = self._value(node.left, frame), self._value(node.right, frame)
        return self.operate(_OPERATORS[type(node.op)], a, b)

    def _comparison(self, node: ast.Compare, frame: Frame) -> Any:
        def from_the(place: int, left: Any) -> Any:
            kind, right = type(node.ops[place]), self._value(node.comparators[place], frame)
            if kind is ast.In or kind is ast.NotIn:
                answer = containers.contains(self, right, left)
                answer = answer if kind is ast.In else negation(answer)
            else:
                answer = self.operate(_OPERATORS[kind], left, right)
            if place + 1 == len(node.ops):
                return answer
            condition = self.truth(answer)
            otherwise = False if condition is answer else answer
            return self.branch(condition, lambda: from_the(place + 1, right), lambda: otherwise)

        return from_the(0, self._value(node.left, frame))

    def _conditional(self, node: ast.IfExp, frame: Frame) -> Any:
        test, value = self._test(node.test, frame), self._value
        return self.branch(test, lambda: value(node.body, frame), lambda: value(node.orelse, frame))

    def _call_expression(self, node: ast.Call, frame: Frame) -> Any:
        function, arguments = self._value(node.func, frame), self._values(node.args, frame)
        named: dict[str, Any] = {}
        for keyword in node.keywords:
            value = self._value(keyword.value, frame)
            named |= {keyword.arg: value} if keyword.arg else value
        if has_gaps(arguments) or has_gaps(named.values()):
            raise Untraceable("it passes a number of arguments that depends on the board")
        if function is super:
            first = frame.closure.node.args.args[0].arg
            arguments = arguments or [self._read("__class__", frame), self._read(first, frame)]
            return self.really(super, *arguments)
        return self.call(function, *arguments, **named)

    def _lambda(self, node: FunctionNode, frame: Frame) -> Closure:
        pairs = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
        named = {name.arg: self._value(default, frame) for name, default in pairs if default}
        defaults = self._values(node.args.defaults, frame)
        own: Any = {"node": node, "outer": frame, "defaults": defaults, "named_defaults": named}
        return dataclasses.replace(frame.closure, **own)

    def _generator(self, node: Any, frame: Frame) -> Stream:
        """Make the stream of a comprehension's items, or of a dict's pairs."""
        targets = (name for loop in node.generators for name in ast.walk(loop.target))
        local = frozenset(name.id for name in targets if isinstance(name, ast.Name))
        inner = Frame(frame.closure, self.made(Names()), local, frame)
        element = ast.Tuple([node.key, node.value]) if type(node) is ast.DictComp else node.elt

        def loop(place: int, items: Any, visit: containers.Visit) -> None:
            def turn(item: Any) -> None:
                self._assign(node.generators[place].target, item, inner)
                tests = node.generators[place].ifs
                self.branch(not tests or self._joined_tests(True, tests, inner), body)

            def body() -> None:
                if place + 1 == len(node.generators):
                    visit(self._value(element, inner))
                else:
                    loop(place + 1, self._value(node.generators[place + 1].iter, inner), visit)

            each(self, items, turn)

        return Stream(self, functools.partial(loop, 0, self._value(node.generators[0].iter, frame)))

    def _dict_display(self, node: ast.Dict, frame: Frame) -> Any:
        made = self.made(dict[Any, Any]())
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                methods.call(self, made, "update", [self._value(value, frame)], {})
            else:
                set_item(self, made, self._value(key, frame), self._value(value, frame))
        return made

    def _slice(self, node: ast.Slice, frame: Frame) -> slice:
        ends = node.lower, node.upper, node.step
        return slice(*[end and self._value(end, frame) for end in ends])

    def _attribute(self, node: ast.Attribute, frame: Frame) -> Any:
        return self.attribute(self._value(node.value, frame), frame.mangled(node.attr))

    def _subscript(self, node: ast.Subscript, frame: Frame) -> Any:
        return containers.item(self, self._value(node.value, frame), self._value(node.slice, frame))

    def _named_expression(self, node: ast.NamedExpr, frame: Frame) -> Any:
        self._write(node.target.id, value := self._value(node.value, frame), frame)
        return value

    def _f_string(self, node: ast.JoinedStr, frame: Frame) -> Any:
        parts = self._values(node.values, frame)
        whole = parts if len(parts) == 1 else [part for part in parts if type(part) is Unknown]
        try:
            return whole[0] if whole else self.call("".join, parts)
        except TooWide as error:  # it may only be printed
            return Unknown(error)

    def _formatted(self, node: ast.FormattedValue, frame: Frame) -> Any:
        value = self._value(node.value, frame)
        if node.conversion in _CONVERSIONS:
            value = self.call(_CONVERSIONS[node.conversion], value)
        form = self._value(node.format_spec, frame) if node.format_spec else ""
        return self.call(format, value, form)


def _place_of(frame: Frame) -> str:
    file = frame.closure.file
    if not is_users(file):
        return ""
    code = shorten(linecache.getline(file, frame.line).strip())
    return f"line {frame.line} of {Path(file).name}" + (f", `{code}`" if code else "")


def _refuse(tracer: Tracer, node: ast.AST, frame: Frame) -> NoReturn:
    raise Untraceable(f"it has Python's `{type(node).__name__.lower()}`")


def _nothing(tracer: Tracer, node: ast.AST, frame: Frame) -> None:
    pass


_STATEMENTS: dict[type, Callable[[Tracer, Any, Frame], None]] = {
    **dict.fromkeys((ast.Pass, ast.Global, ast.Nonlocal), _nothing),
    **dict.fromkeys((ast.Assign, ast.AnnAssign), Tracer._assignment),
    **dict.fromkeys((ast.Import, ast.ImportFrom), Tracer._import),
    ast.Expr: Tracer._expression_statement,
    ast.AugAssign: Tracer._augmented_assignment,
    ast.Delete: Tracer._delete,
    ast.If: Tracer._if,
    ast.For: Tracer._for,
    ast.While: Tracer._while,
    ast.Break: lambda tracer, node, frame: tracer.leave(frame.loop),
    ast.Continue: lambda tracer, node, frame: tracer.leave(frame.turn),
    ast.Return: Tracer._return,
    ast.Raise: Tracer._raise,
    ast.Assert: Tracer._assert,
    ast.Try: Tracer._try,
    ast.With: Tracer._with,
    ast.FunctionDef: Tracer._definition,
}
_EXPRESSIONS: dict[type, Callable[[Tracer, Any, Frame], Any]] = {
    ast.Constant: lambda t, node, frame: node.value,
    ast.Name: lambda t, node, frame: t._read(node.id, frame),
    ast.Attribute: Tracer._attribute,
    ast.Subscript: Tracer._subscript,
    ast.List: lambda t, node, frame: t.made(t._values(node.elts, frame)),
    ast.Tuple: lambda t, node, frame: tuple(t._values(node.elts, frame)),
    ast.Set: lambda t, node, frame: t.call(set, t._values(node.elts, frame)),
    ast.Dict: Tracer._dict_display,
    ast.ListComp: lambda t, node, frame: items_of(t, t._generator(node, frame)),
    ast.SetComp: lambda t, node, frame: t.call(set, t._generator(node, frame)),
    ast.DictComp: lambda t, node, frame: t.call(dict, t._generator(node, frame)),
    ast.GeneratorExp: Tracer._generator,
    ast.BoolOp: Tracer._boolean_operation,
    ast.UnaryOp: Tracer._unary_operation,
    ast.BinOp: Tracer._binary_operation,
    ast.Compare: Tracer._comparison,
    ast.IfExp: Tracer._conditional,
    ast.Call: Tracer._call_expression,
    ast.Lambda: Tracer._lambda,
    ast.Slice: Tracer._slice,
    ast.NamedExpr: Tracer._named_expression,
    ast.JoinedStr: Tracer._f_string,
    ast.FormattedValue: Tracer._formatted,
    ast.Yield: lambda t, node, frame: frame.consumer(node.value and t._value(node.value, frame)),
    ast.YieldFrom: lambda t, node, frame: each(t, t._value(node.value, frame), frame.consumer),
}
