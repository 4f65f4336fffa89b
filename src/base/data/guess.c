#include "guess.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool is_same(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Letters added, dropped, replaced or swapped with a neighbour, whatever their case. */
static size_t edits_between(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char edits[FX_GUESS_MAX_LENGTH + 1][FX_GUESS_MAX_LENGTH + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0)
                best = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                             edits[i - 1][j - 1] + (is_same(a[i - 1], b[j - 1]) ? 0U : 1U));
            if (i > 1 && j > 1 && is_same(a[i - 1], b[j - 2]) && is_same(a[i - 2], b[j - 1]))
                best = least(best, edits[i - 2][j - 2] + 1U);
            edits[i][j] = (unsigned char)best;
        }
    }
    return edits[a_length][b_length];
}

void fx_guess_offer(fx_guess *guess, const char *name)
{
    size_t typed_length = strlen(guess->typed), length = strlen(name);
    if (typed_length > FX_GUESS_MAX_LENGTH || length > FX_GUESS_MAX_LENGTH)
        return;
    size_t distance = edits_between(guess->typed, typed_length, name, length);
    /* One slip in three letters, but never so many that nothing of the name is left. */
    size_t longer = typed_length > length ? typed_length : length;
    if (3 * distance > longer + 1 || distance >= longer ||
        (*guess->hint && distance >= guess->distance))
        return;
    guess->distance = distance;
    snprintf(guess->hint, sizeof guess->hint, " (did you mean %s?)", name);
}

void fx_guess_offer_all(fx_guess *guess, const char *const *names)
{
    for (; *names; names++)
        fx_guess_offer(guess, *names);
}
