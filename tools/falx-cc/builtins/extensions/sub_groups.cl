/* cl_khr_subgroups, with its extended types, shuffles and ballots. */
#include "builtins/extensions/scopes.cl"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

uint sub_group_query(enum cc_sub_group_query_kind) __asm__(CC_SUB_GROUP_QUERY)
    __attribute__((const));
void meet_sub_group(void) __asm__(CC_SUB_GROUP_BARRIER);
uint shuffle_word(uint value, uint operand, enum cc_shuffle_mode) __asm__(CC_SHUFFLE);
ulong ballot(int predicate) __asm__(CC_BALLOT);

#define WIDTH sub_group_query(CC_SUB_GROUP_WIDTH)
#define SIZE sub_group_query(CC_SUB_GROUP_SIZE)
#define OWN_ID sub_group_query(CC_SUB_GROUP_LOCAL_ID)
#define SUB_GROUP_ID sub_group_query(CC_SUB_GROUP_ID)
#define SUB_GROUP_COUNT sub_group_query(CC_SUB_GROUP_COUNT)

GIVES(uint, get_max_sub_group_size(void), WIDTH)
GIVES(uint, get_sub_group_size(void), SIZE)
GIVES(uint, get_sub_group_local_id(void), OWN_ID)
GIVES(uint, get_sub_group_id(void), SUB_GROUP_ID)
GIVES(uint, get_num_sub_groups(void), SUB_GROUP_COUNT)
GIVES(uint, get_enqueued_num_sub_groups(void), SUB_GROUP_COUNT)

/* A barrier orders memory within its own group, and takes fences for a wider scope. */
#define BARRIERS(name, meet, own_scope)                                                            \
    OVERLOAD void falx_##name(cl_mem_fence_flags flags)                                            \
    {                                                                                              \
        meet;                                                                                      \
    }                                                                                              \
    OVERLOAD void falx_##name(cl_mem_fence_flags flags, memory_scope scope)                        \
    {                                                                                              \
        if (scope_of(scope) > own_scope)                                                           \
            ordered_fence(memory_order_release, scope_of(scope));                                  \
        meet;                                                                                      \
        if (scope_of(scope) > own_scope)                                                           \
            ordered_fence(memory_order_acquire, scope_of(scope));                                  \
    }

BARRIERS(sub_group_barrier, meet_sub_group(), CC_SCOPE_SUB_GROUP)

GIVES(int, sub_group_any(int predicate), ballot(predicate) != 0)
GIVES(int, sub_group_all(int predicate), ballot(!predicate) == 0)

/* ---- Moving values ---- */

#define NARROW(type, bits)                                                                         \
    GIVES(static type, move(type x, uint operand, enum cc_shuffle_mode mode),                      \
          as_##type((bits)shuffle_word(as_##bits(x), operand, mode)))
#define WIDE(type)                                                                                 \
    GIVES(static type, move(type x, uint operand, enum cc_shuffle_mode mode),                      \
          as_##type((uint2)(shuffle_word(as_uint2(x).x, operand, mode),                            \
                            shuffle_word(as_uint2(x).y, operand, mode))))
#define MOVE_PARTS(vector, name, first, rest)                                                      \
    GIVES(static vector, name(vector x, uint operand, enum cc_shuffle_mode mode),                  \
          (vector)(falx_move(x.first, operand, mode), falx_move(x.rest, operand, mode)))           \
    BROADCASTS(vector)
#define BROADCASTS(type)                                                                           \
    GIVES(type, sub_group_broadcast(type x, uint id), falx_move(x, id, CC_SHUFFLE_INDEX))          \
    GIVES(type, sub_group_non_uniform_broadcast(type x, uint id), falx_sub_group_broadcast(x, id))
