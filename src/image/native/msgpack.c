#include "image/native/msgpack.h"

typedef enum type {
    OTHER,
    NUMBER,
    TEXT,
    ARRAY,
    MAP
} type;

typedef struct item {
    type type;
    uint64_t value; /* a number, a length or a count */
    const uint8_t *bytes;
} item;

static const uint8_t *take(fx_msgpack *in, uint64_t size)
{
    in->failed |= size > (size_t)(in->end - in->at);
    if (in->failed)
        return NULL;
    in->at += size;
    return in->at - size;
}

static uint64_t take_big_endian(fx_msgpack *in, size_t size)
{
    const uint8_t *bytes = take(in, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static item take_head(fx_msgpack *in)
{
    /* From 0xc0 on: the type, and how many bytes hold the value or length. -1 is an extension. */
    static const struct {
        type type;
        int size;
    } wide[32] = {{OTHER, 0},  {OTHER, -1}, {OTHER, 0},  {OTHER, 0},  {TEXT, 1},   {TEXT, 2},
                  {TEXT, 4},   {OTHER, -1}, {OTHER, -1}, {OTHER, -1}, {OTHER, 4},  {OTHER, 8},
                  {NUMBER, 1}, {NUMBER, 2}, {NUMBER, 4}, {NUMBER, 8}, {NUMBER, 1}, {NUMBER, 2},
                  {NUMBER, 4}, {NUMBER, 8}, {OTHER, -1}, {OTHER, -1}, {OTHER, -1}, {OTHER, -1},
                  {OTHER, -1}, {TEXT, 1},   {TEXT, 2},   {TEXT, 4},   {ARRAY, 2},  {ARRAY, 4},
                  {MAP, 2},    {MAP, 4}};
    uint64_t first = take_big_endian(in, 1);
    if (first < 0x80 || first >= 0xe0)
        return (item){first < 0x80 ? NUMBER : OTHER, first};
    if (first < 0xc0)
        return first < 0xa0 ? (item){first < 0x90 ? MAP : ARRAY, first & 0xf}
                            : (item){TEXT, first & 0x1f};
    in->failed |= wide[first - 0xc0].size < 0;
    return (item){wide[first - 0xc0].type,
                  in->failed ? 0 : take_big_endian(in, (size_t)wide[first - 0xc0].size)};
}

static item take_item(fx_msgpack *in)
{
    item next = take_head(in);
    if (next.type == TEXT)
        next.bytes = take(in, next.value);
    /* Every entry takes a byte at least, which bounds what a count can make a caller allocate. */
    if (next.type == ARRAY || next.type == MAP)
        in->failed |= next.value > (size_t)(in->end - in->at);
    return in->failed ? (item){OTHER} : next;
}

static item expect(fx_msgpack *in, type wanted)
{
    item next = take_item(in);
    in->failed |= next.type != wanted;
    return in->failed ? (item){wanted, 0, (const uint8_t *)""} : next;
}

size_t fx_msgpack_map(fx_msgpack *in)
{
    return expect(in, MAP).value;
}

size_t fx_msgpack_array(fx_msgpack *in)
{
    return expect(in, ARRAY).value;
}

uint64_t fx_msgpack_number(fx_msgpack *in)
{
    return expect(in, NUMBER).value;
}

fx_token fx_msgpack_text(fx_msgpack *in)
{
    item text = expect(in, TEXT);
    return (fx_token){(const char *)text.bytes, text.value};
}

void fx_msgpack_skip(fx_msgpack *in)
{
    for (uint64_t left = 1; left > 0 && !in->failed; left--) {
        item next = take_item(in);
        left += next.type == MAP ? 2 * next.value : next.type == ARRAY ? next.value : 0;
    }
}
