/* The output of --json. */
#ifndef CLI_COMMON_JSON_H
#define CLI_COMMON_JSON_H

#include <jansson.h>

/* Bytes that are not UTF-8 become '?'. */
json_t *cli_json_text(const char *text);
void cli_print_json(json_t *object);

#endif
