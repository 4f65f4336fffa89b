"""Seeded random structs and initialisers, in kernels whose results follow from C's layout rules."""

import random
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

SCALARS = {"char": "i1", "uchar": "u1", "short": "i2", "int": "i4", "long": "i8"}
SCALARS |= {"float": "f4", "double": "f8"}
ITEMS, GROUP, ROWS, POOL = 32, 16, 3, 24
TEXT = "abcdefghijklmnopqrstuvwxyz"
PREAMBLE = f"constant int pool[] = {{{', '.join(str(100 + i) for i in range(POOL))}}};\n"
# What a kernel's structs may point to. Only those without pointers come from the host too.
KINDS = ["plain", "constant", "plain", "local"]


@dataclass
class Launch:
    """A kernel's arguments after its first, `global uint *out`, and what it leaves there.

    An array is an input, `bytes` a struct, and a string such as "local:64" as for `falx run`."""

    kernel: str
    expected: list
    arguments: list = field(default_factory=list)
    items: int = 1
    group: int = 1


class Leaf(NamedTuple):
    reading: str  # an expression, with @ for the whole value
    offset: int
    dtype: str  # None for a pointer


class Type(NamedTuple):
    declaration: str  # with @ for the name
    size: int
    alignment: int
    leaves: list
    initialiser: object  # gives the text, and a number for each leaf


