/* Small helpers for words, and for lists of them. */
#ifndef CXX_SYSTEM_LISTS_H
#define CXX_SYSTEM_LISTS_H

#include "support/words.h"

#include <string.h>

/* A list of the arguments, which ends in NULL. */
#define CXX_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define CXX_ADD(list, ...) cxx_add_all(list, CXX_LIST(__VA_ARGS__))

static inline bool cxx_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

/* What follows `prefix` in `word`, or NULL if it starts otherwise. */
const char *cxx_after(const char *word, const char *prefix);
/* A pattern is a word, or the start of one and a star. */
bool cxx_matches(const char *word, const char *const *patterns);

/* `words` ends in NULL, or is NULL. */
void cxx_add_all(cc_words *list, const char *const *words);
void cxx_add_once(cc_words *list, const char *word);
void cxx_insert(cc_words *list, size_t at, const char *const *words);
/* The index of the last word that matches, or the count. */
size_t cxx_find(cc_words list, const char *const *patterns);
bool cxx_has(cc_words list, const char *const *patterns);
/* The word after the last `option`, or NULL. */
const char *cxx_value(cc_words list, const char *option);

#endif
