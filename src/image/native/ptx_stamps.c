#include "image/native/ptx_stamps.h"

#include "base/support/error.h"
#include "image/native/lexer.h"

#include <string.h>

#define REFUSE(...) FX_FAIL(FALX_ERROR_FEATURE_NOT_SUPPORTED, __VA_ARGS__)

enum {
    MOST_INSTRUCTIONS_BEFORE_START = 48
};

static const char parameter[] = ".param .align 8 .b8 falx$stamps[32]";
_Static_assert(sizeof(fx_ptx_stamp_args) == 32, "the text here has its size and offsets");

/* All but the first group leave at the first test: each further register that they read would slow
 * a short kernel by a percent. The store is volatile so that the host sees it at once. */
static const char start_text[] = "{\n"
                                 ".reg .pred %falx_p;\n"
                                 ".reg .b32 %falx_id, %falx_ids;\n"
                                 ".reg .b64 %falx_time, %falx_cell, %falx_ticket;\n"
                                 "mov.u32 %falx_ids, %ctaid.x;\n"
                                 "setp.ne.u32 %falx_p, %falx_ids, 0;\n"
                                 "@%falx_p bra.uni falx$started;\n"
                                 "mov.u64 %falx_time, %globaltimer;\n"
                                 "mov.u32 %falx_ids, %ctaid.y;\n"
                                 "mov.u32 %falx_id, %ctaid.z;\n"
                                 "or.b32 %falx_ids, %falx_ids, %falx_id;\n"
                                 "mov.u32 %falx_id, %tid.x;\n"
                                 "or.b32 %falx_ids, %falx_ids, %falx_id;\n"
                                 "mov.u32 %falx_id, %tid.y;\n"
                                 "or.b32 %falx_ids, %falx_ids, %falx_id;\n"
                                 "mov.u32 %falx_id, %tid.z;\n"
                                 "or.b32 %falx_ids, %falx_ids, %falx_id;\n"
                                 "setp.eq.u32 %falx_p, %falx_ids, 0;\n"
                                 "ld.param.u64 %falx_cell, [falx$stamps];\n"
                                 "ld.param.u64 %falx_ticket, [falx$stamps+16];\n"
                                 "@%falx_p st.volatile.global.v2.u64 [%falx_cell], "
                                 "{%falx_time, %falx_ticket};\n"
                                 "falx$started:\n"
                                 "}\n";

/* Every thread stores, as any may be the last of its warp. Those that end together make one access.
 */
#define END_FORMAT                                                                                 \
    "falx$end:\n"                                                                                  \
    "{\n"                                                                                          \
    ".reg .pred %%falx_p;\n"                                                                       \
    ".reg .b32 %%falx_row;\n"                                                                      \
    ".reg .b64 %%falx_time, %%falx_cell;\n"                                                        \
    "ld.param.u32 %%falx_row, [falx$stamps+24];\n"                                                 \
    "setp.eq.u32 %%falx_p, %%falx_row, 0;\n"                                                       \
    "@%%falx_p exit;\n"                                                                            \
    "mov.u64 %%falx_time, %%globaltimer;\n"                                                        \
    "mov.u32 %%falx_row, %%smid;\n"                                                                \
    "min.u32 %%falx_row, %%falx_row, %zu;\n"                                                       \
    "ld.param.u64 %%falx_cell, [falx$stamps+8];\n"                                                 \
    "mad.wide.u32 %%falx_cell, %%falx_row, %zu, %%falx_cell;\n"                                    \
    "st.global.u64 [%%falx_cell], %%falx_time;\n"                                                  \
    "exit;\n"                                                                                      \
    "}\n"

typedef struct rewriter {
    fx_lexer lexer;
    const char *copied; /* the text before this is in the result */
    fx_buffer *result;
    size_t rows, row_bytes;
} rewriter;

/* An instruction, a declaration, a label or a brace. */
typedef struct statement {
    const char *start, *end;
    fx_token head; /* after any predicate; empty at the end of the text */
} statement;

static void copy_until(rewriter *self, const char *at)
{
    fx_buffer_append(self->result, self->copied, (size_t)(at - self->copied));
    self->copied = at;
}

static void insert(rewriter *self, const char *at, const char *text)
{
    copy_until(self, at);
    fx_buffer_append(self->result, text, strlen(text));
}

static void skip_past(fx_lexer *lexer, const char *text)
{
    for (fx_token token; (token = fx_lexer_next(lexer)).length > 0 && !fx_token_is(token, text);)
        continue;
}

static bool starts_with(fx_token token, const char *prefix)
{
    return token.length >= strlen(prefix) && memcmp(token.text, prefix, strlen(prefix)) == 0;
}

