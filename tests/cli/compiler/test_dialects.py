"""Which version and extensions of OpenCL C a source gets, its generic pointers, and inline PTX."""

import pytest
from conftest import assert_refused, falx, falx_cc, needs_compiler, write
from launches import HAS_GPU, assert_results, assert_right_everywhere
from random_layouts import Launch

pytestmark = needs_compiler

REPORT = """kernel void k(global uint *out) {
    out[0] = __OPENCL_C_VERSION__;
#if defined cl_khr_fp16 && defined cl_khr_subgroups && defined cl_khr_subgroup_shuffle
    out[1] = 1;
#endif
    %s;
}"""


@pytest.mark.parametrize(
    ("statement", "options", "expected"),
    [
        ("", [], [120, 0]),
        ("", ["-cl-std=CL1.2"], [120, 0]),
        ("", ["-cl-std=CL2.0"], [200, 1]),
        ("", ["-cl-std=CL1.1", "-cl-std=CL3.0"], [300, 1]),
        ("out[1] *= (half)1", [], [120, 1]),
        ("out[1] *= (half)1", ["-cl-std=CL1.1"], [110, 1]),
        ("out[1] += get_global_linear_id()", [], [300, 1]),
        ("\n#ifndef cl_khr_fp16\n#error\n#endif\n", [], [120, 1]),
    ],
)
def test_a_source_gets_the_first_dialect_that_takes_it(statement, options, expected):
    launches = [Launch("k", expected)]
    assert_right_everywhere(REPORT % statement, launches, "-Werror", *options, targets="cpu")


def test_a_source_keeps_the_names_that_later_versions_took():
    source = """typedef ushort4 half4;
    typedef int atomic_int, memory_order;
    uint sub_group_reduce_add(uint x) { return x + 1; }
    #define get_sub_group_size() 7
    kernel void k(global uint *out) {
        half4 pipe = 2;
        atomic_int to_global = get_sub_group_size();
        *out = sub_group_reduce_add(pipe.x * to_global);
    }"""
    assert_right_everywhere(source, [Launch("k", [15])], "-Werror")


def test_a_sub_group_size_binds_only_a_source_with_sub_groups():
    source = "__attribute__((intel_reqd_sub_group_size(128))) kernel void k(global uint *out)"
    assert_right_everywhere(source + "{ *out = 5; }", [Launch("k", [5])])
    write("k.cl", source + "{ *out = get_sub_group_size(); }")
    assert_refused(["run", "k.cl", "--device=native_cpu", "out=zeros:1"], "sub-groups of 128")


def test_kernels_that_all_depend_on_an_extension_are_found():
    source = "#ifdef cl_khr_fp16\nkernel void k(global uint *out) { *out = 4; }\n#endif"
    assert_right_everywhere(source, [Launch("k", [4])], targets="cpu")


@pytest.mark.parametrize("rest", ["half h = 1; *o = h", "int pipe = 1", "*o = ctz(*o)"])
def test_errors_are_those_of_the_dialect_that_fits_best(rest):
    write("k.cl", f"kernel void k(global int *o) {{ {rest}; *o = missing; }}")
    log = falx_cc("k.cl", "-o", "k.falx", status=2).stderr
    assert log.count("error: ") == 1
    assert "'missing'" in log


def test_a_stated_version_is_not_raised():
    write("k.cl", "kernel void k(global int *o) { *o = get_global_linear_id(); }")
    assert_refused(["k.cl", "-cl-std=CL1.2", "-o", "k.falx"], "get_global_linear_id", run=falx_cc)


def test_a_driver_is_told_the_version_and_gets_none_of_falxs_declarations():
    source = "kernel void k(global uint *out) { *out = get_global_linear_id() + __falx_is_ptx(); }"
    text = assert_right_everywhere(source, [], targets="cpu,opencl")["opencl"].decode()
    assert text.startswith("// -cl-std=CL3.0 ")
    assert "falx" not in text
    assert "intel" not in text


