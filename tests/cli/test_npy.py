"""Files that NumPy itself writes."""

from pathlib import Path

import numpy as np
import pytest
from conftest import KERNELS, assert_refused, falx, falx_cc, needs_compiler, result, saved, write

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
    source += "typedef struct { char tag; double weight; int values[5]; } mixed;"
    source += "kernel void weigh(global mixed *a) { a[get_global_id(0)].weight += 2; }"
    source += "kernel void shift(global float2 *a, float2 by) { a[get_global_id(0)] += by; }"
    source += "kernel void flip(global uchar *a) { a[get_global_id(0)] ^= 1; }"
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


FIELDS = [("tag", "i1"), ("weight", "f8"), ("values", "i4", 5)]
MIXED = np.dtype(FIELDS, align=True)
LAYOUTS = {
    "packed": FIELDS,
    "aligned": MIXED,
    "nested": np.dtype([("id", "u2"), ("m", MIXED, (2, 2)), ("z", "c8"), ("on", "?")], align=True),
    "gaps": {"names": ["a"], "formats": ["i2"], "offsets": [6], "itemsize": 21},
    "names": [('it\'s "a" \\ >i4', "i2"), (("title", "é"), "f2"), ("none", "f4", 0)],
    "unicode": [("質量", "f4")],
    "other": [("s", "S3"), ("u", "U2"), ("t", "M8[ms]"), ("rows", ("f4", 2), 3)],
    "long": [(f"field_{i:0100}", "i2") for i in range(700)],
}


def numbered(dtype, shape=(2, 3)):
    return np.arange(1, 1 + np.prod(shape)).reshape(shape).astype(dtype)


@needs_compiler
@pytest.mark.filterwarnings("ignore:Stored array in format")
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("name", LAYOUTS)
def test_records_come_back_with_their_fields(untouched, name, order):
    right = numbered(np.dtype(LAYOUTS[name]))
    saved("a.npy", np.asfortranarray(right.astype(right.dtype.newbyteorder(order))))
    words = ["a=a.npy", "--save", "a=b.npy", "--expect", f"a={saved('right.npy', right)}"]
    falx("run", untouched, "--kernel", "of_void", *words)
    back = np.load("b.npy", max_header_size=10**6)
    assert back.dtype == right.dtype
    np.testing.assert_array_equal(back, right)


@needs_compiler
def test_records_are_compared_by_field_and_not_by_padding(untouched):
    given = np.frombuffer(bytearray(b"\xaa" * 120), MIXED)
    given[:] = numbered(MIXED, 3)
    right = numbered(FIELDS, 3)
    right["weight"] += 2.000001
    words = ["run", untouched, "--kernel", "weigh", f"a={saved('a.npy', given)}", "--expect"]
    falx(*words, f"a={saved('right.npy', right)}")
    right["values"][2, 4], right["weight"][1] = 4, 0.5
    message = falx(*words, f"a={saved('wrong.npy', right)}", status=1).stderr
    assert "a[1].weight is 4, expected 0.5\na[2].values[4] is 3, expected 4\n" in message
    assert "2 of 21 numbers" in message
    assert_refused([*words, f"a={saved('other.npy', np.zeros(3, 'i1,f8'))}"], "other fields")
    words[4] = "a=zeros:u8:120"
    right = np.array([(0, 2, 0)] * 3, MIXED)
    falx(*words, f"a={saved('right.npy', right)}", "--global", 3)


@needs_compiler
def test_bool_fits_bytes(untouched):
    mask = np.array([True, False, True])
    words = [untouched, "--kernel", "flip", "--expect", f"a={saved('right.npy', ~mask)}"]
    back = result("a", *words, f"a={saved('a.npy', mask)}")
    assert (back.dtype, back.tolist()) == (bool, [False, True, False])
    assert "a[0] is 1, expected 0" in falx("run", *words, "a=zeros:3", status=1).stderr


@needs_compiler
@pytest.mark.parametrize("by", ["1-2j", "(1 - 2j)", "1e0-0.2e+1i", "1,-2", "[1, -2]", "by.npy"])
def test_complex_numbers_are_pairs(untouched, by):
    saved("by.npy", np.complex64(1 - 2j))
    saved("right.npy", np.full((2, 3), 1 - 2j, "c8"))
    words = ["run", untouched, "--kernel", "shift", f"by={by}", "--expect", "a=right.npy"]
    for given in "zeros:2x3x2", "zeros:12", "zeros:c8:2x3":
        falx(*words, f"a={given}")
    pairs = saved("a.npy", np.zeros(6, "f4,f4"))
    assert result("a", *words[1:5], f"a={pairs}").tolist() == [(1, -2)] * 6
    assert_refused([*words, "a=zeros:3x2x2"], "shape 2x3")


@pytest.mark.parametrize(
    ("description", "text"),
    [
        ("[('a', '<i4'), ('b', '|O')]", "'|O'"),
        ("[('a', '<i4'", "damaged"),
        ("[]", "damaged"),
        ("[('a', '<i4', (9999999999,))]", "damaged"),
        ("[('a', [('b', '|u1')], (70000,))]", "over 65536 fields"),
        ("[('a', " * 99, "damaged"),
    ],
)
def test_bad_records_are_refused(description, text):
    header = f"{{'descr': {description}, 'fortran_order': False, 'shape': (0,)}}".encode()
    write("a.npy", b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header)
    assert_refused(["run", *ADD_ONE, "out=a.npy"], "a.npy", text)


@needs_compiler
def test_records_of_another_size_than_the_struct_are_refused():
    source = "typedef struct { char a; double b; } s; kernel void k(global s *p) { p->b = 2; }"
    write("k.cl", source)
    words = ["k.cl", "--device", "native_cpu", "p=p.npy"]
    np.save("p.npy", np.zeros(1, np.dtype("i1,f8", align=True)))
    assert result("p", *words).tolist() == [(0, 2)]
    np.save("p.npy", np.zeros(16, "i1,f8"))
    assert_refused(["run", *words], "records of 9 bytes", "have 16", "align=True")
