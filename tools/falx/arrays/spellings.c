/* The names of element types: falx's own, NumPy's, PyTorch's and OpenCL C's. */
#include "arrays/array.h"

#include "common/counts.h"
#include "common/memory.h"
#include "common/text.h"

#include <string.h>

typedef struct spelling {
    element_type type;
    const char *of_numpy, *of_kernels; /* beside NumPy's "float32" and "f4" */
} spelling;

static const spelling spellings[] = {
    {{'b', 1}, " ? bool_ bool8 ", ""},
    {{'i', 1}, " b byte ", " i8 char int8_t "},
    {{'u', 1}, " B ubyte ", " u8 uchar uint8_t "},
    {{'i', 2}, " h ", " i16 short int16_t "},
    {{'u', 2}, " H ", " u16 ushort uint16_t "},
    {{'i', 4}, " i intc ", " i32 int int32_t "},
    {{'u', 4}, " I uintc ", " u32 uint unsigned uint32_t "},
    {{'i', 8}, " l q p int int_ intp longlong ", " i64 long int64_t ptrdiff_t "},
    {{'u', 8}, " L Q P uint uintp ulonglong ", " u64 ulong uint64_t size_t "},
    {{'f', 2}, " e ", " f16 half "},
    {{'f', 4}, " f single ", " f32 float "},
    {{'f', 8}, " d float float_ ", " f64 double "},
    {{'c', 8}, " F csingle ", " cfloat "},
    {{'c', 16}, " D complex complex_ cdouble ", ""},
};

static element_type find(const char *word, bool of_numpy)
{
    const char *spaced = cli_format(" %s ", word);
    for (const spelling *one = spellings; one < spellings + CLI_COUNT(spellings); one++) {
        element_type type = one->type;
        if (strstr(of_numpy ? one->of_numpy : one->of_kernels, spaced) ||
            (of_numpy && (strcmp(word, element_type_name(type)) == 0 ||
                          strcmp(word, cli_format("%c%zu", type.kind, type.bytes)) == 0)))
            return type;
    }
    return (element_type){0};
}

/* OpenCL C's float4. */
static element_type find_vector(const char *word, size_t *components)
{
    size_t stem = strspn(word, "abcdefghijklmnopqrstuvwxyz"), count;
    const char *suffix = word + stem;
    if (stem < 3 || !strstr(" 2 3 4 8 16 ", cli_format(" %s ", suffix)) ||
        !cli_read_size(&suffix, &count))
        return (element_type){0};
    *components = count == 3 ? 4 : count;
    return find(cli_format("%.*s", (int)stem, word), false);
}

element_type element_type_parse(const char *name, element_type wanted, size_t *components)
{
    const char *dot = strrchr(name, '.'), *word = cli_unwrap(dot ? dot + 1 : name);
    bool has_order = *word && strchr("<>=|", *word), is_torch = strncmp(name, "torch.", 6) == 0;
    word += has_order;
    *components = 1;
    if (strchr(word, ' '))
        return (element_type){0};
    element_type of_numpy = find(word, true), of_kernels = find(word, false);
    if (has_order)
        return of_numpy;
    if (of_numpy.kind && of_kernels.kind)
        return (dot ? !is_torch : element_types_equal(of_numpy, wanted)) ? of_numpy : of_kernels;
    /* So int8 and float16 are no vectors. */
    if (of_numpy.kind)
        return of_numpy;
    return of_kernels.kind || dot ? of_kernels : find_vector(word, components);
}
