/* Values as text. */
#ifndef CLI_COMMON_TEXT_H
#define CLI_COMMON_TEXT_H

#include <falx/falx.h>

/* Reads plain decimal digits and moves past them. */
bool cli_read_size(const char **text, size_t *value);

const char *cli_plural(size_t count);
/* "132 SMs" */
const char *cli_compute_units(const falx_device_info *device);
/* Control characters, which would steer the terminal, become spaces. */
const char *cli_printable(const char *text);
const char *cli_bar(double share, size_t width);
/* In the unit that suits `typical_ns`, so that a column of times compares at a glance. */
const char *cli_time_text(double ns, double typical_ns, int width);

#endif
