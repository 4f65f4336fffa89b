"""The heat example under Open MPI, with all ranks on this host."""

import json
import os
from pathlib import Path

import pytest
from conftest import BIN, call, falx, falx_json

HEAT = BIN.parent / "examples/heat"
MPIRUN = [
    "mpirun",
    "--allow-run-as-root",
    "--oversubscribe",
    "--bind-to",
    "none",
    "-H",
    "localhost",
]
ON_THIS_HOST = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}
STEPS = 100

pytestmark = pytest.mark.skipif(not HEAT.exists(), reason="a sanitised build has no MPI example")


def lateness(needed, needing):
    """The most microseconds by which a step ends after the neighbour's next step has begun."""
    pairs = zip(needed, needing[1:], strict=False)
    return max(one["ts"] + one["dur"] - other["ts"] for one, other in pairs)


@pytest.mark.parametrize(("ranks", "selector"), [(1, "*"), (2, "*"), (4, "*"), (2, "opencl")])
def test_any_number_of_ranks_gives_the_serial_field_and_one_trace(ranks, selector):
    env = ON_THIS_HOST | {"FALX_TRACE": "rank%r.json"}
    done = call(*MPIRUN, "-n", ranks, HEAT, selector, env=env, timeout=300)
    assert "the field is exactly that of a serial solver" in done.stdout
    assert sorted(os.listdir()) == [f"rank{rank}.json" for rank in range(ranks)]

    falx("trace", "merge", "all.json", *sorted(os.listdir(), reverse=True))
    summary = falx_json("trace", "summary", "all.json")
    kernels = [row for row in summary["commands"] if row["name"] == "diffuse"]
    assert sum(row["count"] for row in kernels) == 2 * STEPS * ranks
    processes = [track["process"].split(" on ")[0] for track in summary["tracks"]]
    assert processes == [f"heat, rank {rank}" for rank in range(ranks) for _ in range(2)]

    # A rank's next edges need the rows that its neighbours computed in this step.
    edges = {}
    for event in json.loads(Path("all.json").read_text())["traceEvents"]:
        if event["name"] == "diffuse" and event["args"]["global"][1] == 2:
            edges.setdefault(event["pid"], []).append(event)
    for pid in range(1, ranks):
        up, down = lateness(edges[pid], edges[pid + 1]), lateness(edges[pid + 1], edges[pid])
        if selector == "*":
            assert max(up, down) < 50
        else:
            # Each rank places OpenCL's stamps by its own anchors, which a loaded host delays by
            # any amount. That offset cancels in the sum, but for both clocks' slew of 90 ppm.
            span = edges[pid][-1]["ts"] - edges[pid][0]["ts"]
            assert up + down < 50 + 2 * 90e-6 * span
            assert max(up, down) < 1e6
