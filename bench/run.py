"""Runs falx and its peers in turns, checks their results, and writes tables and a chart."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import measures
import report
from contestants import HERE, BenchmarkError, Runtime, started
from kernel_set import KERNELS, chosen
from measures import Settings
from report import Table

PARTS = (
    "operations",
    "kernels",
    "slow_cases",
    "functions",
    "checks",
    "growth",
    "threads",
    "graphs",
    "timing",
    "tracing",
    "opencl",
    "starts",
    "scaling",
    "crowded",
)
# These compare falx with itself, and so run where no peer is installed.
PARTS_ALONE = {"growth", "threads", "tracing", "scaling"}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with the benchmarks")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument(
        "--conda", type=Path, help="a prefix with intel-opencl-rt, and perhaps DPC++"
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=list(KERNELS))
    parser.add_argument("--processes", type=int, default=3, help="of each runtime, one by one")
    parser.add_argument("--rounds", type=int, default=7, help="samples in each process")
    parser.add_argument("--quick", action="store_true", help="small sizes, only to check results")
    parser.add_argument("--out", type=Path, help="default: bench/results in the build folder")
    return parser.parse_args()


def opencl_driver(programs: Path, name: str, platform: str, settings: dict[str, str]) -> Runtime:
    return Runtime(name, (programs / "direct_opencl", platform), settings)


def cpu_peers(programs: Path, conda: Path | None) -> list[Runtime]:
    pocl = "Portable Computing Language"
    # The basic device has no threads of its own, so its small commands cost least.
    peers = [
        opencl_driver(programs, "PoCL", pocl, {}),
        opencl_driver(programs, "PoCL basic", pocl, {"POCL_DEVICES": "basic"}),
    ]
    if not conda:
        print("Without --conda, Intel's runtime and DPC++ are left out.", file=sys.stderr)
        return peers
    intel = {"LD_LIBRARY_PATH": f"{conda}/lib", "OCL_ICD_VENDORS": f"{conda}/etc/OpenCL/vendors"}
    peers.append(opencl_driver(programs, "Intel", "Intel", intel))
    if (conda / "bin/icpx").exists():
        program = programs / "direct_sycl"
        if (
            not program.exists()
            or program.stat().st_mtime < (HERE / "direct_sycl.cpp").stat().st_mtime
        ):
            sources = [HERE / "direct_sycl.cpp", programs / "libserve.a"]
            compiler: list[str | Path] = [conda / "bin/icpx", "-fsycl", "-O2", f"-I{conda}/include"]
            subprocess.run([*compiler, *sources, "-o", program], env=os.environ | intel, check=True)
        peers.append(Runtime("DPC++", (program, "cpu"), intel, runs_kernels=False))
    return peers


def through_falx(driver: Runtime, build: Path) -> Runtime:
    """falx's opencl back end, on the device that the peer takes."""
    environment = os.environ | driver.environment
    listing = subprocess.check_output([build / "bin/falx", "ls", "--json"], env=environment)
    for platform in json.loads(listing)["platforms"]:
        if platform["backend"] == "opencl" and str(driver.command[1]) in platform["name"]:
            command = (build / "bench/through_falx", platform["devices"][0]["selector"])
            return Runtime("falx", command, driver.environment)
    raise BenchmarkError(f"falx does not find {driver.name}'s OpenCL driver")


