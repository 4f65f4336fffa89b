/* What `falx bench` and `falx check` share: the same options, and a turn for each device. */
#ifndef CLI_SURVEY_H
#define CLI_SURVEY_H

#include <falx/falx.h>

typedef struct cli_survey {
    falx_device **devices;
    size_t count;
    bool as_json;
} cli_survey;

/* Takes --device and --json. Without the first, it lists every visible device. */
cli_survey cli_parse_survey(int argc, char **argv, const char *help);
/* builtin.cl, in the device's default context. */
falx_status cli_builtin_program(falx_device *device, falx_program **program);

#endif
