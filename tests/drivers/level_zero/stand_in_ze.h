/* A Level Zero driver, built from Intel's header. It serves behind the real loader, through
 * ZE_ENABLE_ALT_DRIVERS, or in the loader's place, where its newer functions can be reached.
 *
 * STAND_IN_ZE_ followed by          sets
 *   VERSION (3)                     the interface's minor version
 *   DEVICES (1), TILES (0)          the cards, of which ZE_AFFINITY_MASK picks, and their tiles
 *   EUS (96), SLICES (3), SUBSLICES (4)   a card's topology, with 8 EUs in a subslice
 *   TIMER_BITS (32)                 the valid bits of a counter that runs at 12 MHz
 *   PATTERN (16)                    the widest pattern of a fill
 *   NPU (0)                         1 makes the first device one that is no GPU
 *   INTEGRATED                      the number of a card that is integrated
 *   RELEASE (2535)                  Intel's release, as year and week, for the count of EUs
 *   ENGINES                         if set, that many, each running one kernel at a time
 *   HANGS (0)                       1 makes a fault a hang, which few calls notice
 *   SPARSE (0)                      1 makes a fill set only the first pattern of each MiB
 *
 * It has the faults that Intel's source shows in fills, small copies and the destruction of lists.
 */
#ifndef STAND_IN_ZE_H
#define STAND_IN_ZE_H

#include "stand_in.h"

#include <level_zero/ze_api.h>

enum {
    LOCAL_BYTES = 64 * 1024,
    TICKS_PER_SECOND = 12000000,
    IN_ORDER_FLAG = 2,
    COMPUTE_GROUP = 1
};

struct _ze_device_handle_t { // NOLINT(bugprone-reserved-identifier): the header's own names
    long card, tile;         /* -1 for the card itself */
};

/* A new context gets the handle of the last one destroyed, so objects refer to this instead. */
typedef struct context_state {
    ze_context_handle_t handle;
    long objects;
    bool is_destroyed;
} context_state;

struct _ze_context_handle_t { // NOLINT(bugprone-reserved-identifier)
    context_state *state;
};

/* What is left in a destroyed context still counts as alive, and must never be used. */
context_state *living(context_state *context);

struct _ze_event_pool_handle_t { // NOLINT(bugprone-reserved-identifier)
    context_state *context;
    uint32_t count;
    uint64_t taken; /* a bit for each index */
};

struct _ze_event_handle_t { // NOLINT(bugprone-reserved-identifier)
    ze_event_pool_handle_t pool;
    uint32_t index;
    bool is_signalled, will_be_signalled, is_destroyed;
    bool was_seen; /* signalled, by the host */
    long waiters;  /* that have not passed */
};

bool is_unused(ze_event_handle_t event);

struct _ze_module_handle_t { // NOLINT(bugprone-reserved-identifier)
    context_state *context;
    ze_device_handle_t device;
    fx_image image;
    long kernels, launches; /* alive and unfinished */
    bool is_destroyed;
};

struct _ze_kernel_handle_t { // NOLINT(bugprone-reserved-identifier)
    ze_module_handle_t module;
    bound_kernel bound;
    uint32_t group[3];
    bool is_destroyed;
};

ze_result_t outcome(void);
/* Opens a function that may be made to fail, and holds the lock until it returns. */
#define ENTER()                                                                                    \
    LOCK();                                                                                        \
    if (!admit_call())                                                                             \
        return ZE_RESULT_ERROR_UNKNOWN;                                                            \
    if (is_lost && !hangs())                                                                       \
    return ZE_RESULT_ERROR_DEVICE_LOST

bool hangs(void);
long minor_version(void);
size_t resident_groups(ze_device_handle_t device);

/* Newer than the header. */
EXPORTED ze_result_t zeInitDrivers(uint32_t *count, ze_driver_handle_t *drivers, void *desc);
EXPORTED ze_result_t zeCommandListGetContextHandle(ze_command_list_handle_t list,
                                                   ze_context_handle_t *context);
EXPORTED ze_result_t zeCommandListGetDeviceHandle(ze_command_list_handle_t list,
                                                  ze_device_handle_t *device);
EXPORTED ze_result_t zeCommandListIsImmediate(ze_command_list_handle_t list, ze_bool_t *answer);

#endif
