#include "base/data/words.h"

#include "base/support/error.h"

#include <ctype.h>
#include <string.h>

static bool escapes(char quote, char next)
{
    return quote == '"' ? next == '"' || next == '\\' : quote == '\0' && next != '\0';
}

/* Copies one word and moves both cursors past it. False if a quote stays open. */
static bool copy_word(const char **from, char **to)
{
    const char *in = *from;
    char *out = *to;
    char quote = '\0';
    for (; *in && (quote || !isspace((unsigned char)*in)); in++) {
        if (*in == '\\' && escapes(quote, in[1]))
            *out++ = *++in;
        else if (*in == quote)
            quote = '\0';
        else if (!quote && (*in == '"' || *in == '\''))
            quote = *in;
        else
            *out++ = *in;
    }
    *out++ = '\0';
    *from = in;
    *to = out;
    return !quote;
}

falx_status fx_split_words(fx_arena *arena, const char *text, size_t spare, const char ***words,
                           size_t *count)
{
    size_t length = strlen(text);
    char *out = fx_arena_array(arena, length + 1, 1);
    *words = fx_arena_array(arena, length / 2 + spare + 2, sizeof **words);
    if (!out || !*words)
        return FX_NO_MEMORY("build options");
    *count = 0;
    for (const char *in = text; *in;) {
        if (isspace((unsigned char)*in)) {
            in++;
            continue;
        }
        (*words)[(*count)++] = out;
        if (!copy_word(&in, &out))
            return FX_INVALID("build options '%s': a quote is not closed", text);
    }
    return FALX_OK;
}
