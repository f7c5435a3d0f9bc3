"""An ordered map over all cores that reads only a little ahead."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from regat_jax.process import usable_cores

Job = TypeVar("Job")
Result = TypeVar("Result")

_JOBS_WORTH_A_POOL = 48  # fewer are done before the processes would have started
_function: Callable[[Any], Any]


def map_on_all_cores(function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """`function` is sent to each process once, so it may carry a large table."""
    remaining = iter(jobs)
    first = list(islice(remaining, _JOBS_WORTH_A_POOL))
    if len(first) < _JOBS_WORTH_A_POOL:
        yield from map(function, first)
        return
    cores = usable_cores()
    context = multiprocessing.get_context("spawn")  # forking beside JAX's threads can deadlock
    with ProcessPoolExecutor(cores, context, _start_worker, (function,)) as pool:
        running: deque[Future[Result]] = deque()
        for job in chain(first, remaining):
            running.append(pool.submit(_call, job))
            if len(running) > 4 * cores:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(job: Any) -> Any:
    return _function(job)
