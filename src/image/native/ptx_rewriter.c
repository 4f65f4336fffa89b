#include "image/native/ptx_rewriter.h"

#include <string.h>

void fx_ptx_copy_until(fx_ptx_rewriter *self, const char *at)
{
    fx_buffer_append(self->result, self->copied, (size_t)(at - self->copied));
    self->copied = at;
}

void fx_ptx_insert(fx_ptx_rewriter *self, const char *at, const char *text)
{
    fx_ptx_copy_until(self, at);
    fx_buffer_append(self->result, text, strlen(text));
}

static void skip_past(fx_lexer *lexer, const char *text)
{
    for (fx_token token; (token = fx_lexer_next(lexer)).length > 0 && !fx_token_is(token, text);)
        continue;
}

bool fx_ptx_starts_with(fx_token token, const char *prefix)
{
    return token.length >= strlen(prefix) && memcmp(token.text, prefix, strlen(prefix)) == 0;
}

bool fx_ptx_mentions(const fx_ptx_statement *within, const char *text)
{
    return memmem(within->head.text, (size_t)(within->end - within->head.text), text, strlen(text));
}

fx_ptx_statement fx_ptx_next_statement(fx_lexer *lexer)
{
    fx_token head = fx_lexer_next(lexer);
    const char *start = head.text;
    if (fx_token_is(head, "@")) {
        fx_lexer_accept(lexer, "!");
        fx_lexer_next(lexer);
        head = fx_lexer_next(lexer);
    }
    if (fx_token_is(head, ".loc"))
        lexer->at += strcspn(lexer->at, "\n");
    else if (head.length > 0 && !strchr("{};", *head.text) && !fx_lexer_accept(lexer, ":"))
        skip_past(lexer, ";");
    return (fx_ptx_statement){start, lexer->at, head};
}

/* The lexer stands after the name of the state space. PTX does not say which variables are only
 * read, but the compilers' names for them do. */
static falx_status check_variable(fx_lexer lexer)
{
    static const char *const constants[] = {"falx$constant", "$str", "__unnamed_", "__const_$",
                                            "__cudart_"};
    fx_token name;
    do
        name = fx_lexer_next(&lexer);
    while (name.length > 0 && !fx_token_is_name(name));
    for (size_t i = 0; i < FX_COUNT(constants); i++)
        if (fx_ptx_starts_with(name, constants[i]))
            return FALX_OK;
    return FX_PTX_REFUSE("it has the variable '%.*s'", (int)name.length, name.text);
}

/* From after its opening brace to after its closing one. */
static falx_status rewrite_body(fx_ptx_rewriter *self)
{
    if (self->is_in_kernel)
        self->at_start(self);
    fx_ptx_statement previous = {0}, next = {0};
    for (size_t depth = 1; depth > 0; previous = next) {
        next = fx_ptx_next_statement(&self->lexer);
        if (next.head.length == 0)
            return FX_PTX_REFUSE("its text ends in a function");
        depth += fx_token_is(next.head, "{");
        depth -= fx_token_is(next.head, "}");
        if (fx_token_is(next.head, ".global"))
            FX_TRY(check_variable((fx_lexer){next.head.text, next.end}));
        if (fx_token_is(next.head, ".callprototype") || fx_token_is(next.head, ".calltargets"))
            return FX_PTX_REFUSE("it calls functions through pointers");
        FX_TRY(self->at_statement(self, &previous, &next));
    }
    if (self->is_in_kernel)
        self->at_end(self, &next);
    return FALX_OK;
}

/* From after ".entry" or ".func" to the end of its body, if it has one. */
static falx_status rewrite_function(fx_ptx_rewriter *self, bool is_kernel)
{
    self->is_in_kernel = is_kernel;
    if (is_kernel) {
        self->kernel = fx_lexer_next(&self->lexer);
        if (self->after_name)
            self->after_name(self);
    }
    for (fx_token token; (token = fx_lexer_next(&self->lexer)).length > 0;) {
        if (fx_token_is(token, ".pragma"))
            skip_past(&self->lexer, ";");
        else if (fx_token_is(token, ";"))
            break;
        else if (fx_token_is(token, "{"))
            return rewrite_body(self);
    }
    return FALX_OK;
}

falx_status fx_ptx_rewrite(fx_ptx_rewriter *self, const char *text, fx_buffer *result)
{
    self->lexer = (fx_lexer){text, text + strlen(text)};
    self->copied = text;
    self->result = result;
    for (fx_token token; (token = fx_lexer_next(&self->lexer)).length > 0;) {
        if (fx_token_is(token, ".global"))
            FX_TRY(check_variable(self->lexer));
        else if (fx_token_is(token, ".entry") || fx_token_is(token, ".func"))
            FX_TRY(rewrite_function(self, fx_token_is(token, ".entry")));
    }
    fx_ptx_copy_until(self, self->lexer.end);
    return result->failed ? FX_NO_MEMORY("a program") : FALX_OK;
}