static bool mentions(const statement *within, const char *text)
{
    return memmem(within->head.text, (size_t)(within->end - within->head.text), text, strlen(text));
}

static statement next_statement(fx_lexer *lexer)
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
    return (statement){start, lexer->at, head};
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
        if (starts_with(name, constants[i]))
            return FALX_OK;
    return REFUSE("it has the variable '%.*s'", (int)name.length, name.text);
}

/* The start's test comes after the reckoning of indices that opens a kernel, so that the two wait
 * for the group's number together. It must not part a multiplication of floats from an addition,
 * which could change whether the assembler fuses them. */
static bool may_precede_start(const statement *next)
{
    static const char *const quick[] = {"mov", "cvt", "cvta", "add", "sub",  "mul", "mad",
                                        "shl", "shr", "and",  "or",  "setp", "min", "max"};
    if (next->start != next->head.text)
        return false;
    if (fx_token_is(next->head, "ld"))
        return mentions(next, ".param");
    if (mentions(next, "%clock") || mentions(next, "%globaltimer") || mentions(next, ".f") ||
        mentions(next, ".bf"))
        return false;
    for (size_t i = 0; i < FX_COUNT(quick); i++)
        if (fx_token_is(next->head, quick[i]))
            return true;
    return false;
}

static void add_start(rewriter *self)
{
    fx_lexer ahead = self->lexer;
    statement next;
    size_t passed = 0;
    do
        next = next_statement(&ahead);
    while (starts_with(next.head, ".") ||
           (may_precede_start(&next) && passed++ < MOST_INSTRUCTIONS_BEFORE_START));
    insert(self, next.start, start_text);
}

/* From after its opening brace to after its closing one. */
static falx_status rewrite_body(rewriter *self, bool is_kernel)
{
    if (is_kernel)
        add_start(self);
    statement previous = {0}, next = {0};
    for (size_t depth = 1; depth > 0; previous = next) {
        next = next_statement(&self->lexer);
        if (next.head.length == 0)
            return REFUSE("its text ends in a function");
        depth += fx_token_is(next.head, "{");
        depth -= fx_token_is(next.head, "}");
        if (fx_token_is(next.head, ".global"))
            FX_TRY(check_variable((fx_lexer){next.head.text, next.end}));
        if (fx_token_is(next.head, ".callprototype") || fx_token_is(next.head, ".calltargets"))
            return REFUSE("it calls functions through pointers");
        bool is_label = next.end[-1] == ':', exits = !is_label && fx_token_is(next.head, "exit");
        if (!is_kernel && exits && !fx_token_is(previous.head, "trap"))
            return REFUSE("a function that is no kernel can end its thread");
        if (is_kernel && (exits || (!is_label && fx_token_is(next.head, "ret")))) {
            insert(self, next.head.text, "bra falx$end;");
            self->copied = next.end;
        }
    }
    if (is_kernel) {
        copy_until(self, next.start);
        fx_buffer_format(self->result, END_FORMAT, self->rows - 1, self->row_bytes);
    }
    return FALX_OK;
}

static void add_parameter(rewriter *self)
{
    fx_lexer_next(&self->lexer);
    bool has_list = fx_lexer_accept(&self->lexer, "(");
    fx_lexer ahead = self->lexer;
    copy_until(self, self->lexer.at);
    fx_buffer_format(self->result,
                     !has_list                      ? "(%s)"
                     : fx_lexer_accept(&ahead, ")") ? "%s"
                                                    : "%s,",
                     parameter);
}

/* From after ".entry" or ".func" to the end of its body, if it has one. */
static falx_status rewrite_function(rewriter *self, bool is_kernel)
{
    if (is_kernel)
        add_parameter(self);
    for (fx_token token; (token = fx_lexer_next(&self->lexer)).length > 0;) {
        if (fx_token_is(token, ".pragma"))
            skip_past(&self->lexer, ";");
        else if (fx_token_is(token, ";"))
            break;
        else if (fx_token_is(token, "{"))
            return rewrite_body(self, is_kernel);
    }
    return FALX_OK;
}

falx_status fx_ptx_add_stamps(const char *text, size_t rows, size_t row_bytes, fx_buffer *result)
{
    rewriter self = {{text, text + strlen(text)}, text, result, rows, row_bytes};
    for (fx_token token; (token = fx_lexer_next(&self.lexer)).length > 0;) {
        if (fx_token_is(token, ".global"))
            FX_TRY(check_variable(self.lexer));
        else if (fx_token_is(token, ".entry") || fx_token_is(token, ".func"))
            FX_TRY(rewrite_function(&self, fx_token_is(token, ".entry")));
    }
    copy_until(&self, self.lexer.end);
    return result->failed ? FX_NO_MEMORY("a program") : FALX_OK;
}
