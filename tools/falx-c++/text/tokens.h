/* The tokens of preprocessed C++, as far as finding attributes needs them. */
#ifndef CXX_TEXT_TOKENS_H
#define CXX_TEXT_TOKENS_H

#include <stdbool.h>
#include <string.h>

/* A word, a literal, "::" or any other one character. Directives are passed over. */
typedef struct cxx_token {
    char *at;
    size_t length;
} cxx_token;

/* Gives the first token of an array that has empty ones before and after. Free it with
 * cxx_free_tokens. */
cxx_token *cxx_tokenise(char *text);
void cxx_free_tokens(cxx_token *first);

static inline bool cxx_is(const cxx_token *token, const char *text)
{
    return token->length == strlen(text) && memcmp(token->at, text, token->length) == 0;
}

/* Whether it is one of these characters. */
static inline bool cxx_is_among(const cxx_token *token, const char *characters)
{
    return token->length == 1 && strchr(characters, *token->at);
}

bool cxx_is_word(const cxx_token *token);
/* The bracket that pairs with this one, in either direction; an empty token if there is none. */
cxx_token *cxx_partner(cxx_token *bracket);
/* The text of the tokens from `first` to before `end`, with no line break between them. */
const char *cxx_spell(const cxx_token *first, const cxx_token *end);

#endif
