/* Tokens of C-like text (PTX, CUDA C): enough to read declarations. */
#ifndef FX_LEXER_H
#define FX_LEXER_H

#include "base/support/common.h"

/* A word, a quoted literal or one other character; empty at the end of the text. */
typedef struct fx_token {
    const char *text;
    size_t length;
} fx_token;

typedef struct fx_lexer {
    const char *at, *end;
} fx_lexer;

/* Passes over white space and comments. A dot may start a word, as in ".param". */
fx_token fx_lexer_next(fx_lexer *lexer);
/* Takes the next token only if it is `text`. */
bool fx_lexer_accept(fx_lexer *lexer, const char *text);
/* After a "(": passes over everything up to and including its ")". */
void fx_lexer_close_parenthesis(fx_lexer *lexer);

bool fx_token_is(fx_token token, const char *text);
bool fx_token_is_name(fx_token token);
/* The token's digits from position `from` on, or 0 if it has anything else there. */
size_t fx_token_number(fx_token token, size_t from, size_t base);

#endif
