/* Numbers and vectors on the command line. */
#include "run/parts.h"

#include "common/counts.h"
#include "common/errors.h"
#include "common/memory.h"
#include "common/text.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_COMPONENTS = 16
};

typedef struct number {
    const char *text;
    long double value; /* holds every 64-bit integer exactly */
    bool is_integer;   /* as it is written */
    bool is_whole;
} number;

static bool parse_number(const char *written, number *parsed)
{
    char *text = cli_join_digits(cli_unwrap(written)), *end;
    const char *digits = text + strspn(text, "+-");
    bool is_hexadecimal = digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X');
    const char *rest = is_hexadecimal ? digits + 2 + strspn(digits + 2, "0123456789abcdefABCDEF")
                                      : digits + strspn(digits, "0123456789");
    errno = 0;
    *parsed = (number){text, strtold(text, &end), rest[strspn(rest, "uUlL")] == '\0'};
    parsed->is_whole = errno == 0 && parsed->value == truncl(parsed->value);
    bool overflowed = errno == ERANGE && isinf(parsed->value);
    if (end == text)
        return false;
    /* C's suffixes. */
    end += parsed->is_integer ? strspn(end, "uUlL") : *end == 'f' || *end == 'F';
    return *end == '\0' && !overflowed;
}

/* 1+2j, -2j or 1-2i, into its two parts. */
static bool parse_complex(const char *written, number *parts)
{
    char *text = cli_join_digits(written), *end = text;
    for (const char *at = text; *at; at++)
        if (*at != ' ')
            *end++ = *at;
    if (end == text || !strchr("jJi", end[-1]))
        return false;
    end[-1] = '\0';
    (void)strtold(text, &end);
    if (*end == '\0')
        return parse_number("0", &parts[0]) && parse_number(text, &parts[1]);
    return (*end == '+' || *end == '-') &&
           parse_number(cli_format("%.*s", (int)(end - text), text), &parts[0]) &&
           parse_number(end, &parts[1]);
}

static void store_integer(const binding *into, element_type type, number from, char *slot)
{
    long double range = ldexpl(1, (int)(8 * type.bytes));
    long double least = type.kind == 'i' ? -range / 2 : 0, most = least + range - 1;
    if (cli_has_doubtful_point(from.text))
        CLI_BAD_INPUT(
            "%s: the point in %s may mark thousands or decimals, and the parameter is %s; "
            "write it with none",
            into->label, from.text, into->param->type);
    if (!from.is_whole)
        CLI_BAD_INPUT("%s: got the floating-point number %s, but the parameter is %s", into->label,
                      from.text, into->param->type);
    if (from.value < least || from.value > most)
        CLI_BAD_INPUT("%s: %s does not fit %s, which holds %.0Lf to %.0Lf", into->label, from.text,
                      into->param->type, least, most);
    uint64_t bits = from.value < 0 ? (uint64_t)(int64_t)from.value : (uint64_t)from.value;
    memcpy(slot, &bits, type.bytes);
}

/* Parsed again at the parameter's precision, as rounding twice can be off in the last digit. */
static void store_float(const binding *into, element_type type, number from, char *slot)
{
    float narrow = strtof(from.text, NULL);
    double wide = strtod(from.text, NULL);
    if (type.bytes == 2)
        CLI_BAD_INPUT("%s: give a vector of halves as a .npy file", into->label);
    if (isfinite(from.value) && (type.bytes == sizeof narrow ? isinf(narrow) : isinf(wide)))
        CLI_BAD_INPUT("%s: %s is too large for %s", into->label, from.text, into->param->type);
    memcpy(slot, type.bytes == sizeof narrow ? (void *)&narrow : (void *)&wide, type.bytes);
}

static falx_arg pack_typed(const binding *into, const number *numbers)
{
    const falx_param_info *param = into->param;
    element_type type = element_type_of(param->scalar);
    if (param->scalar == FALX_SCALAR_F16 && param->lanes == 1)
        return falx_arg_float((double)numbers[0].value);
    char *bytes = cli_allocate(param->bytes, 1);
    for (size_t i = 0; i < param->lanes; i++)
        (type.kind == 'f' ? store_float : store_integer)(into, type, numbers[i],
                                                         bytes + i * type.bytes);
    return falx_arg_bytes(bytes, param->bytes);
}

/* The image does not give the type, so the way that the number is written does. */
static falx_arg pack_untyped(const binding *into, number from)
{
    if (!from.is_integer)
        return falx_arg_float((double)from.value);
    if (from.value >= INT64_MIN && from.value <= INT64_MAX)
        return falx_arg_int((int64_t)from.value);
    if (from.value < 0 || from.value > UINT64_MAX)
        CLI_BAD_INPUT("%s: %s does not fit 64 bits", into->label, from.text);
    uint64_t *bits = cli_allocate(1, sizeof *bits);
    *bits = (uint64_t)from.value;
    return falx_arg_bytes(bits, sizeof *bits);
}

/* How many of a complex number's parts the parameter takes, if that loses nothing. */
static size_t count_parts(const binding *into, const number *parts)
{
    const falx_param_info *param = into->param;
    if (element_type_of(param->scalar).kind != 'f' || param->lanes > 2 ||
        (param->lanes == 1 && parts[1].value != 0))
        CLI_BAD_INPUT("%s: got a complex number, but the parameter is %s; one fits float2 and "
                      "double2, or give its bytes as a .npy file",
                      into->label, *param->type ? param->type : "of no stated type");
    return param->lanes;
}

bool run_bind_numbers(binding *into, const char *text)
{
    number numbers[MAX_COMPONENTS + 1] = {0};
    size_t count = 0;
    char *rest = cli_unwrap(text);
    bool is_complex = parse_complex(rest, numbers);
    for (const char *item; !is_complex && (item = strsep(&rest, ",")); count++)
        if (!parse_number(item, &numbers[count < MAX_COMPONENTS ? count : MAX_COMPONENTS]))
            return false;

    const falx_param_info *param = into->param;
    if (param->kind == FALX_PARAM_POINTER || param->kind == FALX_PARAM_LOCAL)
        CLI_BAD_INPUT("%s: got a number, but the parameter is %s; give %s", into->label,
                      *param->type ? param->type : "a pointer",
                      param->kind == FALX_PARAM_LOCAL ? "local:BYTES"
                                                      : "FILE.npy, zeros:SHAPE or random:SHAPE");
    if (param->kind == FALX_PARAM_VALUE && param->scalar == FALX_SCALAR_UNKNOWN)
        CLI_BAD_INPUT(
            "%s: got a number, but the parameter is %s; give its %zu bytes as a .npy file",
            into->label, *param->type ? param->type : "a struct or vector", param->bytes);
    if (is_complex)
        count = count_parts(into, numbers);
    if (count != param->lanes)
        CLI_BAD_INPUT("%s: got %zu number%s, but the parameter%s takes %zu%s", into->label, count,
                      cli_plural(count), *param->type ? cli_format(" is %s and", param->type) : "",
                      param->lanes,
                      param->lanes == 1 ? "; a comma separates numbers, so write 1_000 or 1.5"
                                        : "");
    into->arg = param->kind == FALX_PARAM_VALUE ? pack_typed(into, numbers)
                                                : pack_untyped(into, numbers[0]);
    return true;
}
