#include "core/device/selector.h"
#include "base/data/buffer.h"
#include "checks.h"

#include <string.h>

/* A back end with three GPUs of two tiles each, and a CPU. */
static void assert_selects(const char *text, const char *expected)
{
    fx_arena arena = {0};
    fx_buffer names = {0};
    fx_selector selector;
    OK(fx_selector_parse(&arena, "selector", text, &selector));
    for (int number = 0; number < 4; number++) {
        bool is_gpu = number < 3;
        fx_candidate candidate = {FALX_BACKEND_OPENCL, is_gpu ? FALX_DEVICE_GPU : FALX_DEVICE_CPU,
                                  number, FX_SELECT_ROOT};
        if (fx_selector_matches(&selector, candidate))
            fx_buffer_format(&names, " %d", number);
        for (candidate.sub_device = 0; is_gpu && candidate.sub_device < 2; candidate.sub_device++)
            if (fx_selector_matches(&selector, candidate))
                fx_buffer_format(&names, " %d.%d", number, (int)candidate.sub_device);
    }
    if (strcmp(fx_buffer_text(&names) + (names.size > 0), expected) != 0)
        fail_at(__FILE__, __LINE__, "'%s' selects '%s'", text, fx_buffer_text(&names));
    assert_true(names.size == 0 || fx_selector_may_match(&selector, FALX_BACKEND_OPENCL));
    fx_buffer_free(&names);
    fx_arena_free(&arena);
}

TEST(terms_select_and_discard)
{
    static const char *const cases[][2] = {
        {"", "0 1 2 3"},
        {"*:*", "0 1 2 3"},
        {"opencl", "0 1 2 3"},
        {"!cuda:*", "0 1 2 3"},
        {"gpu", "0 1 2"},
        {"*:*;!*:cpu", "0 1 2"},
        {"OPENCL:CPU", "3"},
        {"cuda:*;opencl:1", "1"},
        {"opencl:2,0,0", "0 2"},
        {"opencl:01;", "1"},
        {" opencl : 0 , 2 \r\n", "0 2"},
        {"\"opencl:1\"", "1"},
        {"!opencl:1;opencl:*", "0 2 3"},
        {"opencl:1;!opencl:1", ""},
        {"*:fpga", ""},
        {"ext_oneapi_level_zero:*", ""},
        {"opencl:0,0.*", "0 0.0 0.1"},
        {"opencl:*.*;!opencl:1.*;!opencl:0.0", "0.1 2.0 2.1"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_selects(cases[i][0], cases[i][1]);
}

TEST(errors_name_the_bad_part)
{
    static const char *const cases[][2] = {
        {"opencl:1x", "'1x'"},
        {"opencl:0-2", "'0-2'"},
        {"opencl:-1", "'-1'"},
        {"opencl:4294967297", "'4294967297'"},
        {"opencl:", "'' is not a device"},
        {":cpu", "'' is not a back end"},
        {"bogus:*", "'bogus'"},
        {"level-zero:*", "did you mean level_zero"},
        {"opencl:0,opencl:1", "with ';'"},
        {"opencl:*.0", "'*.0'"},
        {"opencl:cpu.0", "'cpu.0'"},
        {"!!opencl:0", "'!opencl'"},
    };
    fx_arena arena = {0};
    fx_selector selector;
    for (size_t i = 0; i < COUNT(cases); i++)
        FAILS(fx_selector_parse(&arena, "selector", cases[i][0], &selector), FALX_ERROR_INVALID,
              cases[i][0], cases[i][1]);
    fx_arena_free(&arena);
}

TEST(a_back_end_that_cannot_match_is_ruled_out)
{
    static const char *const without_cuda[] = {"cpu", "native_cpu:0", "!cuda", "!*:gpu",
                                               "cuda:1;!cuda:1"};
    fx_arena arena = {0};
    fx_selector selector;
    for (size_t i = 0; i < COUNT(without_cuda); i++) {
        OK(fx_selector_parse(&arena, "selector", without_cuda[i], &selector));
        assert_false(fx_selector_may_match(&selector, FALX_BACKEND_CUDA));
    }
    fx_arena_free(&arena);
}

TEST(random_text_is_parsed_or_refused)
{
    static const char *const pieces[] = {"cuda", "*", ":",   ";", ",", "!",
                                         ".",    "0", "gpu", " ", "\""};
    uint64_t seed = 6;
    for (int round = 0; round < 20000; round++) {
        fx_arena arena = {0};
        fx_buffer text = {0};
        fx_selector selector;
        for (uint32_t count = random_below(&seed, 9); count > 0; count--)
            fx_buffer_format(&text, "%s", pieces[random_below(&seed, COUNT(pieces))]);
        falx_status status =
            fx_selector_parse(&arena, "selector", fx_buffer_text(&text), &selector);
        assert_true(status == FALX_OK ? selector.count > 0 : status == FALX_ERROR_INVALID);
        fx_buffer_free(&text);
        fx_arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terms_select_and_discard),
        cmocka_unit_test(errors_name_the_bad_part),
        cmocka_unit_test(a_back_end_that_cannot_match_is_ruled_out),
        cmocka_unit_test(random_text_is_parsed_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
