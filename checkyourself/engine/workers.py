"""Follows handlers on all cores, in forked processes.

Each worker starts at its own place in the list, since neighbours share most of their summaries.
This process joins in from the back once its other work is done. Whatever a worker does not deliver
is computed here when it is asked for, so a result never depends on one.
"""

import mmap
import os
import pickle
import signal
import threading
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedReader
from itertools import zip_longest
from typing import NoReturn

from checkyourself.access.follow import follow
from checkyourself.access.handlers import entry_files, handlers_in
from checkyourself.frameworks.catalogue import entries_in
from checkyourself.frameworks.chain import Entry
from checkyourself.project.facts import Project, key_of
from checkyourself.project.reuse.graph import Vertex, exported, imported

# An entry point for each side that has yet to follow it.
_Task = tuple[Entry | None, ...]
# Work that is over by then is not worth a fork. The rest starts with the summaries made so far.
_SECONDS_ALONE = 0.5
_MAX_WORKERS = 7


@contextmanager
def following(sides: Sequence[Project]) -> Iterator[None]:
    """Follows every side's handlers while the body runs. The head is the first side."""
    tasks = list(_tasks(sides)) if (workers := _spare_cores()) else []
    deadline = time.monotonic() + _SECONDS_ALONE
    while tasks and time.monotonic() < deadline:
        _follow(sides, tasks.pop())
    if not tasks:
        yield
        return
    with mmap.mmap(-1, len(tasks)) as claimed, ExitStack() as running:
        positions = list(range(len(tasks)))
        starts = dict.fromkeys(len(tasks) * number // (workers + 1) for number in range(workers))
        orders = (positions[start:] + positions[:start] for start in starts)
        pipes = [running.enter_context(_worker(sides, _claim(tasks, claimed, o))) for o in orders]
        yield
        for task in _claim(tasks, claimed, reversed(positions)):
            _follow(sides, task)
        for pipe in pipes:
            with suppress(EOFError, pickle.UnpicklingError):
                for side, graph in zip(sides, pickle.load(pipe), strict=True):
                    side.consult(imported(graph))


def _spare_cores() -> int:
    """A server runs each call on a thread of its own, where a fork could copy a held lock."""
    if not hasattr(os, "fork") or threading.current_thread() is not threading.main_thread():
        return 0
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min((cores or 1) - 1, _MAX_WORKERS)


def _tasks(sides: Sequence[Project]) -> Iterator[_Task]:
    for path in entry_files(sides[0]):
        with suppress(RecursionError):  # The check that asks for it reports the file.
            yield from zip_longest(*[_unfollowed(side, path) for side in sides])


def _unfollowed(side: Project, path: str) -> list[Entry]:
    if side.knows(key_of(handlers_in, path)):
        return []
    return [entry for entry in entries_in(side, path) if not side.knows(key_of(follow, entry))]


def _claim(tasks: list[_Task], claimed: mmap.mmap, order: Iterable[int]) -> Iterator[_Task]:
    """If two processes take the same one, they only repeat work."""
    for position in order:
        if not claimed[position]:
            claimed[position] = 1
            yield tasks[position]


def _follow(sides: Sequence[Project], task: _Task) -> None:
    for side, entry in zip(sides, task, strict=True):
        with suppress(RecursionError):
            if entry:
                follow(side, entry)


@contextmanager
def _worker(sides: Sequence[Project], tasks: Iterable[_Task]) -> Iterator[BufferedReader]:
    reader, writer = os.pipe()
    pid = None
    # The only other thread draws the progress line, and shares nothing with the child.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning), suppress(OSError):
        pid = os.fork()
    if pid == 0:
        os.close(reader)
        _serve(sides, tasks, writer)
    os.close(writer)
    try:
        with open(reader, "rb") as results:
            yield results
    finally:
        if pid:
            os.kill(pid, signal.SIGTERM)
            os.waitpid(pid, 0)


def _serve(sides: Sequence[Project], tasks: Iterable[_Task], pipe: int) -> NoReturn:
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        inherited = [len(side.entries.movable) for side in sides]
        try:
            for task in tasks:
                _follow(sides, task)
        finally:
            for side in sides:
                side.snapshot.close()
        graphs = [_graph(side, n, sides[0]) for side, n in zip(sides, inherited, strict=True)]
        with open(pipe, "wb") as results:
            pickle.dump(graphs, results, pickle.HIGHEST_PROTOCOL)
    finally:
        os._exit(0)


def _graph(side: Project, inherited: int, head: Project) -> list[Vertex]:
    """A base leaves out what it took from the head as it was, since it can do so again."""
    entries = side.entries
    followed = entries.movable[inherited:]
    own = (key for key in followed if side is head or entries[key] is not head.entries.get(key))
    return exported(entries, own)
