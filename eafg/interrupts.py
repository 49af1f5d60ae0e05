"""Ctrl-C and SIGTERM for the command line."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_GRACE = 2.0
"""Seconds in which the run may end by itself. The robot stops at once, whatever else is slow to notice."""


class _Interrupt(KeyboardInterrupt):
    """Python kills itself at exit if a plain `KeyboardInterrupt` has passed through `exec`, caught or not."""


class Interrupts:
    """Turns a signal into a cancel, and into a `KeyboardInterrupt` when the run is slow to end or has not begun."""

    def __init__(self) -> None:
        self.cancel = threading.Event()
        self._begun = False
        self._ended = False

    def begin(self) -> None:
        self._begun = True

    def end(self) -> None:
        """Nothing may break into the writing of the result."""
        self._ended = True

    @contextmanager
    def caught(self) -> Iterator[None]:
        handlers = {signal.SIGINT: self._asked, signal.SIGTERM: self._asked, signal.SIGALRM: self._overdue}
        before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        try:
            yield
        finally:
            self._ended = True
            signal.setitimer(signal.ITIMER_REAL, 0)
            for number, handler in before.items():
                signal.signal(number, handler)

    def _asked(self, number: int, frame: FrameType | None) -> None:
        if self.cancel.is_set():
            return
        self.cancel.set()
        if not self._begun:
            raise _Interrupt
        signal.setitimer(signal.ITIMER_REAL, _GRACE)

    def _overdue(self, number: int, frame: FrameType | None) -> None:
        if not self._ended:
            raise _Interrupt
