"""Making the methods of a `NamedTuple` of integers callable in compiled code.

Numba's `overload_method` works by name across all tuple classes, so one game's method would hide
another game's field or method. This looks each name up on the state's own class instead.
"""

import hashlib
import inspect
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import lower_builtin

from .cache import digest_of

_calls: dict[tuple[type, str], type] = {}


def register_state(state: type, make_callable: Callable[[Callable[..., Any]], object]) -> None:
    # Numba tells tuple classes apart by name alone, in memory and in the cache.
    origin = f"{state.__module__}.{state.__qualname__} {digest_of(state)}"
    state.__name__ = f"{state.__qualname__}_{hashlib.sha256(origin.encode()).hexdigest()[:12]}"
    for name, method in vars(state).items():
        if inspect.isfunction(method) and method.__module__ == state.__module__:
            make_callable(method)
            _calls[state, name] = _call_of(method)


def _call_of(method: Callable[..., Any]) -> type:
    """Treat `state.method(...)` as `method(state, ...)`, when typing and when emitting code."""

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = method

        def generic(self, arguments: Any, keywords: Any) -> Any:
            function = self.context.resolve_value_type(method)
            signature = function.get_call_type(self.context, (self.this, *arguments), keywords)
            return signature.as_method()

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        function = context.typing_context.resolve_value_type(method)
        plain = function.get_call_type(context.typing_context, signature.args, {})
        call = context.get_function(function, plain)
        context.add_linking_libs(getattr(call, "libs", ()))
        return call(builder, values)

    lower_builtin(method, types.VarArg(types.Any))(emit)
    return Call


@infer_getattr
class _Methods(AttributeTemplate):  # type: ignore[misc]
    key = types.NamedUniTuple

    def generic_resolve(self, state: Any, name: str) -> Any:
        call = _calls.get((state.instance_class, name))
        return call and types.BoundFunction(call, state)
