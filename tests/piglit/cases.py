"""Reads the test cases that piglit's OpenCL files describe in their header comments."""

import re
from dataclasses import dataclass, field

import numpy as np

TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8",
}  # fmt: skip

ARGUMENT = re.compile(
    r"(?P<index>\d+)\s+(?P<buffer>buffer\s+)?(?P<type>[a-z]+)(?P<components>\d*)"
    r"(?:\[(?P<length>\d+)\])?\s+(?P<values>.*?)"
    r"(?:\s+tolerance\s+(?P<tolerance>\S+)(?P<ulp>\s+ulp)?)?"
)


@dataclass
class Argument:
    index: int
    values: np.ndarray  # one row for each element, padded as in OpenCL's memory
    components: int
    is_null: bool
    tolerance: float
    in_ulp: bool


@dataclass
class Case:
    settings: dict
    inputs: list = field(default_factory=list)
    outputs: list = field(default_factory=list)

    def sizes(self, key, default):
        dimensions = int(self.settings.get("dimensions", 1))
        return ",".join(self.settings.get(key, default).split()[:dimensions])


def parse_number(text, dtype):
    if dtype.kind != "f":
        return int(text, 16 if "x" in text.lower() else 10) % (1 << 8 * dtype.itemsize)
    return float.fromhex(text) if "x" in text.lower() else float(re.sub(r"(?<=[\d.])f$", "", text))


def parse_argument(text):
    match = ARGUMENT.fullmatch(text)
    dtype = np.dtype(TYPES[match["type"]])
    components, length = int(match["components"] or 1), int(match["length"] or 1)
    words = match["values"].split()
    values = np.zeros((length, 4 if components == 3 else components), dtype)
    if words != ["NULL"]:
        numbers = [parse_number(word, dtype) for word in words if word != "repeat"]
        with np.errstate(over="ignore"):
            given = np.array(numbers, dtype if dtype.kind == "f" else f"u{dtype.itemsize}")
        values[:, :components] = np.resize(given.view(dtype), (length, components))
    tolerance = float(match["tolerance"] or 0)
    return Argument(
        int(match["index"]), values, components, words == ["NULL"], tolerance, bool(match["ulp"])
    )


def read_file(path):
    """Gives the file's settings and its cases, whose arguments are still text."""
    text = path.read_text(errors="replace")
    if path.suffix == ".cl":
        header = re.search(r"/\*!(.*?)!\*/", text, re.DOTALL)
        text = header[1] if header else ""
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    settings, cases = {}, []
    for line in map(str.strip, text.splitlines()):
        key, _, value = (part.strip() for part in line.partition(":"))
        if line == "[test]":
            cases.append(Case(dict(settings)))
        elif key in ("arg_in", "arg_out"):
            (cases[-1].inputs if key == "arg_in" else cases[-1].outputs).append(value)
        elif value:
            (cases[-1].settings if cases else settings)[key] = value
    return settings, cases


def mismatches(got, expected):
    """The elements of `got` that lie outside the argument's tolerance."""
    got, wanted = got[:, : expected.components], expected.values[:, : expected.components]
    if wanted.dtype.kind != "f":
        return abs(got.astype(object) - wanted.astype(object)) > expected.tolerance
    with np.errstate(invalid="ignore", over="ignore"):
        error = abs(got.astype(np.longdouble) - wanted.astype(np.longdouble))
        unit = np.spacing(abs(wanted)).astype(np.longdouble) if expected.in_ulp else 1
        is_close = (got == wanted) | (error <= expected.tolerance * unit)
    return ~(is_close | (np.isnan(got) & np.isnan(wanted)))
