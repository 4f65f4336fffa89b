"""Bundles that a release wrote must load in every later one. test_trace.py does so for traces."""

import struct
from pathlib import Path

import numpy as np
import pytest
from conftest import (
    IS_ARM,
    KERNELS,
    STAND_IN,
    STAND_IN_HIP,
    STAND_IN_LEVEL_ZERO,
    assert_refused,
    devices,
    falx_json,
    saved,
)

BUNDLES = sorted((Path(__file__).resolve().parents[1] / "formats").glob("bundle-*.falx"))


def test_each_version_up_to_the_current_one_is_kept():
    versions = [struct.unpack_from("<I", path.read_bytes(), 8)[0] for path in [*BUNDLES, KERNELS]]
    assert versions[:-1] == list(range(1, versions[-1] + 1))


@pytest.mark.parametrize("bundle", BUNDLES)
def test_it_runs_on_every_device_here(bundle):
    values = np.arange(3 * 128, dtype="f4").reshape(3, 2, 64)
    scaled = 2 * values
    expected = scaled[..., ::-1] + 3 * scaled + 4 + scaled[..., :1] + 5 + values % 7 + 3
    given = np.frombuffer(struct.pack("bf", 5, 2), "u1")
    words = [f"in={saved('in.npy', values)}", "out=zeros:384", f"given={saved('given.npy', given)}"]
    words += ["offsets=3,4", "tile=local:256", "--global", "128,3", "--local", "64,1"]
    # Their code for the CPU is x86-64's.
    visible = {"ONEAPI_DEVICE_SELECTOR": "!native_cpu"} if IS_ARM else {}
    for selector in devices(falx_json("ls", env=visible)):
        falx_json("run", bundle, "--device", selector, *words, "--save", "out=out.npy")
        assert np.array_equal(np.load("out.npy"), expected.ravel()), selector


@pytest.mark.parametrize("bundle", BUNDLES)
@pytest.mark.parametrize(
    ("device", "env"),
    [("cuda", STAND_IN), ("hip", STAND_IN_HIP), ("level_zero", STAND_IN_LEVEL_ZERO)],
)
def test_a_stand_in_loads_it_and_knows_its_parameters(bundle, device, env):
    assert_refused(["run", bundle, "--device", device, "x=1"], "offsets (int2)", env=env)
