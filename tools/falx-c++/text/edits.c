#include "text/edits.h"

#include "support/memory.h"

#include <stdlib.h>

struct cxx_edit {
    const char *place, *text;
};

/* Edits come nearly in order, so this keeps them sorted. */
void cxx_insert_before(cxx_edits *edits, const cxx_token *token, const char *text)
{
    edits->at = cc_allocated(reallocarray(edits->at, edits->count + 1, sizeof *edits->at));
    size_t index = edits->count++;
    for (; index > 0 && edits->at[index - 1].place > token->at; index--)
        edits->at[index] = edits->at[index - 1];
    edits->at[index] = (struct cxx_edit){token->at, text};
}

void cxx_erase(const cxx_token *first, const cxx_token *end)
{
    for (; first < end; first++)
        memset(first->at, ' ', first->length);
}

fx_buffer cxx_apply(cxx_edits *edits, const fx_buffer *text)
{
    fx_buffer edited = {0};
    const char *from = text->data;
    for (size_t i = 0; i < edits->count; i++) {
        fx_buffer_append(&edited, from, (size_t)(edits->at[i].place - from));
        fx_buffer_format(&edited, " %s ", edits->at[i].text);
        from = edits->at[i].place;
    }
    fx_buffer_append(&edited, from, (size_t)(text->data + text->size - from));
    cc_allocated(edited.failed ? NULL : edited.data);
    free(edits->at);
    return edited;
}
