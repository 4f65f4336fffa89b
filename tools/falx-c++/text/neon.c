#include "text/neon.h"

enum {
    /* In `neon_vector_type(2))) int64_t`. */
    ELEMENT_AT = 6
};

void cxx_retype_neon_vectors(const cxx_token *tokens, cxx_edits *edits)
{
    for (const cxx_token *at = tokens; at->length > 0; at++) {
        bool is_signed = cxx_is(at, "int64_t");
        if (at - tokens < ELEMENT_AT ||
            !(is_signed || cxx_is(at, "uint64_t") || cxx_is(at, "poly64_t")))
            continue;
        const cxx_token *attribute = at - ELEMENT_AT;
        if (cxx_is(attribute, "neon_vector_type") || cxx_is(attribute, "neon_polyvector_type")) {
            cxx_insert_before(edits, at, is_signed ? "long long" : "unsigned long long");
            cxx_erase(at, at + 1);
        }
    }
}
