"""The instructions that SYCL kernels become on NVIDIA GPUs."""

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

IDIOMS = """\
#include <sycl/sycl.hpp>
struct table { float *rows[64]; };
static void inner(table t, int i) { t.rows[i][i] = 1; }
static void by_value(table t, int i) { inner(t, i); }
void run(sycl::queue &q, table t, table *all, int *p, int n) {
    q.parallel_for<class passed>(64, [n, t](int i) { by_value(t, i + n); });
    q.parallel_for<class moved>(64, [=](int i) { all[i] = all[i + 64], all[i + 128] = {}; });
    q.parallel_for<class strided>(sycl::nd_range<1>(64, 8), [=](sycl::nd_item<1> item) {
        for (int row = item.get_group(0); row < n; row += item.get_group_range(0))
            for (int i = item.get_local_id(0); i < n; i += item.get_local_range(0))
                if (p[row * n + i] > i) p[row]++;
    });
}
"""


def compiled(source):
    call(BIN / "falx-c++", write("a.cpp", source), "-O2", "-c")
    return Path("a.o").read_bytes().decode("latin-1")


def test_common_idioms_cost_what_they_do_in_cuda():
    kernels = dict(re.findall(r"\.entry (\w+)\((.*?)\n}", compiled(IDIOMS), re.DOTALL))
    assert ".local" not in kernels["passed"]
    assert "st.global" in kernels["passed"]
    assert set(re.findall(r"(?:ld|st)\.global\.(\S+)", kernels["moved"])) == {"b64"}
    assert "add.s32" in kernels["strided"]
    assert "cvt.u32.u64" not in kernels["strided"]


def test_vecs_move_whole_and_halves_compute_in_pairs():
    text = compiled(SOURCE)
    accesses = set(re.findall(r"\t(?:ld|st)\.(?:global|local)(?:\.nc)?\.(\S+)", text))
    assert "v4.b32" in accesses
    assert accesses <= {"v4.b32", "v2.b64"}
    assert set(re.findall(r"\tmul\S*\.(f16\S*)", text)) == {"f16x2"}


def test_loads_that_are_written_together_stay_together():
    text = compiled("""#include <sycl/sycl.hpp>
        void run(sycl::queue &q, const float *in, int *out, float limit, size_t step, size_t last) {
            q.parallel_for(64, [=](size_t i) {
                float a = in[i], b = in[i + step], c = in[i + 2 * step];
                out[i] = (a > limit || (a == limit && i / 3 <= last)) +
                         (b > limit || (b == limit && i / 5 <= last)) +
                         (c > limit || (c == limit && i / 7 <= last));
            });
        }""")
    assert re.search(r"(ld\.global(?:(?!bra).)*){3}", text, re.DOTALL)
