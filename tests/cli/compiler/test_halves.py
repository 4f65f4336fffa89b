"""cl_khr_fp16 and integer dot products, against NumPy."""

import math

import numpy as np
import pytest
from conftest import needs_compiler, result, saved
from launches import HAS_GPU, assert_right_everywhere
from random_layouts import Launch

pytestmark = needs_compiler
X = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
Y, Z = (np.random.default_rng(seed).permutation(X) for seed in (1, 2))


def compute(expressions, size=""):
    """Gives for each device a row of halves for each expression of x, y and z."""
    stores = "".join(
        f"out[{row} * get_global_size(0) + i] = ({one});\n" for row, one in enumerate(expressions)
    )
    source = f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #define JOIN(start, size, end) start##size##end
    #define SIZED(name, size, mode) JOIN(name, size, mode)
    #define CONVERT(type, mode) SIZED(convert_##type, {size}, mode)
    #define TO_HALF CONVERT(half, )
    typedef half{size} T;
    kernel void k(global T *out, global T *in) {{
        size_t i = get_global_id(0), n = get_global_size(0);
        T x = in[i], y = in[n + i], z = in[2 * n + i], second;
        int{size} number;
        {stores}
    }}"""
    assert_right_everywhere(source, [], "-w")
    words = [f"in={saved('in.npy', np.concatenate([X, Y, Z]))}"]
    words += [f"out={saved('out.npy', np.zeros(len(expressions) * X.size, np.float16))}"]
    for device in ["native_cpu"] + ["cuda:0"] * HAS_GPU:
        launch = ["k.falx", "--device", device, "--global", X.size // int(size or 1)]
        yield result("out", *launch, *words).reshape(len(expressions), -1)


def assert_within(steps, cases, size=""):
    """`cases` has the exact value of each expression, from x, y and z as doubles."""
    with np.errstate(all="ignore"):
        wide = [one.astype(np.float64) for one in (X, Y, Z)]
        exact = [
            np.asarray(value(*wide), np.float64).astype(np.float16) for value in cases.values()
        ]
        for rows in compute(list(cases), size):
            for name, got, want in zip(cases, rows, exact, strict=True):
                is_close = np.abs(got - want) <= steps * np.abs(np.spacing(want))
                wrong = ~((got == want) | (np.isnan(got) & np.isnan(want)) | is_close)
                assert not wrong.any(), (name, X[wrong], Y[wrong], got[wrong], want[wrong])


def directed(value, direction):
    """The half next to the value on the side of `direction`."""
    near = value.astype(np.float16)
    is_beyond = np.sign(near - value) == -np.sign(direction)
    return np.where(is_beyond, np.nextafter(near, np.float16(np.inf * np.sign(direction))), near)


def fraction(x):
    return np.where(np.isinf(x), 0, np.minimum(x - np.floor(x), 1 - 2.0**-11))


def saturated(x, least, most):
    return np.clip(np.nan_to_num(x), least, most)


EXACT = {
    "x + y": lambda x, y, z: x + y,
    "x * y": lambda x, y, z: x * y,
    "x / y": lambda x, y, z: x / y,
    "fma(x, y, z)": lambda x, y, z: x * y + z,
    # Rounded to a float first, a product on a tie would lose the tiny term.
    "fma(x, (T)1.5h, (T)0x1p-24h)": lambda x, y, z: x * 1.5 + 2.0**-24,
    "fma(x, (T)1.5h, (T)-0x1p-24h)": lambda x, y, z: x * 1.5 - 2.0**-24,
    "sqrt(x)": lambda x, y, z: np.sqrt(x),
    "rint(x)": lambda x, y, z: np.rint(x),
    "fmod(x, y)": lambda x, y, z: np.fmod(x, y),
    "copysign(fabs(x), y)": lambda x, y, z: np.copysign(x, y),
    "fmax(x, (half)2)": lambda x, y, z: np.fmax(x, 2),
    "nextafter(x, y)": lambda x, y, z: np.nextafter(X, Y),
    "ldexp(x, -7)": lambda x, y, z: x / 128,
    "fract(x, &second)": lambda x, y, z: fraction(x),
    "modf(x, &second), second": lambda x, y, z: np.trunc(x),
    "frexp(x, &number)": lambda x, y, z: np.frexp(x)[0],
    "TO_HALF(abs(isnormal(x)))": lambda x, y, z: np.isfinite(x) & (np.abs(x) >= 2.0**-14),
    "isless(x, y) ? x : y": lambda x, y, z: np.where(x < y, x, y),
    "TO_HALF(CONVERT(char, _sat_rtn)(x))": lambda x, y, z: saturated(np.floor(x), -128, 127),
    "TO_HALF(CONVERT(double, )(x) * 1.0009765625000002)": lambda x, y, z: x * 1.0009765625000002,
    "CONVERT(half, _rtp)(CONVERT(float, )(x) * 1.25f)": lambda x, y, z: directed(x * 1.25, 1),
    "CONVERT(half, _rtn)(CONVERT(long, _sat)(fmin(fabs(x), 9e3h)) * 9)": lambda x, y, z: directed(
        np.trunc(np.fmin(np.abs(x), 9e3)) * 9, -1
    ),
}
ROUNDED = {
    "exp(x)": lambda x, y, z: np.exp(x),
    "log2(x)": lambda x, y, z: np.log2(x),
    "tanh(x)": lambda x, y, z: np.tanh(x),
    "erf(x)": lambda x, y, z: np.vectorize(math.erf)(x),
    "sincos(x, &second), second": lambda x, y, z: np.cos(x),
    "hypot(x, y)": lambda x, y, z: np.hypot(x, y),
    "atan2(x, y)": lambda x, y, z: np.arctan2(x, y),
}


@pytest.mark.parametrize("size", ["", "4"])
def test_what_is_exact_for_every_half(size):
    assert_within(0, EXACT, size)


def test_functions_are_within_one_step_for_every_half():
    assert_within(1, ROUNDED)


def test_arguments_memory_and_geometry():
    source = """kernel void k(global uint *out, half scale, global half *in) {
        local half shared[4];
        event_t copied = async_work_group_copy(shared, in, 4, 0);
        wait_group_events(1, &copied);
        half own[5];
        vstore4(shuffle(vload4(0, shared), (ushort4)(3, 2, 1, 0)) * scale, 0, own + 1);
        half3 x = vload3(0, own + 1);
        out[0] = dot(x, x), out[1] = length(x.xy), out[2] = (int)cross(x, x.yzx).z;
        out[3] = isnan(nan((ushort)0)), out[4] = isinf((half2)INFINITY).y == -1;
    }"""
    halves = np.array([1, 2, 6, 8], np.float16)
    assert_right_everywhere(source, [Launch("k", [26, 5, 2**32 - 5, 1, 1], [0.5, halves])])


def test_integer_dot_products():
    source = """kernel void k(global uint *out, uint x, uint y) {
        out[0] = dot(as_uchar4(x), as_uchar4(y)), out[1] = dot(as_char4(x), as_char4(y));
        out[2] = dot_4x8packed_us_int(x, y), out[3] = dot_4x8packed_su_int(x, y);
        out[4] = dot_acc_sat_4x8packed_uu_uint(x, y, UINT_MAX - 9);
        out[5] = dot_acc_sat(as_char4(x), as_uchar4(y), INT_MIN + 9);
    }"""
    x, y = np.array([[200, 3, 128, 77], [255, 130, 100, 9]], np.uint8)
    signed_x, signed_y = x.view(np.int8), y.view(np.int8)
    pairs = [(x, y), (signed_x, signed_y), (x, signed_y), (signed_x, y)]
    expected = [int(a.astype(int) @ b) % 2**32 for a, b in pairs] + [2**32 - 1, 2**31]
    words = [int(one.view(np.uint32)[0]) for one in (x, y)]
    assert_right_everywhere(source, [Launch("k", expected, words)])