#define SHUFFLES(type, ...)                                                                        \
    BROADCASTS(type)                                                                               \
    BY_PARTS(MOVE_PARTS, type, move)                                                               \
    GIVES(type, sub_group_broadcast_first(type x), falx_move(x, ctz(ballot(1)), CC_SHUFFLE_INDEX)) \
    GIVES(type, sub_group_shuffle(type x, uint id), falx_move(x, id, CC_SHUFFLE_INDEX))            \
    GIVES(type, sub_group_shuffle_xor(type x, uint mask), falx_move(x, mask, CC_SHUFFLE_XOR))      \
    GIVES(type, sub_group_shuffle_up(type x, uint delta), falx_move(x, delta, CC_SHUFFLE_UP))      \
    GIVES(type, sub_group_shuffle_down(type x, uint delta), falx_move(x, delta, CC_SHUFFLE_DOWN))

NARROW(char, uchar)
NARROW(uchar, uchar)
NARROW(short, ushort)
NARROW(ushort, ushort)
NARROW(half, ushort)
NARROW(int, uint)
NARROW(uint, uint)
NARROW(float, uint)
WIDE(long)
WIDE(ulong)
WIDE(double)

/* Each with its least and its greatest value. */
#define LARGE_TYPES(DEFINE)                                                                        \
    DEFINE(int, INT_MIN, INT_MAX) DEFINE(uint, 0, UINT_MAX)                                        \
    DEFINE(long, LONG_MIN, LONG_MAX) DEFINE(ulong, 0, ULONG_MAX)                                   \
    DEFINE(half, -INFINITY, INFINITY) DEFINE(float, -INFINITY, INFINITY)                           \
    DEFINE(double, -INFINITY, INFINITY)
#define EVERY_TYPE(DEFINE)                                                                         \
    DEFINE(char, CHAR_MIN, CHAR_MAX) DEFINE(uchar, 0, UCHAR_MAX)                                   \
    DEFINE(short, SHRT_MIN, SHRT_MAX) DEFINE(ushort, 0, USHRT_MAX) LARGE_TYPES(DEFINE)

EVERY_TYPE(SHUFFLES)

/* ---- Reductions and scans ---- */

#define add(x, y) ((x) + (y))

