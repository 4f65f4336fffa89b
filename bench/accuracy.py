"""Times kernels that spin for known times on an NVIDIA GPU, by each method, and prints by how many
microseconds the medians are off. It needs the Python package, PyTorch for CUPTI, and nvcc."""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

import falx

HERE = Path(__file__).resolve().parent
SPINS_NS = (1000, 2000, 5000, 10_000, 100_000, 1_000_000)
RUNS = 101
torch = import_module("torch")


def by_event(queue: falx.Queue, spin: falx.Kernel, ns: int) -> float:
    event, read = queue.event(profiling=True), []
    for _ in range(RUNS):
        queue.launch(spin, ns, global_size=1, signal=event)
        read.append(event.times().end_ns - event.times().start_ns)
    return statistics.median(read)


def by_tags(queue: falx.Queue, spin: falx.Kernel, ns: int) -> float:
    timer, read = queue.timer(), []
    for _ in range(RUNS):
        with timer:
            queue.launch(spin, ns, global_size=1)
        read.append(timer.elapsed_ns)
    return statistics.median(read)


def by_bench(queue: falx.Queue, spin: falx.Kernel, ns: int) -> float:
    return falx.bench(lambda: queue.launch(spin, ns, global_size=1), queue=queue).median_ns


def by_cupti(queue: falx.Queue, spin: falx.Kernel, ns: int) -> float:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(RUNS):
            queue.launch(spin, ns, global_size=1)
            queue.wait()
    records = profile.profiler.kineto_results.events()
    return float(statistics.median(one.duration_ns() for one in records if one.name() == "spin"))


def by_command(program: Path, source: Path, ns: int) -> float:
    words: list[str | Path] = [program, "run", source, "--device=cuda", "--global=1", f"ns={ns}"]
    return float(json.loads(subprocess.check_output([*words, "--json"]))["time_ns"]["median"])


def by_sycl(program: Path, ns: int) -> float:
    return float(subprocess.check_output([program, str(ns)]))


def ways(options: argparse.Namespace, folder: Path) -> Iterator[tuple[str, Callable[[int], float]]]:
    queue = falx.Queue("cuda")
    source, cubin = folder / "spin.cu", folder / "spin.cubin"
    source.write_text((HERE / "cuda_names.cuh").read_text() + (HERE / "spin.cl").read_text())
    compiler = ["nvcc", f"-arch={queue.device.architecture}", "-cubin"]
    subprocess.run([*compiler, source, "-o", cubin], check=True)
    opencl, cuda, compiled = (
        queue.program(path=path)["spin"] for path in (HERE / "spin.cl", source, cubin)
    )
    yield "OpenCL C, `falx run`", partial(by_command, options.falx, HERE / "spin.cl")
    yield "OpenCL C, an event in Python", partial(by_event, queue, opencl)
    if options.sycl:
        yield "SYCL", partial(by_sycl, options.sycl)
    yield "CUDA C", partial(by_event, queue, cuda)
    yield "A cubin", partial(by_event, queue, compiled)
    yield "`falx.bench`", partial(by_bench, queue, cuda)
    yield "Two tags, or the driver's events", partial(by_tags, queue, cuda)
    # Last, as it stays attached.
    yield "CUPTI, for CUDA C", partial(by_cupti, queue, cuda)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--falx", type=Path, default="falx", help="the command")
    parser.add_argument("--sycl", type=Path, help="bench/sycl/spin.cpp, built with falx-c++")
    options = parser.parse_args()
    print(f"| A spin of, µs | {' | '.join(f'{ns // 1000:,}' for ns in SPINS_NS)} |")
    print("|---|" + "--:|" * len(SPINS_NS))
    with tempfile.TemporaryDirectory() as folder:
        for name, read in ways(options, Path(folder)):
            errors = (f"{(read(ns) - ns) / 1000:.2f}" for ns in SPINS_NS)
            print(f"| {name} | {' | '.join(errors)} |", flush=True)


if __name__ == "__main__":
    main()
