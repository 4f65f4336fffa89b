#include "target/cpu/text.h"

#include <string.h>

void cpu_expand(const char *pattern, const cpu_kernel *kernel, size_t region, fx_buffer *text)
{
    for (const char *dollar; (dollar = strchr(pattern, '$')); pattern = dollar + 2) {
        fx_buffer_append(text, pattern, (size_t)(dollar - pattern));
        switch (dollar[1]) {
        case 'K': fx_buffer_format(text, "%zu", kernel->index); break;
        case 'R': fx_buffer_format(text, "%zu", region); break;
        case 'V': fx_buffer_format(text, "%s", cpu_version_name(kernel, region, "")); break;
        case 'Q': fx_buffer_format(text, "%u", kernel->widths[region].quick); break;
        case 'M': fx_buffer_format(text, "%u", kernel->widths[region].masked); break;
        case 'B': fx_buffer_format(text, "%zu", kernel->kept_bytes); break;
        case 'W': fx_buffer_format(text, "%u", kernel->sub_group_width); break;
        case 'I': fx_buffer_format(text, "%zu", kernel->signature->item_bytes); break;
        case 'X': fx_buffer_format(text, "%zu", kernel->exchange_offset); break;
        case 'P':
            fx_buffer_format(text, "%s", kernel->keeps_private_addresses ? "" : "noalias");
            break;
        case 'E':
            fx_buffer_format(text, region > 0 && !kernel->stays_together ? "true" : "false");
            break;
        case 'N':
            fx_buffer_format(text, kernel->widths[region].has_tiles ? "true" : "false");
            break;
        case 'T': fx_buffer_format(text, kernel->scatters ? "true" : "false"); break;
        default: fx_buffer_format(text, kernel->ignores_groups ? "true" : "false"); break;
        }
    }
    fx_buffer_append(text, pattern, strlen(pattern));
}
