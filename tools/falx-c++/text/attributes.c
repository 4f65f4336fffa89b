#include "text/attributes.h"

#include "support/memory.h"
#include "system/lists.h"

#include <ctype.h>

typedef struct rewriter {
    cxx_edits *edits;
    cc_words *host_flags;
} rewriter;

/* With the values of sycl::detail::builtin::requirement. */
static const struct {
    const char *name, *kind;
} requirements[] = {{"reqd_work_group_size", "required_work_group"},
                    {"reqd_sub_group_size", "required_sub_group"},
                    {"intel_reqd_sub_group_size", "required_sub_group"},
                    {"max_work_group_size", "largest_work_group"},
                    {"device_has", "required_aspects"}};

// clang-format off
static const char *const hints[] = {
    "work_group_size_hint", "vec_type_hint", "kernel_args_restrict",
    "named_sub_group_size", "min_work_groups_per_cu", "max_work_groups_per_mp", "ivdep",
    "no_global_work_offset", "max_global_work_dim", "num_simd_work_items", "loop_count",
    "loop_count_min", "loop_count_max", "loop_count_avg", "loop_coalesce", "nofusion", NULL};

/* clang has these for OpenCL C, and refuses them in C++. */
static const char *const of_opencl[] = {
    "reqd_work_group_size", "intel_reqd_sub_group_size", "work_group_size_hint", "vec_type_hint",
    NULL};
// clang-format on

/* What follows the declarator that an attribute is part of: its body, or a semicolon. */
static cxx_token *end_of_declarator(cxx_token *at)
{
    for (; at->length > 0 && !cxx_is_among(at, "{;)]}"); at++)
        if (cxx_is_among(at, "([") && (at = cxx_partner(at))->length == 0)
            break;
    return at;
}

/* A definition gets a call. A declaration gets an annotation, which its definition inherits. */
static void require(cxx_edits *edits, cxx_token *list, cxx_token *list_end, const char *kind,
                    const char *arguments)
{
    const char *sizes =
        CC_FORMAT("::sycl::detail::%s%s",
                  cxx_equal(kind, "required_aspects") ? "as_bits" : "fastest_first", arguments);
    kind = CC_FORMAT("::sycl::detail::builtin::%s", kind);
    cxx_token *end = end_of_declarator(list_end);
    if (cxx_is(end, "{"))
        cxx_insert_before(edits, end + 1,
                          CC_FORMAT("{ constexpr auto __falx_sizes = %s; "
                                    "::sycl::detail::builtin::require(%s, __falx_sizes.x, "
                                    "__falx_sizes.y, __falx_sizes.z); }",
                                    sizes, kind));
    else if (cxx_is(end, ";"))
        cxx_insert_before(edits, end,
                          CC_FORMAT("__attribute__((annotate(\"falx.require\", int(%s), +%s.x, "
                                    "+%s.y, +%s.z)))",
                                    kind, sizes, sizes, sizes));
    else
        cxx_insert_before(edits, list,
                          "_Pragma(\"GCC error \\\"this attribute belongs on a kernel\\\"\")");
}

static const char *without_underscores(const cxx_token *word)
{
    size_t margin = word->length > strlen("____") && cxx_after(word->at, "__") ? 2 : 0;
    return CC_FORMAT("%.*s", (int)(word->length - 2 * margin), word->at + margin);
}

/* False if it is not SYCL's. `space` is NULL in GNU's spelling. */
static bool take_attribute(rewriter *self, const cxx_token *space, cxx_token *name, cxx_token *end,
                           cxx_token *list, cxx_token *list_end)
{
    if (space && !cxx_is(space, "sycl") && !cxx_is(space, "intel") && !cxx_is(space, "cl"))
        return false;
    const char *plain = without_underscores(name), *kind = NULL;
    for (size_t i = 0; i < FX_COUNT(requirements); i++)
        if (cxx_equal(plain, requirements[i].name))
            kind = requirements[i].kind;
    if (!kind && !cc_is_listed(plain, hints))
        return false;
    if (kind)
        require(self->edits, list, list_end, kind,
                end > name + 1 ? cxx_spell(name + 1, end) : "()");
    cxx_add_once(self->host_flags, "-Wno-unknown-attributes");
    /* The host does not read the arguments, which may be a constant's only use. */
    for (const cxx_token *at = name + 1; at < end; at++)
        if (cxx_is_word(at) && !isdigit((unsigned char)*at->at))
            cxx_add_once(self->host_flags, "-Wno-unused-variable");
    if (!space && cc_is_listed(plain, of_opencl))
        cxx_add_once(self->host_flags,
                     CC_FORMAT("-D%s(...)=falx_attribute", cxx_spell(name, name + 1)));
    return true;
}

/* Other tools' annotations mean nothing to a kernel, and clang cannot mix them with falx's. */
static bool is_foreign_annotation(const cxx_token *name)
{
    return (cxx_is(name, "annotate") || cxx_is(name, "__annotate__")) &&
           !cxx_is(name + 2, "\"falx.external\"");
}

/* `list` is the first token of [[...]] or __attribute__((...)). */
static void rewrite_list(rewriter *self, cxx_token *list, bool is_gnu)
{
    cxx_token *inner = list + 1 + is_gnu, *closing = cxx_partner(inner), *at = inner + 1;
    const cxx_token *common_space = NULL;
    if (closing->length == 0)
        return;
    if (cxx_is(at, "using") && cxx_is(at + 2, ":")) {
        common_space = at + 1;
        at += 3;
    }
    while (at < closing) {
        bool has_space = cxx_is(at + 1, "::");
        const cxx_token *space = has_space ? at : common_space;
        cxx_token *name = has_space ? at + 2 : at;
        cxx_token *end = cxx_is(name + 1, "(") ? cxx_partner(name + 1) + 1 : name + 1;
        if ((is_gnu || space) && cxx_is_word(name) && end <= closing &&
            (is_foreign_annotation(name) ||
             take_attribute(self, space, name, end, list, closing + 2)))
            cxx_erase(at, end);
        at = end;
    }
}

void cxx_rewrite_attributes(cxx_token *first, cxx_edits *edits, cc_words *host_flags)
{
    rewriter self = {edits, host_flags};
    for (cxx_token *at = first; at->length > 0; at++) {
        bool is_gnu = cxx_is(at, "__attribute__") || cxx_is(at, "__attribute");
        if (is_gnu ? cxx_is(at + 1, "(") && cxx_is(at + 2, "(")
                   : cxx_is(at, "[") && cxx_is(at + 1, "["))
            rewrite_list(&self, at, is_gnu);
    }
}
