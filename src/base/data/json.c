#include "base/data/json.h"

/* 0 unless it is the shortest form of a character other than a surrogate. */
static size_t character_length(const unsigned char *at)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*at < 0x80)
        return 1;
    size_t length = *at >= 0xf8 ? 0 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 0;
    uint32_t code = *at & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    return code < least[length] || code > 0x10ffff || code >> 11 == 0xd800 >> 11 ? 0 : length;
}

void fx_json_string(fx_buffer *json, const char *text)
{
    const unsigned char *plain = (const unsigned char *)text, *at = plain;
    fx_buffer_append(json, "\"", 1);
    while (*at) {
        size_t length = character_length(at);
        if (length > 0 && *at >= ' ' && *at != '"' && *at != '\\') {
            at += length;
            continue;
        }
        fx_buffer_append(json, plain, (size_t)(at - plain));
        fx_buffer_format(json, "\\u%04x", length > 0 ? *at : 0xfffdU);
        plain = ++at;
    }
    fx_buffer_append(json, plain, (size_t)(at - plain));
    fx_buffer_append(json, "\"", 1);
}
