"""Whether the cache on disk is in use. Only the command line turns it on."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_CACHING = ContextVar("caching", default=False)


@contextmanager
def caching(is_on: bool) -> Iterator[None]:
    token = _CACHING.set(is_on)
    try:
        yield
    finally:
        _CACHING.reset(token)


def is_caching() -> bool:
    return _CACHING.get()
