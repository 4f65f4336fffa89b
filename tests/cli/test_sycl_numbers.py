"""The instructions that SYCL's vecs become on NVIDIA GPUs."""

import re
from pathlib import Path

from conftest import BIN, call, needs_compiler, write

pytestmark = needs_compiler

SOURCE = """\
#include <sycl/sycl.hpp>
struct alignas(16) pack { float values[4]; float &operator[](int i) { return values[i]; } };
void run(sycl::queue &q, sycl::float4 *a, sycl::float4 *b, pack *p, sycl::half8 *h) {
    q.parallel_for(64, [=](size_t i) { a[i] = b[i]; });
    q.parallel_for(64, [=](size_t i) { a[i] = 2 * b[i] + a[i]; });
    q.parallel_for(64, [=](size_t i) { sycl::float4 v = b[i]; v.x() += 1; a[i] = v; });
    q.parallel_for(64, [=](size_t i) { a[i] = {p[i][3], p[i][2], p[i][1], p[i][0]}; });
    q.parallel_for(64, [=](size_t i) { h[i] *= h[i + 64]; });
}
"""


def test_vecs_move_whole_and_halves_compute_in_pairs():
    call(BIN / "falx-c++", write("a.cpp", SOURCE), "-O2", "-c")
    text = Path("a.o").read_bytes().decode("latin-1")
    accesses = set(re.findall(r"\t(?:ld|st)\.(?:global|local)(?:\.nc)?\.(\S+)", text))
    assert "v4.b32" in accesses
    assert accesses <= {"v4.b32", "v2.b64"}
    assert set(re.findall(r"\tmul\S*\.(f16\S*)", text)) == {"f16x2"}
