#include "text/external.h"

#include "support/memory.h"

enum {
    /* In __attribute__((annotate("falx.external", 0))) */
    TOKENS_BEFORE_NAME = 5,
    TOKENS_AFTER_NAME = 5
};

typedef enum scope {
    IN_NAMESPACE,
    IN_CLASS_OR_FUNCTION,
    IN_UNNAMED_NAMESPACE /* at any depth */
} scope;

static bool has_before(const cxx_token *token, const char *word)
{
    for (token--; token->length > 0 && !cxx_is_among(token, ";{}"); token--)
        if (cxx_is(token, word))
            return true;
    return false;
}

static bool is_linkage(const cxx_token *first)
{
    return cxx_is(first, "extern") && *first[1].at == '"';
}

static scope scope_opened_by(const cxx_token *brace, scope outer)
{
    if (outer == IN_UNNAMED_NAMESPACE || cxx_is(brace - 1, "namespace"))
        return IN_UNNAMED_NAMESPACE;
    return is_linkage(brace - 2) || has_before(brace, "namespace") ? IN_NAMESPACE
                                                                   : IN_CLASS_OR_FUNCTION;
}

/* Whether the round brackets that follow belong to a specifier, and hold no parameters. */
static bool is_specifier(const cxx_token *word)
{
    return cxx_is(word, "__attribute__") || cxx_is(word, "decltype") || cxx_is(word, "alignas") ||
           cxx_is(word, "explicit") || cxx_is(word, "__declspec");
}

/* Goes back over specifiers and types, but not over `template <...>` or `extern "C"`. */
static cxx_token *start_of_declaration(cxx_token *start)
{
    for (;;) {
        cxx_token *last = start - 1;
        cxx_token *first = cxx_is_among(last, ")]>") ? cxx_partner(last) : last;
        bool belongs = cxx_is(last, ")") ? is_specifier(first - 1)
                       : cxx_is(last, ">")
                           ? !cxx_is(first - 1, "template") && !has_before(last, "requires")
                           : cxx_is_word(last) || cxx_is(last, "::") || cxx_is_among(last, "]*&");
        if (!belongs || first->length == 0)
            return start;
        start = first;
    }
}

/* Where the specifiers and the name of a function end; NULL for a variable. */
static const cxx_token *find_parameters(cxx_token *start)
{
    for (cxx_token *at = start; at->length > 0 && !cxx_is_among(at, ";{="); at++) {
        if (cxx_is(at, "operator") || (cxx_is(at, "(") && !is_specifier(at - 1)))
            return at;
        if (cxx_is_among(at, "([") && (at = cxx_partner(at))->length == 0)
            break;
    }
    return NULL;
}

/* clang refuses the attribute on friends, explicit instantiations and functions that no other file
 * can call. None of them needs it. */
static bool takes_attribute(const cxx_token *start, const cxx_token *parameters, scope within)
{
    for (const cxx_token *at = start; at < parameters; at++)
        if (cxx_is(at, "template") || cxx_is(at, "friend") ||
            (cxx_is(at, "static") && within == IN_NAMESPACE))
            return false;
    return within != IN_UNNAMED_NAMESPACE;
}

static void mark(cxx_token *name, scope within, cxx_edits *edits)
{
    cxx_token *first = name - TOKENS_BEFORE_NAME, *end = name + 1 + TOKENS_AFTER_NAME;
    cxx_token *start = is_linkage(end) ? end + 2 : start_of_declaration(first);
    const cxx_token *parameters = find_parameters(start);
    if (!parameters)
        cxx_erase(first, end);
    else if (takes_attribute(start, parameters, within))
        cxx_insert_before(edits, start, "[[clang::sycl_external]]");
}

void cxx_mark_external_functions(cxx_token *first, cxx_edits *edits)
{
    fx_buffer outer_scopes = {0};
    scope within = IN_NAMESPACE;
    for (cxx_token *at = first; at->length > 0; at++) {
        if (cxx_is(at, "{")) {
            fx_buffer_append(&outer_scopes, &(char){(char)within}, 1);
            cc_allocated(outer_scopes.failed ? NULL : outer_scopes.data);
            within = scope_opened_by(at, within);
        } else if (cxx_is(at, "}") && outer_scopes.size > 0) {
            within = (scope)outer_scopes.data[--outer_scopes.size];
        } else if (cxx_is(at, "\"falx.external\"") && cxx_is(at - 2, "annotate")) {
            mark(at, within, edits);
        }
    }
    fx_buffer_free(&outer_scopes);
}
