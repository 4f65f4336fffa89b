#include "image/native/ptx_chain.h"

#include "image/native/ptx_rewriter.h"

#include <string.h>

typedef struct chainer {
    fx_ptx_rewriter base;
    fx_buffer *looping;
    const char *body; /* of the current kernel */
    bool loops;
} chainer;

static void add_wait(fx_ptx_rewriter *self)
{
    chainer *own = FX_CONTAINER(self, chainer, base);
    own->body = self->lexer.at;
    own->loops = false;
    fx_lexer ahead = self->lexer;
    fx_ptx_statement next;
    do
        next = fx_ptx_next_statement(&ahead);
    while (fx_ptx_starts_with(next.head, "."));
    fx_ptx_insert(self, next.start, "griddepcontrol.wait;\ngriddepcontrol.launch_dependents;\n");
}

static bool branches_back(const char *body, const fx_ptx_statement *branch)
{
    fx_lexer lexer = {branch->head.text, branch->end};
    fx_token label = branch->head;
    for (fx_token token; (token = fx_lexer_next(&lexer)).length > 0 && !fx_token_is(token, ";");)
        label = token;
    for (const char *at = body;
         (at = memmem(at, (size_t)(branch->start - at), label.text, label.length)); at++)
        if (at[label.length] == ':')
            return true;
    return false;
}

/* A kernel now starts before its input is final, so it must not read that as a constant. */
static falx_status read_coherently(fx_ptx_rewriter *self, const fx_ptx_statement *previous,
                                   const fx_ptx_statement *next)
{
    (void)previous;
    static const char *const refused[] = {"griddepcontrol", "ldu", "tex", "tld4", "suld"};
    for (size_t i = 0; i < FX_COUNT(refused); i++)
        if (fx_ptx_is(next, refused[i]))
            return FX_PTX_REFUSE("it has the instruction %s", refused[i]);
    if (fx_ptx_is(next, "ld")) {
        const char *at = memmem(next->head.text, strcspn(next->head.text, "[;"), ".nc", 3);
        if (at) {
            fx_ptx_copy_until(self, at);
            self->copied += strlen(".nc");
        }
    }
    chainer *own = FX_CONTAINER(self, chainer, base);
    if (self->is_in_kernel && !own->loops)
        own->loops = fx_ptx_is(next, "call") || fx_ptx_is(next, "brx") ||
                     (fx_ptx_is(next, "bra") && branches_back(own->body, next));
    return FALX_OK;
}

static void note_loops(fx_ptx_rewriter *self, const fx_ptx_statement *brace)
{
    (void)brace;
    chainer *own = FX_CONTAINER(self, chainer, base);
    if (own->loops)
        fx_buffer_format(own->looping, "\n%.*s\n", (int)self->kernel.length, self->kernel.text);
}

falx_status fx_ptx_add_chaining(const char *text, fx_buffer *result, fx_buffer *looping)
{
    chainer self = {{NULL, add_wait, read_coherently, note_loops}, looping};
    FX_TRY(fx_ptx_rewrite(&self.base, text, result));
    return looping->failed ? FX_NO_MEMORY("a program") : FALX_OK;
}
