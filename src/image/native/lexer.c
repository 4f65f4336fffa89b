#include "image/native/lexer.h"

#include <ctype.h>
#include <string.h>

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%';
}

static bool starts_with(const fx_lexer *lexer, const char *text)
{
    size_t length = strlen(text);
    return (size_t)(lexer->end - lexer->at) >= length && memcmp(lexer->at, text, length) == 0;
}

static void skip_past(fx_lexer *lexer, const char *text)
{
    const char *found = memmem(lexer->at, (size_t)(lexer->end - lexer->at), text, strlen(text));
    lexer->at = found ? found + strlen(text) : lexer->end;
}

static void skip_blanks(fx_lexer *lexer)
{
    while (lexer->at < lexer->end) {
        if (isspace((unsigned char)*lexer->at)) {
            lexer->at++;
        } else if (starts_with(lexer, "//")) {
            skip_past(lexer, "\n");
        } else if (starts_with(lexer, "/*")) {
            lexer->at += 2;
            skip_past(lexer, "*/");
        } else {
            return;
        }
    }
}

/* A literal ends with its line at the latest, so a stray quote hides little. */
static void skip_literal(fx_lexer *lexer, char quote)
{
    while (lexer->at < lexer->end) {
        char c = *lexer->at++;
        if (c == quote || c == '\n')
            return;
        if (c == '\\' && lexer->at < lexer->end)
            lexer->at++;
    }
}

fx_token fx_lexer_next(fx_lexer *lexer)
{
    skip_blanks(lexer);
    const char *start = lexer->at;
    if (start < lexer->end) {
        char first = *lexer->at++;
        if (first == '"' || first == '\'')
            skip_literal(lexer, first);
        else if (first == '.' || is_word_character(first))
            while (lexer->at < lexer->end && is_word_character(*lexer->at))
                lexer->at++;
    }
    return (fx_token){start, (size_t)(lexer->at - start)};
}

bool fx_lexer_accept(fx_lexer *lexer, const char *text)
{
    fx_lexer ahead = *lexer;
    if (!fx_token_is(fx_lexer_next(&ahead), text))
        return false;
    *lexer = ahead;
    return true;
}

void fx_lexer_close_parenthesis(fx_lexer *lexer)
{
    for (size_t depth = 1; depth > 0 && lexer->at < lexer->end;) {
        fx_token token = fx_lexer_next(lexer);
        depth += fx_token_is(token, "(");
        depth -= fx_token_is(token, ")");
    }
}

bool fx_token_is(fx_token token, const char *text)
{
    return token.length == strlen(text) && memcmp(token.text, text, token.length) == 0;
}

bool fx_token_is_name(fx_token token)
{
    return token.length > 0 && is_word_character(*token.text) &&
           !isdigit((unsigned char)*token.text);
}

size_t fx_token_number(fx_token token, size_t from, size_t base)
{
    size_t value = 0;
    for (size_t i = from; i < token.length; i++) {
        int c = tolower((unsigned char)token.text[i]);
        size_t digit = isdigit(c) ? (size_t)(c - '0') : isxdigit(c) ? (size_t)(c - 'a' + 10) : base;
        if (digit >= base || value > UINT32_MAX)
            return 0;
        value = base * value + digit;
    }
    return value;
}
