"""Progress of long work: a bar on a terminal, or reports to a listener."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]
"""Is told what is being done, and the share of that which is finished. It stops the work by raising."""

_QUIET_SECONDS = 0.5
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Work that this thread begins meanwhile reports to the listener, and shows no bar."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield `advance(amount)`. A bar appears only on a terminal, and only once the work has taken a moment."""
    started, done = time.monotonic(), 0.0
    show: Callable[[float], None] | None = None
    if listener := _listener.get():
        listener(description, 0.0)

    with ExitStack() as stack:

        def advance(amount: float) -> None:
            nonlocal done, show
            done += amount
            if listener:
                listener(description, min(done / total, 1.0) if total else 1.0)
                return
            if not show and done < total and sys.stderr.isatty() and time.monotonic() - started > _QUIET_SECONDS:
                show = stack.enter_context(_bar(description, total))
            if show:
                show(done)

        yield advance


@contextmanager
def _bar(description: str, total: float) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)
