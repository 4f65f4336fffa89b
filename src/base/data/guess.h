/* Guesses what a mistyped name meant. It needs nothing else, so the falx command compiles it too.
 */
#ifndef FX_GUESS_H
#define FX_GUESS_H

#include <stddef.h>

enum {
    FX_GUESS_MAX_LENGTH = 64
};

/* Set `typed`, offer each name, and put `hint` into the message. */
typedef struct fx_guess {
    const char *typed;
    size_t distance;
    char hint[FX_GUESS_MAX_LENGTH + 32]; /* " (did you mean blur?)", or empty */
} fx_guess;

void fx_guess_offer(fx_guess *guess, const char *name);
/* For a list that ends in NULL. */
void fx_guess_offer_all(fx_guess *guess, const char *const *names);

#endif