/* In a short sub-group, what comes from beyond its end is left out. */
#define COLLECTIVES(type, combine, identity)                                                       \
    OVERLOAD type falx_sub_group_reduce_##combine(type x)                                          \
    {                                                                                              \
        for (uint step = 1; step < WIDTH; step *= 2) {                                             \
            type both = combine(x, falx_sub_group_shuffle_down(x, step));                          \
            x = OWN_ID + step < SIZE ? both : x;                                                   \
        }                                                                                          \
        return falx_sub_group_broadcast(x, 0);                                                     \
    }                                                                                              \
    OVERLOAD type falx_sub_group_scan_inclusive_##combine(type x)                                  \
    {                                                                                              \
        for (uint step = 1; step < WIDTH; step *= 2) {                                             \
            type both = combine(falx_sub_group_shuffle_up(x, step), x);                            \
            x = OWN_ID >= step ? both : x;                                                         \
        }                                                                                          \
        return x;                                                                                  \
    }                                                                                              \
    OVERLOAD type falx_sub_group_scan_exclusive_##combine(type x)                                  \
    {                                                                                              \
        type before = falx_sub_group_shuffle_up(falx_sub_group_scan_inclusive_##combine(x), 1);    \
        return OWN_ID > 0 ? before : (type)(identity);                                             \
    }
#define EVERY_OPERATION(DEFINE, type, least, greatest)                                             \
    DEFINE(type, add, 0) DEFINE(type, min, greatest) DEFINE(type, max, least)
#define OF_SUB_GROUP(...) EVERY_OPERATION(COLLECTIVES, __VA_ARGS__)

EVERY_TYPE(OF_SUB_GROUP)

/* ---- Ballots. No sub-group is wider than 64. ---- */

#define AS_BALLOT(bits) (uint4)(as_uint2(bits), 0, 0)
#define BITS(ballot) as_ulong((ballot).lo)
#define BELOW ((1UL << OWN_ID) - 1)
#define UP_TO(id) ((2UL << (id)) - 1)
#define ALL UP_TO(SIZE - 1)

GIVES(uint4, sub_group_ballot(int predicate), AS_BALLOT(ballot(predicate)))
GIVES(int, sub_group_ballot_bit_extract(uint4 votes, uint id), BITS(votes) >> id & 1)
GIVES(int, sub_group_inverse_ballot(uint4 votes), BITS(votes) >> OWN_ID & 1)
GIVES(uint, sub_group_ballot_bit_count(uint4 votes), popcount(BITS(votes) & ALL))
GIVES(uint, sub_group_ballot_inclusive_scan(uint4 votes), popcount(BITS(votes) & UP_TO(OWN_ID)))
GIVES(uint, sub_group_ballot_exclusive_scan(uint4 votes), popcount(BITS(votes) & BELOW))
GIVES(uint, sub_group_ballot_find_lsb(uint4 votes), ctz(BITS(votes) & ALL))
GIVES(uint, sub_group_ballot_find_msb(uint4 votes), 63 - clz(BITS(votes) & ALL))
GIVES(uint4, get_sub_group_eq_mask(void), AS_BALLOT(1UL << OWN_ID))
GIVES(uint4, get_sub_group_lt_mask(void), AS_BALLOT(BELOW))
GIVES(uint4, get_sub_group_le_mask(void), AS_BALLOT(UP_TO(OWN_ID)))
GIVES(uint4, get_sub_group_ge_mask(void), AS_BALLOT(ALL & ~BELOW))
GIVES(uint4, get_sub_group_gt_mask(void), AS_BALLOT(ALL & ~UP_TO(OWN_ID)))

/* ---- cl_intel_subgroups, which builtins/prelude.cl declares ---- */

/* A shift reaches into a second value, as if that followed or preceded the first. */
#define INTEL_SHUFFLES(type)                                                                       \
    GIVES(type, intel_sub_group_shuffle(type x, uint id), falx_move(x, id, CC_SHUFFLE_INDEX))      \
    GIVES(type, intel_sub_group_shuffle_xor(type x, uint id), falx_move(x, id, CC_SHUFFLE_XOR))    \
    OVERLOAD type falx_intel_sub_group_shuffle_down(type current, type next, uint delta)           \
    {                                                                                              \
        current = falx_move(current, OWN_ID + delta, CC_SHUFFLE_INDEX);                            \
        next = falx_move(next, OWN_ID + delta, CC_SHUFFLE_INDEX);                                  \
        return OWN_ID + delta < WIDTH ? current : next;                                            \
    }                                                                                              \
    GIVES(type, intel_sub_group_shuffle_up(type previous, type current, uint delta),               \
          falx_intel_sub_group_shuffle_down(previous, current, WIDTH - delta))
#define INTEL_VECTOR(vector, ...) INTEL_SHUFFLES(vector)
#define INTEL_VECTORS(type) INTEL_SHUFFLES(type) BY_PARTS(INTEL_VECTOR, type, )

INTEL_VECTORS(int)
INTEL_VECTORS(uint)
INTEL_VECTORS(float)
INTEL_SHUFFLES(long)
INTEL_SHUFFLES(ulong)
INTEL_SHUFFLES(half)
INTEL_SHUFFLES(double)

GIVES(uint, intel_sub_group_block_read(const global uint *from), from[OWN_ID])

OVERLOAD void falx_intel_sub_group_block_write(global uint *to, uint x)
{
    to[OWN_ID] = x;
}

#define BLOCKS(n, half_n)                                                                          \
    GIVES(uint##n, intel_sub_group_block_read##n(const global uint *from),                         \
          (uint##n)(falx_intel_sub_group_block_read##half_n(from),                                 \
                    falx_intel_sub_group_block_read##half_n(from + n / 2 * WIDTH)))                \
    OVERLOAD void falx_intel_sub_group_block_write##n(global uint *to, uint##n x)                  \
    {                                                                                              \
        falx_intel_sub_group_block_write##half_n(to, x.lo);                                        \
        falx_intel_sub_group_block_write##half_n(to + n / 2 * WIDTH, x.hi);                        \
    }

BLOCKS(2, )
BLOCKS(4, 2)
BLOCKS(8, 4)
