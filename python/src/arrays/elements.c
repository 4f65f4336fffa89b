#include "arrays/elements.h"

#include <string.h>

/* The plain numbers come first, in the order of falx_scalar. */
static const element elements[] = {
    {"int8", "b", 'i', DL_INT, 1, FALX_SCALAR_I8},
    {"uint8", "B", 'u', DL_UINT, 1, FALX_SCALAR_U8},
    {"int16", "h", 'i', DL_INT, 2, FALX_SCALAR_I16},
    {"uint16", "H", 'u', DL_UINT, 2, FALX_SCALAR_U16},
    {"int32", "i", 'i', DL_INT, 4, FALX_SCALAR_I32},
    {"uint32", "I", 'u', DL_UINT, 4, FALX_SCALAR_U32},
    {"int64", "q", 'i', DL_INT, 8, FALX_SCALAR_I64},
    {"uint64", "Q", 'u', DL_UINT, 8, FALX_SCALAR_U64},
    {"float16", "e", 'f', DL_FLOAT, 2, FALX_SCALAR_F16},
    {"float32", "f", 'f', DL_FLOAT, 4, FALX_SCALAR_F32},
    {"float64", "d", 'f', DL_FLOAT, 8, FALX_SCALAR_F64},
    {"bool", "?", 'b', DL_BOOL, 1, FALX_SCALAR_U8},
    {"complex64", "Zf", 'c', DL_COMPLEX, 8, FALX_SCALAR_F32},
    {"complex128", "Zd", 'c', DL_COMPLEX, 16, FALX_SCALAR_F64},
    {"bfloat16", NULL, 0, DL_BFLOAT, 2, FALX_SCALAR_UNKNOWN},
};

const element *element_of_kind(char kind, size_t bytes)
{
    for (size_t i = 0; kind && i < COUNT(elements); i++)
        if (elements[i].kind == kind && elements[i].bytes == bytes)
            return &elements[i];
    return NULL;
}

/* A letter's size depends on the prefix, so only its kind counts. */
const element *element_of_format(const char *format, size_t bytes)
{
    static const char *const letters[] = {"ibhilqn", "uBHILQNcP", "fefd", "b?"};
    format += strspn(format, "@=<");
    if (format[0] == 'Z')
        return element_of_kind('c', bytes);
    for (size_t i = 0; format[0] && !format[1] && i < COUNT(letters); i++)
        if (strchr(letters[i] + 1, format[0]))
            return element_of_kind(letters[i][0], bytes);
    return NULL;
}

const element *element_of_tensor(const dl_tensor *tensor)
{
    for (size_t i = 0; tensor->type_lanes == 1 && i < COUNT(elements); i++)
        if (elements[i].type_code == tensor->type_code &&
            8 * elements[i].bytes == tensor->type_bits)
            return &elements[i];
    return NULL;
}

const element *element_of_scalar(falx_scalar scalar)
{
    bool is_known = scalar >= FALX_SCALAR_I8 && scalar <= FALX_SCALAR_F64;
    return is_known ? &elements[scalar - FALX_SCALAR_I8] : NULL;
}

const element *element_of_name(const char *name)
{
    for (size_t i = 0; i < COUNT(elements); i++)
        if (strcmp(elements[i].name, name) == 0)
            return &elements[i];
    return NULL;
}

PyObject *name_kind(const element *of)
{
    return PyUnicode_FromFormat("%c%d", of->kind, of->bytes);
}
