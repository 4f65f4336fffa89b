#include "common/json.h"

#include "common/errors.h"
#include "common/memory.h"

#include <stdio.h>

json_t *cli_json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *plain = cli_format("%s", text);
    for (char *at = plain; *at; at++)
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    return json_string(plain);
}

void cli_print_json(json_t *object)
{
    if (!object)
        cli_die(CLI_EXIT_FAILED, "out of memory for the JSON output");
    json_dumpf(object, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(object);
}
