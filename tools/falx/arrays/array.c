#include "arrays/array.h"

#include "common/memory.h"

#include <math.h>
#include <string.h>

element_type element_type_of(falx_scalar scalar)
{
    static const element_type types[] = {
        [FALX_SCALAR_I8] = {'i', 1},  [FALX_SCALAR_U8] = {'u', 1},  [FALX_SCALAR_I16] = {'i', 2},
        [FALX_SCALAR_U16] = {'u', 2}, [FALX_SCALAR_I32] = {'i', 4}, [FALX_SCALAR_U32] = {'u', 4},
        [FALX_SCALAR_I64] = {'i', 8}, [FALX_SCALAR_U64] = {'u', 8}, [FALX_SCALAR_F16] = {'f', 2},
        [FALX_SCALAR_F32] = {'f', 4}, [FALX_SCALAR_F64] = {'f', 8},
    };
    return (size_t)scalar < CLI_COUNT(types) ? types[scalar] : (element_type){0};
}

bool element_types_equal(element_type a, element_type b)
{
    return a.kind == b.kind && a.bytes == b.bytes;
}

const char *element_type_name(element_type type)
{
    switch (type.kind) {
    case 'i': return cli_format("int%zu", 8 * type.bytes);
    case 'u': return cli_format("uint%zu", 8 * type.bytes);
    case 'f': return cli_format("float%zu", 8 * type.bytes);
    case 'c': return cli_format("complex%zu", 8 * type.bytes);
    case 'V': return cli_format("records of %zu bytes", type.bytes);
    default: return "bool";
    }
}

element_type element_type_of_parts(element_type type)
{
    return type.kind == 'c' ? (element_type){'f', type.bytes / 2} : type;
}

static double half_value(unsigned bits)
{
    int exponent = (int)(bits >> 10 & 0x1f);
    unsigned fraction = bits & 0x3ff;
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(fraction | 0x400, exponent - 25);
    if (exponent == 0x1f)
        size = fraction ? NAN : INFINITY;
    return bits & 0x8000 ? -size : size;
}

long double element_read(element_type type, const char *bytes)
{
    union {
        uint64_t bits;
        float f32;
        double f64;
        long double wide;
    } value = {0};
    memcpy(&value, bytes, type.bytes);
    if (type.kind == 'i') {
        uint64_t sign = UINT64_C(1) << (8 * type.bytes - 1);
        return (long double)(int64_t)((value.bits ^ sign) - sign);
    }
    if (type.kind != 'f')
        return (long double)value.bits;
    switch (type.bytes) {
    case 2: return half_value((unsigned)value.bits);
    case 4: return value.f32;
    case 8: return value.f64;
    default: return value.wide;
    }
}

size_t record_count_numbers(element_type record, element_type number)
{
    size_t count = 0;
    for (size_t i = 0; record.layout && i < record.layout->count; i++) {
        const field *one = &record.layout->fields[i];
        if (!element_types_equal(one->type, number) || one->offset != count * number.bytes)
            return 0;
        count += one->count;
    }
    return count;
}

bool array_count_elements(array *of)
{
    bool overflows = false, is_empty = false;
    of->count = 1;
    for (size_t d = 0; d < of->dims; d++) {
        overflows |= __builtin_mul_overflow(of->count, of->shape[d], &of->count);
        is_empty |= of->shape[d] == 0;
    }
    return is_empty || (!overflows && of->count <= PTRDIFF_MAX / of->type.bytes);
}

size_t array_bytes(const array *of)
{
    return of->count * of->type.bytes;
}

const char *array_shape_text(const array *of)
{
    const char *text = of->dims == 0 ? "1" : "";
    for (size_t d = 0; d < of->dims; d++)
        text = cli_format("%s%s%zu", text, d > 0 ? "x" : "", of->shape[d]);
    return text;
}

/* SplitMix64, by Steele, Lea and Flood. */
static uint64_t next_random(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

/* The half that is exactly `steps` / 1024. */
static uint64_t half_bits(uint64_t steps)
{
    if (steps == 0)
        return 0;
    int top = 63 - __builtin_clzll(steps);
    return (uint64_t)(top + 5) << 10 | (steps << (10 - top) & 0x3ff);
}

void array_fill_random(array *into, uint64_t seed)
{
    element_type type = element_type_of_parts(into->type);
    uint64_t state = next_random(&seed);
    for (size_t i = 0; i < array_bytes(into) / type.bytes; i++) {
        uint64_t random = next_random(&state);
        union {
            uint64_t bits;
            float f32;
            double f64;
        } value = {.bits = random % (type.kind == 'b' ? 2 : 100)};
        if (type.kind == 'f' && type.bytes == 2)
            value.bits = half_bits(random >> 54);
        else if (type.kind == 'f' && type.bytes == 4)
            value.f32 = (float)(random >> 40) * 0x1p-24F;
        else if (type.kind == 'f')
            value.f64 = (double)(random >> 11) * 0x1p-53;
        memcpy(into->data + i * type.bytes, &value, type.bytes);
    }
}
