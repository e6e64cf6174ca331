"""Giving freed memory back to the system, since a host keeps its server for hours."""

import ctypes
import sys


def release_free_memory() -> None:
    """Unless asked, glibc keeps what an update of the index freed: tens of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))
