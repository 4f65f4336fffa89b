/* Splits build options into words. */
#ifndef FX_WORDS_H
#define FX_WORDS_H

#include "base/data/arena.h"

/* White space separates words. Quotes group and a backslash escapes, as in a shell, but nothing is
 * expanded. The array has room for `spare` more words and a NULL. */
falx_status fx_split_words(fx_arena *arena, const char *text, size_t spare, const char ***words,
                           size_t *count);

#endif