GENERIC = """
uint space(void *p) {
    return (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0);
}
float parts(float *x, int *power) {
    float4 copy = vload4(0, x);
    vstore2((float2)(frexp(copy.x, power), modf(copy.y, x + 2)), 0, x);
    return sincos(0.0f * copy.w, x + 3);
}
void report(global uint *out, float *x, int *power) {
    x[0] = 40, x[1] = 2.5f, x[3] = 9;
    out[0] = parts(x, power);
    for (int i = 0; i < 4; i++)
        out[1 + i] = 8 * x[i];
    out[5] = *power;
}
kernel void overloads(global uint *out) {
    float own[4];
    int power;
    local float shared[4];
    local int shared_power;
    report(out, own, &shared_power);
    report(out + 6, shared, (global int *)out + 11);
    report(out + 12, (global float *)out + 18, &power);
    vstore4((uint4)0, 0, out + 18);
}
kernel void chosen(global uint *out, local uint *shared, int one) {
    uint own = 5, *p = &own;
    *shared = 6;
    for (int i = 0; i < 3 * one; i++) {
        out[i] = space(p);
        p = i == 0 ? (uint *)shared : out + 1;
    }
    out[3] = space(one ? 0 : p);
    p = one ? (uint *)shared : p;
    out[4] = *to_local(p);
    out[5] = get_fence(p) == CLK_LOCAL_MEM_FENCE;
}
kernel void stored(global uint *out, int one) {
    uint own[2] = {0, 5};
    local uint shared[2];
    uint *volatile all[] = {own + one, shared + one, out + 6, 0};
    shared[1] = 6, out[6] = 7;
    for (int i = 0; i < 4; i++)
        out[i] = space(all[i]);
    out[4] = *all[0], out[5] = *all[1], out[6] = *all[2] + 1;
}"""


@pytest.mark.parametrize("version", ["2.0", "3.0"])
def test_generic_pointers(version):
    launches = [
        Launch("overloads", [0, 5, 4, 16, 8, 6] * 3 + [0] * 4),
        Launch("chosen", [4, 2, 1, 0, 6, 1], ["local:4", 1]),
        Launch("stored", [4, 2, 1, 0, 5, 6, 8], [1]),
    ]
    assert_right_everywhere(GENERIC, launches, f"-cl-std=CL{version}")


def test_a_space_that_cannot_be_told_is_refused():
    body = "int *volatile p = given; *out = to_local(p) != 0;"
    write("k.cl", f"kernel void k(global int *out, local int *given) {{ {body} }}")
    assert_refused(["k.cl", "-o", "k.falx"], "'given'", "declare that local array", run=falx_cc)


def test_variables_at_program_scope_last_from_one_launch_to_the_next():
    source = """uint3 steps[2] = {(uint3)(1, 2, 3), (uint3)(4, 5, 6)};
    global uint zeros[5000];
    global uint3 *last = steps + 1;
    kernel void k(global uint *out, int one) {
        static uint launches;
        zeros[4999 * one] += last->z;
        out[0] = ++launches, out[1] = zeros[4999], out[2] = steps[one].y++;
        SHOW("<%u %u %u>\\n", out[0], out[1], out[2]);
    }"""
    assert_right_everywhere(source, [Launch("k", [1, 6, 5], [1])], "-Werror", "-DSHOW(...)=")
    falx_cc("k.cl", "-DSHOW=printf", "-o", "k.falx")
    for device in ["native_cpu"] + ["cuda:0"] * HAS_GPU:
        words = ["k.falx", "--device", device, "--global=1", "out=zeros:3", "one=1", "--repeat=3"]
        assert falx("run", *words).stdout.startswith("<1 6 5>\n<2 12 6>\n<3 18 7>\n")


ASSEMBLY = """uint reversed(uint x) {
    asm("brev.b32 %0, %0;" : "+r"(x));
    return x;
}
kernel void k(global uint *out, uint x) {
    *out = GUARD ? reversed(x) : x << 31;
}"""


def test_inline_ptx_goes_where_its_guard_lets_it():
    launches = [Launch("k", [1 << 31], [1])]
    images = assert_right_everywhere(ASSEMBLY, launches, "-DGUARD=__falx_is_ptx()")
    assert b"brev.b32 %r" in images["ptx"]
    falx_cc("k.cl", "-DGUARD=1", "--target=ptx", "-o", "k.falx")
    assert_results("k.falx", launches * HAS_GPU, "cuda:0")


@pytest.mark.parametrize("target", ["cpu", "gfx942", "spirv"])
def test_other_targets_refuse_inline_ptx(target):
    words = [write("k.cl", ASSEMBLY), "-DGUARD=1", "--target", target, "-o", "k.falx"]
    assert_refused(words, "kernel 'k' has inline assembly", "__falx_is_ptx", run=falx_cc)


def test_only_a_kernel_with_a_barrier_loses_restrict():
    body = "out[0] = in[0]; MEET; out[1] = in[0];"
    head = "(global int *restrict out, const global int *restrict in)"
    source = f"kernel void plain{head} {{ {body.replace('MEET', '')} }}"
    source += "void meet(void) { barrier(CLK_GLOBAL_MEM_FENCE); }"
    source += f"kernel void meeting{head} {{ {body.replace('MEET', 'meet()')} }}"
    _, plain, meeting = assert_right_everywhere(source, [])["ptx"].split(b".entry")
    assert (plain.count(b"ld.global"), plain.count(b"ld.global.nc")) == (1, 1)
    assert (meeting.count(b"ld.global"), meeting.count(b"ld.global.nc")) == (2, 0)
