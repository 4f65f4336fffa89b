"""The spellings of a type. The extension imports this for any but its own names."""

import importlib
import re
from typing import Any

from . import _records
from ._falx import InvalidError

SPELLINGS = {
    "bool": "? b1 bool_ bool8",
    "int8": "b i1 byte char",
    "uint8": "B u1 ubyte uchar",
    "int16": "h i2 short",
    "uint16": "H u2 ushort",
    "int32": "i i4 intc",
    "uint32": "I u4 uintc",
    "int64": "l q n p i8 int int_ intp long longlong ptrdiff_t",
    "uint64": "L Q N P u8 uint uintp ulong ulonglong size_t",
    "float16": "e f2 half",
    "float32": "f f4 single",
    "float64": "d f8 float float_ double",
    "complex64": "F c8 csingle singlecomplex",
    "complex128": "D c16 complex complex_ cdouble",
    "bfloat16": "",
}
NAMES = {word: name for name, words in SPELLINGS.items() for word in [name, *words.split()]}
NAMES |= {name + "_t": name for name in SPELLINGS if "int" in name}
OF_OPENCL = {"int": "int32", "uint": "uint32", "float": "float32"}
OF_TORCH = {"int": "int32", "float": "float32", "cfloat": "complex64"}
VECTOR = re.compile(r"(u?char|u?short|u?int|u?long|half|float|double)(2|3|4|8|16)")

Parsed = tuple[str | _records.Record, tuple[int, ...]]


def parse_name(text: str) -> Parsed | None:
    module, _, word = text.strip().rpartition(".")
    if module == "torch":
        word = OF_TORCH.get(word, word)
    if word.startswith(("<", "=", "|")) or word in (">i1", ">u1", ">b1"):
        word = word[1:]
    if word in NAMES:
        return NAMES[word], ()
    # PyTorch's float8 and uint4 are no vectors.
    if not module and (vector := VECTOR.fullmatch(word)) and word != "float8":
        count = int(vector[2])
        return OF_OPENCL.get(vector[1], NAMES[vector[1]]), (4 if count == 3 else count,)
    return None


def parse_type(dtype: Any) -> Parsed:
    if isinstance(dtype, str) and dtype.strip() in OF_OPENCL:
        raise TypeError("it has 64 bits in NumPy and 32 in OpenCL C")
    if not (isinstance(dtype, type) and issubclass(dtype, _records.CTYPES)):
        if named := parse_name(dtype.__name__ if isinstance(dtype, type) else str(dtype)):
            return named
        if dtype is None or (isinstance(dtype, str) and dtype.isalpha()):
            raise TypeError("it is not known")
        dtype = importlib.import_module("numpy").dtype(dtype)
    inner, shape = _records.split(dtype)
    kind = _records.kind_of(inner)
    if isinstance(kind, list) or kind[1] == "V":
        return _records.describe(inner), shape
    if kind[1:] not in NAMES or kind[0] == ">":
        raise TypeError(f"a kernel cannot read {'big-endian numbers' if kind[0] == '>' else kind}")
    return NAMES[kind[1:]], shape


def parse(dtype: Any) -> Parsed:
    """The elements, and the dimensions that the type adds to a shape."""
    try:
        return parse_type(dtype)
    except (TypeError, ValueError, SyntaxError, ImportError) as error:
        raise InvalidError(
            f"{dtype!r} is no dtype: {error}; use records, or one of {', '.join(SPELLINGS)}"
        ) from None