def measure(options: argparse.Namespace, settings: Settings) -> Iterator[Table]:
    programs, on_gpu = options.build / "bench", options.device == "cuda"
    where, backend = ("GPU", "cuda") if on_gpu else ("CPU", "native_cpu")
    falx = Runtime(
        "falx", (programs / "through_falx", backend), {"ONEAPI_DEVICE_SELECTOR": backend}
    )
    if on_gpu:
        cuda = Runtime("CUDA", (programs / "direct_cuda", "0"), {}, (HERE / "cuda_names.cuh",))
        bounds = (HERE / "cuda_bounds.cuh", *cuda.preamble)
        peers, tuned = [cuda], [replace(cuda, name="CUDA with bounds", preamble=bounds)]
        drivers = [opencl_driver(programs, "NVIDIA", "NVIDIA", {})]
    else:
        peers, tuned = cpu_peers(programs, options.conda), []
        drivers = [peer for peer in peers if peer.runs_kernels]
    everyone, parts = [falx, *peers], options.parts
    with started([falx] if set(parts) <= PARTS_ALONE else everyone, None) as contestants:
        print(
            "; ".join(f"{one.runtime.name}: {one.description}" for one in contestants), end="\n\n"
        )

    if "operations" in parts:
        yield measures.time_operations(f"Operations on the {where}", everyone, settings)
    if "kernels" in parts:
        yield measures.time_kernels(f"Kernels on the {where}", everyone + tuned, settings, on_gpu)
    for part, title in (("slow_cases", "Slow cases"), ("functions", "Maths functions")):
        if part in parts:
            yield measures.time_others(title, everyone + tuned, settings, on_gpu, part)
    if "checks" in parts and not on_gpu:
        checker = ("oclgrind", "--data-races", programs / "direct_opencl", "Oclgrind")
        yield from measures.time_checks(falx, Runtime("Oclgrind", checker), settings)
    if "growth" in parts:
        yield measures.time_growth("A launch among ten times as many", falx, settings)
    if "threads" in parts:
        yield measures.time_threads("Launches from threads with a queue each", falx, settings)
    if "graphs" in parts and on_gpu:
        for title, names, batch in (
            (
                "Launches that change",
                ("new_arguments", "changing_grid", "allocate_launch_free"),
                500,
            ),
            ("Replays", ("replay_256", "replay_64Ki", "replay_1Mi", "replay_16Mi"), 20),
        ):
            yield measures.time_operations(
                title, everyone, settings, names, batch, HERE / "graphs.cl"
            )
    if "timing" in parts and on_gpu:
        timed = ("timed_launch", "timed_launch_read")
        yield measures.time_operations("Every launch timed", everyone, settings, timed)
        yield measures.time_stamping("Kernels that stamp themselves", falx, settings)
    if "tracing" in parts:
        tracing = falx.environment | {"FALX_TRACE": str(settings.folder / "trace.json")}
        pair = [replace(falx, name="traced", environment=tracing), falx]
        # Long enough for the trace's writer to run many times in each sample.
        batch = 500 if options.quick else 10000
        yield measures.time_operations(
            "With a trace", pair, settings, ("launch", "ping_pong"), batch
        )
    for driver in drivers if "opencl" in parts else []:
        pair, title = [through_falx(driver, options.build), driver], f"opencl on {driver.name}"
        yield measures.time_operations(title, pair, settings, ("launch", "round_trip"))
    if "starts" in parts and not on_gpu:
        yield from measures.time_starts(everyone[:2], settings)
    if "scaling" in parts and not on_gpu:
        yield measures.time_scaling("Kernels by the number of cores", falx, settings)
    if "crowded" in parts and not on_gpu:
        with measures.every_core_busy():
            brief = replace(
                settings, rounds=min(settings.rounds, 3), kernels=chosen("gemm", "reduce")
            )
            names = ("launch", "round_trip", "ping_pong", "host_task")
            yield measures.time_operations(
                "Operations with every core busy", everyone, brief, names
            )
            yield measures.time_kernels("Kernels with every core busy", everyone, brief)


def main() -> int:
    options = parse_options()
    options.build = options.build.resolve()
    out = options.out or options.build / "bench/results"
    out.mkdir(parents=True, exist_ok=True)
    tables = []
    # In memory if possible, so that no disk is timed.
    memory = "/dev/shm" if not options.quick and options.device == "cpu" else None
    with tempfile.TemporaryDirectory(prefix="falx-bench-", dir=memory) as folder:
        rounds, processes = (1, 1) if options.quick else (options.rounds, options.processes)
        settings = Settings(
            Path(folder), rounds, processes, options.quick, chosen(*options.kernels)
        )
        try:
            for table in measure(options, settings):
                print(table.markdown(), flush=True)
                tables.append(table)
        except (BenchmarkError, OSError, subprocess.CalledProcessError) as error:
            print(f"run.py: {error}", file=sys.stderr)
            return 1
    (out / f"{options.device}.md").write_text("\n".join(table.markdown() for table in tables))
    (out / f"{options.device}.json").write_text(json.dumps([asdict(table) for table in tables]))
    report.draw(
        [t for t in tables if t.title.endswith("PU")] or tables, out / f"{options.device}.svg"
    )
    print(f"Tables and a chart are in {out}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
