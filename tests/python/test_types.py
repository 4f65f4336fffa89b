"""Spellings of a type, and complex numbers."""

import ctypes
from decimal import Decimal

import falx
import numpy as np
import pytest
from conftest import kernel, needs_compiler

OF_NUMPY = [
    *"?bBhHiIlLqQefdFD", "f4", "<f4", "=i8", "|u1", ">u1", "c8", "b1", "single", "double", "half",
    "intc", "uintc", "short", "longlong", "bool", "complex", "csingle",
    float, int, bool, complex, np.bool_, np.intc, np.longlong, np.single, np.dtype("u2"),
    ctypes.c_float, ctypes.c_uint32, ctypes.c_bool, ("f4", 3), "(2,3)i2",
]  # fmt: skip


@pytest.mark.parametrize("spelling", OF_NUMPY, ids=str)
def test_numpys_spellings_mean_what_they_do_there(cpu, spelling):
    made, wanted = cpu.zeros(2, spelling), np.zeros(2, spelling)
    assert (made.dtype, made.shape) == (wanted.dtype.name, wanted.shape)


@pytest.mark.parametrize(
    ("spelling", "name", "shape"),
    [
        ("np.float32", "float32", (2,)),
        ("numpy.intc", "int32", (2,)),
        ("torch.float", "float32", (2,)),
        ("torch.int", "int32", (2,)),
        ("torch.bfloat16", "bfloat16", (2,)),
        ("uchar", "uint8", (2,)),
        ("uint32_t", "uint32", (2,)),
        ("int8", "int8", (2,)),
        ("float16", "float16", (2,)),
        ("uint2", "uint32", (2, 2)),
        ("float3", "float32", (2, 4)),
    ],
)
def test_the_names_of_pytorch_and_opencl(cpu, spelling, name, shape):
    made = cpu.empty(2, spelling)
    assert (made.dtype, made.shape) == (name, shape)


@pytest.mark.parametrize(
    "spelling",
    [
        "flaot", "float", "int", "uint", "", None, 4, ">f4", np.dtype(">i2"), object, str, "f16",
        "M8[s]", "f4,,", [],
    ],
)  # fmt: skip
def test_any_other_is_refused_with_the_choices(cpu, spelling):
    with pytest.raises(falx.InvalidError, match="is no dtype.*float32"):
        cpu.empty(1, spelling)


SOURCE = """
kernel void complex64(global float2 *z, float2 by) { z[0] += by; }
kernel void complex128(global double2 *z, double2 by) { z[0] += by; }
kernel void pair(int2 by) {}
kernel void wide(float4 by) {}
"""
COMPLEX = [complex, np.complex64, np.complex128, np.clongdouble, np.array]


@pytest.fixture
def program(cpu):
    return cpu.program(source=SOURCE)


@needs_compiler
@pytest.mark.parametrize("name", ["complex64", "complex128"])
@pytest.mark.parametrize("make", COMPLEX)
def test_a_complex_number_fits_a_pair_of_reals(cpu, program, name, make):
    z = np.zeros(1, name)
    cpu.fill(z, make(0.5 - 4j))
    cpu.launch(program[name], z, make(1 + 2j), global_size=1)
    cpu.wait()
    assert z[0] == 1.5 - 2j


@needs_compiler
@pytest.mark.parametrize("make", COMPLEX)
def test_no_imaginary_part_is_dropped(cpu, program, make):
    x, z, saxpy = np.ones(1, "f"), make(2 + 1j), kernel(cpu, "saxpy")
    for call in (
        lambda: cpu.launch(saxpy, z, x, x, 1, global_size=1),
        lambda: cpu.launch(saxpy, 1, x, x, z, global_size=1),
        lambda: cpu.launch(program["pair"], z, global_size=1),
        lambda: cpu.launch(program["wide"], z, global_size=1),
        lambda: cpu.launch(program["wide"], (0, z, 0, 0), global_size=1),
        lambda: cpu.launch(program["complex64"], None, 1e300j, global_size=0),
        lambda: cpu.fill(x, z),
        lambda: cpu.fill(np.zeros(1, "i"), z),
    ):
        with pytest.raises(falx.ArgumentError):
            call()
    cpu.launch(saxpy, make(2 + 0j), x, x, 1, global_size=1)
    cpu.launch(saxpy, Decimal("0.5"), x, x, 1, global_size=1)
    cpu.wait()
    assert x[0] == 4.5


def test_a_pointer_to_pointers_takes_addresses_and_no_matrix(cuda):
    source = 'extern "C" __global__ void follow(float **rows, float *out) { *out = rows[1][0]; }'
    as_ptx = "-arch=" + cuda.device.architecture.replace("sm", "compute")  # for the stand-in
    try:
        follow = cuda.program(source=source, language="cuda", options=as_ptx)["follow"]
    except (falx.NotFoundError, falx.NotSupportedError):
        pytest.skip("there is no NVRTC")
    matrix, out = cuda.array(np.float32([[1, 2], [3, 4]])), cuda.zeros(1)
    with pytest.raises(falx.ArgumentError, match="'rows'.*addresses"):
        cuda.launch(follow, matrix, out, global_size=1)
    rows = cuda.array(np.uint64([matrix.address, matrix.address + 8]))
    cuda.launch(follow, rows, out, global_size=0)


@pytest.mark.filterwarnings("ignore:.*interpreted as an index")  # of NumPy 1
def test_numpys_bool_and_the_numbers_of_ctypes_are_numbers(cpu):
    x, y = np.ones(2, "f"), np.zeros(2, "f")
    cpu.launch(kernel(cpu, "saxpy"), ctypes.c_double(0.5), x, y, np.True_, global_size=2)
    cpu.launch(kernel(cpu, "saxpy"), ctypes.c_int(2), x, y, ctypes.c_size_t(2), global_size=2)
    cpu.wait()
    assert y.tolist() == [2.5, 2]
    with pytest.raises(falx.ArgumentError, match="'n'.*floating-point"):
        cpu.launch(kernel(cpu, "saxpy"), 1, x, y, ctypes.c_float(1.5), global_size=2)
