#include "support/words.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

void cc_words_add(cc_words *list, const char *word)
{
    list->words = (const char **)cc_allocated(
        reallocarray((void *)list->words, list->count + 2, sizeof word));
    list->words[list->count++] = word;
    list->words[list->count] = NULL;
}

bool cc_is_listed(const char *word, const char *const *list)
{
    for (; *list; list++)
        if (strcmp(word, *list) == 0)
            return true;
    return false;
}
