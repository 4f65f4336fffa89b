/* The parts of falx check. */
#ifndef CLI_CHECK_PARTS_H
#define CLI_CHECK_PARTS_H

#include "common/memory.h"
#include "survey/survey.h"

typedef enum check_result {
    CHECK_PASS,
    CHECK_FAIL,
    CHECK_SKIP
} check_result;

typedef struct verdict {
    check_result result;
    const char *detail;
} verdict;

enum {
    CHECK_VALUES = 4096
};

/* One device's turn. Each check may use what earlier ones opened, unless one of those failed. */
typedef struct subject {
    const cli_survey *survey;
    falx_device *device;
    const falx_device_info *info;
    falx_queue *queues[2]; /* in order, without profiling */
    falx_event *plain, *tags[2];
    uint32_t *values; /* CHECK_VALUES of them, on the device */
    falx_program *program;
    falx_kernel *stir;
    uint32_t rounds_in_a_millisecond; /* for one work-item */
} subject;

#define PASS(...) ((verdict){CHECK_PASS, cli_format(__VA_ARGS__)})
#define FAIL(...) ((verdict){CHECK_FAIL, cli_format(__VA_ARGS__)})
#define MUST(call)                                                                                 \
    do {                                                                                           \
        falx_status status_ = (call);                                                              \
        if (status_ != FALX_OK)                                                                    \
            return FAIL("%s: %s", falx_status_name(status_), falx_last_error());                   \
    } while (0)

/* device.c */
verdict check_index(subject *of);
verdict check_compute_units(subject *of);
verdict check_memory(subject *of);
verdict check_kernel(subject *of);
falx_status check_enqueue_stir(const subject *of, size_t items, uint32_t rounds,
                               const falx_order *order);
/* What the kernel makes of a value. */
uint32_t check_stirred(uint32_t value, uint32_t rounds);

/* events.c */
verdict check_reuse(subject *of);
verdict check_host_task(subject *of);
verdict check_profiling(subject *of);
verdict check_clock(subject *of);

#endif
