"""Times a function's work on a queue, again and again until its median is stable."""

import time
from collections.abc import Callable

from ._falx import InvalidError, NotSupportedError, Queue

# As in `falx run`; docs/timing.md has the rule.
LEAST_RUNS = 10
LEAST_SLOW_RUNS = 3
MOST_RUNS = 2000
PRECISION = 0.01
FINEST_NS = 50
WARM_UP_SECONDS = 0.025
UNKNOWN_CACHE_BYTES = 128 << 20

LONGEST_HOLD_NS = 20_000_000
HOLD_MARGIN_NS = 1_000_000
HELD_ERROR_NS = 300
# `hold` ends when the host sets its flag, or after `limit` nanoseconds.
PTX = b"""
.version 7.0
.target sm_50
.address_size 64
.visible .entry falx_bench_nothing() { ret; }
.visible .entry falx_bench_hold(.param .u64 flag, .param .u64 limit)
{
    .reg .pred waits;
    .reg .b64 at, most, began, seen, now;
    ld.param.u64 at, [flag];
    ld.param.u64 most, [limit];
    mov.u64 began, %globaltimer;
again:
    ld.volatile.global.u64 seen, [at];
    mov.u64 now, %globaltimer;
    sub.u64 now, now, began;
    setp.eq.u64 waits, seen, 0;
    setp.lt.and.u64 waits, now, most, waits;
    @waits bra again;
    ret;
}
"""


def is_stable(ordered: list[int]) -> bool:
    """Whether the median's 95% confidence interval is narrow enough."""
    count = len(ordered)
    if count < LEAST_RUNS:
        return False
    rank = int((count - 1.96 * count**0.5) / 2)
    allowed = max(PRECISION * ordered[count // 2], FINEST_NS)
    return ordered[-1 - rank] - ordered[rank] <= 2 * allowed


class Measurement:
    """What `bench` found. `spread_ns` spans the middle half of the runs."""

    def __init__(self, samples_ns: list[int], method: str, error_ns: int) -> None:
        ordered, last = sorted(samples_ns), len(samples_ns) - 1
        self.samples_ns = samples_ns
        self.count = len(ordered)
        self.min_ns, self.max_ns = ordered[0], ordered[last]
        self.median_ns = (ordered[last // 2] + ordered[last - last // 2]) // 2
        self.spread_ns = ordered[last - last // 4] - ordered[last // 4]
        self.noise = self.spread_ns / max(self.median_ns, 1)
        self.is_stable = is_stable(ordered)
        self.method, self.error_ns = method, error_ns

    def __repr__(self) -> str:
        return (
            f"<falx.Measurement: median {self.median_ns / 1000:,.2f} µs, noise {self.noise:.1%}, "
            f"{self.count} runs{'' if self.is_stable else ', not stable'}, by {self.method}>"
        )


class Stopwatch:
    """Two tags around the work, so the time includes any wait of the device for the host."""

    def __init__(self, queue: Queue) -> None:
        self.queue, self.timer = queue, queue.timer()

    def time(self, work: Callable[[], object]) -> int:
        with self.timer:
            work()
        return self.timer.elapsed_ns

    def conclude(self, samples_ns: list[int]) -> Measurement:
        return Measurement(samples_ns, *self.timer.end.timing())


class HoldingStopwatch(Stopwatch):
    """Keeps a CUDA stream waiting until the work and its tags are in it. The tags then add a
    constant time, which is taken out."""

    def __init__(self, queue: Queue, host_ns: int) -> None:
        super().__init__(queue)
        program = queue.program(image=PTX)
        self.hold = program["falx_bench_hold"]
        self.flag = queue.zeros(1, "uint64", memory="host")
        self.flag_on_host = memoryview(self.flag)  # type: ignore[arg-type, unused-ignore]
        self.limit_ns = min(2 * host_ns + HOLD_MARGIN_NS, LONGEST_HOLD_NS)
        self.missed = 0
        nothing = program["falx_bench_nothing"]
        empty = [self.time(lambda: queue.launch(nothing, global_size=1)) for _ in range(15)]
        self.cost_ns, self.missed = sorted(empty)[len(empty) // 2], 0

    def time(self, work: Callable[[], object]) -> int:
        self.flag_on_host[0] = 0
        self.queue.launch(self.hold, self.flag, self.limit_ns, global_size=1)
        try:
            with self.timer:
                work()
            self.missed += self.timer.start.state == "complete"
        finally:
            self.flag_on_host[0] = 1
        return self.timer.elapsed_ns

    def conclude(self, samples_ns: list[int]) -> Measurement:
        # The work waits for the device itself, or the host takes too long over it.
        if 2 * self.missed >= len(samples_ns):
            return super().conclude(samples_ns)
        corrected = [max(ns - self.cost_ns, 0) for ns in samples_ns]
        return Measurement(corrected, "corrected_events", HELD_ERROR_NS)


def warm_up(work: Callable[[], object], queue: Queue) -> int:
    """Gives the least time that the host took over a call."""
    host_ns, deadline = [], time.monotonic() + WARM_UP_SECONDS
    while True:
        began = time.monotonic_ns()
        work()
        host_ns.append(time.monotonic_ns() - began)
        queue.wait()
        if time.monotonic() >= deadline:
            return min(host_ns)


def cache_bytes(queue: Queue) -> int:
    try:
        return queue.device.query("cache_bytes") or UNKNOWN_CACHE_BYTES
    except NotSupportedError:
        return UNKNOWN_CACHE_BYTES


def bench(
    function: Callable[[], object],
    /,
    queue: Queue,
    *,
    repeat: int | None = None,
    seconds: float = 1.0,
    cold: bool = False,
) -> Measurement:
    """Times what `function` puts on the queue, by any library.

    After a warm-up it is called `repeat` times, or else until the median is stable or `seconds`
    have passed. With `cold`, the device's caches are evicted before each call.
    """
    if not isinstance(queue, Queue):
        raise TypeError(f"bench() takes a falx.Queue, not {queue!r}; see falx.Queue.adopt")
    if (repeat is not None and repeat < 1) or not seconds >= 0:
        raise InvalidError(f"repeat is from 1 and seconds from 0, not {repeat!r} and {seconds!r}")
    host_ns = warm_up(function, queue)
    can_hold = queue.device.backend == "cuda" and not queue.out_of_order
    stopwatch = HoldingStopwatch(queue, host_ns) if can_hold else Stopwatch(queue)
    # A copy, as a processor fills memory without its caches.
    ballast = [queue.zeros(cache_bytes(queue), "uint8") for _ in range(2 if cold else 0)]
    samples: list[int] = []
    deadline, next_look = time.monotonic() + seconds, LEAST_RUNS
    while len(samples) < (repeat or MOST_RUNS):
        if cold:
            queue.copy(*ballast)
        samples.append(stopwatch.time(function))
        if repeat is None and len(samples) >= LEAST_SLOW_RUNS and time.monotonic() >= deadline:
            break
        if repeat is None and len(samples) >= next_look:
            if is_stable(sorted(samples)):
                break
            next_look += next_look // 4
    queue.wait()
    return stopwatch.conclude(samples)
