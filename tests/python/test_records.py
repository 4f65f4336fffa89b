import ctypes

import falx
import numpy as np
import pytest
from conftest import kernel, needs_compiler, python, run
from producers import ByInterface

FIELDS = [("tag", "i1"), ("weight", "f8"), ("values", "i4", 5)]
MIXED = np.dtype(FIELDS, align=True)
POINT = np.dtype([("x", "f4"), ("y", "f4"), ("z", "f4")])
LAYOUTS = {
    "packed": np.dtype(FIELDS),
    "aligned": MIXED,
    "nested": np.dtype([("id", "u2"), ("at", POINT, 2), ("m", MIXED), ("O>", "?")], align=True),
    "matrix": np.dtype([("m", "f2", (2, 3)), ("z", "c8")]),
    "gaps": np.dtype({"names": ["a"], "formats": ["i2"], "offsets": [6], "itemsize": 21}),
}
SOURCE = """
typedef struct { char tag; double weight; int values[5]; } mixed;
kernel void weigh(global mixed *m) { m[get_global_id(0)].weight *= m[get_global_id(0)].values[4]; }
kernel void lift(global float3 *p, float3 by) { p[get_global_id(0)] += by; }
"""


class Point(ctypes.Structure):
    _fields_ = [(name, ctypes.c_float) for name in "xyzw"]


class Tagged(ctypes.Structure):
    _fields_ = [("tag", ctypes.c_int8)]


class Mixed(Tagged):
    _fields_ = [("weight", ctypes.c_double), ("values", ctypes.c_int * 5)]


class Packed(ctypes.Structure):
    _pack_ = 1
    _fields_ = [("a", ctypes.c_int8), ("b", ctypes.c_int16), ("c", ctypes.c_uint8)]


def numbered(dtype, shape=(2, 3)):
    return np.arange(1, 1 + np.prod(shape)).reshape(shape).astype(dtype)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", LAYOUTS.values(), ids=LAYOUTS)
def test_records_go_there_and_back(queue, dtype, order):
    there = queue.array(numbered(dtype.newbyteorder(order)))
    assert (there.shape, there.dtype, there.nbytes) == ((2, 3), dtype, 6 * dtype.itemsize)
    for back in there.numpy(), queue.array(there).numpy():
        assert back.dtype == dtype
        assert np.array_equal(back, numbered(dtype))
    assert queue.zeros(5, there.dtype).numpy().tobytes() == bytes(5 * dtype.itemsize)


@pytest.mark.parametrize("dtype", [*LAYOUTS.values(), np.dtype("S3,U2")], ids=[*LAYOUTS, "text"])
def test_a_buffer_carries_the_fields_and_dlpack_refuses(cpu, dtype):
    own = cpu.array(memoryview(numbered(dtype)))
    view = np.asarray(own)
    assert (view.dtype, view.ctypes.data) == (dtype, own.address)
    assert np.array_equal(view, numbered(dtype))
    with pytest.raises(BufferError, match=r"records.*numpy\(\)"):
        own.__dlpack__()


def test_the_cuda_interface_carries_the_fields(cuda):
    own = cuda.array(numbered(LAYOUTS["nested"]))
    interface = own.__cuda_array_interface__
    assert np.lib.format.descr_to_dtype(interface["descr"]) == own.dtype
    assert np.array_equal(cuda.array(ByInterface(0, **interface)).numpy(), own.numpy())


@pytest.mark.parametrize("spelling", [FIELDS, "i1,f8", {"names": ["a"], "formats": ["f4"]}, "V7"])
def test_records_are_spelled_as_for_numpy(cpu, spelling):
    assert cpu.zeros(2, spelling).numpy().dtype == np.dtype(spelling)


def test_arrays_of_ctypes_structures_keep_their_fields(queue):
    there = queue.array((Mixed * 2)(Mixed(1, 0.5), Mixed(2, 1.5, (3, 4, 5, 6, 7))))
    assert (there.dtype, there.numpy().dtype) == (Mixed, MIXED)
    assert there.numpy()["values"][1].tolist() == [3, 4, 5, 6, 7]
    assert queue.array((Packed * 1)(Packed(1, -2, 3))).numpy().tolist() == [(1, -2, 3)]
    assert queue.empty(3, Mixed * 2).shape == (3, 2)


