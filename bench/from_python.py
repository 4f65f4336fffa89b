"""Times the Python package against CuPy's calls and the libraries' own events, in one process."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import falx

BATCH, ROUNDS, COUNT = 500, 101, 256
SOURCE = """extern "C" __global__ void nothing() {}
extern "C" __global__ void saxpy(float a, const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}
extern "C" __global__ void gather(const int *at, const double *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[at[i]];
}"""
cupy, torch = import_module("cupy"), import_module("torch")
Call = Callable[[], object]


def time_in_turns(calls: list[Call], drain: Call) -> list[float]:
    """Microseconds a call, with the time to drain the stream and let go of the arrays."""
    samples: list[list[float]] = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, own in zip(calls, samples, strict=True):
            start = time.perf_counter_ns()
            for _ in range(BATCH):
                call()
            drain()
            own.append((time.perf_counter_ns() - start) / BATCH / 1e3)
    return [statistics.median(own) for own in samples]


def signals(queue: falx.Queue, stream: Any, profiling: bool) -> tuple[Call, Call]:
    ours, theirs = queue.event(profiling=profiling), cupy.cuda.Event(disable_timing=not profiling)
    return lambda: queue.signal(ours), lambda: theirs.record(stream)


def launches(queue: falx.Queue, make: Callable[[Any], Any]) -> tuple[Call, Call]:
    """CuPy takes only its own arrays, and NumPy's numbers for 32-bit parameters."""
    ours = queue.program(source=SOURCE, language="cuda")["saxpy"]
    theirs = cupy.RawKernel(SOURCE, "saxpy")
    a, n = cupy.float32(2), cupy.int32(COUNT)
    u, v = cupy.ones(COUNT, "f"), cupy.zeros(COUNT, "f")
    x, y = make(u.copy()), make(v.copy())
    pair = (
        lambda: queue.launch(ours, 2.0, x, y, COUNT, global_size=COUNT, local_size=COUNT),
        lambda: theirs((1,), (COUNT,), (a, u, v, n)),
    )
    for call in pair:
        call()
    if not (cupy.from_dlpack(y) == 2).all() or not (v == 2).all():
        sys.exit("saxpy gave a wrong result")
    return pair


def mixed_launches(queue: falx.Queue, make: Callable[[Any], Any]) -> tuple[Call, Call]:
    ours = queue.program(source=SOURCE, language="cuda")["gather"]
    theirs, n = cupy.RawKernel(SOURCE, "gather"), cupy.int32(COUNT)
    t, u, v = cupy.arange(COUNT, dtype="i4"), cupy.ones(COUNT, "f8"), cupy.zeros(COUNT, "f4")
    at, x, y = (make(array.copy()) for array in (t, u, v))
    pair = (
        lambda: queue.launch(ours, at, x, y, COUNT, global_size=COUNT, local_size=COUNT),
        lambda: theirs((1,), (COUNT,), (t, u, v, n)),
    )
    for call in pair:
        call()
    if not (cupy.from_dlpack(y) == 1).all() or not (v == 1).all():
        sys.exit("gather gave a wrong result")
    return pair


def operations(queue: falx.Queue, stream: Any) -> Iterator[tuple[str, tuple[Call, Call]]]:
    yield "signal", signals(queue, stream, False)
    yield "signal with timestamps", signals(queue, stream, True)
    ours = queue.program(source=SOURCE, language="cuda")["nothing"]
    theirs = cupy.RawKernel(SOURCE, "nothing")
    yield (
        "launch, no arguments",
        (lambda: queue.launch(ours, global_size=1, local_size=1), lambda: theirs((1,), (1,), ())),
    )
    makers: dict[str, Callable[[Any], Any]] = {
        "CuPy": lambda array: array,
        "PyTorch": torch.from_dlpack,
        "falx": queue.array,
    }
    for owner, make in makers.items():
        yield f"launch, {owner}'s arrays", launches(queue, make)
        yield f"launch, {owner}'s of three types", mixed_launches(queue, make)


def product_ratio(
    queue: falx.Queue, matrix: Any, make_event: Callable[[], Any], elapsed_ms: Callable[..., float]
) -> tuple[float, float]:
    """Each side times products of its own, behind one that keeps the GPU busy."""
    timer, start, end = queue.timer(), make_event(), make_event()
    ours, theirs = [], []
    for _ in range(21):
        matrix @ matrix
        with timer:
            matrix @ matrix
        start.record()
        matrix @ matrix
        end.record()
        end.synchronize()
        ours.append(timer.elapsed_ns / 1e3)
        theirs.append(elapsed_ms(start, end) * 1e3)
    return statistics.median(ours), statistics.median(theirs)


def import_ms() -> float:
    code = "import time; t = time.perf_counter(); import falx; print(time.perf_counter() - t)"
    times = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(11)]
    return 1e3 * statistics.median(times)


def row(name: str, ours: float, theirs: float) -> None:
    print(f"| {name} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.3f} |", flush=True)


def measure(title: str, stream: Any, torch_stream: Any) -> None:
    print(f"\n| {title} | falx, µs | Peer, µs | Ratio |\n|---|--:|--:|--:|")
    with stream, torch.cuda.stream(torch_stream):
        queue = falx.Queue.adopt(stream)
        for name, pair in operations(queue, stream):
            row(name, *time_in_turns(list(pair), queue.wait))
        for size in 2048, 8192:
            matrix = cupy.ones((size, size), "f")
            times = product_ratio(queue, matrix, cupy.cuda.Event, cupy.cuda.get_elapsed_time)
            row(f"CuPy's product of {size}", *times)
            times = product_ratio(
                falx.Queue.adopt(torch.cuda.current_stream()),
                torch.from_dlpack(matrix),
                lambda: torch.cuda.Event(enable_timing=True),
                torch.cuda.Event.elapsed_time,
            )
            row(f"PyTorch's product of {size}", *times)


def main() -> None:
    print(f"{falx.device('cuda').name}; CuPy {cupy.__version__}; PyTorch {torch.__version__}")
    print(f"import falx: {import_ms():.2f} ms")
    side = cupy.cuda.Stream(non_blocking=True)
    measure("Default stream", cupy.cuda.Stream.null, torch.cuda.default_stream())
    measure("Side stream", side, torch.cuda.ExternalStream(side.ptr))


if __name__ == "__main__":
    main()
