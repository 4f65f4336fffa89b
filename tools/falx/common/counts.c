#include "common/counts.h"

#include "common/memory.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define TIMES "×"

static char *trim(char *text)
{
    for (size_t length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

char *cli_unwrap(const char *text)
{
    char *inner = trim(cli_format("%s", text)), *last = inner + strlen(inner) - (*inner != '\0');
    if (!(*inner == '(' && *last == ')') && !(*inner == '[' && *last == ']'))
        return inner;
    *last = '\0';
    inner = trim(inner + 1);
    /* As Python writes a tuple of one. */
    if (*inner && inner[strlen(inner) - 1] == ',')
        inner[strlen(inner) - 1] = '\0';
    return inner;
}

char *cli_join_digits(const char *text)
{
    char *joined = cli_allocate(strlen(text) + 1, 1), *end = joined;
    for (const char *at = text; *at; at++)
        if (!strchr("_'", *at) || at == text || !isxdigit((unsigned char)at[-1]) ||
            !isxdigit((unsigned char)at[1]))
            *end++ = *at;
    return joined;
}

static bool has_thousands(const char *text, char mark)
{
    size_t first = strspn(text, DIGITS);
    const char *at = text + first;
    while (*at == mark && strspn(at + 1, DIGITS) == 3)
        at += 4;
    return *at == '\0' && at > text + first && first >= 1 && first <= 3 && *text != '0';
}

bool cli_has_doubtful_point(const char *text)
{
    return has_thousands(text + strspn(text, " +-"), '.');
}

static const char *parse_plain(const char *text, size_t *count)
{
    char *digits = cli_join_digits(text), *end;
    errno = 0;
    /* Its 64 bits of precision hold every count. */
    long double value = strtold(digits, &end);
    if (cli_has_doubtful_point(text))
        return cli_format("the point in %s may mark thousands or decimals", text);
    if (end == digits || *end != '\0' || isnan(value))
        return *text ? cli_format("'%s' is not a number", text) : "a number is missing";
    if (value < 0)
        return cli_format("%s is negative", text);
    if (value > SIZE_MAX)
        return cli_format("%s is too large", text);
    *count = (size_t)value;
    return (long double)*count == value && errno == 0 ? NULL : cli_format("%s is not whole", text);
}

const char *cli_parse_count(const char *text, size_t *count)
{
    char *number = trim(cli_format("%s", text));
    if (has_thousands(number, ','))
        for (char *comma; (comma = strchr(number, ','));)
            *comma = '_';
    return parse_plain(number, count);
}

const char *cli_parse_sizes(const char *text, size_t most, size_t *sizes, size_t *count)
{
    char *rest = cli_unwrap(text);
    for (char *times; (times = strstr(rest, TIMES));)
        memcpy(times, "x ", sizeof TIMES - 1);
    bool has_commas = strchr(rest, ',') != NULL;
    if (has_commas && strpbrk(rest, "xX"))
        return "it has both commas and x between its numbers";
    for (*count = 0; rest; ++*count) {
        const char *number = trim(strsep(&rest, ",xX")), *problem;
        if (*count == most)
            return cli_format("it has more than %zu dimensions", most);
        if (has_commas && number[0] == '0' && isdigit((unsigned char)number[1]))
            return "a comma separates dimensions, so write thousands as in 1_000 or 1e3";
        if ((problem = parse_plain(number, &sizes[*count])))
            return problem;
    }
    return NULL;
}
