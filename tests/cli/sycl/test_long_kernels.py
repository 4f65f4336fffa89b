"""Kernels whose code would grow past what LLVM can compile in reasonable time."""

from pathlib import Path

import pytest
from conftest import needs_compiler
from cxx import ON_THE_CPU, falx_cxx, numbers, printing, source

pytestmark = needs_compiler

STEP = "inline unsigned step(unsigned x) { return (x ^ x >> 7) * 33 + 1; }\n"
# Inlined, twice<N> is 2^N copies of `step`. At most 2^12 of them run.
TWICE = """\
template <int N> unsigned twice(unsigned x)
{
    if constexpr (N == 0)
        return step(x);
    else if constexpr (N <= 12)
        return twice<N - 1>(twice<N - 1>(x));
    else
        return x % 2 ? twice<N - 1>(x * 3 + N) : twice<N - 1>(x / 2) + N;
}
"""


def build(*depths, words=()):
    """Runs twice<depth> in a kernel for each depth, and on the host. Gives the build's messages."""
    text = STEP + TWICE + "int main(int seed, char **) {\n"
    for depth in depths:
        call = f"twice<{depth}>(seed)"
        text += f'std::printf("%d %d ", ON_DEVICE({call}), int({call}));\n'
    said = falx_cxx(source("a.cpp", text + "}\n"), *words).stderr
    got = numbers()
    assert len(got) == 2 * len(depths)
    assert got[::2] == got[1::2]
    return said


def test_only_a_kernel_that_would_be_too_long_keeps_calls():
    said = build(70, 5, words=["--explain", "--vectorise=always"])
    assert said.count("as it is too long to have all its calls inlined") == 1, said
    assert b".func" in Path("a.out").read_bytes()


def test_kernels_past_the_whole_budget_are_right_without_optimisation():
    said = build(*[9] * 50, words=[ON_THE_CPU])
    assert "of its 50 kernels are not optimised for the CPU; split it" in said


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("return x * (long double)x / 3;", "cannot use long double"),
        ("static unsigned calls; return x * 3 + calls++;", "cannot use the host's variable"),
    ],
)
def test_a_fault_in_a_long_kernel_has_its_line(step, cause):
    text = f"inline unsigned step(unsigned x) {{ {step} }}\n" + TWICE
    path = source("a.cpp", text + printing("ON_DEVICE(twice<14>(*out))"))
    said = falx_cxx("-c", path, ON_THE_CPU, status=1).stderr
    assert any(line.startswith("a.cpp:2:") and cause in line for line in said.splitlines()), said
