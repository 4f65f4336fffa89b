/* Checks what a device says of itself, and that it holds data and computes. */
#include "check/parts.h"

#include "common/text.h"
#include "common/times.h"

#include <string.h>

verdict check_index(subject *of)
{
    const falx_platform *platform = of->info->platform;
    size_t index, count = falx_platform_get_info(platform)->device_count;
    falx_device *found;
    MUST(falx_device_select(of->info->selector, &found));
    if (found != of->device)
        return FAIL("its selector picks %s", falx_device_get_info(found)->selector);
    if (of->info->parent)
        return falx_device_index_within_platform(of->device, &index) == FALX_ERROR_INVALID
                   ? PASS("none, as it is a sub-device")
                   : FAIL("it is a sub-device, but has an index");
    MUST(falx_device_index_within_platform(of->device, &index));
    MUST(falx_platform_device_at_index(platform, index, &found));
    if (found != of->device)
        return FAIL("its index %zu gives %s", index, falx_device_get_info(found)->selector);
    if (falx_platform_device_at_index(platform, count, &found) != FALX_ERROR_INVALID)
        return FAIL("the index %zu is past the platform's devices, but was not refused", count);
    return PASS("%zu of %zu in its platform; the vendor's number is %zu", index, count,
                of->info->native_index);
}

/* Only a person with the data sheet, or another back end, can tell whether the number is right. */
verdict check_compute_units(subject *of)
{
    const falx_device_info *own = of->info;
    const char *others = "";
    if (own->num_compute_units == 0)
        return FAIL("it has none");
    for (size_t i = 0; i < of->survey->count; i++) {
        const falx_device_info *other = falx_device_get_info(of->survey->devices[i]);
        if (other->platform == own->platform || own->type != FALX_DEVICE_GPU || !*own->uuid ||
            strcmp(own->uuid, other->uuid) != 0)
            continue;
        if (other->num_compute_units != own->num_compute_units)
            return FAIL("%s, but the same card has %s as %s", cli_compute_units(own),
                        cli_compute_units(other), other->selector);
        others = cli_format("%s, as for %s", others, other->selector);
    }
    return PASS("%s%s", cli_compute_units(own), others);
}

static verdict compare(const subject *of, const uint32_t *expected, const char *success)
{
    uint32_t *got = cli_allocate(CHECK_VALUES, sizeof *got);
    MUST(falx_enqueue_copy(of->queues[0], got, of->values, CHECK_VALUES * sizeof *got, NULL));
    MUST(falx_queue_wait(of->queues[0]));
    for (size_t i = 0; i < CHECK_VALUES; i++)
        if (got[i] != expected[i])
            return FAIL("value %zu is 0x%08x, not 0x%08x", i, got[i], expected[i]);
    return PASS("%s", success);
}

static uint32_t *counting_values(void)
{
    uint32_t *values = cli_allocate(CHECK_VALUES, sizeof *values);
    for (uint32_t i = 0; i < CHECK_VALUES; i++)
        values[i] = i;
    return values;
}

verdict check_memory(subject *of)
{
    const size_t quarter = CHECK_VALUES / 4, size = sizeof(uint32_t);
    const uint32_t pattern = 0xfa15c0de;
    uint32_t *expected = counting_values();
    for (size_t i = 0; i < CLI_COUNT(of->queues); i++)
        MUST(falx_queue_create(NULL, of->device, 0, &of->queues[i]));
    MUST(falx_malloc(NULL, of->device, FALX_MEMORY_DEVICE, CHECK_VALUES * size,
                     (void **)&of->values));
    falx_queue *queue = of->queues[0];
    MUST(falx_enqueue_copy(queue, of->values, counting_values(), CHECK_VALUES * size, NULL));
    MUST(falx_enqueue_fill(queue, of->values + quarter, &pattern, size, quarter, NULL));
    MUST(falx_enqueue_copy(queue, of->values + 2 * quarter, of->values, quarter * size, NULL));
    for (size_t i = 0; i < quarter; i++) {
        expected[quarter + i] = pattern;
        expected[2 * quarter + i] = expected[i];
    }
    return compare(of, expected, "copies and fills are right");
}

falx_status check_enqueue_stir(const subject *of, size_t items, uint32_t rounds,
                               const falx_order *order)
{
    const falx_arg args[] = {falx_arg_pointer(of->values), falx_arg_int(rounds)};
    return falx_enqueue_kernel(of->queues[0], of->stir, &(falx_range){.dims = 1, .global = {items}},
                               args, CLI_COUNT(args), order);
}

uint32_t check_stirred(uint32_t value, uint32_t rounds)
{
    for (uint32_t round = 0; round < rounds; round++)
        value = (value ^ value >> 15) * 1664525U + 1013904223U;
    return value;
}

/* The later checks need a kernel that outlasts a launch by far, on a device of any speed. */
static verdict measure_speed(subject *of)
{
    const double long_enough_ns = 4e6;
    double ns = 0;
    uint32_t rounds = 16;
    while (ns < long_enough_ns && rounds < 1U << 26) {
        rounds *= 2;
        for (int attempt = 0; attempt < 3; attempt++) {
            double began = cli_now_ns();
            MUST(check_enqueue_stir(of, 1, rounds, NULL));
            MUST(falx_queue_wait(of->queues[0]));
            double took = cli_now_ns() - began;
            ns = attempt == 0 || took < ns ? took : ns;
        }
    }
    if (ns < long_enough_ns)
        return FAIL("the wait for a kernel of %u steps in a row returns at once", rounds);
    of->rounds_in_a_millisecond = (uint32_t)(rounds * 1e6 / ns) + 1;
    return (verdict){CHECK_PASS};
}

verdict check_kernel(subject *of)
{
    const uint32_t rounds = 3;
    uint32_t *expected = counting_values();
    MUST(cli_builtin_program(of->device, &of->program));
    MUST(falx_program_get_kernel(of->program, "stir", &of->stir));
    MUST(falx_enqueue_copy(of->queues[0], of->values, counting_values(),
                           CHECK_VALUES * sizeof *expected, NULL));
    MUST(check_enqueue_stir(of, CHECK_VALUES, rounds, NULL));
    for (size_t i = 0; i < CHECK_VALUES; i++)
        expected[i] = check_stirred(expected[i], rounds);
    verdict values = compare(of, expected, cli_format("%d work-items are right", CHECK_VALUES));
    verdict speed = values.result == CHECK_PASS ? measure_speed(of) : values;
    return speed.result == CHECK_PASS ? values : speed;
}
