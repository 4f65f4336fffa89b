/* Ranks get different cards, never one card twice or the CPU. On stand-ins: two cards that CUDA
 * and HIP both see. */
#include "fixture.h"

#include <stdlib.h>

/* In the order in which they count. */
static const char *const variables[] = {"LOCAL_RANK",
                                        "OMPI_COMM_WORLD_LOCAL_RANK",
                                        "MV2_COMM_WORLD_LOCAL_RANK",
                                        "MPI_LOCALRANKID",
                                        "PALS_LOCAL_RANKID",
                                        "PMI_LOCAL_RANK",
                                        "FLUX_TASK_LOCAL_ID",
                                        "SLURM_LOCALID"};

static int leave_job(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT(variables); i++)
        unsetenv(variables[i]);
    return 0;
}

static const char *picked(const char *selector)
{
    falx_device *device;
    OK(falx_device_select_for_local_rank(selector, &device));
    return falx_device_get_info(device)->selector;
}

static const char *picked_by(const char *rank, const char *selector)
{
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", rank, 1);
    return picked(selector);
}

TEST(ranks_take_turns_on_the_cards_of_one_back_end)
{
    assert_string_equal(picked(NULL), "cuda:0");
    assert_string_equal(picked_by("0", NULL), "cuda:0");
    assert_string_equal(picked_by("1", NULL), "cuda:1");
    assert_string_equal(picked_by("2", NULL), "cuda:0");
    assert_string_equal(picked_by("3", "gpu"), "cuda:1");
    assert_string_equal(picked_by("18446744073709551615", NULL), "cuda:1");
    assert_string_equal(picked_by("1", "hip"), "hip:1");
}

TEST(only_matching_devices_count)
{
    assert_string_equal(picked_by("3", "cuda:0"), "cuda:0");
    assert_string_equal(picked_by("0", "!cuda:0"), "cuda:1");
    assert_string_equal(picked_by("1", "!cuda:0"), "cuda:1");
    assert_string_equal(picked_by("3", "cpu"), "native_cpu:0");
    assert_string_equal(picked_by("1", "level_zero:0.*"), "level_zero:0.1");
    assert_string_equal(picked_by("2", "level_zero:*.*"), "level_zero:1.0");
    falx_device *device;
    FAILS(falx_device_select_for_local_rank("cuda:7", &device), FALX_ERROR_NOT_FOUND, "cuda:7");
}

TEST(the_innermost_launcher_decides)
{
    for (size_t i = COUNT(variables); i-- > 0;) {
        setenv(variables[i], "1", 1);
        assert_string_equal(picked(NULL), "cuda:1");
        setenv(variables[i], "0", 1);
    }
}

TEST(a_rank_is_a_whole_number)
{
    static const char *const wrong[] = {"one", "-1", "1.0", "0x1", "1 1", "99999999999999999999"};
    falx_device *device = NULL;
    assert_string_equal(picked_by(" 01\r\n", NULL), "cuda:1");
    assert_string_equal(picked_by("", NULL), "cuda:0");
    for (size_t i = 0; i < COUNT(wrong); i++) {
        setenv("SLURM_LOCALID", wrong[i], 1);
        FAILS(falx_device_select_for_local_rank(NULL, &device), FALX_ERROR_INVALID, "SLURM_LOCALID",
              wrong[i]);
        assert_null(device);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(ranks_take_turns_on_the_cards_of_one_back_end, leave_job),
        cmocka_unit_test_setup(only_matching_devices_count, leave_job),
        cmocka_unit_test_setup(the_innermost_launcher_decides, leave_job),
        cmocka_unit_test_setup(a_rank_is_a_whole_number, leave_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