def round_up(size, alignment):
    return -(-size // alignment) * alignment


def within(leaves, step, offset):
    return [Leaf(a.reading.replace("@", "@" + step), a.offset + offset, a.dtype) for a in leaves]


def digest(numbers):
    result = 0
    for number in numbers:
        result = (result * 31 + number) % 2**32
    return result


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0

    def number(self):
        name = self.random.choice(list(SCALARS))
        dtype, count = SCALARS[name], self.random.choice([1, 1, 1, 2, 3, 3, 3, 3, 4, 8, 16])
        step = np.dtype(dtype).itemsize
        size = step * (4 if count == 3 else count)
        name += str(count) * (count > 1)
        leaves = [Leaf("@" + f".s{i:x}" * (count > 1), i * step, dtype) for i in range(count)]

        def initialiser():
            numbers = [self.random.randrange(1, 128) for _ in leaves]
            return f"({name})({', '.join(map(str, numbers))})", numbers

        return Type(f"{name} @", size, size, leaves, initialiser)

    def truth(self):
        choices = [("true", [1]), ("false", [0])]
        return Type("bool @", 1, 1, [Leaf("@", 0, "u1")], lambda: self.random.choice(choices))

    def pointer(self):
        is_text = self.kind == "constant" and self.random.random() < 0.4

        def initialiser():
            at = self.random.choice([None, 0, *self.random.sample(range(POOL), 3)])
            if at is None:
                return "0", [0]
            if is_text:
                return f'&"{TEXT[at // 2 :]}"[{at % 2}]', [ord(TEXT[at // 2 + at % 2])]
            return f"{'pool' if self.kind == 'constant' else 'near'} + {at}", [100 + at]

        declaration = f"{self.kind} {'char' if is_text else 'int'} *@"
        return Type(declaration, 8, 8, [Leaf("(@ ? *@ : 0)", 0, None)], initialiser)

    def array(self, depth):
        element, count = self.member(depth - 1), self.random.randrange(1, 4)
        leaves = [
            a for i in range(count) for a in within(element.leaves, f"[{i}]", i * element.size)
        ]

        def initialiser():
            given = [element.initialiser() for _ in range(self.random.choice([1, count, count]))]
            numbers = [number for _, some in given for number in some]
            text = "{" + ", ".join(text for text, _ in given) + "}"
            return text, numbers + [0] * (len(leaves) - len(numbers))

        declaration = element.declaration.replace("@", f"@[{count}]")
        return Type(declaration, element.size * count, element.alignment, leaves, initialiser)

    def record(self, depth):
        """A struct, or a union of which one member is used."""
        is_union, is_packed = self.random.random() < 0.25, self.random.random() < 0.25
        members = [self.member(depth - 1) for _ in range(self.random.randrange(2, 5))]
        used = range(len(members))
        if is_union:
            # What an initialiser leaves out is zero only in a union's first member.
            used = [0]
        text, size, alignment, leaves = "", 0, self.random.choice([1] * 9 + [32, 64, 256]), []
        attributes = ["packed"] * is_packed + [f"aligned({alignment})"] * (alignment > 1)
        for i, member in enumerate(members):
            asked = self.random.choice([1] * 12 + [2, 16, 32])
            own = asked if is_packed else max(asked, member.alignment)
            offset = 0 if is_union else round_up(size, own)
            size, alignment = max(size, offset + member.size), max(alignment, own)
            text += member.declaration.replace("@", f"m{i}")
            text += f" __attribute__((aligned({asked})))" * (asked > 1) + "; "
            leaves += within(member.leaves, f".m{i}", offset) * (i in used)

        def initialiser():
            given = [members[i].initialiser() for i in used]
            numbers = [number for _, some in given for number in some]
            return "{" + ", ".join(text for text, _ in given) + "}", numbers

        self.names += 1
        self.definitions += (
            f"typedef {'union' if is_union else 'struct'} __attribute__(({', '.join(attributes)}))"
            f" {{ {text}}} t{self.names};\n"
        )
        return Type(f"t{self.names} @", round_up(size, alignment), alignment, leaves, initialiser)

    def member(self, depth):
        makers = [self.number] * 4 + [self.pointer] * 3 * (self.kind != "plain")
        makers += [self.truth] * (self.kind != "plain")
        makers += [lambda: self.array(depth), lambda: self.record(depth)] * 2 * (depth > 0)
        return self.random.choice(makers)()

    def small_record(self):
        while True:
            self.definitions = ""
            row = self.record(3)
            if row.size <= 512 and len(row.leaves) <= 24:
                return row

    def host_bytes(self, row, numbers):
        data = bytearray(self.random.randbytes(row.size))
        for leaf, number in zip(row.leaves, numbers, strict=True):
            value = np.array(number, leaf.dtype).tobytes()
            data[leaf.offset : leaf.offset + len(value)] = value
        return bytes(data)

    def kernel(self, name, kind):
        self.kind = kind
        row = self.small_record()
        whole = row.declaration.removesuffix(" @")
        table, own = ([row.initialiser() for _ in range(ROWS)] for _ in range(2))
        rows = "{" + ",\n".join(text for text, _ in table) + "}"
        steps = "".join(f" h = h * 31 + (uint){a.reading.replace('@', '(x)')};" for a in row.leaves)
        is_plain, is_local = kind == "plain", kind == "local"
        source = f"""{self.definitions}
#define DIGEST_{name}(x) ({{ uint h = 0;{steps} h; }})
{"" if is_local else f"constant {whole} table_{name}[] = {rows};"}
{whole} pass_{name}({whole} value) {{ return value; }}
kernel void {name}(global uint *out, int one{f", global uchar *in, {whole} value" * is_plain})
{{
    local {whole} shared[{GROUP}];
    local int near[{POOL}];
    uint i = get_global_id(0), lane = get_local_id(0);
    for (uint at = lane; at < {POOL}; at += {GROUP})
        near[at] = 100 + at;
    {f"{whole} table_{name}[] = {rows};" * is_local}
    {whole} own[] = {{{", ".join(text for text, _ in own)}}};
    own[i % {ROWS}] = pass_{name}(table_{name}[(i + one) % {ROWS}]);
    shared[lane] = own[i / 2 % {ROWS}];
    barrier(CLK_LOCAL_MEM_FENCE);
    out += i * 7;
    out[0] = sizeof own + one * ((size_t)&own[one] % {row.alignment});
    out[1] = DIGEST_{name}(table_{name}[i % {ROWS}]);
    out[2] = DIGEST_{name}(own[i / 4 % {ROWS}]);
    out[3] = DIGEST_{name}(shared[lane ^ one]);
"""

        def in_own(i, at):
            return digest((table[(i + 1) % ROWS] if at % ROWS == i % ROWS else own[at % ROWS])[1])

        words = [
            [ROWS * row.size, digest(table[i % ROWS][1]), in_own(i, i // 4), in_own(i ^ 1, i // 2)]
            for i in range(ITEMS)
        ]
        arguments, more = [1], [[0, 0, 0]] * ITEMS
        if is_plain:
            # The host's arrays are aligned to 16 bytes, and to no more.
            source += f"""
    global {whole} *from = (global {whole} *)(in + 16 * one), *to = from + {ITEMS};
    to[i] = from[i ^ 1];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[4] = DIGEST_{name}(to[i ^ one]);
    out[5] = DIGEST_{name}(value);
    own[i % {ROWS}] = value;
    out[6] = DIGEST_{name}(own[one]);
"""
            given = [row.initialiser()[1] for _ in range(ITEMS + 1)]
            *data, value = (self.host_bytes(row, numbers) for numbers in given)
            array = bytes(16) + b"".join(data) + bytes(ITEMS * row.size)
            arguments += [np.frombuffer(array, np.uint8), value]
            last = digest(given[-1])
            more = [
                [digest(given[i]), last, last if i % ROWS == 1 else in_own(i, 1)]
                for i in range(ITEMS)
            ]
        expected = [word for i in range(ITEMS) for word in words[i] + more[i]]
        return source + "}\n", Launch(name, expected, arguments, ITEMS, GROUP)

    def program(self, count):
        """Gives the source, and a launch of each kernel."""
        kernels = [self.kernel(f"k{k}", KINDS[k % len(KINDS)]) for k in range(count)]
        return PREAMBLE + "".join(text for text, _ in kernels), [launch for _, launch in kernels]
