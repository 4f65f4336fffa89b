#include "text/tokens.h"

#include "support/memory.h"

#include "base/data/buffer.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    /* How far a reader may look past either end. */
    MARGIN = 8
};

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           (unsigned char)character >= 0x80;
}

static char *end_of_quoted(char *at)
{
    char quote = *at++;
    for (; *at && *at != quote && *at != '\n'; at++)
        at += *at == '\\' && at[1];
    return at + (*at == quote);
}

static char *end_of_raw_string(char *quote)
{
    size_t length = strcspn(quote + 1, "(");
    for (char *at = quote + 1 + length; (at = strchr(at, ')')); at++)
        if (strncmp(at + 1, quote + 1, length) == 0 && at[1 + length] == '"')
            return at + length + 2;
    return quote + 1;
}

static bool starts_raw_string(const cxx_token *word)
{
    return word->at[word->length] == '"' &&
           (cxx_is(word, "R") || cxx_is(word, "LR") || cxx_is(word, "uR") || cxx_is(word, "UR") ||
            cxx_is(word, "u8R"));
}

static char *end_of_token(char *start)
{
    if (*start == '"' || *start == '\'')
        return end_of_quoted(start);
    if (!is_in_word(*start))
        return start + 1 + (start[0] == ':' && start[1] == ':');
    bool is_number = isdigit((unsigned char)*start);
    char *at = start;
    while (is_in_word(*at) || (is_number && (*at == '.' || (*at == '\'' && is_in_word(at[1])))))
        at++;
    return starts_raw_string(&(cxx_token){start, (size_t)(at - start)}) ? end_of_raw_string(at)
                                                                        : at;
}

cxx_token *cxx_tokenise(char *text)
{
    cxx_token margin[MARGIN];
    for (size_t i = 0; i < MARGIN; i++)
        margin[i] = (cxx_token){text, 0};
    fx_buffer tokens = {0};
    fx_buffer_append(&tokens, margin, sizeof margin);
    for (char *at = text; *(at += strspn(at, " \t\r\n\f\v"));) {
        char *end = *at == '#' ? strchrnul(at, '\n') : end_of_token(at);
        if (*at != '#')
            fx_buffer_append(&tokens, &(cxx_token){at, (size_t)(end - at)}, sizeof(cxx_token));
        at = end;
    }
    fx_buffer_append(&tokens, margin, sizeof margin);
    return (cxx_token *)cc_allocated(tokens.failed ? NULL : tokens.data) + MARGIN;
}

void cxx_free_tokens(cxx_token *first)
{
    free(first - MARGIN);
}

bool cxx_is_word(const cxx_token *token)
{
    return token->length > 0 && is_in_word(*token->at);
}

// NOLINTNEXTLINE(misc-no-recursion): once, for round brackets within angled ones.
cxx_token *cxx_partner(cxx_token *bracket)
{
    static const char pairs[] = "()[]{}<>";
    size_t index = (size_t)(strchr(pairs, *bracket->at) - pairs);
    char own = pairs[index], other = pairs[index ^ 1];
    int step = index % 2 ? -1 : 1, depth = 1;
    cxx_token *at = bracket + step;
    for (; at->length > 0; at += step) {
        /* Within round brackets, < and > compare. */
        if (strchr("<>", own) && cxx_is(at, step > 0 ? "(" : ")"))
            at = cxx_partner(at);
        else if (at->length == 1)
            depth += (*at->at == own) - (*at->at == other);
        if (depth == 0 || at->length == 0)
            break;
    }
    return at;
}

const char *cxx_spell(const cxx_token *first, const cxx_token *end)
{
    const char *text = "";
    for (const cxx_token *at = first; at < end; at++) {
        bool is_apart = at > first && at[-1].at + at[-1].length != at->at;
        text = CC_FORMAT("%s%s%.*s", text, is_apart ? " " : "", (int)at->length, at->at);
    }
    return text;
}
