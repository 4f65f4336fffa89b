"""printf in kernels, on the CPU and on a real NVIDIA GPU."""

import json

import numpy as np
import pytest
from conftest import (
    KERNELS,
    assert_refused,
    devices,
    falx,
    falx_cc,
    falx_json,
    needs_compiler,
    write,
)

PRINTING = KERNELS.with_name("printing.falx")
DEVICES = [name for name in devices(falx_json("ls")) if name in ("native_cpu:0", "cuda:0")]


@pytest.mark.parametrize("device", DEVICES)
def test_conversions(device):
    words = ["--kernel", "formats", "status=zeros:1", "--save", "status=status.npy"]
    assert falx("run", PRINTING, "--device", device, *words).stdout.splitlines()[:5] == [
        "-7     7|ff  |010 z größe 100%",
        "-9223372036854775808 18446744073709551615 -56 4464",
        "1.50 1.000000e+10 0.25 3.1415926536",
        "1,-2,3,0 1.0,2.0,3.0 0xfa,0x1 0.500000,-1.000000 -1,1",
        "no arguments",
    ]
    assert np.load("status.npy") == [0]


@pytest.mark.parametrize("device", DEVICES)
def test_every_work_item_prints_whole_lines(device):
    words = ["--kernel", "every_item", "--global", 256, "--local", 32]
    lines = falx("run", PRINTING, "--device", device, *words).stdout.splitlines()
    assert set(lines[:512]) == {f"{step}.{item}" for step in range(2) for item in range(256)}


@pytest.mark.parametrize("device", DEVICES)
def test_what_a_kernel_prints_stays_out_of_the_json(device):
    words = ["--kernel", "every_item", "--global", 1, "--json"]
    done = falx("run", PRINTING, "--device", device, *words)
    assert json.loads(done.stdout)["kernel"] == "every_item"
    assert done.stderr == "0.0\n1.0\n" * 2


@needs_compiler
@pytest.mark.parametrize(
    ("arguments", "target", "text"),
    [
        ('"%d %d", 1', "cpu", "too few arguments"),
        ('"%s", 1', "cpu", "argument 1 of printf does not fit '%s'"),
        ('"%d %f", 1, 2', "cpu", "argument 2 of printf does not fit '%f'"),
        ('"%v4hld", (int2)1', "cpu", "not a vector of 4"),
        ('"%n", 0', "cpu", "no conversion '%n'"),
        ('"%"', "cpu", "no conversion '%'"),
        ("text", "cpu", "string literal"),
        ('"%v16hld %v16hld %d", (int16)1, (int16)1, 1', "ptx", "32 values"),
        ('"x"', "gfx942", "printf"),
        ('"x"', "spirv", "printf"),
    ],
)
def test_what_cannot_be_printed_is_explained(arguments, target, text):
    write("k.cl", f"kernel void k(constant char *text) {{ printf({arguments}); }}")
    assert_refused(["k.cl", "--target", target, "-o", "k.falx"], "k.cl", text, run=falx_cc)
