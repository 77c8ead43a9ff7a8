"""How every kernel is compiled."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# NaN marks an absent expert, so the flags that assume finite numbers are left out.
FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk.

    Kernels are serial and release the GIL. Numba's own `parallel=True` aborts the process when
    two threads enter it at once, which overlapping dashboard reruns do.
    """
    jit = numba.njit(cache=True, nogil=True, fastmath=FAST_MATH, error_model="numpy")
    return cast(Function, jit(function))
