"""Times 100 launches from Python against one replay of them. Usage: python_replays.py [SELECTOR]"""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import falx

LAUNCHES, COUNT, REPEATS, ROUNDS = 100, 256, 10, 101


def main() -> None:
    queue = falx.Queue(sys.argv[1] if len(sys.argv) > 1 else "native_cpu")
    bump = queue.program(path=Path(__file__).with_name("graphs.cl"))["bump"]
    x = queue.zeros(COUNT)

    def launches() -> None:
        for _ in range(LAUNCHES):
            queue.launch(bump, x, global_size=COUNT, local_size=COUNT)

    with queue.record() as graph:
        launches()
    calls: tuple[Callable[[], None], ...] = (lambda: queue.replay(graph), launches)
    samples: tuple[list[float], list[float]] = ([], [])
    for _ in range(ROUNDS):
        for call, own in zip(calls, samples, strict=True):
            start = time.perf_counter_ns()
            for _ in range(REPEATS):
                call()
            queue.wait()
            own.append((time.perf_counter_ns() - start) / REPEATS / 1e3)
    if not (x.numpy() == len(calls) * ROUNDS * REPEATS * LAUNCHES).all():
        sys.exit("bump gave a wrong result")
    replay, launched = map(statistics.median, samples)
    print(f"{queue.device.name}: a replay {replay:.1f} µs, its launches {launched:.1f} µs")
    print(f"Ratio: {replay / launched:.2f}")


if __name__ == "__main__":
    main()
