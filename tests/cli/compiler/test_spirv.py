"""What the writer of SPIR-V has to spell out. Values are checked where a driver takes SPIR-V."""

import functools
import random
import re
import struct

import numpy as np
import pytest
from bundles import find_embedded, read_images
from conftest import KERNELS, assert_refused, call, falx, falx_cc, needs_compiler, write
from launches import assert_results, spirv_device
from random_layouts import Launch

pytestmark = needs_compiler
device = functools.cache(spirv_device)


def compile_valid(path, *options):
    """Gives the module's listing."""
    falx_cc(path, "--target=spirv", "-w", "-o", "k.falx", *options)
    call("spirv-val", write("k.spv", read_images("k.falx")["spirv"]))
    return call("spirv-dis", "k.spv").stdout


def assert_right(source, launches, *options):
    listing = compile_valid(write("k.cl", source), *options)
    if device():
        assert_results("k.falx", launches, device())
    return listing


def signed(value, bits):
    return value - (value >> (bits - 1) << bits)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def operations(bits):
    """C's expressions of `a` and `b`, their signed forms `s` and `t`, and a shift `n`."""
    top, half = 2**bits - 1, 2 ** (bits - 1)
    same = ["a + b", "a - b", "a * b", "a & b", "a | b", "a ^ b", "a << n", "a >> n", "s >> n"]
    same += [f"a << {bits // 3}", f"a >> {bits - 2}", f"s >> {bits // 2}", "a < b", "s <= t"]
    same += ["s > t", "a == b", "a != b"]
    found = {text: text for text in same} | {
        "a / (b | 2)": "a // (b | 2)",
        "s / (t >> n & ~1 | 2)": "quotient(s, t >> n & ~1 | 2)",
        "s % (t & ~1 | 2)": "s - quotient(s, t & ~1 | 2) * (t & ~1 | 2)",
        "(short)s": "signed(a % 2**16, 16)",
        "__builtin_elementwise_min(s, t)": "min(s, t)",
        "__builtin_elementwise_max(a, b)": "max(a, b)",
        "__builtin_elementwise_add_sat(a, b)": f"min(a + b, {top})",
        "__builtin_elementwise_sub_sat(a, b)": "max(a - b, 0)",
        "__builtin_elementwise_add_sat(s, t)": f"max(min(s + t, {half - 1}), -{half})",
        "__builtin_elementwise_sub_sat(s, t)": f"max(min(s - t, {half - 1}), -{half})",
        "__builtin_elementwise_bitreverse(a)": f"int(format(a, '0{bits}b')[::-1], 2)",
        "__builtin_elementwise_fshl(a, b, (U)n)": f"(a << {bits} | b) << n >> {bits}",
        "__builtin_elementwise_fshr(a, b, (U)n)": f"(a << {bits} | b) >> n",
        "__builtin_add_overflow(s, t, &(S){0})": f"not -{half} <= s + t < {half}",
        "__builtin_sub_overflow(a, b, &(U){0})": "a < b",
        "__builtin_mul_overflow(a, b, &(U){0})": f"a * b > {top}",
        "__builtin_mul_overflow(s, t, &(S){0})": f"not -{half} <= s * t < {half}",
    }
    narrow = {
        "__builtin_clzg(a, 99)": f"{bits} - a.bit_length() if a else 99",
        "__builtin_ctzg(a, 99)": "(a & -a).bit_length() - 1 if a else 99",
        "__builtin_popcountg(a)": "a.bit_count()",
        f"(S)(double)(s >> {bits // 2})": f"s >> {bits // 2}",
    }
    return found | narrow if bits <= 64 else found


def words_of(value):
    return [value >> 32 * i & 0xFFFFFFFF for i in range(4)]


