"""Files that NumPy itself writes."""

from pathlib import Path

import numpy as np
import pytest
from conftest import KERNELS, assert_refused, falx_cc, needs_compiler, result, saved, write

TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8", "float2": "c8",
    "double2": "c16",
}  # fmt: skip
ADD_ONE = [KERNELS, "--kernel", "add", "value=1"]


@pytest.fixture(scope="module")
def untouched(tmp_path_factory):
    bundle = tmp_path_factory.mktemp("bundle") / "untouched.falx"
    source = "".join(f"kernel void of_{name}(global {name} *a) {{}}" for name in [*TYPES, "void"])
    falx_cc("-", "-o", bundle, input=source)
    return bundle


@needs_compiler
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("name", TYPES)
def test_every_type_comes_back_in_either_byte_order(untouched, name, order):
    values = np.arange(1, 7) * (1 + 2j if TYPES[name][0] == "c" else 1)
    given = values.astype(order + TYPES[name])
    back = result("a", untouched, "--kernel", f"of_{name}", f"a={saved('a.npy', given)}")
    assert back.dtype == np.dtype(TYPES[name])
    np.testing.assert_array_equal(back, values)


@needs_compiler
@pytest.mark.parametrize("dtype", [bool, np.longdouble, np.clongdouble])
def test_an_untyped_pointer_takes_any_numbers(untouched, dtype):
    given = np.array([1, 0, 3], dtype)
    back = result("a", untouched, "--kernel", "of_void", f"a={saved('a.npy', given)}")
    assert back.dtype == given.dtype
    np.testing.assert_array_equal(back, given)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (7,), (2, 3), (2, 3, 4, 5), (1,) * 30])
def test_shapes_orders_and_versions(shape, order, version):
    given = np.array(np.arange(np.prod(shape, dtype=int)).reshape(shape), ">i4", order=order)
    with Path("a.npy").open("wb") as file:
        np.lib.format.write_array(file, given, version)
    back = result("out", *ADD_ONE, "out=a.npy")
    assert back.shape == shape
    np.testing.assert_array_equal(back, given + 1)


def test_a_file_cut_anywhere_is_called_truncated():
    whole = Path(saved("a.npy", np.arange(4, dtype="i4"))).read_bytes()
    for length in [0, 3, 8, 9, 10, 60, 127, 128, len(whole) - 1]:
        write("a.npy", whole[:length])
        assert_refused(
            ["run", *ADD_ONE, "out=a.npy", "--save", "out=b.npy"], "'a.npy' is truncated"
        )


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        (b"(4,), }" + b" " * 12, b"(4000000000000,), }", "truncated"),
        (b"(4,), }" + b" " * 22, b"(99999999999,99999999999,), }", "damaged"),
        (b"(4,)", b"(-4)", "damaged"),
        (b"'shape'", b"'shope'", "damaged"),
        (b"<i4", b"<i3", "'<i3'"),
        (b"NUMPY\x01", b"NUMPY\x04", "version 4"),
        (b"NUMPY", b"LUMPY", "not a .npy file"),
    ],
)
def test_a_damaged_header_is_refused(old, new, text):
    whole = Path(saved("a.npy", np.arange(4, dtype="i4"))).read_bytes()
    write("a.npy", whole.replace(old, new))
    assert_refused(["run", *ADD_ONE, "out=a.npy"], "a.npy", text)


@pytest.mark.parametrize(
    ("array", "texts"),
    [
        (np.arange(3), ["holds int64", "global int*", "needs int32"]),
        (np.zeros(3, "u4"), ["uint32", "int32"]),
        (np.zeros(3, "f4"), ["float32", "int32"]),
        (np.zeros(3, bool), ["bool", "int32"]),
        (np.zeros(3, "i4,f4"), ["records"]),
        (np.array(["a"]), ["<U1"]),
        (np.array([None]), ["|O"]),
    ],
)
def test_nothing_is_reinterpreted(array, texts):
    assert_refused(["run", *ADD_ONE, f"out={saved('a.npy', array)}"], *texts)


def test_an_archive_is_told_apart():
    np.savez("a.npz", np.zeros(3, "i4"))
    assert_refused(["run", *ADD_ONE, "out=a.npz"], ".npz archive")