def test_records_need_no_numpy():
    code = """
        import ctypes
        sys.modules["numpy"] = None
        class Pair(ctypes.Structure):
            _fields_ = [("a", ctypes.c_int8), ("b", ctypes.c_int32 * 2)]
        queue, back = falx.Queue("native_cpu"), (Pair * 2)()
        own = queue.zeros(2, Pair)
        queue.fill(own, (1, (2, 3)))
        queue.copy(back, own)
        queue.wait()
        print(back[1].a, *back[1].b, memoryview(own).format, queue.empty(1, "<f4").dtype)
    """
    assert run(python(code)).stdout == "1 2 3 T{=b:a:=3x(2)=i:b:} float32\n"


@needs_compiler
def test_a_kernel_works_on_records(cpu):
    there = cpu.array(numbered(MIXED, 3))
    cpu.launch(cpu.program(source=SOURCE)["weigh"], there, global_size=3)
    assert there.numpy()["weight"].tolist() == [1, 4, 9]


@needs_compiler
def test_records_must_have_the_size_of_the_struct(cpu):
    source = """
    typedef struct { char a; double b; } padded;
    struct __attribute__((packed)) tight { char a; double b; };
    typedef struct wide { float a; } __attribute__((aligned(32))) alias;
    typedef union { float3 a; int b[5]; } either;
    kernel void k(global padded *p0, constant struct tight *p1, global alias *p2,
                  global const volatile either *p3) { p0[1].b = p1->b + p2[1].a + p3[1].b[0]; }
    kernel void move(global padded *to, global const padded *from) { to[1] = from[1]; }
    """
    program, sizes = cpu.program(source=source), [16, 9, 32, 32]
    right = [cpu.zeros(2, [("a", "u1", size)]) for size in sizes]
    cpu.launch(program["k"], *right, global_size=1)
    for at, size in enumerate(sizes):
        for wrong in size - 1, size // 2, 2 * size:
            given = [*right[:at], np.zeros(64, [("a", "u1", wrong)]), *right[at + 1 :]]
            with pytest.raises(falx.ArgumentError, match=f"'p{at}'.* {wrong} bytes.* {size};"):
                cpu.launch(program["k"], *given, global_size=1)
    halves, raw = np.ones((2, 2), [("a", "f8")]), np.zeros(32, "u1")
    cpu.launch(program["move"], raw, halves, global_size=1)
    cpu.wait()
    assert raw.view("f8").tolist() == [0, 0, 1, 1]


@needs_compiler
def test_records_of_one_type_are_vectors(cpu):
    lift = cpu.program(source=SOURCE)["lift"]
    points = np.ones(2, {"names": POINT.names, "formats": ["f4"] * 3, "itemsize": 16})
    cpu.launch(lift, points, Point(1, 2, 3), global_size=2)
    cpu.launch(lift, points, np.array((0, 0, 4), POINT)[()], global_size=2)
    cpu.wait()
    assert points.tolist() == [(2, 3, 8)] * 2
    for wrong in np.zeros(4, POINT), np.zeros(4, "f4,f4,i4,f4"):
        with pytest.raises(falx.ArgumentError, match="'p'.*float32"):
            cpu.launch(lift, wrong, (0, 0, 0), global_size=1)
    with pytest.raises(falx.ArgumentError, match="'by'.*3 numbers"):
        cpu.launch(lift, points, Mixed(), global_size=1)


@needs_compiler
@pytest.mark.parametrize(
    ("field", "message"),
    [(("values", ">i4", 5), "'values' is big-endian"), (("o", "O"), "objects")],
)
def test_fields_that_a_kernel_would_misread_are_refused(cpu, field, message):
    dtype, weigh = np.dtype([*FIELDS[:2], field], align=True), cpu.program(source=SOURCE)["weigh"]
    with pytest.raises(falx.ArgumentError, match=f"'m'.*{message}"):
        cpu.launch(weigh, np.zeros(1, dtype), global_size=1)
    with pytest.raises(falx.InvalidError, match=message):
        cpu.empty(1, dtype)


