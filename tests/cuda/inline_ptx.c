/* Inline assembly that is newer than the target which falx-cc names. */
#include "fixture.h"

#include <stdlib.h>

TEST(inline_ptx_may_use_the_devices_own_instructions)
{
    static const char source[] =
        "kernel void sum_lanes(global int *out) {\n"
        "    int sum, lane = get_local_id(0);\n"
        "    __asm__ volatile(\"redux.sync.add.s32 %0, %1, -1;\" : \"=r\"(sum) : \"r\"(lane));\n"
        "    out[lane] = sum;\n"
        "}";
    NEED_COMPILER();
    if (strtol(the.info->architecture + sizeof "sm", NULL, 10) < 80)
        SKIP("the instruction needs sm_80");
    falx_program *program;
    falx_kernel *sum_lanes;
    OK(falx_program_build(NULL, the.device, FALX_LANGUAGE_OPENCL_C, source, NULL, &program));
    OK(falx_program_get_kernel(program, NULL, &sum_lanes));
    if (!the.stand_in) {
        int *sums = HOST_ARRAY(int, 32);
        OK(falx_enqueue_kernel(the.queue, sum_lanes, GROUPS(1, 32), ARGS(PTR(sums)), NULL));
        OK(falx_queue_wait(the.queue));
        assert_int_equal(value_at(&sums[5]), 31 * 32 / 2);
    }
    falx_program_release(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(inline_ptx_may_use_the_devices_own_instructions)};
    return run_on_devices("cuda", tests, COUNT(tests));
}
