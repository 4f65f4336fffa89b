/* The built-in functions that libclc's target-neutral library lacks. They override its own. */
#include "builtins/requests.h"
#include "ir/placeholders.h"

#define BUILTIN __attribute__((overloadable))

unsigned long query(int kind, int dimension) __asm__(CC_QUERY) __attribute__((const));
void meet(void) __asm__(CC_BARRIER);
void fence(void) __asm__(CC_FENCE);

#define WORK_ITEM_FUNCTION(name, kind, otherwise)                                                  \
    BUILTIN unsigned long name(unsigned d)                                                         \
    {                                                                                              \
        if (d == 0)                                                                                \
            return query(kind, 0);                                                                 \
        if (d == 1)                                                                                \
            return query(kind, 1);                                                                 \
        return d == 2 ? query(kind, 2) : (otherwise);                                              \
    }

WORK_ITEM_FUNCTION(get_local_id, CC_LOCAL_ID, 0)
WORK_ITEM_FUNCTION(get_group_id, CC_GROUP_ID, 0)
WORK_ITEM_FUNCTION(get_global_id, CC_GLOBAL_ID, 0)
WORK_ITEM_FUNCTION(get_local_size, CC_LOCAL_SIZE, 1)
WORK_ITEM_FUNCTION(get_num_groups, CC_GROUP_COUNT, 1)
WORK_ITEM_FUNCTION(get_global_size, CC_GLOBAL_SIZE, 1)

/* A falx_range has no offset. */
BUILTIN unsigned long get_global_offset(unsigned d)
{
    return 0;
}

BUILTIN unsigned get_work_dim(void)
{
    return (unsigned)query(CC_WORK_DIM, 0);
}

BUILTIN void barrier(unsigned flags)
{
    meet();
}

#define FENCE(name)                                                                                \
    BUILTIN void name(unsigned flags)                                                              \
    {                                                                                              \
        fence();                                                                                   \
    }

FENCE(mem_fence)
FENCE(read_mem_fence)
FENCE(write_mem_fence)

enum cc_space space_of(const void *) __asm__(CC_SPACE_OF) __attribute__((const));

/* clang calls these for to_global and so on. */
#define TO(space, which)                                                                           \
    space void *__to_##space(void *p)                                                              \
    {                                                                                              \
        return space_of(p) == which ? (space void *)p : 0;                                         \
    }

TO(global, CC_SPACE_GLOBAL)
TO(local, CC_SPACE_LOCAL)
TO(private, CC_SPACE_PRIVATE)

#define GET_FENCE(type)                                                                            \
    BUILTIN unsigned get_fence(type *p)                                                            \
    {                                                                                              \
        return space_of(p) == CC_SPACE_LOCAL ? LOCAL_MEM_FENCE : GLOBAL_MEM_FENCE;                 \
    }

enum { LOCAL_MEM_FENCE = 1, GLOBAL_MEM_FENCE = 2 };
GET_FENCE(void)
GET_FENCE(const void)

#define ATOMIC(space, type, name, builtin)                                                         \
    BUILTIN type atom_##name(volatile space type *p, type value)                                   \
    {                                                                                              \
        return builtin(p, value, __ATOMIC_RELAXED);                                                \
    }

#define ATOMICS(space, type)                                                                       \
    ATOMIC(space, type, add, __atomic_fetch_add)                                                   \
    ATOMIC(space, type, sub, __atomic_fetch_sub)                                                   \
    ATOMIC(space, type, xchg, __atomic_exchange_n)                                                 \
    ATOMIC(space, type, min, __atomic_fetch_min)                                                   \
    ATOMIC(space, type, max, __atomic_fetch_max)                                                   \
    ATOMIC(space, type, and, __atomic_fetch_and)                                                   \
    ATOMIC(space, type, or, __atomic_fetch_or)                                                     \
    ATOMIC(space, type, xor, __atomic_fetch_xor)                                                   \
    BUILTIN type atom_inc(volatile space type *p)                                                  \
    {                                                                                              \
        return atom_add(p, (type)1);                                                               \
    }                                                                                              \
    BUILTIN type atom_dec(volatile space type *p)                                                  \
    {                                                                                              \
        return atom_sub(p, (type)1);                                                               \
    }                                                                                              \
    BUILTIN type atom_cmpxchg(volatile space type *p, type expected, type value)                   \
    {                                                                                              \
        __atomic_compare_exchange_n(p, &expected, value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);   \
        return expected;                                                                           \
    }

ATOMICS(global, long)
ATOMICS(global, unsigned long)
ATOMICS(local, long)
ATOMICS(local, unsigned long)
