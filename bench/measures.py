"""What is measured. Each function gives a table in which falx's column comes first."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from contestants import (
    HERE,
    Runtime,
    Samples,
    check_result,
    medians,
    started,
    take_turns,
    write_plan,
)
from functions import FUNCTIONS
from kernel_set import KERNELS, Kernels, chosen
from report import Table
from slow_cases import SLOW_CASES

OPERATIONS = (
    "launch",
    "launch_64_groups",
    "launch_event",
    "signal",
    "tag",
    "round_trip",
    "timed_kernel",
    "ping_pong",
    "host_task",
)
OCLGRIND_SIZES = {
    "gemm": 64,
    "tiled_gemm": 64,
    "all_pairs": 256,
    "stencil": 256,
    "mandelbrot": 64,
    "transpose": 256,
    "box_blur": 64,
    "sparse_product": 2**13,
    "scan": 2**13,
    "reduce": 2**14,
}


@dataclass
class Settings:
    folder: Path
    rounds: int
    # Where a process's memory and threads land changes its times, so each is started anew.
    processes: int
    is_quick: bool
    kernels: Kernels


def source_file(settings: Settings, name: str, text: str) -> Path:
    path = settings.folder / name
    path.write_text(text)
    return path


def empty_kernel(settings: Settings) -> Path:
    return source_file(settings, "nothing.cl", "kernel void nothing(void) {}\n")


def time_operations(
    title: str,
    runtimes: Sequence[Runtime],
    settings: Settings,
    names: Sequence[str] = OPERATIONS,
    batch: int = 500,
    source: Path | None = None,
) -> Table:
    samples: dict[str, Samples] = {name: {} for name in names}
    for _ in range(settings.processes):
        with started(runtimes, source or empty_kernel(settings)) as contestants:
            for name in names:
                turns = {
                    c.runtime.name: partial(c.ask, "operation", name, batch) for c in contestants
                }
                take_turns(turns, settings.rounds, samples[name])
    return Table(title, "µs", {name: medians(taken) for name, taken in samples.items()})


def time_kernels(
    title: str,
    runtimes: Sequence[Runtime],
    settings: Settings,
    on_gpu: bool = False,
    source: str = "kernels.cl",
) -> Table:
    table = Table(title, "ms", {}, has_mean=True)
    with started([one for one in runtimes if one.runs_kernels], HERE / source) as contestants:
        for kernel, (make_job, sizes) in settings.kernels.items():
            job = make_job(sizes[0 if settings.is_quick else 2 if on_gpu else 1])
            plan = write_plan(kernel, job, settings.folder)
            for contestant in contestants:
                contestant.ask(*plan)
                contestant.ask("launch", 1)
                check_result(contestant, kernel, job, settings.folder)
            samples: Samples = {}
            launches = 10 if on_gpu else 1
            turns = {c.runtime.name: partial(c.ask, "launch", launches) for c in contestants}
            take_turns(turns, settings.rounds * settings.processes, samples)
            table.rows[kernel] = medians(samples)
    return table


def time_stamping(title: str, falx: Runtime, settings: Settings) -> Table:
    """The kernel set on a GPU, with every launch timed and with none, in one process."""
    table = Table(title, "ms", {}, has_mean=True, digits=3)
    with started([falx], HERE / "kernels.cl") as (contestant,):
        for kernel, (make_job, sizes) in settings.kernels.items():
            job = make_job(sizes[0 if settings.is_quick else 2])
            contestant.ask(*write_plan(kernel, job, settings.folder))
            contestant.ask("timed_launch", 1)
            check_result(contestant, kernel, job, settings.folder)
            samples: Samples = {}
            turns = {way: partial(contestant.ask, way, 10) for way in ("timed_launch", "launch")}
            take_turns(turns, settings.rounds * settings.processes, samples)
            table.rows[kernel] = medians(samples)
    return table


def time_others(
    title: str, runtimes: Sequence[Runtime], settings: Settings, on_gpu: bool, part: str
) -> Table:
    """Kernels outside the set, from the file that has the part's name."""
    functions = dict(list(FUNCTIONS.items())[:: 11 if settings.is_quick else 1])
    every = replace(settings, kernels={"slow_cases": SLOW_CASES, "functions": functions}[part])
    return replace(time_kernels(title, runtimes, every, on_gpu, f"{part}.cl"), has_mean=False)


