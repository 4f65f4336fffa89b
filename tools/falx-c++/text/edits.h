/* Changes to a text that leave every token on its line. */
#ifndef CXX_TEXT_EDITS_H
#define CXX_TEXT_EDITS_H

#include "text/tokens.h"

#include "base/data/buffer.h"

/* A zeroed list is empty. */
typedef struct cxx_edits {
    struct cxx_edit *at;
    size_t count;
} cxx_edits;

void cxx_insert_before(cxx_edits *edits, const cxx_token *token, const char *text);
/* Makes spaces of the tokens from `first` to before `end`, at once. */
void cxx_erase(const cxx_token *first, const cxx_token *end);
/* Consumes the edits. Insertions at one place keep their order. */
fx_buffer cxx_apply(cxx_edits *edits, const fx_buffer *text);

#endif
