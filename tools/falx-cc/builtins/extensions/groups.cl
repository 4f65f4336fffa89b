/* The work-group and work-item functions that OpenCL C 2.0 added, on top of the sub-groups'. */
#include "builtins/extensions/sub_groups.cl"
#include "builtins/requests.h"

local void *group_scratch(void) __asm__(CC_GROUP_SCRATCH) __attribute__((const));

/* All groups of a range have one size, and it has no offset. */
GIVES(size_t, get_enqueued_local_size(uint d), get_local_size(d))

#define LINEAR(x, y, z, size) (((z) * size(1) + (y)) * size(0) + (x))
GIVES(size_t, get_local_linear_id(void),
      LINEAR(get_local_id(0), get_local_id(1), get_local_id(2), get_local_size))
GIVES(size_t, get_global_linear_id(void),
      LINEAR(get_global_id(0), get_global_id(1), get_global_id(2), get_global_size))

BARRIERS(work_group_barrier, barrier(flags), CC_SCOPE_WORK_GROUP)

/* Each function ends in a barrier, after which the next may use the scratch memory. */
#define MEET barrier(CLK_LOCAL_MEM_FENCE)

#define BROADCAST(type)                                                                            \
    OVERLOAD type falx_work_group_broadcast(type x, size_t id)                                     \
    {                                                                                              \
        local type *slot = group_scratch();                                                        \
        if (falx_get_local_linear_id() == id)                                                      \
            *slot = x;                                                                             \
        MEET;                                                                                      \
        x = *slot;                                                                                 \
        MEET;                                                                                      \
        return x;                                                                                  \
    }                                                                                              \
    GIVES(type, work_group_broadcast(type value, size_t x, size_t y, size_t z),                    \
          falx_work_group_broadcast(value, LINEAR(x, y, z, get_local_size)))                       \
    GIVES(type, work_group_broadcast(type value, size_t x, size_t y),                              \
          falx_work_group_broadcast(value, x, y, 0))

/* The first combines what the last work-items of the first `count` sub-groups give. */
#define GROUP_COLLECTIVES(type, combine, identity)                                                 \
    OVERLOAD static type across_##combine(type x, uint count)                                      \
    {                                                                                              \
        local type *slots = group_scratch();                                                       \
        if (OWN_ID == SIZE - 1)                                                                    \
            slots[SUB_GROUP_ID] = x;                                                               \
        MEET;                                                                                      \
        x = count > 0 ? slots[0] : (type)(identity);                                               \
        for (uint i = 1; i < count; i++)                                                           \
            x = combine(x, slots[i]);                                                              \
        MEET;                                                                                      \
        return x;                                                                                  \
    }                                                                                              \
    GIVES(type, work_group_reduce_##combine(type x),                                               \
          across_##combine(falx_sub_group_reduce_##combine(x), SUB_GROUP_COUNT))                   \
    OVERLOAD type falx_work_group_scan_inclusive_##combine(type x)                                 \
    {                                                                                              \
        x = falx_sub_group_scan_inclusive_##combine(x);                                            \
        return combine(across_##combine(x, SUB_GROUP_ID), x);                                      \
    }                                                                                              \
    OVERLOAD type falx_work_group_scan_exclusive_##combine(type x)                                 \
    {                                                                                              \
        x = falx_sub_group_scan_inclusive_##combine(x);                                            \
        type nearby = falx_sub_group_shuffle_up(x, 1);                                             \
        type earlier = across_##combine(x, SUB_GROUP_ID);                                          \
        return OWN_ID > 0 ? combine(earlier, nearby) : earlier;                                    \
    }
#define OF_WORK_GROUP(type, ...)                                                                   \
    BROADCAST(type) EVERY_OPERATION(GROUP_COLLECTIVES, type, __VA_ARGS__)

LARGE_TYPES(OF_WORK_GROUP)

GIVES(int, work_group_any(int predicate),
      across_max(falx_sub_group_any(predicate), SUB_GROUP_COUNT))
GIVES(int, work_group_all(int predicate), !falx_work_group_any(!predicate))