def time_checks(falx: Runtime, oclgrind: Runtime, settings: Settings) -> Iterator[Table]:
    """The kernel set in the checked mode. Oclgrind gets sizes that it can do in seconds."""
    checked = replace(falx, name="checked", environment=falx.environment | {"FALX_CHECK": "1"})
    yield time_kernels("The checked mode, over a normal run", [checked, falx], settings)
    small: Kernels = {
        name: (make_job, (sizes[0], OCLGRIND_SIZES.get(name, 2**15), 0))
        for name, (make_job, sizes) in settings.kernels.items()
    }
    brief = replace(settings, kernels=small, rounds=min(settings.rounds, 3), processes=1)
    table = time_kernels("The checked mode, over Oclgrind", [checked, oclgrind], brief)
    yield replace(table, digits=4)


def time_growth(title: str, falx: Runtime, settings: Settings) -> Table:
    """A launch's cost with ten times as many of something, against that with fewer."""
    table = Table(title, "µs", {})
    with started([falx], empty_kernel(settings)) as (contestant,):
        for load, size in (("queues", 10), ("queues", 100), ("events", 100), ("backlog", 1000)):
            samples: Samples = {}
            turns = {
                column: partial(contestant.ask, "operation", f"{load}={factor * size}", 20000)
                for column, factor in (("ten times", 10), ("once", 1))
            }
            take_turns(turns, settings.rounds * settings.processes, samples)
            table.rows[f"{size:,} {load}"] = medians(samples)
    return table


def time_threads(title: str, falx: Runtime, settings: Settings) -> Table:
    samples: Samples = {}
    with started([falx], empty_kernel(settings)) as (contestant,):
        turns = {
            column: partial(contestant.ask, "operation", f"threads={count}", 40000)
            for column, count in (("8 threads", 8), ("1 thread", 1))
        }
        take_turns(turns, settings.rounds * settings.processes, samples)
    return Table(title, "µs", {"launch": medians(samples)})


def time_scaling(title: str, falx: Runtime, settings: Settings) -> Table:
    cores = sorted(os.sched_getaffinity(0))
    counts = sorted({len(cores)} | {2**i for i in range(len(cores).bit_length())}, reverse=True)
    runtimes = [
        replace(
            falx,
            name=f"{count} cores" if count > 1 else "1 core",
            command=("taskset", "-c", ",".join(map(str, cores[:count])), *falx.command),
        )
        for count in counts
    ]
    some = replace(
        settings, kernels=chosen("saxpy", "reduce", "tiled_gemm", "all_pairs", "mandelbrot")
    )
    return replace(time_kernels(title, runtimes, some), has_mean=False, against="1 core")


@contextmanager
def every_core_busy() -> Iterator[None]:
    spin = [sys.executable, "-c", "while True: pass"]
    rivals = [subprocess.Popen(spin) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def time_starts(runtimes: Sequence[Runtime], settings: Settings) -> list[Table]:
    """New processes: first with an empty cache, and then with what that left."""
    starts = Table("From the start of a process to a cached kernel's result", "ms", {})
    memory = Table("Resident memory by then", "MB", {})
    builds = Table("From source text to the first result, with the device open", "ms", {})
    cache = settings.folder / "cache"
    caches = {"FALX_CACHE_DIR": str(cache), "POCL_CACHE_DIR": str(cache)}
    pieces = (HERE / "kernels.cl").read_text().split("\nkernel ")
    for kernel in ("saxpy", "exp_sqrt", "reduce"):
        text = next(piece for piece in pieces if piece.startswith(f"void {kernel}("))
        source = source_file(settings, "one.cl", f"kernel {text}")
        job = KERNELS[kernel][0](1024)
        plan = write_plan(kernel, job, settings.folder)
        taken: dict[str, Samples] = {"cold": {}, "cached": {}, "start": {}, "memory": {}}
        for _ in range(settings.rounds):
            shutil.rmtree(cache, ignore_errors=True)
            for state, runtime in ((s, r) for s in ("cold", "cached") for r in runtimes):
                began = time.perf_counter_ns()
                fresh = replace(runtime, environment=runtime.environment | caches)
                with started([fresh], None) as (contestant,):
                    ns = contestant.build(source) + contestant.ask(*plan)
                    found = {state: ns + contestant.ask("launch", 1)}
                    if state == "cached":
                        found["start"] = time.perf_counter_ns() - began
                        found["memory"] = 1024 * contestant.ask("resident")
                    check_result(contestant, kernel, job, settings.folder)
                for what, value in found.items():
                    taken[what].setdefault(runtime.name, []).append(value)
        starts.rows[kernel] = medians(taken["start"])
        memory.rows[kernel] = medians(taken["memory"])
        for state in ("cold", "cached"):
            builds.rows[f"{kernel}, {state}"] = medians(taken[state])
    return [starts, memory, builds]
