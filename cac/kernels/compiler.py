"""numba's compiler, less the work that kernels do not need.

numba makes every function callable from Python, optimises it twice and turns it into machine
code, and then does the same with each of its callers. Here a callee stays plain LLVM code until a
kernel that Python calls is optimised, once, as a whole.
"""

import gc
from collections import UserDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler, dispatcher, errors, registry, types
from numba.core.caching import NullCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

from cac.kernels.cache import cache_opener, claimed

# Their private parts have no stubs.
_Library: Any = codegen.JITCodeLibrary
_Dispatcher: Any = registry.CPUDispatcher
_Compiler: Any = vars(dispatcher)["_FunctionCompiler"]
_Pipeline: Any = compiler.Compiler
_Function: Any = types.Function
_context: Any = registry.cpu_target.target_context
_resolve_afresh = _Function.get_call_type
_resolved: dict[object, Any] = {}


class _LeanPipeline(_Pipeline):
    """Without the searches for closures and for whole-array arithmetic, which kernels lack."""

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        needless = InlineClosureLikes, NopythonRewrites
        pipeline.passes[:] = [each for each in pipeline.passes if each[0] not in needless]
        return [pipeline]


def _resolve(function: Any, context: Any, args: Any, keywords: Any) -> Any:
    """The signature of a call. numba would try all an operator's templates at every use."""
    key = id(function), *args
    if not keywords and key in _resolved:
        return _resolved[key][1]
    signature = _resolve_afresh(function, context, args, keywords)
    if not keywords and function.get_impl_key(signature) is function.typing_key:  # so no overload
        _resolved[key] = function, signature
    return signature


class _LeanLibrary(_Library):
    """The LLVM code of one function. It is made runnable only if Python can call it."""

    _entry = ""  # the name of the function that Python calls

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith("_ZN7cpython"):
                self._entry = function.name
                function.attributes.add("noinline")
                function.attributes.add("optnone")  # it only unpacks the arguments
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        if self._entry:
            passes, builder = self._codegen._module_pass_manager()
            passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        if self._entry:
            super()._finalize_final_module()
        else:
            self._finalized = True

    def serialize_using_object_code(self) -> object:
        # numba would also keep the LLVM code, for callers to inline, and parse it at every start.
        stub = binding.parse_assembly(f'define void @"{self._entry}"() {{ ret void }}')
        return self.name, "object", (self._get_compiled_object(), stub.as_bitcode())


@contextmanager
def _lean() -> Iterator[None]:
    """Compile with lean libraries, and without searching numba's many objects for garbage."""
    generator, collecting = _context.codegen(), gc.isenabled()
    before, resolver = vars(generator).copy(), _Function.get_call_type

    def set_environment(name: str, environment: object) -> None:
        if generator._engine.is_symbol_defined(name):  # a callee has no machine code to hold one
            type(generator).set_env(generator, name, environment)

    gc.disable()
    try:
        _context.refresh()
        generator._library_class, generator.set_env = _LeanLibrary, set_environment
        _Function.get_call_type = _resolve
        yield
    finally:
        generator.__dict__, _Function.get_call_type = before, resolver
        if collecting:
            gc.enable()


class _KernelCompiler(_Compiler):
    """Leaves out reference counts unless the kernel, or a callee, makes or returns an array.

    Each count is an atomic instruction on memory that all threads share, and slow to compile.
    """

    def compile(self, args: Any, return_type: Any) -> Any:
        with _lean():
            try:
                self.targetoptions["_nrt"] = False
                result = self._compile_core(args, return_type)
                returned = _context.data_model_manager[result.signature.return_type]
                if not returned.contains_nrt_meminfo():
                    return result
            except errors.NumbaError:
                pass  # any other fault is raised again below
            self.targetoptions["_nrt"] = True
            return self._compile_core(args, return_type)


class _Callee(_Dispatcher):
    """A kernel as other kernels call it."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Each constant would compile it afresh, though LLVM folds them anyway.
        plain = [types.unliteral(a) if isinstance(a, types.IntegerLiteral) else a for a in args]
        return super().get_call_template(plain, kws)


class Kernel(_Dispatcher):
    """A function that is compiled, or read from the cache, when it is first called."""

    _cache: Any

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=_LeanPipeline)
        self._compiler.__class__ = _KernelCompiler
        self._open_cache = cache_opener(function)

    @cached_property
    def _callees(self) -> list[_Callee]:
        """Without reference counts, and with them."""
        options = self.targetoptions | {"no_cpython_wrapper": True}
        callee = partial(_Callee, self.py_func, pipeline_class=_LeanPipeline)
        return [callee(targetoptions=options | {"_nrt": counts}) for counts in (False, True)]

    @property
    def _numba_type_(self) -> Any:
        caller = ConfigStack.top_or_none()
        return types.Dispatcher(self._callees[caller is None or caller.nrt])

    def compile(self, sig: Any) -> Any:
        with global_compiler_lock, claimed:
            if isinstance(self._cache, NullCache):
                self._cache = self._open_cache()
            return super().compile(sig)


class _HelpersByFlags(UserDict[Any, Any]):
    """numba's compiled helpers, such as complex division, kept apart by their caller's options.

    It would share them, so that results depended on which kernel happened to compile first.
    """

    def _key(self, key: object) -> tuple[object, ...]:
        flags = ConfigStack.top_or_none()
        return key, str(getattr(flags, "fastmath", None)), getattr(flags, "nrt", None)

    def get(self, key: object, default: Any = None) -> Any:
        return self.data.get(self._key(key), default)

    def __getitem__(self, key: object) -> Any:
        return self.data[self._key(key)]

    def __setitem__(self, key: object, helper: object) -> None:
        self.data[self._key(key)] = helper


_context.cached_internal_func = _HelpersByFlags()
