"""The work-item queries of AMD code objects, by value, on a model of their few instructions.

The model starts a work-item as LLVM's AMDGPU guide and HSA's dispatch packet say. It is no GPU.
"""

import re
import struct
from pathlib import Path

import pytest
from bundles import read_images
from conftest import call, falx_cc, needs_compiler, write

SOURCE = """kernel void ids(global uint *out) {
    for (int d = 0; d < 3; d++) {
        out[d] = get_global_id(d);
        out[3 + d] = get_local_size(d);
    }
    out[6] = get_global_offset(0);
    out[7] = get_work_dim();
}"""
PACKET, ARGUMENTS, OUT = 0x100, 0x200, 0x300
OPERATIONS = {
    "mov": lambda a: a,
    "and": lambda a, b: a & b,
    "lshr": lambda a, b: a >> b,
    "add": lambda a, b: a + b,
    "mul": lambda a, b: a * b,
    "mad": lambda a, b, c: a * b + c,
    "bfe": lambda a, first, bits: a >> first & (1 << bits) - 1,
}


def registers_of(operand):
    found = re.fullmatch(r"([sv])\[?(\d+)(?::(\d+)\])?", operand)
    return found and [(found[1], i) for i in range(int(found[2]), int(found[3] or found[2]) + 1)]


class WorkItem:
    def __init__(self, descriptor, size, group, item):
        self.memory = bytearray(0x400)
        struct.pack_into("<5H2x3I", self.memory, PACKET, 0, 3, *size, *(s * 100 for s in size))
        struct.pack_into("<QI", self.memory, ARGUMENTS, OUT, 3)
        self.memory[OUT:] = b"\xff" * 0x100
        resources, wanted = struct.unpack_from("<IH", descriptor, 52)
        given = [[0] * 4, [PACKET, 0], [0, 0], [ARGUMENTS, 0]]
        scalars = [word for bit, words in enumerate(given) if wanted >> bit & 1 for word in words]
        scalars += [0] * ((resources >> 1 & 31) - len(scalars))
        scalars += [number for d, number in enumerate(group) if resources >> 7 + d & 1]
        self.registers = {("s", i): word for i, word in enumerate(scalars)}
        self.registers["v", 0] = item[0] | item[1] << 10 | item[2] << 20

    def read(self, operand):
        names = registers_of(operand)
        if not names:
            return 0 if operand == "null" else int(operand, 0)
        # An upper half may be unset where only the result's lower half is used.
        upper = self.registers.get(names[1], 0) if len(names) > 1 else 0
        return self.registers[names[0]] | upper << 32

    def evaluate(self, instruction):
        """Gives the registers that it writes, with their values."""
        name, *operands = re.split(r",? ", instruction.strip())
        kind = name.replace("dual_", "").split("_")[1]
        if kind == "store":
            at = self.read(operands[0]) + self.read(operands[2])
            at += int(operands[3].removeprefix("offset:")) if len(operands) > 3 else 0
            words = [self.registers[one] for one in registers_of(operands[1])]
            struct.pack_into(f"<{len(words)}I", self.memory, at, *words)
            return {}
        if kind in ("waitcnt", "clause", "delay", "nop"):
            return {}
        values = [self.read(operand) for operand in operands[2 if "mad_u64" in name else 1 :]]
        if kind == "load":
            value = int.from_bytes(self.memory[sum(values) :], "little")
        else:
            value = OPERATIONS[kind](*values)
        return {
            one: value >> 32 * i & 0xFFFFFFFF for i, one in enumerate(registers_of(operands[0]))
        }


@needs_compiler
@pytest.mark.parametrize("target", ["gfx90a", "gfx942", "gfx1100"])
def test_a_work_item_finds_its_place(target):
    falx_cc(write("k.cl", SOURCE), "--target", target, "-o", "k.falx")
    write("k.co", read_images("k.falx")[target])
    call("llvm-objcopy-22", "-O", "binary", "-j", ".rodata", "k.co", "descriptor")
    listing = call("llvm-objdump-22", "-d", "k.co").stdout.split("s_endpgm")[0]
    size, group, item = (16, 8, 4), (71, 5, 3), (9, 6, 2)
    model = WorkItem(Path("descriptor").read_bytes(), size, group, item)
    for line in re.findall(r"^\t(.*?)//", listing, re.MULTILINE):
        # The halves of a dual instruction both read before either writes.
        for written in [model.evaluate(half) for half in line.split("::")]:
            model.registers |= written
    assert struct.unpack_from("<8I", model.memory, OUT) == (1145, 46, 14, *size, 0, 3)
