"""Two changes to how Numba makes machine code. Like `internals`, they use its private interface.

Importing this fails if that interface has changed. Arena is then slower, and plays the same games.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_CALLBACK_PREFIX = "cfunc."
_OVERRIDDEN = {"add_ir_module", "_optimize_final_module", "_finalize_final_module"}

if not _OVERRIDDEN.issubset(dir(JITCodeLibrary)):
    raise ImportError("Numba's code library has changed")


class _Unfinished(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class ForLinking(Compiler):  # type: ignore[misc]
    """Leaves the optimising and the machine code to each caller, which would do both again."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        state = self.state
        state.library = _Unfinished(state.targetctx.codegen(), function.__qualname__)
        state.flags.no_compile = state.flags.no_cpython_wrapper = True
        # Callers find it by its entry point, for which any new built-in method will do.
        result = super().compile_extra(function)._replace(entry_point=object().__sizeof__)
        state.targetctx.insert_user_function(result.entry_point, result.fndesc, [state.library])
        return result


class _OneEntry(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: ir.Module) -> None:
        for function in module.functions:
            if function.name.startswith(_CALLBACK_PREFIX):
                for instruction in function.entry_basic_block.instructions:
                    if isinstance(instruction, ir.CallInstr):
                        instruction.attributes.discard("noinline")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not (function.is_declaration or function.name.startswith(_CALLBACK_PREFIX)):
                function.linkage = "internal"
        super()._optimize_final_module()


class ForCallbacks(Compiler):  # type: ignore[misc]
    """Lets LLVM merge a callback with its C wrapper, and fit each subroutine to its callers."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _OneEntry(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
