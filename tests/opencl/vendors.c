/* What only some vendors' drivers do, as the stand-in does it. Each test has a process of its own,
 * as the stand-in's variables must be set before the devices are listed. */
#include "fixture.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CL(call) assert_int_equal(call, CL_SUCCESS)
#define MADE_UP_BUS "made-up-pci"

static falx_device *device_at(size_t index)
{
    falx_device *device;
    OK(falx_platform_device_at_index(the.info->platform, index, &device));
    return device;
}

TEST(pointers_with_the_top_bit_set_are_ordinary)
{
    int *cells = DEVICE_ARRAY(int, 3), seen[3];
    falx_memory_kind kind;
    falx_device *device;
    assert_true((intptr_t)cells < 0);
    OK(falx_pointer_query(the.context, cells + 2, &kind, &device));
    assert_int_equal(kind, FALX_MEMORY_DEVICE);
    OK(falx_enqueue_fill(the.queue, cells, &(int){1}, sizeof(int), 3, NULL));
    OK(falx_enqueue_kernel(the.queue, kernel("add"), ITEMS(1), ARGS(PTR(cells + 1), INT(4)), NULL));
    gate *closed = enqueue_gate(the.queue, NULL);
    OK(falx_enqueue_kernel(the.queue, kernel("add"), ITEMS(1), ARGS(PTR(cells + 2), INT(6)), NULL));
    OK(falx_enqueue_copy(the.queue, seen, cells, sizeof seen, NULL));
    open_gate(closed);
    OK(falx_queue_wait(the.queue));
    assert_memory_equal(seen, ((int[]){1, 5, 7}), sizeof seen);
}

/* As another library would, in the context of the test's queue. */
static int *allocate_behind_falx(size_t bytes)
{
    void *queue;
    cl_context context;
    cl_device_id device;
    cl_platform_id platform;
    cl_int result;
    clDeviceMemAllocINTEL_fn allocate;
    OK(falx_queue_get_native(the.queue, &queue));
    CL(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(void *), (void *)&context, NULL));
    CL(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(void *), (void *)&device, NULL));
    CL(clGetPlatformIDs(1, &platform, NULL));
    void *function = clGetExtensionFunctionAddressForPlatform(platform, "clDeviceMemAllocINTEL");
    memcpy((void *)&allocate, (void *)&function, sizeof function);
    return allocate(context, device, NULL, bytes, 0, &result);
}

TEST(device_memory_of_others_is_copied_to_and_from_a_neighbour)
{
    if (!can_see_unreadable_memory())
        SKIP("this system calls all memory readable");
    const int sent[] = {1, 2, 3};
    int *others = allocate_behind_falx(2 * sizeof sent), *neighbours, seen[3] = {0};
    OK(falx_malloc(NULL, device_at(1), FALX_MEMORY_DEVICE, sizeof sent, (void **)&neighbours));
    OK(falx_enqueue_copy(the.queue, others, sent, sizeof sent, NULL));
    OK(falx_enqueue_copy(the.queue, neighbours, others, sizeof sent, NULL));
    OK(falx_enqueue_copy(the.queue, others + 3, neighbours, sizeof sent, NULL));
    OK(falx_enqueue_copy(the.queue, seen, others + 3, sizeof sent, NULL));
    OK(falx_queue_wait(the.queue));
    assert_memory_equal(seen, sent, sizeof sent);

    /* Of another card, and of a device that has only buffers. */
    for (size_t i = 1; i < 4; i += 2)
        FAILS(falx_enqueue_copy(new_queue_on(NULL, device_at(i), 0), seen, others, 4, NULL),
              FALX_ERROR_INVALID, "source", "neither host memory");
    OK(falx_free(the.context, neighbours));
}

TEST(a_device_without_a_timer_runs_commands)
{
    falx_queue *refused_queue;
    falx_event *refused_event, *done = new_event(0);
    assert_false(falx_device_has(the.device, FALX_ASPECT_QUEUE_PROFILING));
    assert_false(falx_device_has(the.device, FALX_ASPECT_PER_EVENT_PROFILING));
    FAILS(falx_queue_create(NULL, the.device, FALX_QUEUE_PROFILING, &refused_queue),
          FALX_ERROR_FEATURE_NOT_SUPPORTED, "profiling");
    FAILS(falx_event_create(the.context, FALX_EVENT_PROFILING, &refused_event),
          FALX_ERROR_FEATURE_NOT_SUPPORTED, "cannot profile");

    int *out = HOST_ARRAY(int, 1);
    OK(falx_trace_start("without-timer.json"));
    OK(falx_enqueue_kernel(the.queue, kernel("store"), ITEMS(1), ARGS(PTR(out), INT(7)),
                           SIGNAL(done)));
    OK(falx_event_wait(done));
    OK(falx_trace_stop());
    assert_int_equal(unlink("without-timer.json"), 0);
    assert_int_equal(value_at(out), 7);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names.
DIR *__wrap_opendir(const char *path), *__real_opendir(const char *path);

DIR *__wrap_opendir(const char *path)
{
    return __real_opendir(strcmp(path, "/sys/bus/pci/devices") == 0 ? MADE_UP_BUS : path);
}
// NOLINTEND(bugprone-reserved-identifier)

static bool plug_in(const char *address, const char *vendor)
{
    char path[64];
    mkdir(MADE_UP_BUS, 0777);
    snprintf(path, sizeof path, MADE_UP_BUS "/%s", address);
    mkdir(path, 0777);
    snprintf(path, sizeof path, MADE_UP_BUS "/%s/vendor", address);
    FILE *file = fopen(path, "w");
    if (file)
        fprintf(file, "%s\n", vendor);
    return file && fclose(file) == 0;
}

/* The stand-in's cards say c0:02.1, c1:02.1 and c2:02.1. */
static bool make_up_bus(void)
{
    return plug_in("10003:c0:02.1", "0x1002") && plug_in("0000:c0:02.0", "0x1002") &&
           plug_in("0000:c0:02.1", "0x8086") && plug_in("0000:c1:02.1", "0x1002") &&
           plug_in("0001:c1:02.1", "0x1002");
}

TEST(an_amd_card_has_its_pci_domain_or_no_address)
{
    assert_string_equal(the.info->pci_address, "10003:c0:02.1");
    assert_string_equal(falx_device_get_info(device_at(1))->pci_address, "");
    assert_string_equal(falx_device_get_info(device_at(2))->pci_address, "");
}

int main(void)
{
    const struct {
        const char *variable, *value;
        struct CMUnitTest test;
    } runs[] = {
        {"STAND_IN_CL_HIGH_ADDRESSES", "1", CASE(pointers_with_the_top_bit_set_are_ordinary)},
        {"STAND_IN_CL_HIGH_ADDRESSES", "1",
         CASE(device_memory_of_others_is_copied_to_and_from_a_neighbour)},
        {"STAND_IN_CL_NO_TIMER", "1", CASE(a_device_without_a_timer_runs_commands)},
        {"STAND_IN_CL_AMD", "gfx90a", CASE(an_amd_card_has_its_pci_domain_or_no_address)},
    };
    bool failed = !make_up_bus() || setenv("STAND_IN_CL_GPUS", "3", 1) != 0;
    for (size_t i = 0; i < COUNT(runs); i++) {
        int ended = 1;
        pid_t child = fork();
        if (child == 0) {
            setenv(runs[i].variable, runs[i].value, 1);
            exit(run_on_devices("opencl", &runs[i].test, 1));
        }
        waitpid(child, &ended, 0);
        failed |= ended != 0;
    }
    return failed;
}
