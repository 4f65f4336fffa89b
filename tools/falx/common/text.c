#include "common/text.h"

#include "common/memory.h"
#include "common/terminal.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

bool cli_read_size(const char **text, size_t *value)
{
    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *value = strtoull(*text, (char **)text, 10);
    return errno == 0;
}

const char *cli_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

const char *cli_compute_units(const falx_device_info *device)
{
    return cli_format("%zu %s%s", device->num_compute_units, device->compute_unit_name,
                      cli_plural(device->num_compute_units));
}

const char *cli_printable(const char *text)
{
    unsigned char *copy = (unsigned char *)cli_format("%s", text);
    for (unsigned char *at = copy; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            *++at = 0xa0;
        else if (*at < ' ' || *at == 0x7f)
            *at = ' ';
    }
    return (const char *)copy;
}

const char *cli_bar(double share, size_t width)
{
    const char *block = cli_speaks_utf8() ? "█" : "#", *bar = "";
    for (size_t i = 0; i < width && (double)i < share * (double)width; i++)
        bar = cli_format("%s%s", bar, block);
    return bar;
}

const char *cli_time_text(double ns, double typical_ns, int width)
{
    if (typical_ns >= 1e9)
        return cli_format("%*.3f s", width > 0 ? width + 1 : 0, ns / 1e9);
    if (typical_ns >= 1e6)
        return cli_format("%*.3f ms", width, ns / 1e6);
    return cli_format("%*.2f %s", width, ns / 1e3, cli_speaks_utf8() ? "µs" : "us");
}
