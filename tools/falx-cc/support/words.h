/* Lists of words, such as a command line. */
#ifndef CC_SUPPORT_WORDS_H
#define CC_SUPPORT_WORDS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct cc_words {
    const char **words;
    size_t count;
} cc_words;

void cc_words_add(cc_words *list, const char *word);
/* `list` ends in NULL. */
bool cc_is_listed(const char *word, const char *const *list);

#endif
