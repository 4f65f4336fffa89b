#include "backend/common/spirv.h"

#include <string.h>

enum {
    HEADER_WORDS = 5,
    /* OpExecutionMode with one operand, and the mode SubgroupSize. */
    MODE_WITH_VALUE = 4 << 16 | 16,
    SUBGROUP_SIZE = 35
};

static bool is_refused_at_launch(const fx_device_desc *device, const fx_image *image, size_t size)
{
    for (size_t k = 0; k < image->kernel_count; k++)
        if (image->kernels[k].required_sub_group == size)
            return !fx_device_has_sub_group_size(device, size);
    return false;
}

const void *fx_spirv_for_device(fx_arena *arena, const fx_device_desc *device,
                                const fx_image *image, size_t *size)
{
    uint32_t *words = (uint32_t *)fx_arena_copy(arena, image->code, image->code_size);
    *size = image->code_size;
    for (size_t at = HEADER_WORDS; words && at + 4 <= *size / 4;) {
        if (words[at] == MODE_WITH_VALUE && words[at + 2] == SUBGROUP_SIZE &&
            is_refused_at_launch(device, image, words[at + 3])) {
            *size -= 4 * sizeof *words;
            memmove(&words[at], &words[at + 4], *size - at * sizeof *words);
        } else {
            at += fx_max(words[at] >> 16, 1);
        }
    }
    return words;
}
