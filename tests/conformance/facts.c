/* What a device tells on request. */
#include "fixture.h"

static const uint64_t UNTOLD = UINT64_MAX;

static uint64_t fact(falx_fact which)
{
    uint64_t value = UNTOLD;
    falx_status status = falx_device_query(the.device, which, &value);
    if (status != FALX_OK)
        FAILS(status, FALX_ERROR_FEATURE_NOT_SUPPORTED, falx_fact_name(which), the.info->selector);
    assert_int_equal(status != FALX_OK, value == UNTOLD);
    return value;
}

TEST(facts_are_told_or_refused_by_name)
{
    falx_fact which = 0;
    uint64_t value;
    for (; falx_fact_name(which); which++)
        fact(which);
    assert_int_equal(which, FALX_FACT_MAX_UNIT_WORK_ITEMS + 1);
    FAILS(falx_device_query(the.device, which, &value), FALX_ERROR_INVALID, "falx_fact");
}

TEST(facts_agree_with_the_description)
{
    assert_in_range(fact(FALX_FACT_MAX_ALLOCATION_BYTES), 1, the.info->global_mem_size);
    assert_in_range(fact(FALX_FACT_MAX_PARAMETER_BYTES), 1024, 4096);
    ASSERT_ORDERED(65535, fact(FALX_FACT_MAX_GROUPS_2));
    assert_int_equal(fact(FALX_FACT_HALF_CONFIG) != 0,
                     falx_device_has(the.device, FALX_ASPECT_FP16));
    assert_int_equal((uintptr_t)DEVICE_ARRAY(char, 1) % fact(FALX_FACT_ALIGNMENT_BYTES), 0);
    assert_int_equal(*the.info->profile != '\0', backend_of(the.device) == FALX_BACKEND_OPENCL);
    assert_int_equal(*the.info->extensions != '\0', *the.info->profile != '\0');
}

TEST(the_default_sub_group_is_the_last_and_largest)
{
    size_t count = the.info->sub_group_size_count;
    for (size_t i = 1; i < count; i++)
        assert_true(the.info->sub_group_sizes[i - 1] < the.info->sub_group_sizes[i]);
    if (the.info->default_sub_group_size == 0)
        assert_int_not_equal(count, 1);
    else
        assert_int_equal(the.info->sub_group_sizes[count - 1], the.info->default_sub_group_size);
}

TEST(a_drivers_answers_arrive_in_falxs_units)
{
    const struct {
        falx_backend backend;
        falx_fact fact;
        uint64_t value;
    } rows[] = {
        {FALX_BACKEND_CUDA, FALX_FACT_CLOCK_MHZ, 1980},
        {FALX_BACKEND_CUDA, FALX_FACT_MEMORY_CLOCK_MHZ, 2619},
        {FALX_BACKEND_CUDA, FALX_FACT_CACHE_BYTES, 50 << 20},
        {FALX_BACKEND_CUDA, FALX_FACT_AVAILABLE, true},
        {FALX_BACKEND_CUDA, FALX_FACT_MAX_SUB_GROUPS, 32},
        {FALX_BACKEND_CUDA, FALX_FACT_EUS, UNTOLD},
        {FALX_BACKEND_HIP, FALX_FACT_CLOCK_MHZ, 2100},
        {FALX_BACKEND_HIP, FALX_FACT_ERROR_CORRECTION, false},
        {FALX_BACKEND_HIP, FALX_FACT_CACHE_BYTES, UNTOLD},
        {FALX_BACKEND_OPENCL, FALX_FACT_CLOCK_MHZ, 1600},
        {FALX_BACKEND_OPENCL, FALX_FACT_ATOMIC_ORDER, 0},
        {FALX_BACKEND_OPENCL, FALX_FACT_ATOMIC_SCOPE, 1},
        {FALX_BACKEND_OPENCL, FALX_FACT_CACHE_BYTES, UNTOLD},
        {FALX_BACKEND_LEVEL_ZERO, FALX_FACT_CLOCK_MHZ, 1550},
        {FALX_BACKEND_LEVEL_ZERO, FALX_FACT_MAX_PARAMETER_BYTES, 2048},
        {FALX_BACKEND_LEVEL_ZERO, FALX_FACT_MAX_SUB_GROUPS, 128},
        {FALX_BACKEND_LEVEL_ZERO, FALX_FACT_MEMORY_CLOCK_MHZ, UNTOLD},
        {FALX_BACKEND_LEVEL_ZERO, FALX_FACT_FLOAT_CONFIG,
         FALX_FP_INF_NAN | FALX_FP_ROUND_TO_NEAREST | FALX_FP_ROUNDED_DIVIDE_SQRT},
    };
    if (!the.stand_in)
        SKIP("only a stand-in's answers are known");
    for (size_t i = 0; i < COUNT(rows); i++)
        if (rows[i].backend == backend_of(the.device))
            assert_int_equal(fact(rows[i].fact), rows[i].value);
}

TEST(free_memory_is_a_part_of_the_whole)
{
    uint64_t bytes = 0;
    falx_status status = falx_device_free_memory(the.device, &bytes);
    if (!falx_device_has(the.device, FALX_ASPECT_FREE_MEMORY)) {
        FAILS(status, FALX_ERROR_FEATURE_NOT_SUPPORTED, "free_memory");
        return;
    }
    OK(status);
    assert_in_range(bytes, 1 << 20, the.info->global_mem_size - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(facts_are_told_or_refused_by_name),
        CASE(facts_agree_with_the_description),
        CASE(the_default_sub_group_is_the_last_and_largest),
        CASE(a_drivers_answers_arrive_in_falxs_units),
        CASE(free_memory_is_a_part_of_the_whole),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
