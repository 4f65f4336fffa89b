"""__SYCL_DEVICE_ONLY__ never makes host and device disagree silently."""

import re

from conftest import needs_compiler
from cxx import ON_THE_CPU, falx_cxx, numbers, printing, source

pytestmark = needs_compiler

HARMLESS = """\
#ifdef __SYCL_DEVICE_ONLY__
constexpr int where = 1;
struct pair { int a; long b; int sum() const { return a + int(b); } };
#else
constexpr int where = 0;
struct pair { int a; long long b; int sum() const { return 0; } };
#endif
template <int N> int of_template() { return ON_DEVICE(N + where); }
template <typename Body> int wrapped(Body body) { return ON_DEVICE(body()); }
struct functor { int *out; void operator()() const { *out = 9; } };

int shifted(sycl::queue queue, int *out, int which) {
#ifdef __SYCL_DEVICE_ONLY__
    queue.single_task([=] { *out = -1; });
#endif
    if (which == 0) queue.single_task([=] { *out = 10; });
    if (which == 1) queue.single_task([=] { *out = 11; });
    if (which == 2) queue.single_task<class named>([=] { *out = 12; });
    if (which == 3) *out = wrapped([] { return 13; });
    if (which == 4) *out = wrapped([] { return 14; });
    if (which == 5) queue.single_task(functor{out});
    return 0;
}
int pick(int n) { return result_of([=](auto &queue, int *out) { shifted(queue, out, n); }); }
#define FIRST(a, b) a
int later_line() { return FIRST(20,
                                0) + ON_DEVICE(where); }
int members(pair p) { return ON_DEVICE(p.sum()); }
int one_line() { return ON_DEVICE(1) * 10 + ON_DEVICE(2); }
"""

HARMFUL = """\
#ifdef __SYCL_DEVICE_ONLY__
#define EITHER(device, host) device
#else
#define EITHER(device, host) host
#endif
struct swapped { int EITHER(a, b), EITHER(b, a); };
struct nested { swapped all[2]; };
struct retyped { EITHER(float, int) value; };
void run(sycl::queue queue, int *out, int x, int y, nested n, retyped r) {
    queue.single_task([=] { *out = EITHER(x, 0); });  // differs
    queue.single_task([=] { *out = EITHER(x, y); });  // differs
    queue.single_task([=] { EITHER(*out = x - y, *out = y - x); });  // differs
    queue.single_task([=] { *out = n.all[1].a; });  // differs
    queue.single_task([=] { *out = int(r.value); });  // differs
    queue.single_task([out, x, y] { *out = EITHER(x, y); });
#ifndef __SYCL_DEVICE_ONLY__
    queue.single_task([=] { *out = 1; });  // only the host
#endif
    queue.single_task([=] { *out = 2; });
}
void numbered(sycl::queue queue, int *out) {
    EITHER([] {}(), void());
    queue.single_task([=] { *out = 1; }); queue.single_task([=] { *out = 2; });  // several kernels
}
"""


def test_the_right_kernel_runs_wherever_the_closures_agree():
    picks = [f"pick({which})" for which in range(6)]
    others = [
        "of_template<2>()",
        "of_template<4>()",
        "members({3, 4})",
        "one_line()",
        "later_line()",
    ]
    falx_cxx(source("./a.cpp", HARMLESS + printing(*picks, *others)), ON_THE_CPU, "-O2")
    assert numbers() == [10, 11, 12, 13, 14, 9, 3, 5, 7, 12, 21]


def test_each_disagreement_is_an_error_at_its_line():
    log = falx_cxx("-c", source("a.cpp", HARMFUL), "-w", status=1).stderr
    errors = {int(line): text for line, text in re.findall(r"a\.cpp:(\d+): error: (.*)", log)}
    lines = enumerate(HARMFUL.splitlines(), 2)
    expected = {number: line.split("// ")[1] for number, line in lines if "// " in line}
    assert errors.keys() == expected.keys()
    for number, words in expected.items():
        assert words in errors[number]
    assert "the host has 'n.all.b', 4 bytes at offset 0" in log
