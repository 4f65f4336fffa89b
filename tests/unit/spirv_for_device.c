/* What a driver gets of a module whose kernels require sizes of sub-group. */
#include "backend/common/spirv.h"
#include "checks.h"

#define HEADER 0x07230203, 0x10200, 0, 9, 0
#define REQUIRE_SIZE(kernel, size) 4 << 16 | 16, kernel, 35, size
/* A constant whose operands look like a requirement. */
#define DECOY 7 << 16 | 44, 7, 8, REQUIRE_SIZE(1, 64)

static const uint32_t whole[] = {HEADER, REQUIRE_SIZE(1, 64), REQUIRE_SIZE(2, 16),
                                 REQUIRE_SIZE(3, 4), DECOY};

static void assert_becomes(fx_signature *kernels, const uint32_t *expected, size_t expected_size)
{
    const fx_device_desc device = {
        .info = {.sub_group_sizes = {8, 16, 32}, .sub_group_size_count = 3}};
    const fx_image image = {FX_IMAGE_SPIRV, .code = (const char *)whole, .code_size = sizeof whole,
                            .kernels = kernels, .kernel_count = 3};
    fx_arena arena = {0};
    size_t size;
    const void *code = fx_spirv_for_device(&arena, &device, &image, &size);
    assert_int_equal(size, expected_size);
    assert_memory_equal(code, expected, size);
    fx_arena_free(&arena);
}

TEST(sizes_that_the_device_lacks_are_left_out)
{
    static const uint32_t expected[] = {HEADER, REQUIRE_SIZE(2, 16), DECOY};
    fx_signature kernels[] = {
        {.required_sub_group = 64}, {.required_sub_group = 16}, {.required_sub_group = 4}};
    assert_becomes(kernels, expected, sizeof expected);
}

TEST(sizes_that_no_launch_would_check_stay)
{
    fx_signature kernels[3] = {0};
    assert_becomes(kernels, whole, sizeof whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_that_the_device_lacks_are_left_out),
        cmocka_unit_test(sizes_that_no_launch_would_check_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
