"""One thread pool for the whole process.

A caller always works on its own tasks and only borrows cores that are idle, so one large job
uses every core, while nested calls and many small jobs do not oversubscribe them.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def core_count() -> int:
    """The cores to use: `CAC_THREADS` if it is set, else all that this process may run on."""
    if chosen := os.environ.get("CAC_THREADS"):
        return max(1, int(chosen))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def limit_cores(count: int) -> None:
    """Use no more than `count` cores from now on."""
    os.environ["CAC_THREADS"] = str(min(count, core_count()))


class _Pool:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.executor = ThreadPoolExecutor(max_workers=256, thread_name_prefix="cac")
        self.working: set[int] = set()


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.reset)  # a child inherits no threads


@contextmanager
def occupying_core() -> Iterator[None]:
    """Count the calling thread as busy, so that other threads do not borrow its core."""
    thread = threading.get_ident()
    nested = thread in _pool.working
    _pool.working.add(thread)
    try:
        yield
    finally:
        if not nested:
            _pool.working.discard(thread)


@contextmanager
def lending_core() -> Iterator[None]:
    """Count the calling thread as idle while it waits, so that the one it waits for has help."""
    thread = threading.get_ident()
    working = _pool.working & {thread}
    _pool.working -= working
    try:
        yield
    finally:
        _pool.working |= working


def idle_cores() -> int:
    """How many cores the calling thread could borrow now."""
    return core_count() - len(_pool.working | {threading.get_ident()})


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[function(item) for item in items]`, on as many cores as are idle."""
    tasks = list(items)
    results: dict[int, Result] = {}
    waiting = iter(range(len(tasks)))

    def work() -> None:
        with occupying_core():
            try:
                for index in waiting:
                    results[index] = function(tasks[index])
            finally:
                for _ in waiting:  # after an error, leave the other threads nothing to start
                    pass

    with occupying_core():
        idle = min(idle_cores(), len(tasks) - 1)
        helpers = [_pool.executor.submit(work) for _ in range(idle)]
        try:
            work()
        finally:
            with lending_core():
                for helper in helpers:
                    if not helper.cancel():
                        helper.result()
    return [results[index] for index in range(len(tasks))]


@contextmanager
def meanwhile(chores: Iterable[Callable[[], object]]) -> Iterator[None]:
    """If a core is idle, do chores on it until the block ends or one returns False.

    They must only do ahead what would else be done later, so their errors are left to recur.
    """
    ended = threading.Event()

    def work() -> None:
        with occupying_core():
            for chore in chores:
                if ended.is_set() or chore() is False:
                    return

    helpers = [_pool.executor.submit(work)] if idle_cores() > 0 else []
    try:
        yield
    finally:
        ended.set()
        wait(helpers)


def parallel_ranges(function: Callable[[int, int], Result], count: int, step: int) -> list[Result]:
    """Call `function(start, stop)` over `range(count)` in pieces of `step`.

    The pieces do not depend on the core count, so neither do the results.
    """
    return parallel_map(
        lambda start: function(start, min(start + step, count)), range(0, count, step)
    )