@pytest.mark.parametrize("bits", [16, 24, 33, 64, 65, 96, 128])
def test_integers_of_any_width(bits):
    table, chance = operations(bits), random.Random(bits)
    edges = [0, 1, 2 ** (bits - 1), 2 ** (bits - 1) - 1, 2**bits - 1, 2 ** (bits // 2)]
    pairs = [(a, b) for a in edges for b in edges]
    pairs += [(chance.getrandbits(bits), chance.getrandbits(bits)) for _ in range(28)]
    expected = []
    for i, (a, b) in enumerate(pairs):
        names = {"a": a, "b": b, "s": signed(a, bits), "t": signed(b, bits), "n": 7 * i % bits}
        for text in table.values():
            expected += words_of(eval(text, globals(), names) % 2**bits)
    source = f"""typedef unsigned _BitInt({bits}) U; typedef _BitInt({bits}) S;
    typedef unsigned _BitInt(128) wide;
    kernel void k(global uint *out, global const ulong *in) {{
        int i = get_global_id(0), n = 7 * i % {bits};
        U a = (wide)in[4 * i + 1] << 64 | in[4 * i], b = (wide)in[4 * i + 3] << 64 | in[4 * i + 2];
        S s = a, t = b;
        global wide *to = (global wide *)out + {len(table)} * i;
        {" ".join(f"*to++ = (U)({text});" for text in table)}
    }}"""
    inputs = np.uint32([words_of(value) for pair in pairs for value in pair]).view(np.uint64)
    assert_right(source, [Launch("k", expected, [inputs.ravel()], len(pairs), 16)])


PROGRAMS = {
    "vectors of any length": (
        """typedef short five __attribute__((ext_vector_type(5)));
        typedef uchar many __attribute__((ext_vector_type(32)));
        kernel void k(global uint *out, int three, global const uint *in) {
            five v = *(global const five *)in;
            for (int i = 0; i < three; i++)
                v[i] += v[i + 2];
            out[0] = __builtin_reduce_add(v), out[1] = __builtin_reduce_max(v);
            many bytes = __builtin_astype(vload8(0, in), many);
            bytes[three] = 1;
            out[2] = __builtin_astype(bytes, ulong4).x >> 16;
            out[3] = __builtin_bswap32(in[0]);
        }""",
        [Launch("k", [27, 8, 0x30102, 0x1000200], [3, np.arange(1, 17, dtype="u2").view("u4")])],
    ),
    "classes of floats": (
        """kernel void k(global uint *out, global const float *in) {
            int i = get_global_id(0);
            #define IS(mask) __builtin_isfpclass(in[i], mask)
            out[i] = IS(1) | IS(2) << 1 | IS(4 | 128) << 2 | IS(8 | 512 | 32) << 3 | IS(0x1c0) << 4;
            out[8 + i] = as_uint(__builtin_elementwise_minimum(in[i], 0.0f)) >> 28;
        }""",
        [
            Launch(
                "k",
                [2, 4, 20, 8, 8, 8, 16, 16, 7, 15, 0, 11, 0, 8, 0, 0],
                [np.float32([np.nan, -np.inf, 1e-40, -1, np.inf, -0.0, 0, 1])],
                8,
            )
        ],
    ),
    "moves in both directions": (
        """kernel void k(global uint *out, int one) {
            for (int i = 0; i < 8; i++)
                out[i] = i;
            __builtin_memmove(out + one, out, 12 * one);
            __builtin_memmove(out + 4, out + 4 + one, 12);
            __builtin_memset(out + 7, 2, 3 * one);
            __builtin_memset(out, 9, one - 1);
        }""",
        [Launch("k", [0, 0, 1, 2, 5, 6, 7, 0x20202], [1])],
    ),
    "a struct is each work-item's own": (
        """typedef struct { int counts[4]; } tally;
        kernel void k(global uint *out, tally own) {
            own.counts[get_global_id(0) % 4]++;
            out[get_global_id(0)] = own.counts[0] + own.counts[1] + own.counts[2] + own.counts[3];
        }""",
        [Launch("k", [11] * 64, [struct.pack("4i", 1, 2, 3, 4)], 64, 32)],
    ),
    "private pointers in memory": (
        """kernel void k(global uint *out, int one) {
            int a = 3, b[2] = {4, 5}, *all[] = {&a, b, b + 1, 0};
            *all[one] += *all[one - 1];
            *out = b[0] + 10 * (all[3 * one] == 0) + 100 * (all[one] < all[2 * one]);
        }""",
        [Launch("k", [117], [1])],
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_programs(name):
    assert "GenericPointer" not in assert_right(*PROGRAMS[name])


def test_a_pointer_with_several_origins_is_generic():
    source = """kernel void k(global uint *out, int count) {
        local uint shared[1];
        uint own = 1, *all[] = {&own, shared, out + 2}, *at = &own;
        shared[0] = 2, out[2] = 3;
        for (int i = 0; i < count; i++, at = i & 1 ? (uint *)shared : all[i % 3])
            *at += 10;
        out[0] = own, out[1] = shared[0];
    }"""
    assert "GenericPointer" in assert_right(
        source, [Launch("k", [11, 22, 13], [4])], "-cl-std=CL2.0"
    )


@pytest.mark.parametrize(
    ("body", "version", "needs"),
    [
        ('printf("%f %f", x[0], 0.5f); x[0] = sin(vload_half(1, (global half *)x));', 2, set()),
        ("x[0] = sin((double)x[1]);", 2, {"Float64"}),
        ("x[0] = (half)x[1] * (half)x[2];", 2, {"Float16"}),
        ("x[0] = get_sub_group_id();", 2, set()),
        ("x[0] = sub_group_shuffle(x[1], 1);", 3, {"GroupNonUniformShuffle"}),
    ],
)
def test_a_module_asks_only_for_what_it_uses(body, version, needs):
    source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global float *x) {%s}"
    listing = compile_valid(write("k.cl", source % body), "-cl-std=CL3.0")
    of_every_device = {"Addresses", "Kernel", "Int8", "Int16", "Int64", "Float16Buffer"}
    assert set(re.findall(r"OpCapability (\w+)", listing)) - of_every_device == needs
    assert f"Version: 1.{version}" in listing


def test_the_maths_is_the_drivers():
    source = "kernel void k(global float4 *x, global int4 *n) { *x = lgamma_r(pow(*x, x[1]), n); }"
    listing = compile_valid(write("k.cl", source))
    assert re.findall(r"OpExtInst \S+ \S+ (\w+)", listing) == ["pow"] * 4 + ["lgamma_r"] * 4


@pytest.mark.parametrize(("pragma", "is_off"), [("ON", False), ("OFF", True)])
def test_a_product_and_a_sum_stay_apart_if_asked(pragma, is_off):
    source = f"""#pragma OPENCL FP_CONTRACT {pragma}
    kernel void k(global float *x) {{ x[0] = x[1] * x[2] + x[3]; }}"""
    assert ("ContractionOff" in compile_valid(write("k.cl", source))) == is_off


def test_printf():
    source = """kernel void k(int one) {
        printf("%%%-3d|%lx %.2f %.10f %v2hld %s %s\\n", -one, 1ul << 40, 0.25f * one, 0.1 * one,
               (int2)(one, 2), "word", one ? "yes" : "no");
    }"""
    compile_valid(write("k.cl", source))
    if device():
        printed = falx("run", "k.falx", "one=1", "--global=1", "--device", device()).stdout
        assert printed.splitlines()[0] == "%-1 |10000000000 0.25 0.1000000000 1,2 word yes"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("*(global float *)x = *(global _BitInt(128) *)x;", "an integer of over 64 bits"),
        ("__atomic_fetch_add((global short *)x, 1, 0);", "neither 4 nor 8 bytes"),
    ],
)
def test_refusals(body, cause):
    write("k.cl", f"kernel void odd(global void *x) {{ {body} }}")
    assert_refused(["k.cl", "--target=spirv", "-o", "k.falx"], "kernel 'odd'", cause, run=falx_cc)


def test_the_kernels_of_the_sycl_tests_are_valid():
    program = KERNELS.with_name("sycl_kernels")
    data = program.read_bytes() if program.exists() else pytest.skip("they are not built")
    bundles = find_embedded(data)
    assert len(bundles) >= 3
    for bundle in bundles:
        images = read_images(write("own.falx", data[bundle]))
        [module] = [code for code in images.values() if code.startswith(b"BC\xc0\xde")]
        if b"readcyclecounter" not in module:
            assert "OpEntryPoint" in compile_valid(write("k.bc", module))
