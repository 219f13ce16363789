"""The decorators through which all code is compiled.

None of them uses ``fastmath``, which would make draws depend on the CPU.
"""

import contextlib
import functools
import hashlib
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
    """Goes stale when any file of compiled code changes: Numba alone misses a callee in another file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # In the name, since Numba unpickles an index before it checks it, and the old types may be gone.
        self._stem = f"{self._impl.filename_base}.{_source_digest()[:16]}"
        self._cache_file = IndexDataCacheFile(self.cache_path, self._stem, _source_digest())

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first spend 0.3 s importing its compiler. Compiled code needs only the runtime.
        rtsys.initialize(context)
        with contextlib.suppress(OSError):
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs the cache, not the run
            for file in Path(self.cache_path).glob(f"{self._stem.partition('-')[0]}-*.nb[ic]"):
                if _source_digest()[:16] not in file.name:
                    file.unlink(missing_ok=True)
            super().save_overload(signature, data)


@functools.cache
def _source_digest() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256(b"".join(text for text in sources if b"heatbath.engine.jit" in text)).hexdigest()
