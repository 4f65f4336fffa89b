/* Checks an array's elements against its parameter. Nothing is converted. */
#include "run/parts.h"

#include "common/errors.h"

#include <string.h>

static bool fits(element_type given, element_type needed, const falx_param_info *param)
{
    switch (given.kind) {
    case 'b': return needed.bytes == 1;
    case 'c':
        return param->lanes % 2 == 0 && element_types_equal(element_type_of_parts(given), needed);
    case 'V': {
        size_t count = record_count_numbers(given, needed);
        return given.bytes == needed.bytes * param->stored_lanes &&
               (count == param->lanes || count == param->stored_lanes);
    }
    default: return element_types_equal(given, needed);
    }
}

static void check_numbers(const binding *into, const char *origin)
{
    const falx_param_info *param = into->param;
    const array *given = &into->input;
    element_type needed = element_type_of(param->scalar);
    if (!fits(given->type, needed, param))
        CLI_BAD_INPUT("%s: '%s' holds %s, but the parameter is %s and needs %s; %s", into->label,
                      origin, element_type_name(given->type), param->type,
                      element_type_name(needed),
                      given->type.kind == 'c'   ? "complex64 fits float2, and complex128 double2"
                      : given->type.kind == 'V' ? "save one field, or declare a struct"
                                                : "convert the array with astype");
    bool lacks_padding = param->stored_lanes > param->lanes && given->type.kind != 'V' &&
                         given->dims > 0 && given->shape[given->dims - 1] == 3;
    if (lacks_padding || array_bytes(given) % (needed.bytes * param->stored_lanes) != 0)
        CLI_BAD_INPUT("%s: '%s' has the shape %s, but each element of %s takes the room of %zu "
                      "numbers",
                      into->label, origin, array_shape_text(given), param->type,
                      param->stored_lanes);
}

/* A row of records may make up one struct. */
static void check_records(const binding *into, const char *origin)
{
    const array *given = &into->input;
    size_t row = given->dims > 1 ? given->shape[given->dims - 1] : 1;
    size_t wanted = into->param->record_bytes;
    if (given->type.bytes != wanted && given->type.bytes * row != wanted)
        CLI_BAD_INPUT("%s: '%s' has records of %zu bytes, but the parameter is %s, whose have %zu; "
                      "give the dtype the same fields and align=True",
                      into->label, origin, given->type.bytes, into->param->type, wanted);
}

void run_check_elements(const binding *into, const char *origin)
{
    const falx_param_info *param = into->param;
    if (param->scalar != FALX_SCALAR_UNKNOWN)
        check_numbers(into, origin);
    else if (param->record_bytes > 0 && into->input.type.kind == 'V')
        check_records(into, origin);
    else if (param->kind == FALX_PARAM_POINTER &&
             strchr(param->type, '*') != strrchr(param->type, '*') && into->input.type.kind == 'f')
        CLI_BAD_INPUT("%s: '%s' holds %s, but the parameter is %s and would follow them as "
                      "addresses; declare it as a pointer to numbers",
                      into->label, origin, element_type_name(into->input.type), param->type);
}
