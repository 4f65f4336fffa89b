#include "image/native/ptx_stamps.h"

#include "image/native/ptx_rewriter.h"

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

typedef struct stamper {
    fx_ptx_rewriter base;
    size_t rows, row_bytes;
} stamper;

/* The start's test comes after the reckoning of indices that opens a kernel, so that the two wait
 * for the group's number together. It must not part a multiplication of floats from an addition,
 * which could change whether the assembler fuses them. */
static bool may_precede_start(const fx_ptx_statement *next)
{
    static const char *const quick[] = {"mov", "cvt", "cvta", "add", "sub",  "mul", "mad",
                                        "shl", "shr", "and",  "or",  "setp", "min", "max"};
    if (next->start != next->head.text)
        return false;
    if (fx_token_is(next->head, "ld"))
        return fx_ptx_mentions(next, ".param");
    if (fx_ptx_mentions(next, "%clock") || fx_ptx_mentions(next, "%globaltimer") ||
        fx_ptx_mentions(next, ".f") || fx_ptx_mentions(next, ".bf"))
        return false;
    for (size_t i = 0; i < FX_COUNT(quick); i++)
        if (fx_token_is(next->head, quick[i]))
            return true;
    return false;
}

static void add_start(fx_ptx_rewriter *self)
{
    fx_lexer ahead = self->lexer;
    fx_ptx_statement next;
    size_t passed = 0;
    do
        next = fx_ptx_next_statement(&ahead);
    while (fx_ptx_starts_with(next.head, ".") ||
           (may_precede_start(&next) && passed++ < MOST_INSTRUCTIONS_BEFORE_START));
    fx_ptx_insert(self, next.start, start_text);
}

static void add_parameter(fx_ptx_rewriter *self)
{
    bool has_list = fx_lexer_accept(&self->lexer, "(");
    fx_lexer ahead = self->lexer;
    fx_ptx_copy_until(self, self->lexer.at);
    fx_buffer_format(self->result,
                     !has_list                      ? "(%s)"
                     : fx_lexer_accept(&ahead, ")") ? "%s"
                                                    : "%s,",
                     parameter);
}

static falx_status redirect_exit(fx_ptx_rewriter *self, const fx_ptx_statement *previous,
                                 const fx_ptx_statement *next)
{
    bool exits = fx_ptx_is(next, "exit");
    if (!self->is_in_kernel && exits && !fx_token_is(previous->head, "trap"))
        return FX_PTX_REFUSE("a function that is no kernel can end its thread");
    if (self->is_in_kernel && (exits || fx_ptx_is(next, "ret"))) {
        fx_ptx_insert(self, next->head.text, "bra falx$end;");
        self->copied = next->end;
    }
    return FALX_OK;
}

static void add_end(fx_ptx_rewriter *self, const fx_ptx_statement *brace)
{
    const stamper *own = FX_CONTAINER(self, stamper, base);
    fx_ptx_copy_until(self, brace->start);
    fx_buffer_format(self->result, END_FORMAT, own->rows - 1, own->row_bytes);
}

falx_status fx_ptx_add_stamps(const char *text, size_t rows, size_t row_bytes, fx_buffer *result)
{
    stamper self = {{add_parameter, add_start, redirect_exit, add_end}, rows, row_bytes};
    return fx_ptx_rewrite(&self.base, text, result);
}
