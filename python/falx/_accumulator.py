"""A timer that adds up."""

from typing import Self

from ._falx import Queue, Timer

# Blocks that have ended are added up in batches of this size, so that their timers serve again.
BATCH = 64


class AccumulatingTimer:
    """Adds up the device time of every `with` block. Neither entering nor leaving waits."""

    def __init__(self, queue: Queue) -> None:
        self.queue = queue
        self._open: list[Timer] = []
        self._left: list[Timer] = []
        self._spare: list[Timer] = []
        self._count = self._total_ns = 0

    def __enter__(self) -> Self:
        timer = self._spare.pop() if self._spare else self.queue.timer()
        self._open.append(timer.__enter__())
        return self

    def __exit__(self, *details: object) -> None:
        timer = self._open.pop()
        timer.__exit__()
        self._left.append(timer)
        self._count += 1
        if self._count % BATCH == 0:
            while len(self._left) >= BATCH and self._left[BATCH - 1].end.state == "complete":
                self._add(BATCH)

    def _add(self, count: int) -> None:
        timers = self._left[:count]
        self._total_ns += sum(timer.elapsed_ns for timer in timers)
        del self._left[:count]
        self._spare += timers

    @property
    def count(self) -> int:
        """How many blocks have been left. This does not wait."""
        return self._count

    @property
    def total_ns(self) -> int:
        """Waits for their work, and gives its device time."""
        self._add(len(self._left))
        return self._total_ns
