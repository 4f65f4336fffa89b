#include "image/bundle/bundle.h"
#include "base/system/file.h"
#include "checks.h"
#include "image/cpu_features.h"

#include <string.h>

static fx_buffer read_bundle(void)
{
    fx_buffer bytes = {0};
    OK(fx_file_read(beside_program("few_kernels.falx"), SIZE_MAX, &bytes));
    return bytes;
}

TEST(the_checksum_is_zlibs)
{
    assert_int_equal(fx_crc32("123456789", 9), 0xcbf43926);
}

TEST(writing_what_was_read_gives_the_same_bytes)
{
    fx_buffer bytes = read_bundle(), again = {0};
    fx_arena arena = {0};
    fx_bundle bundle;
    OK(fx_bundle_read(&arena, bytes.data, bytes.size, &bundle));
    assert_int_equal(bundle.image_count, 5);
    assert_string_equal(bundle.images[1].kernels[0].params[1].info.name, "value");
    OK(fx_bundle_write(&bundle, &again));
    assert_int_equal(again.size, bytes.size);
    assert_memory_equal(again.data, bytes.data, bytes.size);
    fx_buffer_free(&bytes);
    fx_buffer_free(&again);
    fx_arena_free(&arena);
}

/* With the checksum made right again, so that the reader's own checks are what is tried. */
TEST(altered_tables_are_refused_or_stay_in_bounds)
{
    fx_buffer bytes = read_bundle();
    uint64_t seed = 7;
    int refused = 0;
    for (int round = 0; round < 3000; round++) {
        char *altered = bytes.data + FX_BUNDLE_HEADER_BYTES + random_below(&seed, 200);
        char original = *altered;
        *altered = (char)random_below(&seed, 256);
        uint32_t checksum =
            fx_crc32(bytes.data + FX_BUNDLE_CHECKED_FROM, bytes.size - FX_BUNDLE_CHECKED_FROM);
        memcpy(bytes.data + FX_BUNDLE_CHECKED_FROM - sizeof checksum, &checksum, sizeof checksum);
        fx_arena arena = {0};
        fx_bundle bundle;
        falx_status status = fx_bundle_read(&arena, bytes.data, bytes.size, &bundle);
        if (status != FALX_OK)
            FAILS(status, FALX_ERROR_INVALID, "malformed");
        for (size_t i = 0; status == FALX_OK && i < bundle.image_count; i++)
            ASSERT_ORDERED(bundle.images[i].code - bytes.data + bundle.images[i].code_size,
                           bytes.size);
        refused += status != FALX_OK;
        *altered = original;
        fx_arena_free(&arena);
    }
    ASSERT_ORDERED(500, refused);
    fx_buffer_free(&bytes);
}

static falx_status load_changed(void (*change)(fx_image *image))
{
    fx_buffer bytes = read_bundle(), changed = {0};
    fx_arena arena = {0};
    fx_bundle bundle;
    falx_device *cpu;
    falx_program *program = NULL;
    OK(fx_bundle_read(&arena, bytes.data, bytes.size, &bundle));
    change(&bundle.images[0]);
    OK(fx_bundle_write(&bundle, &changed));
    OK(falx_device_select("native_cpu", &cpu));
    falx_status status = falx_program_load(NULL, cpu, changed.data, changed.size, &program);
    falx_program_release(program);
    fx_buffer_free(&bytes);
    fx_buffer_free(&changed);
    fx_arena_free(&arena);
    return status;
}

static void need_unknown_instructions(fx_image *image)
{
    image->cpu_features |= UINT64_C(1) << 63;
}

static void become_a_later_kind(fx_image *image)
{
    image->kind = (fx_image_kind)99;
}

static void lose_half_the_code(fx_image *image)
{
    image->code_size /= 2;
}

TEST(code_that_cannot_run_here_is_not_loaded)
{
    FAILS(load_changed(need_unknown_instructions), FALX_ERROR_FEATURE_NOT_SUPPORTED, "lacks",
          "--target cpu");
    FAILS(load_changed(become_a_later_kind), FALX_ERROR_FEATURE_NOT_SUPPORTED,
          FX_IMAGE_OF_HOST == FX_IMAGE_AARCH64 ? "'aarch64'" : "'x86-64'", "'ptx'");
    FAILS(load_changed(lose_half_the_code), FALX_ERROR_INVALID, "truncated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checksum_is_zlibs),
        cmocka_unit_test(writing_what_was_read_gives_the_same_bytes),
        cmocka_unit_test(altered_tables_are_refused_or_stay_in_bounds),
        cmocka_unit_test(code_that_cannot_run_here_is_not_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
