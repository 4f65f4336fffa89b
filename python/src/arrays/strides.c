#include "arrays/strides.h"

#include <string.h>

#define REFUSE(...) fail(FALX_ERROR_KERNEL_ARGUMENT, __VA_ARGS__)

/* Elements may be copied in any order, and rows are longest in that of the target's memory. */
static void insert(rows *found, falx_stride added)
{
    size_t at = found->stride_count++;
    for (; at > 0 && found->strides[at - 1].to_pitch > added.to_pitch; at--)
        found->strides[at] = found->strides[at - 1];
    found->strides[at] = added;
}

static void join(rows *found)
{
    size_t kept = 0;
    for (size_t d = 0; d < found->stride_count; d++) {
        falx_stride next = found->strides[d], *last = kept ? &found->strides[kept - 1] : NULL;
        if (!last && next.to_pitch == found->bytes && next.from_pitch == found->bytes)
            found->bytes *= next.count;
        else if (last && next.to_pitch == last->count * last->to_pitch &&
                 next.from_pitch == last->count * last->from_pitch)
            last->count *= next.count;
        else
            found->strides[kept++] = next;
    }
    found->stride_count = kept;
}

/* A contiguous view takes the shape of the other. */
bool find_rows(const view *target, const view *source, rows *found)
{
    found->to = target->data;
    found->from = source->data;
    found->bytes = target->bytes;
    found->stride_count = 0;
    if (target->is_contiguous && source->is_contiguous)
        return true;
    const view *shaped = target->is_contiguous ? source : target;
    if (!source->is_contiguous &&
        (source->dims != shaped->dims ||
         memcmp(source->shape, shaped->shape, shaped->dims * sizeof(size_t)) != 0))
        return REFUSE("two views that are not contiguous need the same shape");
    found->bytes = target->item_bytes;
    int64_t dense = (int64_t)found->bytes;
    for (size_t d = shaped->dims; d-- > 0; dense *= (int64_t)shaped->shape[d]) {
        int64_t to = target->is_contiguous ? dense : target->strides[d];
        int64_t from = source->is_contiguous ? dense : source->strides[d];
        int64_t last = (int64_t)shaped->shape[d] - 1;
        if (to < 0 && from < 0) {
            found->to += last * to;
            found->from += last * from;
            to = -to;
            from = -from;
        }
        if (last > 0 && (to <= 0 || from <= 0))
            return REFUSE("a copy neither reverses nor broadcasts; pass ascontiguousarray(a) or "
                          "a.contiguous()");
        if (last > 0)
            insert(found, (falx_stride){shaped->shape[d], (size_t)to, (size_t)from});
    }
    join(found);
    return found->stride_count <= FALX_MAX_STRIDES ||
           REFUSE("the view has gaps in %zu dimensions, and %d is the most; copy it in parts",
                  found->stride_count, FALX_MAX_STRIDES);
}
