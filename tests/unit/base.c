#include "base/data/half.h"
#include "base/data/sha256.h"
#include "base/data/words.h"
#include "base/support/error.h"
#include "checks.h"

#include <math.h>
#include <string.h>

static double half_value(unsigned bits)
{
    return bits < 0x400 ? ldexp(bits, -24) : ldexp((bits & 0x3ff) | 0x400, (int)(bits >> 10) - 25);
}

TEST(every_half_is_rounded_to_nearest_even)
{
    for (unsigned bits = 0; bits < 0x7c00; bits++) {
        double value = half_value(bits), tie = (value + half_value(bits + 1)) / 2;
        assert_int_equal(fx_half_from_double(value), bits);
        assert_int_equal(fx_half_from_double(-value), bits | 0x8000);
        assert_int_equal(fx_half_from_double(nextafter(tie, 0)), bits);
        assert_int_equal(fx_half_from_double(tie), bits + bits % 2);
        assert_int_equal(fx_half_from_double(nextafter(tie, INFINITY)), bits + 1);
    }
    assert_int_equal(fx_half_from_double(1e300), 0x7c00);
    assert_int_equal(fx_half_from_double(1e-300), 0);
    assert_int_equal(fx_half_from_double(NAN) & 0x7e00, 0x7e00);
}

TEST(options_split_as_in_a_shell_without_expansion)
{
    static const char *const expected[] = {"-DA=1", "-I", "my folder", "-DB=\"$x\"",
                                           "a b",   "",   "\\n"};
    fx_arena arena = {0};
    const char **words;
    size_t count;
    OK(fx_split_words(&arena, " -DA=1\t-I \"my folder\"\r\n-DB='\"$x\"' a\\ b '' \"\\n\"", 0,
                      &words, &count));
    assert_int_equal(count, COUNT(expected));
    for (size_t i = 0; i < COUNT(expected); i++)
        assert_string_equal(words[i], expected[i]);
    FAILS(fx_split_words(&arena, "-D\"A", 0, &words, &count), FALX_ERROR_INVALID, "quote");
    fx_arena_free(&arena);
}

TEST(a_long_error_is_kept_whole_and_can_be_quoted)
{
    fx_set_error("%05000d", 7);
    const char *before = falx_last_error();
    fx_message saved;
    fx_error_save(&saved);
    fx_set_error("%0600d", 1);
    fx_error_restore(&saved, FALX_OK);
    assert_ptr_equal(falx_last_error(), before);
    fx_set_error("log: %s", falx_last_error());
    assert_int_equal(strlen(falx_last_error()), 5005);
    assert_string_equal(falx_last_error() + 5003, "07");
    assert_string_equal(falx_status_name(FALX_ERROR_IO), "FALX_ERROR_IO");
    assert_string_equal(falx_status_name((falx_status)-1), "an unknown falx_status");
}

/* The lengths lie around those at which the padding takes another block. */
TEST(sha256_agrees_with_sha256sum)
{
    static const struct {
        size_t length;
        const char *digest;
    } cases[] = {
        {0, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
        {55, "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318"},
        {56, "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a"},
        {64, "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb"},
        {1000, "41edece42d63e8d9bf515a9ba6932e1c20cbc9f5a5d134645adb5db1b9737ea3"},
    };
    char text[1000];
    memset(text, 'a', sizeof text);
    for (size_t i = 0; i < COUNT(cases); i++) {
        fx_digest digest = fx_sha256(text, cases[i].length);
        assert_string_equal(digest.hex, cases[i].digest);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_is_rounded_to_nearest_even),
        cmocka_unit_test(options_split_as_in_a_shell_without_expansion),
        cmocka_unit_test(a_long_error_is_kept_whole_and_can_be_quoted),
        cmocka_unit_test(sha256_agrees_with_sha256sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
