"""Records of NumPy and ctypes, in one form. The extension imports this when it first meets some.

What cannot go to a kernel is a TypeError, to which the extension adds the argument's name.
"""

import ctypes
import functools
import importlib
import math
import struct
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias, cast

# The array interface's list of (name, type, shape), in which padding has no name. A type is such a
# list, or a text like "<f4".
Descr: TypeAlias = list[tuple[str, Any, tuple[int, ...]]]
# Neighbouring numbers of one type: their offset, that type as "f4", and their count.
Run: TypeAlias = tuple[int, str, int]

# The letters of the buffer protocol, and but for "Z" those of the module struct.
LETTERS = {
    "b1": "?", "i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I", "i8": "q",
    "u8": "Q", "f2": "e", "f4": "f", "f8": "d", "c8": "Zf", "c16": "Zd",
}  # fmt: skip
TEXT_LETTERS = {"S": "s", "U": "w", "V": "x"}
CTYPES_KINDS = {"bhilq": "i", "fdg": "f", "?": "b", "c": "S", "O": "O"}
CTYPES = (ctypes.Structure, ctypes.Union, ctypes.Array, ctypes._SimpleCData)


class Record(NamedTuple):
    """The extension reads the first four by position."""

    dtype: Any  # NumPy's, or a type of ctypes
    itemsize: int
    format: bytes
    descr: Descr
    runs: list[Run]


def size_of(kind: Descr | str) -> int:
    if isinstance(kind, str):
        return int(kind[2:]) * (4 if kind[1] == "U" else 1)
    return sum(size_of(inner) * math.prod(shape) for _, inner, shape in kind)


def check(name: str, kind: str) -> None:
    if kind[1] == "O":
        raise TypeError(f"the field '{name}' holds Python objects, which no kernel can read")
    if kind[1:] not in LETTERS and kind[1] not in TEXT_LETTERS:
        raise TypeError(f"a kernel cannot read the field '{name}', of type {kind}; use astype")
    if kind[0] == ">":
        raise TypeError(
            f"the field '{name}' is big-endian; use astype(dtype.newbyteorder('=')), or view the "
            "array as uint8"
        )


def lay_out(fields: Iterable[tuple[str, int, Any]], itemsize: int) -> Descr:
    descr: Descr = []
    end = 0
    for name, offset, dtype in fields:
        inner, shape = split(dtype)
        kind = kind_of(inner)
        if isinstance(kind, str):
            check(name, kind)
        if ":" in name:
            raise TypeError(f"no buffer can carry the field '{name}'; name it without a colon")
        if offset < end:
            raise TypeError(
                f"the field '{name}' lies before the end of the last; list them in order"
            )
        if offset > end:
            descr.append(("", f"|V{offset - end}", ()))
        descr.append((name, kind, shape))
        end = offset + size_of(kind) * math.prod(shape)
    return descr + [("", f"|V{itemsize - end}", ())] * (itemsize > end)


def split(dtype: Any) -> tuple[Any, tuple[int, ...]]:
    """The elements and the shape of a type that may be an array's."""
    outer: Any
    if isinstance(dtype, type) and issubclass(dtype, ctypes.Array):
        outer = dtype._type_, (dtype._length_,)
    elif not (outer := getattr(dtype, "subdtype", None)):
        return dtype, ()
    inner, shape = split(outer[0])
    return inner, (*outer[1], *shape)


def kind_of(dtype: Any) -> Descr | str:
    if not isinstance(dtype, type):
        if dtype.names is None:
            return str(dtype.str)
        fields = [(name, dtype.fields[name][1], dtype[name]) for name in dtype.names]
        return lay_out(fields, dtype.itemsize)
    size = ctypes.sizeof(dtype)
    if not issubclass(dtype, ctypes.Structure | ctypes.Union):
        # The rest are unsigned, or addresses.
        code = memoryview(cast(Any, dtype)()).format
        kind = next((kind for letters, kind in CTYPES_KINDS.items() if code[1] in letters), "u")
        return f"{'>' if code[0] == '>' and size > 1 else '<'}{kind}{size}"
    members = [one for base in reversed(dtype.__mro__) for one in vars(base).get("_fields_", ())]
    # No protocol describes members that share their bytes.
    if issubclass(dtype, ctypes.Union) or any(len(one) > 2 for one in members):
        return f"|V{size}"
    return lay_out([(name, getattr(dtype, name).offset, inner) for name, inner in members], size)


def format_of(kind: Descr | str) -> str:
    if isinstance(kind, str):
        return "=" + (LETTERS.get(kind[1:]) or kind[2:] + TEXT_LETTERS[kind[1]])
    parts = (
        (f"({','.join(map(str, shape))})" if shape else "")
        + format_of(inner)
        + (f":{name}:" if name else "")
        for name, inner, shape in kind
    )
    return "T{" + "".join(parts) + "}"


