/* Where the stamps go in PTX, and which PTX is refused. Whether they run is tests/cuda/stamps.c's.
 */
#include "image/native/ptx_stamps.h"
#include "checks.h"
#include "image/native/ptx.h"

#include <string.h>

static fx_buffer result;

static falx_status add_stamps(const char *text)
{
    fx_buffer_free(&result);
    return fx_ptx_add_stamps(text, 132, 512, &result);
}

static size_t count(const char *text)
{
    size_t found = 0;
    for (const char *at = result.data; (at = strstr(at, text)); at++)
        found++;
    return found;
}

TEST(every_form_of_kernel_gets_the_parameter_first)
{
    OK(add_stamps(
        "// .entry commented() { ret; }\r\n.file 1 \".entry {\"\n"
        ".entry bare { ret; }\n"
        ".entry none() .pragma \"nounroll\"; { }\n"
        ".entry two(.param .u64 .ptr .global .align 4 a, .param .u8 b) .reqntid 32 {ret;}"));
    fx_arena arena = {0};
    fx_image image;
    OK(fx_ptx_describe(&arena, result.data, result.size, &image));
    assert_int_equal(image.kernel_count, 3);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(image.kernels[i].param_count, i < 2 ? 1 : 3);
        assert_int_equal(image.kernels[i].params[0].info.bytes, sizeof(fx_ptx_stamp_args));
    }
    assert_int_equal(image.kernels[2].required_local[0], 32);
    assert_int_equal(count("falx$started:"), 3);
    assert_int_equal(count("falx$end:"), 3);
    fx_arena_free(&arena);
}

TEST(every_way_out_of_a_kernel_leads_to_its_end)
{
    OK(add_stamps(
        ".func helper() { ret; trap; exit; }\n"
        ".entry k() { .reg .b32 ret; mov.b32 x, ret;\n"
        "@p ret; @!q exit; .loc 1 2 3\nret.uni; { @p bra exit; exit: ret; } /* ret; */ }"));
    assert_int_equal(count("bra falx$end;"), 4);
    assert_int_equal(count(".func helper() { ret; trap; exit; }"), 1);
    assert_int_equal(count("@p bra falx$end; @!q bra falx$end;"), 1);
    assert_int_equal(count("mov.b32 x, ret;"), 1);
    assert_int_equal(count("@p bra exit; exit: bra falx$end;"), 1);
}

TEST(the_start_comes_before_any_work)
{
    static const char *const firsts[] = {"ld.global.u32 a, [b];",     "mov.u64 t, %globaltimer;",
                                         "mul.f32 x, y, z;",          "again: add.u32 a, a, 1;",
                                         "@p add.u32 a, a, 1;",       "{ add.u32 a, a, 1; }",
                                         "call.uni helper, (param0);"};
    for (size_t i = 0; i < COUNT(firsts); i++) {
        fx_buffer text = {0};
        fx_buffer_format(&text,
                         ".entry k() { .reg .b32 a; ld.param.f32 y, [p]; mov.u32 a, %%tid.x; %s }",
                         firsts[i]);
        OK(add_stamps(text.data));
        assert_int_equal(count("mov.u32 a, %tid.x; {\n.reg .pred %falx_p"), 1);
        assert_true(strstr(result.data, firsts[i]) > strstr(result.data, "falx$started:"));
        fx_buffer_free(&text);
    }
}

TEST(what_a_second_copy_would_change_is_refused)
{
    OK(add_stamps(
        ".global .align 1 .b8 $str$1[2] = {1, 0}; .global .u32 falx$constant0 = 1;\n"
        ".const .u32 table[4]; .extern .shared .b8 tile[]; .entry k() { st.global.u32 [a], b; }"));
    static const char *const refused[][2] = {
        {".visible .global .align 4 .u32 counter;", "variable 'counter'"},
        {".global .attribute(.managed) .u32 falx$data0;", "variable 'falx$data0'"},
        {".entry k() { .global .u32 inner; }", "variable 'inner'"},
        {".func leave() { exit; }", "end its thread"},
        {".entry k() { p: .callprototype ()_ (); }", "through pointers"},
        {".entry k() { { ret; }", "ends in a function"},
        {".entry k() { @", "ends in a function"}};
    for (size_t i = 0; i < COUNT(refused); i++)
        FAILS(add_stamps(refused[i][0]), FALX_ERROR_FEATURE_NOT_SUPPORTED, refused[i][1]);
    fx_buffer_free(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_kernel_gets_the_parameter_first),
        cmocka_unit_test(every_way_out_of_a_kernel_leads_to_its_end),
        cmocka_unit_test(the_start_comes_before_any_work),
        cmocka_unit_test(what_a_second_copy_would_change_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
