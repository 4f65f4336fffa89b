"""Checks the results of the benchmarks' kernels, with no peer. Usage: check_kernels.py COMMAND...

The command is bench/through_falx with a device, perhaps under an emulator.
"""

import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))
from contestants import HERE, Runtime, check_result, started, write_plan
from kernel_set import KERNELS
from slow_cases import SLOW_CASES

with tempfile.TemporaryDirectory() as folder:
    for source, kernels in ("kernels.cl", KERNELS), ("slow_cases.cl", SLOW_CASES):
        with started([Runtime("falx", tuple(sys.argv[1:]))], HERE / source) as (falx,):
            for kernel, (make_job, sizes) in kernels.items():
                job = make_job(sizes[0])
                falx.ask(*write_plan(kernel, job, Path(folder)))
                falx.ask("launch", 1)
                check_result(falx, kernel, job, Path(folder))
                print(f"{kernel} is right on {falx.description}")
