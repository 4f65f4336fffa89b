/* The pass that lets kernels start before their predecessors have ended. */
#include "image/native/ptx_chain.h"
#include "checks.h"

#include <string.h>

static fx_buffer result, looping;

static falx_status chain(const char *text)
{
    fx_buffer_free(&result);
    fx_buffer_free(&looping);
    return fx_ptx_add_chaining(text, &result, &looping);
}

TEST(a_kernel_waits_before_it_reads_and_reads_no_constants)
{
    OK(chain(".func f() { ld.global.nc.u32 %r, [a.nc]; ret; }\n"
             ".entry k(.param .u64 p) {\n.reg .b32 %r;\n@%p ld.global.nc.v2.f32 {%a, %b}, [p]; }"));
    assert_string_equal(result.data,
                        ".func f() { ld.global.u32 %r, [a.nc]; ret; }\n"
                        ".entry k(.param .u64 p) {\n.reg .b32 %r;\ngriddepcontrol.wait;\n"
                        "griddepcontrol.launch_dependents;\n@%p ld.global.v2.f32 {%a, %b}, [p]; }");
}

TEST(loops_and_calls_make_a_kernel_long)
{
    OK(chain(".entry skips() { @%p bra $L1; $L10: bra.uni $L1; $L1: ret; }\n"
             ".entry loops() { $L1: add.u32 %r, %r, 1; @%p bra.uni $L1; ret; }\n"
             ".entry calls() { call.uni f, (); ret; }\n"
             ".entry empty() { }"));
    assert_string_equal(looping.data, "\nloops\n\ncalls\n");
}

TEST(what_would_see_stale_or_other_memory_is_refused)
{
    const falx_status refused = FALX_ERROR_FEATURE_NOT_SUPPORTED;
    FAILS(chain(".global .u32 count; .entry k() { ret; }"), refused, "'count'");
    FAILS(chain(".entry k() { ldu.global.u32 %r, [p]; }"), refused, "ldu");
    FAILS(chain(".entry k() { griddepcontrol.wait; }"), refused, "griddepcontrol");
    OK(chain(".entry k() { tex: ret; }"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_waits_before_it_reads_and_reads_no_constants),
        cmocka_unit_test(loops_and_calls_make_a_kernel_long),
        cmocka_unit_test(what_would_see_stale_or_other_memory_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
