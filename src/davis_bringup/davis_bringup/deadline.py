"""Ends this process at a set time with a set status, even if a library is stuck while it holds Python's lock."""

import ctypes
import os
import time

SIGEV_THREAD = 2


class _Notice(ctypes.Structure):
    """Linux's `struct sigevent`, as used to call a C function from a new thread."""

    _fields_ = (
        ("argument", ctypes.c_long),
        ("signal", ctypes.c_int),
        ("manner", ctypes.c_int),
        ("function", ctypes.c_void_p),
        ("rest", ctypes.c_byte * 40),
    )


def exit_within(seconds: int, code: int) -> None:
    """Have the C library call `_exit(code)` after so long. No Python runs for it, and nothing is flushed."""
    library, timer = ctypes.CDLL("librt.so.1", use_errno=True), ctypes.c_void_p()
    notice = _Notice(code, 0, SIGEV_THREAD, ctypes.cast(library._exit, ctypes.c_void_p))
    once = (ctypes.c_long * 4)(0, 0, seconds, 0)  # `struct itimerspec`: an interval and a delay, in s and ns
    failed = library.timer_create(time.CLOCK_MONOTONIC, ctypes.byref(notice), ctypes.byref(timer))
    if failed or library.timer_settime(timer, 0, once, None):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
