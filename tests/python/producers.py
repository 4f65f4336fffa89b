"""Arrays and streams that each speak one protocol, as other libraries' do. They show that falx
follows the protocols; test_libraries.py shows that PyTorch and CuPy do."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, c_int, c_int32, c_int64, c_uint32, c_uint64, c_void_p

CPU, CUDA, METAL = 1, 2, 8
READ_ONLY, IS_COPIED = 1, 2

Release = CFUNCTYPE(None, c_void_p)
Export = CFUNCTYPE(c_int, ctypes.py_object, POINTER(c_void_p))
CurrentStream = CFUNCTYPE(c_int, c_int32, c_int32, POINTER(c_void_p))
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("type", ctypes.c_uint8 * 4),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    ]


class Managed(ctypes.Structure):
    _fields_ = [
        ("version", c_uint32 * 2),
        ("owner", c_void_p),
        ("release", Release),
        ("flags", c_uint64),
        ("tensor", Tensor),
    ]


def managed_in(capsule):
    get = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)
    return Managed.from_address(
        get(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    )


class Legacy(ctypes.Structure):
    _fields_ = [("tensor", Tensor), ("owner", c_void_p), ("release", Release)]


class Table(ctypes.Structure):
    _fields_ = [
        ("version", c_uint32 * 2),
        ("before", c_void_p * 2),
        ("export", Export),
        ("between", c_void_p * 2),
        ("current_stream", CurrentStream),
    ]


class Ints:
    """`count` int32 at an address. `lent` counts the exports that were not released."""

    def __init__(self, address, count=1, device=(CPU, 0), *, stride=1, offset=0, flags=0, major=1):
        self.lent = 0
        self.device = device
        shape, strides = (c_int64 * 1)(count), (c_int64 * 1)(stride)
        tensor = Tensor(address, device, 1, (0, 32, 1, 0), shape, strides, offset)
        release = Release(self.take_back)
        self.managed = Managed((major, 0), None, release, flags, tensor)
        self.legacy = Legacy(tensor, None, release)

    def lend(self, structure):
        self.lent += 1
        return ctypes.addressof(structure)

    def take_back(self, _):
        self.lent -= 1


class ByLegacyCapsule(Ints):
    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, stream=None):
        return new_capsule(self.lend(self.legacy), b"dltensor", None)


class ByCapsule(ByLegacyCapsule):
    def __dlpack__(self, *, stream=None, max_version=None):
        self.stream_asked_for = stream
        return new_capsule(self.lend(self.managed), b"dltensor_versioned", None)


@Export
def export(array, out):
    out[0] = array.lend(array.managed)
    return 0


@CurrentStream
def current_stream(_type, _ordinal, out):
    out[0] = ByExchange.stream
    return 0


class ByExchange(Ints):
    stream = None
    table = Table(version=(1, 0), export=export, current_stream=current_stream)
    name = b"dlpack_exchange_api"  # A capsule does not copy it.
    __dlpack_c_exchange_api__ = new_capsule(ctypes.addressof(table), name, None)


class ByInterface:
    def __init__(self, address, **changes):
        plain = {"version": 3, "data": (address, False), "shape": (1,), "typestr": "<i4"}
        self.__cuda_array_interface__ = plain | changes


class Holder:
    def __init__(self, **attributes):
        vars(self).update(attributes)
