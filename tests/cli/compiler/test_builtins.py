"""OpenCL C's built-in functions: that they all compile, and the values of those that falx fixes.

FALX_TEST_EVERY=1 compiles every overload rather than a sample. SPIR-V runs where a driver takes it.
"""

import itertools
import os
import re
from pathlib import Path

import numpy as np
import pytest
from bundles import read_images
from conftest import CLANG, call, falx_cc, needs_compiler, result, saved, write
from launches import assert_right_everywhere, spirv_device
from random_layouts import Launch

pytestmark = needs_compiler
EVERY = int(os.environ.get("FALX_TEST_EVERY", "47"))
BATCH = 100
DIALECTS = Path(__file__).resolve().parents[3] / "tools/falx-cc/frontend/dialects.c"
ENQUEUEING = r"queue_t|clk_event_t|ndrange_t|reserve_id_t"


def overloads_in_header(*options):
    """Gives the result, name and parameters of each function in clang's OpenCL C header."""
    words = ["-x", "cl", "-target", "nvptx64--", "-nogpulib", "-cl-no-stdinc", *options]
    words += ["-include", "opencl-c.h", "-E", "-P", "-"]
    text = re.sub(r"__attribute__\(\(\w+\)\)", "", call(CLANG, *words, input="").stdout)
    found = re.findall(r"^\s*(\w+)\s+(\w+)\s*\(([^()]*)\);", text, re.MULTILINE)
    return [one for one in found if not re.search(r"image|sampler|printf", " ".join(one))]


def declared_overloads():
    atomics = [
        f"cl_khr_{kind}_{level}_atomics"
        for kind in ("global_int32", "local_int32", "int64")
        for level in ("base", "extended")
    ]
    extensions = ",+".join(["-cl-ext=-all", "cl_khr_fp64", *atomics])
    return overloads_in_header("-cl-std=CL1.2", "-Xclang", extensions)


def later_overloads():
    """Those that OpenCL C 3.0 and the extensions whose macros falx defines have in addition."""
    names = set(re.findall(r"\b(?:cl|__opencl_c)_\w+", Path(DIALECTS).read_text()))
    extensions = ",+".join(["-cl-ext=-all", *sorted(names)])
    earlier = set(declared_overloads())
    later = overloads_in_header("-cl-std=CL3.0", "-Xclang", extensions)
    return [one for one in later if one not in earlier and not re.search(ENQUEUEING, str(one))]


def argument(index, parameter):
    kind = re.match(r"\s*((?:(?:const|volatile|unsigned|__\w+)\s+)*\w+\s*\*?)", parameter)[1]
    if "event_t" in kind:
        return "&event" if "*" in kind else "event"
    if "memory_" in kind:
        return "memory_order_relaxed" if "order" in kind else "memory_scope_work_group"
    if "*" not in kind:
        return f"*(global {kind} *)(g + {16 * index})"
    space = re.search(r"__([glc])", kind)
    return f"({kind}){space[1] if space else 'p'}"


def calling_kernel(index, overload):
    gives, name, parameters = overload
    parameters = [one for one in parameters.split(",") if one.strip() not in ("", "void")]
    target = {"void": "", "event_t": "event = "}.get(gives, f"*(global {gives} *)g = ")
    return (
        f"kernel void k{index}(global long *g, local long *l, constant long *c) {{"
        "long p[32] __attribute__((aligned(128))) = {0}; event_t event = 0;"
        f"{target}{name}({', '.join(argument(*one) for one in enumerate(parameters))});"
        "g[99] = p[0]; }\n"
    )


def assert_valid_spirv(bundle):
    call("spirv-val", write("k.spv", read_images(bundle)["spirv"]))


@pytest.mark.parametrize("target", ["cpu", "ptx", "gfx942", "spirv"])
@pytest.mark.parametrize(
    ("version", "find", "least"),
    [("1.2", declared_overloads, 9500), ("3.0", later_overloads, 3000)],
)
def test_every_overload_compiles(target, version, find, least):
    overloads = find()
    assert len(overloads) > least
    kernels = [calling_kernel(*one) for one in enumerate(overloads)][::EVERY]
    for first in range(0, len(kernels), BATCH):
        write("k.cl", "".join(kernels[first : first + BATCH]))
        falx_cc("k.cl", "-w", f"-cl-std=CL{version}", "--target", target, "-o", "k.falx")
        if target == "spirv":
            assert_valid_spirv("k.falx")


@pytest.fixture(params=["cpu", "spirv"])
def compute(request):
    def run(source, *words):
        falx_cc(write("k.cl", source), "--target", request.param, "-o", "k.falx")
        device = "native_cpu"
        if request.param == "spirv":
            assert_valid_spirv("k.falx")
            device = spirv_device() or pytest.skip("no OpenCL driver here takes SPIR-V")
        return result("out", "k.falx", "--device", device, *words)

    return run


INTEGERS = {
    sign + name: np.iinfo(f"{sign or 'i'}{size}")
    for name, size in [("char", 1), ("short", 2), ("int", 4), ("long", 8)]
    for sign in ("", "u")
}


def wrapped(number, limits):
    return (number - limits.min) % 2**limits.bits + limits.min