def runs_in(descr: Descr, offset: int) -> Iterator[Run]:
    for name, kind, shape in descr:
        count, size = math.prod(shape), size_of(kind)
        if isinstance(kind, list):
            for index in range(count):
                yield from runs_in(kind, offset + index * size)
        elif name:
            yield offset, kind[1:], count
        offset += count * size


def describe_layout(dtype: Any) -> Record:
    kind = kind_of(dtype)
    descr: Descr = [("", kind, ())] if isinstance(kind, str) else kind
    if size_of(kind) == 0:
        raise TypeError("the records have no bytes; give them a field")
    runs: list[Run] = []
    for offset, own, count in runs_in(descr, 0):
        if runs and runs[-1][1] == own and runs[-1][0] + runs[-1][2] * size_of("<" + own) == offset:
            runs[-1] = runs[-1][0], own, runs[-1][2] + count
        else:
            runs.append((offset, own, count))
    return Record(dtype, size_of(kind), format_of(kind).encode(), descr, runs)


known_layout: Callable[[Any], Record] = functools.lru_cache(typed=True)(describe_layout)


def describe(dtype: Any) -> Record:
    # Types that are equal may still differ, as in `isalignedstruct`.
    return known_layout(dtype)._replace(dtype=dtype)


def from_descr(descr: Descr) -> Any:
    return importlib.import_module("numpy.lib.format").descr_to_dtype(descr)


def records_of(value: Any) -> Record:
    """Of an array of records, or of a single one."""
    if isinstance(value, memoryview):
        value = value.obj
    if isinstance(value, CTYPES):
        return describe(split(type(value))[0])
    if hasattr(value, "dtype"):
        return describe(value.dtype)
    if interface := getattr(value, "__cuda_array_interface__", None):
        return describe(from_descr(interface.get("descr") or interface["typestr"]))
    return describe(importlib.import_module("numpy").asarray(value).dtype)


def for_numpy(record: Record) -> Any:
    if not isinstance(record.dtype, type):
        return record.dtype
    return from_descr(record.descr if record.runs else record.descr[0][1])


def in_host_order(value: Any) -> Any:
    """A copy of NumPy's array or record if it has big-endian numbers, and otherwise the value."""
    dtype: Any = getattr(value, "dtype", None)
    if not hasattr(dtype, "newbyteorder") or not hasattr(value, "astype"):
        return value
    return value if dtype == dtype.newbyteorder("=") else value.astype(dtype.newbyteorder("="))


def are_alike(first: Any, second: Any) -> bool:
    """Names do not count, and records with no fields are like any."""
    one, other = records_of(first), records_of(second)
    return not (one.runs and other.runs) or (one.itemsize, one.runs) == (other.itemsize, other.runs)


def is_one_run(value: Any, choices: list[Run]) -> bool:
    runs = records_of(value).runs
    return len(runs) == 1 and runs[0] in choices


def spread(value: Any, count: int) -> list[Any]:
    if isinstance(value, str | bytes) or not hasattr(value, "__len__"):
        return [value] * count
    if len(value) != count:
        raise TypeError(f"{value!r} has {len(value)} values, where the record has {count}")
    return list(value)


def pack_field(kind: Descr | str, shape: tuple[int, ...], value: Any) -> bytes:
    if shape:
        return b"".join(pack_field(kind, shape[1:], one) for one in spread(value, shape[0]))
    if isinstance(kind, list):
        values = iter(spread(value, sum(bool(name) for name, _, _ in kind)))
        return b"".join(
            pack_field(inner, own, next(values)) if name else bytes(size_of(inner))
            for name, inner, own in kind
        )
    if kind[1] in TEXT_LETTERS:
        text = (
            value.encode("utf-32-le" if kind[1] == "U" else "utf-8")
            if isinstance(value, str)
            else value
        )
        if not isinstance(text, bytes) or len(text) > size_of(kind):
            raise TypeError(f"{value!r} does not fit a field of type {kind}")
        return text.ljust(size_of(kind), b"\0")
    letter = LETTERS[kind[1:]]
    if letter[0] == "Z":
        return struct.pack("=2" + letter[1], value.real, value.imag)
    if getattr(value, "imag", 0):
        raise TypeError(f"{value!r} is complex, but its field is real")
    return struct.pack("=" + letter, getattr(value, "real", value))


def pack(target: Any, value: Any) -> bytes:
    """The bytes of one of the target's records, from a record, a tuple, or a number for all."""
    record = records_of(target)
    is_record = getattr(getattr(value, "dtype", None), "kind", "") == "V"
    if is_record or isinstance(value, ctypes.Structure | ctypes.Union):
        value = in_host_order(value)
        if are_alike(target, value) and memoryview(value).nbytes == record.itemsize:
            return memoryview(value).tobytes()
        if not is_record:
            raise TypeError("the structure has other fields than the records; give a tuple")
    if not record.runs:
        raise TypeError(f"give the {record.itemsize} bytes of one element")
    return pack_field(record.descr, (), value)
