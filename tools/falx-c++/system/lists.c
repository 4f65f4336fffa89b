#include "system/lists.h"

const char *cxx_after(const char *word, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(word, prefix, length) == 0 ? word + length : NULL;
}

bool cxx_matches(const char *word, const char *const *patterns)
{
    for (; *patterns; patterns++) {
        size_t length = strcspn(*patterns, "*");
        if (strncmp(word, *patterns, length) == 0 && ((*patterns)[length] || !word[length]))
            return true;
    }
    return false;
}

void cxx_add_all(cc_words *list, const char *const *words)
{
    for (; words && *words; words++)
        cc_words_add(list, *words);
}

void cxx_add_once(cc_words *list, const char *word)
{
    if (list->count == 0 || !cc_is_listed(word, list->words))
        cc_words_add(list, word);
}

void cxx_insert(cc_words *list, size_t at, const char *const *words)
{
    cc_words longer = {0};
    for (size_t i = 0; i < at; i++)
        cc_words_add(&longer, list->words[i]);
    cxx_add_all(&longer, words);
    cxx_add_all(&longer, list->words + at);
    *list = longer;
}

size_t cxx_find(cc_words list, const char *const *patterns)
{
    for (size_t i = list.count; i-- > 0;)
        if (cxx_matches(list.words[i], patterns))
            return i;
    return list.count;
}

bool cxx_has(cc_words list, const char *const *patterns)
{
    return cxx_find(list, patterns) < list.count;
}

const char *cxx_value(cc_words list, const char *option)
{
    size_t at = cxx_find(list, CXX_LIST(option));
    return at < list.count ? list.words[at + 1] : NULL;
}