@pytest.mark.parametrize("width", ["", "4"])
def test_conversions_between_integers(compute, width):
    edges = [edge + step for edge in (0, 2**7, 2**15, 2**31, 2**63) for step in (-1, 0)]
    values = [wrapped(sign * edge, INTEGERS["long"]) for edge in edges for sign in (1, -1)]
    lines, right = [], []
    for (source, has), (target, holds) in itertools.product(INTEGERS.items(), repeat=2):
        given = [wrapped(value, has) for value in values]
        right.append([wrapped(value, holds) for value in given])
        right.append([min(max(value, holds.min), holds.max) for value in given])
        for mode in ("", "_sat"):
            converted = f"convert_{target}{width}{mode}(({source}{width})({source})x)"
            lines.append(f"out[{len(lines)} * n + i] = {converted}{width and '.z'};")
    source = f"""kernel void k(global long *in, global long *out) {{
        size_t i = get_global_id(0), n = get_global_size(0);
        long x = in[i];
        {"".join(lines)}
    }}"""
    words = ["in=" + saved("in.npy", values), f"out=zeros:{len(lines)}x{len(values)}"]
    assert compute(source, *words).tolist() == [
        [wrapped(value, INTEGERS["long"]) for value in row] for row in right
    ]


@pytest.mark.parametrize(("name", "dtype"), [("float", "f4"), ("double", "f8")])
def test_halves_are_stored_with_each_rounding(compute, name, dtype):
    halves = np.arange(0x7C00, dtype="u2").view("f2").astype(dtype)
    ties = (halves + np.append(halves[1:], 65536).astype(dtype)) / 2
    near = [halves, ties, np.nextafter(ties, halves), np.nextafter(ties, ties * 2)]
    values = np.concatenate([*near, [1e-30, 65536, 1e30, np.inf]]).astype(dtype)
    values = np.concatenate([values, -values])
    stores = "".join(
        f"vstore_half4{mode}(in[i], {row} * n + i, (global half *)out);"
        for row, mode in enumerate(["", "_rtn", "_rtp", "_rtz"])
    )
    source = f"""kernel void k(global {name}4 *in, global ushort *out) {{
        size_t i = get_global_id(0), n = get_global_size(0);
        {stores}
    }}"""
    got = compute(source, "in=" + saved("in.npy", values), f"out=zeros:4x{len(values)}")
    with np.errstate(over="ignore"):
        nearest = values.astype("f2")
        down = np.where(nearest > values, np.nextafter(nearest, np.float16(-np.inf)), nearest)
        up = np.where(nearest < values, np.nextafter(nearest, np.float16(np.inf)), nearest)
    right = [nearest, down, up, np.where(values < 0, up, down)]
    np.testing.assert_array_equal(got.view("f2"), right)


@pytest.mark.parametrize("space", ["constant", "global"])
def test_every_half_is_loaded_right(compute, space):
    bits = np.arange(65536, dtype="u2")
    source = f"""kernel void k(global float4 *out, {space} ushort *in) {{
        size_t i = get_global_id(0);
        {space} half *halves = ({space} half *)in;
        out[i] = (float4)(vloada_half3(i, halves), vload_half(4 * i + 3, halves));
    }}"""
    got = compute(source, "out=zeros:65536", "in=" + saved("in.npy", bits))
    np.testing.assert_array_equal(got, bits.view("f2").astype("f4"))


def test_local_arrays_exponents_and_choices(compute):
    source = """kernel void k(global float4 *out, int power) {
        local float numbers[8];
        local ushort halves[8];
        for (int i = 0; i < 8; i++) {
            numbers[i] = i;
            vstore_half((float)-i, i, (local half *)halves);
        }
        for (local float *at = numbers; at < numbers + 2 * power; at++)
            *at += 1;
        float4 a = vload4(1, numbers), b = vload_half4(power - 2, (local half *)halves);
        out[0] = ldexp(a, power);
        out[1] = power > 2 ? b : a;
        char2 signs = (char2)(power, -power);
        out[2] = (float4)(any(signs), all(signs), any(signs.xx), all(signs.y));
    }"""
    got = compute(source, "out=zeros:3x4", "power=3", "--global", 1)
    np.testing.assert_array_equal(got, [[40, 48, 48, 56], [-4, -5, -6, -7], [1, 0, 0, 1]])


def test_saturation_takes_a_nan_to_zero(compute):
    conversions = [
        f"convert_{name}{width}_sat{mode}(({real}{width})x){width and '.z'}"
        for name, real, width in itertools.product(INTEGERS, ["float", "double"], ["", "3"])
        for mode in ("", "_rte", "_rtp")
    ]
    source = "kernel void k(global long *out, global float *in) { float x = *in;"
    source += "".join(f"out[{i}] = {one} + 1;" for i, one in enumerate(conversions)) + "}"
    words = [f"out=zeros:{len(conversions)}", "in=" + saved("in.npy", np.float32([np.nan]))]
    assert set(compute(source, *words, "--global=1")) == {1}


def test_the_cosine_of_zero_is_one():
    source = """kernel void k(global uint *out, float zero) {
        float cosine;
        sincos(zero, &cosine);
        out[0] = cos(zero), out[1] = cosine, out[2] = cos((double)-zero), out[3] = cospi(zero);
    }"""
    assert_right_everywhere(source, [Launch("k", [1] * 4, [0])])