def test_objects_are_not_uploaded(cpu):
    for dtype in object, [("a", "i4"), ("b", [("c", "O")], 2)]:
        with pytest.raises(falx.ArgumentError, match="source.*objects"):
            cpu.array(np.zeros(1, dtype))


def sum_of(queue, record):
    out, rest = np.zeros(1, "f"), [(0, 0, 0), (0, 0), np.zeros(16), np.array([4], "i")]
    queue.launch(kernel(queue, "aggregates"), out, 0, record, *rest, global_size=1)
    queue.wait()
    return out[0]


@pytest.mark.parametrize("order", "<>")
def test_a_record_goes_by_value_in_either_byte_order(cpu, order):
    records = np.array([(2, 0.5, [0, 0, 0, 0, 30])], MIXED.newbyteorder(order))
    for value in records[0], records, records.view(np.recarray)[0]:
        assert sum_of(cpu, value) == 32.5


class BigEndian(ctypes.BigEndianStructure):
    _fields_ = Tagged._fields_ + Mixed._fields_


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (np.zeros(1, FIELDS)[0], "29 bytes.*40"),
        (np.zeros(1, [("o", "O", 5)])[0], "objects"),
        (BigEndian(), "big-endian"),
        (1j, "numpy.complex64"),
    ],
)
def test_another_value_for_a_struct_is_refused(cpu, value, message):
    with pytest.raises(falx.ArgumentError, match=f"'r'.*{message}"):
        sum_of(cpu, value)


def test_a_fill_takes_a_record_a_tuple_or_a_number(queue):
    own, fields = queue.empty((2, 2), MIXED), (2, 0.5, (1, 2, 3, 4, 5))
    record = np.array(fields, MIXED)
    packed = np.array(fields, np.dtype(FIELDS).newbyteorder(">"))[()]
    for value in fields, record[()], packed, Mixed(*fields), record.tobytes():
        queue.fill(own, 7)
        assert np.array_equal(own.numpy(), np.full((2, 2), 7).astype(MIXED))
        queue.fill(own, value)
        assert np.array_equal(own.numpy(), np.full((2, 2), record))
    for value in (1, 2), (0.5, 0, 0), (300, 0, 0), (0, np.complex64(1j), 0), Point(), b"short":
        with pytest.raises(falx.ArgumentError, match="fill's value"):
            queue.fill(own, value)


def test_a_copy_needs_the_same_fields_under_any_names(queue):
    own = queue.empty(2, "f4,i4")
    queue.copy(own, np.array([(0.5, 1)] * 2, [("price", "f4"), ("count", "i4")]))
    assert own.numpy().tolist() == [(0.5, 1)] * 2
    for dtype, message in ("i4,f4", "other fields"), (">f4,>i4", "big-endian"), ("f8", "float64"):
        with pytest.raises(falx.ArgumentError, match=message):
            queue.copy(own, np.zeros(2, dtype))


@needs_compiler
def test_a_pointer_of_ctypes_is_not_taken_for_what_it_points_at(cpu):
    source = "typedef struct { int a, b; } pair; kernel void k(global pair *p, pair v) {}"
    takes, pair = cpu.program(source=source)["k"], (ctypes.c_int * 2)()
    for pointer in ctypes.pointer(pair), ctypes.cast(pair, ctypes.c_void_p):
        with pytest.raises(falx.ArgumentError, match="'p'.*pointer of ctypes"):
            cpu.launch(takes, pointer, pair, global_size=1)
    with pytest.raises(falx.ArgumentError, match="'v'.*pointer of ctypes"):
        cpu.launch(takes, pair, ctypes.pointer(pair), global_size=1)


def test_fields_that_no_buffer_can_carry_are_named(cpu):
    with pytest.raises(falx.ArgumentError, match="out-of-order fields"):
        cpu.array(np.zeros(1, POINT)[["y", "x"]])
    with pytest.raises(falx.InvalidError, match="'a:b'"):
        cpu.empty(1, [("a:b", "f4")])
