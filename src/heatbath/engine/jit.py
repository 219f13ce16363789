"""The decorators through which all code is compiled.

None of them uses ``fastmath``, which would make draws depend on the CPU.
"""

import contextlib
import functools
import hashlib
import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numba.extending
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

# Python allocates and kernels only fill, so Numba's reference counting can stay out of the hot loops.
_INNER = {"error_model": "numpy", "forceinline": True, "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile, on first call, a function that Python calls. It is cached on disk and releases the GIL."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with contextlib.suppress(RuntimeError):  # Numba found nowhere to write
        compiled._cache = _PackageCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a function into the kernels that call it. It cannot allocate or return arrays."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_INNER)(function))


def by_type(choose: Callable[..., Callable[..., Any] | None]) -> Callable[..., Any]:
    """Like ``inline``, but ``choose`` gets the arguments' Numba types and returns the function to compile."""
    numba.extending.overload(choose, jit_options=_INNER, strict=False)(choose)
    return choose


def intrinsic(define: Callable[..., Any]) -> Callable[..., Any]:
    """A function whose LLVM code is emitted by hand."""
    return cast(Callable[..., Any], numba.extending.intrinsic(define))


@contextlib.contextmanager
def on_first_compile(callback: Callable[[], None]) -> Iterator[None]:
    """Call back once if anything has to be compiled, rather than loaded from the cache."""
    once = functools.cache(callback)

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            once()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


class _PackageCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, with files named for the package's source and for the signature.

    Alone, it misses an edit to a callee in another file and unpickles types that may be gone. And two
    processes that compile at once can give one numbered file to different signatures.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first spend 0.3 s importing its compiler. Compiled code needs only the runtime.
        rtsys.initialize(context)
        self._open(signature, context.codegen())
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, data: Any) -> None:
        self._open(signature, data.codegen)
        with contextlib.suppress(
            OSError, EOFError, pickle.UnpicklingError
        ):  # that costs the cache, not the run
            super().save_overload(signature, data)
            for file in Path(self.cache_path).glob(f"{self._impl.filename_base.partition('-')[0]}-*.nb[ic]"):
                if _source_digest() not in file.name:
                    file.unlink(missing_ok=True)

    def _open(self, signature: Any, codegen: Any) -> None:
        variant = _digest(repr((list(map(str, signature)), codegen.magic_tuple())).encode())
        name = f"{self._impl.filename_base}.{_source_digest()}.{variant}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, _source_digest())


def _digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:16]


@functools.cache
def _source_digest() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return _digest(b"".join(text for text in sources if b"heatbath.engine.jit" in text))
