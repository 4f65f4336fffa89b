"""Reads bundles for the tests."""

import re
import struct
import zlib
from pathlib import Path


def find_embedded(data):
    """Gives a slice for each bundle in the bytes of an object or a program."""
    starts = [found.start() for found in re.finditer(rb"\x89FALX\r\n\x1a\x02\0\0\0", data)]
    return [slice(at, at + struct.unpack_from("<Q", data, at + 16)[0]) for at in starts]


def read_images(path):
    """Gives each target's code. Written from docs/bundle.md, not from falx's reader."""
    data, at = Path(path).read_bytes(), 8

    def numbers(layout):
        nonlocal at
        at += struct.calcsize("<" + layout)
        return struct.unpack_from("<" + layout, data, at - struct.calcsize("<" + layout))

    def text():
        return numbers(f"{numbers('I')[0]}sx")[0]

    assert data[:8] == b"\x89FALX\r\n\x1a"
    assert numbers("IIQ") == (2, zlib.crc32(data[16:]), len(data))
    images = {}
    for _ in range(numbers("I")[0]):
        numbers("I")
        target = text().decode()
        for _ in range(numbers("QI")[1]):
            text(), text()
            for _ in range(numbers("9I")[8]):
                text(), text(), numbers("I4BQ")
        images[target] = text()
    assert at == len(data)
    return images
