/* Walks PTX statement by statement, for a pass that makes another version of its kernels. That is
 * loaded beside the original, so it is refused if the two could be told apart: with variables, for
 * one. A refusal is FALX_ERROR_FEATURE_NOT_SUPPORTED, and says why. */
#ifndef FX_PTX_REWRITER_H
#define FX_PTX_REWRITER_H

#include "base/data/buffer.h"
#include "base/support/error.h"
#include "image/native/lexer.h"

#define FX_PTX_REFUSE(...) FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, __VA_ARGS__)

/* An instruction, a declaration, a label or a brace. */
typedef struct fx_ptx_statement {
    const char *start, *end;
    fx_token head; /* after any predicate; empty at the end of the text */
} fx_ptx_statement;

typedef struct fx_ptx_rewriter fx_ptx_rewriter;

struct fx_ptx_rewriter {
    /* The pass. The third sees all functions, and the others only kernels. The first may be NULL.
     */
    void (*after_name)(fx_ptx_rewriter *self);
    void (*at_start)(fx_ptx_rewriter *self);
    falx_status (*at_statement)(fx_ptx_rewriter *self, const fx_ptx_statement *previous,
                                const fx_ptx_statement *next);
    void (*at_end)(fx_ptx_rewriter *self, const fx_ptx_statement *brace);

    fx_lexer lexer;
    const char *copied; /* the text before this is in the result */
    fx_buffer *result;
    bool is_in_kernel;
    fx_token kernel; /* its name */
};

falx_status fx_ptx_rewrite(fx_ptx_rewriter *self, const char *text, fx_buffer *result);

void fx_ptx_copy_until(fx_ptx_rewriter *self, const char *at);
void fx_ptx_insert(fx_ptx_rewriter *self, const char *at, const char *text);
fx_ptx_statement fx_ptx_next_statement(fx_lexer *lexer);
bool fx_ptx_starts_with(fx_token token, const char *prefix);
bool fx_ptx_mentions(const fx_ptx_statement *within, const char *text);

/* Is it that instruction, and no label of its name? */
static inline bool fx_ptx_is(const fx_ptx_statement *statement, const char *instruction)
{
    return fx_token_is(statement->head, instruction) && statement->end[-1] != ':';
}

#endif
