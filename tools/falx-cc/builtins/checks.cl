/* The checks that check/ puts into a kernel. Most arguments are constant, so little of each is left.
 * They are written for one work-item, and hold for the lanes of a vector, which do each statement
 * together. */
#include "builtins/check_placeholders.h"
#include "ir/placeholders.h"

#define INLINE static __attribute__((always_inline))
#define PURE __attribute__((const))

PURE void *frame(void) __asm__(CHECK_FRAME);
PURE ulong item(void) __asm__(CHECK_ITEM);
PURE ulong query(int kind, int dimension) __asm__(CC_QUERY);
PURE uint sub_group_query(enum cc_sub_group_query_kind) __asm__(CC_SUB_GROUP_QUERY);
ulong ballot(int predicate) __asm__(CC_BALLOT) __attribute__((convergent));

#define FINDING void *, ulong, ulong, ulong, ulong, ulong, ulong, ulong, ulong, ulong, ulong
void stop(FINDING) __asm__(CHECK_STOP) __attribute__((cold, noreturn));
void note(FINDING) __asm__(CHECK_NOTE) __attribute__((cold));

/* As in fx_finding_kind. */
enum { OUTSIDE, UNWRITTEN, RACE, ABSENT };
enum { ITEM_BITS = 10 };

#define WHERE ulong site, ulong array, ulong array_bytes, ulong offset, ulong bytes
#define WHO query(CC_GLOBAL_ID, 0), query(CC_GLOBAL_ID, 1), query(CC_GLOBAL_ID, 2)
#define REPORT(how, kind, detail)                                                                  \
    how(frame(), kind, site, array, array_bytes, offset, bytes, detail, WHO)

void __falx_check_bounds(WHERE, ulong address)
{
    if (bytes != 0 && offset >= __builtin_elementwise_sub_sat(array_bytes + 1, bytes))
        REPORT(stop, OUTSIDE, address);
}

void __falx_check_barrier(ulong site, uint *reached)
{
    reached[item()] = site + 1;
}

void __falx_check_sub_group(ulong site)
{
    ulong present = ballot(1), size = sub_group_query(CC_SUB_GROUP_SIZE);
    if (present != (2UL << (size - 1)) - 1)
        stop(frame(), ABSENT, site, 0, size, sub_group_query(CC_SUB_GROUP_LOCAL_ID), 0, present, WHO);
}

/* ---- Local memory. `differs` says whether it holds another value than the access writes. ---- */

#define LOCAL_ACCESS                                                                               \
    WHERE, ulong address, ulong differs, ulong flags, ulong granule, ulong item_shift, uint unit,  \
        char *writers, char *first_readers, char *other_readers, ulong zero, const uint *epochs

#define OWN_SHADOW (epochs[0] + ((uint)item() << item_shift) + ((uint)site << 1))
#define EACH_GRANULE for (ulong i = 0; i < bytes / granule; i++)
#define SHADOW_IN(shadows)                                                                           \
    ((uint *)((shadows) + (granule <= 4 ? address * (4 / granule) : address / (granule / 4))))[i]

/* Whether a shadow is another work-item's, since the last barrier. */
INLINE bool is_rival(uint shadow, uint own, ulong item_shift, uint unit)
{
    uint least = unit << item_shift;
    return (shadow ^ own) - least < (1U << (item_shift + ITEM_BITS)) - least;
}
#define IS_RIVAL(shadow) is_rival(shadow, own, item_shift, unit)
#define IS_PAST(shadow) ((shadow) < epochs[0])

void __falx_check_read(LOCAL_ACCESS)
{
    uint own = OWN_SHADOW, rival = 0, oldest = -1, newest = 0;
    bool races = false;
    EACH_GRANULE {
        uint writer = SHADOW_IN(writers);
        oldest = __builtin_elementwise_min(oldest, writer);
        newest = __builtin_elementwise_max(newest, writer);
        if (!(flags & CHECK_MEETS_WRITES))
            continue;
        rival = races ? rival : writer;
        races |= IS_RIVAL(writer);
        /* Of the lanes that store, one wins, and the others then see that. */
        uint first = SHADOW_IN(first_readers);
        SHADOW_IN(first_readers) = IS_PAST(first) ? own : first;
        if (IS_RIVAL(SHADOW_IN(first_readers + zero)))
            SHADOW_IN(other_readers) = own;
    }
    bool is_unwritten = flags & CHECK_ALL_WRITTEN   ? oldest < epochs[1]
                        : flags & CHECK_ANY_WRITTEN ? (newest < epochs[1]) & (bytes > 0)
                                                    : false;
    if (races | is_unwritten)
        REPORT(note, races ? RACE : UNWRITTEN, races ? rival : address);
}

/* Writes of one value are no race with each other, and nor are atomic operations. */
#define CHECK_WRITE(is_atomic)                                                                     \
    uint own = OWN_SHADOW + is_atomic, rival = 0;                                                   \
    bool races = false, is_unwritten = false;                                                      \
    EACH_GRANULE {                                                                                 \
        uint writer = SHADOW_IN(writers);                                                           \
        is_unwritten |= (flags & CHECK_ALL_WRITTEN) && writer < epochs[1];                         \
        rival = races ? rival : writer;                                                            \
        if (flags & CHECK_MEETS_WRITES)                                                            \
            races |= IS_RIVAL(writer) & (is_atomic ? !(writer & 1) : differs != 0);                \
        if (flags & CHECK_MEETS_READS) {                                                           \
            uint first = SHADOW_IN(first_readers), other = SHADOW_IN(other_readers);                 \
            rival = races ? rival : IS_RIVAL(first) ? first : other;                               \
            races |= (int)IS_RIVAL(first) | IS_RIVAL(other);                                       \
        }                                                                                          \
        /* The first stays, as the last would not race with its own plain accesses. */             \
        if (!is_atomic || IS_PAST(writer))                                                         \
            SHADOW_IN(writers) = own;                                                               \
    }                                                                                              \
    if (races | is_unwritten)                                                                      \
        REPORT(note, races ? RACE : UNWRITTEN, races ? rival : address);

void __falx_check_write(LOCAL_ACCESS)
{
    CHECK_WRITE(0)
}

void __falx_check_atomic(LOCAL_ACCESS)
{
    CHECK_WRITE(1)
}

/* After the write, for another lane's of the same instruction. */
void __falx_check_written(LOCAL_ACCESS)
{
    uint own = OWN_SHADOW;
    ulong i = 0;
    if (bytes == 0)
        return;
    uint writer = SHADOW_IN(writers + zero);
    if (IS_RIVAL(writer) & (differs != 0))
        REPORT(note, RACE, writer);
}
