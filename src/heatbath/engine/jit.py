"""The decorators through which all code is compiled.

None of them uses ``fastmath``, which would make draws depend on the CPU.
"""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.extending import overload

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
    """Compile a function into the kernels that call it. It cannot allocate arrays."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_INNER)(function))


def by_type(choose: Callable[..., Callable[..., Any] | None]) -> Callable[..., Any]:
    """Like ``inline``, but ``choose`` gets the arguments' Numba types and returns the function to compile."""
    overload(choose, jit_options=_INNER, strict=False)(choose)
    return choose


class _PackageCache(FunctionCache):  # type: ignore[misc]
    """Goes stale when any file of compiled code changes: Numba alone misses a callee in another file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, _source_digest())

    def save_overload(self, signature: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs the cache, not the run
            super().save_overload(signature, data)


@functools.cache
def _source_digest() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256(b"".join(text for text in sources if b"heatbath.engine.jit" in text)).hexdigest()
