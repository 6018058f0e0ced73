"""With `pipelines`, all that arena does with Numba's private interface, which may change.

Where the parts behind the cache are not as expected, arena says so and compiles at every start.
The methods of states have no such way out, so `make test-numba` tries the newest release too.
"""

import inspect
import pickle
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import imputils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import lower_builtin

from arena.common.errors import warn_once

from . import cache
from .fingerprint import fingerprint

SAFE_CONVERSION = Conversion.safe


def without_runtime() -> dict[str, bool]:
    """Give the option that turns reference counting off, if this Numba has it."""
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return {}
    return {"_nrt": False} if hasattr(CPUTargetOptions, "_nrt") else {}


def for_linking_only() -> dict[str, Any]:
    """Give the options for a function that only compiled code calls."""
    return _pipeline("ForLinking")


def _pipeline(name: str) -> dict[str, Any]:
    try:
        from . import pipelines
    except ImportError:
        return {}
    return {"pipeline_class": getattr(pipelines, name)}


def stated_signatures(dispatcher: Any) -> list[Any]:
    """List the signatures that `@njit` was given, if it compiles for no others."""
    return [] if getattr(dispatcher, "_can_compile", True) else dispatcher.nopython_signatures


def entry_point(dispatcher: Any, signature: tuple[Any, ...]) -> Any:
    """Compile for these types, and give the function that the dispatcher would call for them."""
    compiled = dispatcher.compile(signature)
    return compiled if callable(compiled) else dispatcher


def lower_constant(kind: type, emit: Callable[..., Any]) -> None:
    imputils.lower_constant(kind)(emit)


def low_word_of(python: Any, integer: Any) -> Any:
    """Emit the reading of a Python integer's low 64 bits."""
    signature = ir.FunctionType(python.ulonglong, [python.pyobj])
    function = python._get_function(signature, name="PyLong_AsUnsignedLongLongMask")
    return python.builder.call(function, [integer])


def add_cache(compiled: Any, function: Callable[..., Any]) -> None:
    """Put our cache in the place of the empty one that a dispatcher or a C function has."""
    try:
        compiled._cache = _Cache(function, compiled._cache)
    except (AttributeError, TypeError):
        _do_without_cache()


def cached_cfunc(function: Callable[..., Any], signature: Any, options: dict[str, Any]) -> Any:
    """Compile a C function with our cache. `numba.cfunc` would compile before one was added."""
    if function.__closure__:  # machine code is found by its name, whichever process compiled it
        function.__qualname__ = f"{function.__name__}_{fingerprint(function)[:12]}"
    try:
        from numba.core.ccallback import CFunc

        kinds = (signature.args, signature.return_type)
        compiled = CFunc(function, kinds, {}, options=options, **_pipeline("ForCallbacks"))
        compile_it = compiled.compile
    except (ImportError, AttributeError, TypeError):
        _do_without_cache()
        return numba.cfunc(signature, **options)(function)
    add_cache(compiled, function)
    compile_it()
    return compiled


class _Cache:
    """Our cache, with the methods that Numba calls. Any failure here only costs a compilation."""

    def __init__(self, function: Callable[..., Any], empty: Any) -> None:
        for method in (empty.load_overload, empty.save_overload):
            inspect.signature(method).bind(None, None)  # raises unless it is called as ours are
        self._function, self._empty = function, empty

    def __getattr__(self, name: str) -> Any:
        return getattr(self._empty, name)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            from numba.core import compiler, runtime

            if (payload := cache.read(*self._entry(signature, context))) is None:
                return None
            # All that loading needs. Numba's own cache also imports its whole compiler here,
            # which costs every worker a second.
            runtime.rtsys.initialize(context)
            return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        except Exception:
            _do_without_cache()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            from numba.core import serialize

            if not (result.library.has_dynamic_globals or _recursion_varies(result.library)):
                entry = self._entry(signature, result.target_context)
                cache.write(*entry, serialize.dumps(result._reduce()))
        except Exception:
            _do_without_cache()

    def _entry(self, signature: Any, context: Any) -> tuple[str, object]:
        function = self._function
        key = (function.__module__, cache.digest_of(function), _key(signature, context))
        return function.__name__, key


def _key(signature: Any, context: Any) -> object:
    """Make a key from the types of the arguments and from the processor."""
    from numba.core import sigutils

    arguments, _ = sigutils.normalize_signature(signature)
    return [str(argument) for argument in arguments], context.codegen().magic_tuple()


def _recursion_varies(library: Any) -> bool:
    """Say whether code calls itself with other types. Cached, it would crash (Numba #6061)."""
    return any("numba.unresolved" in name.name for name in library._final_module.global_variables)


def _do_without_cache() -> None:
    warn_once(
        f"arena cannot keep compiled code with Numba {numba.__version__}, so every start is slow; "
        "the games are the same. Update arena, or install an older Numba"
    )


# Numba's public `overload_method` works by name across all tuple classes, so one game's method
# would hide another game's field or method. These look each name up on the state's own class.
_calls: dict[tuple[type, str], type] = {}


def add_method(state: type, name: str, method: Callable[..., Any]) -> None:
    """Treat `state.name(...)` as `method(state, ...)`, when typing and when emitting code."""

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
    _calls[state, name] = Call


@infer_getattr
class _Methods(AttributeTemplate):  # type: ignore[misc]
    key = types.BaseNamedTuple

    def generic_resolve(self, state: Any, name: str) -> Any:
        call = _calls.get((state.instance_class, name))
        return call and types.BoundFunction(call, state)
