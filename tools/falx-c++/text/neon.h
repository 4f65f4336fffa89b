/* The vector types of <arm_neon.h>. */
#ifndef CXX_TEXT_NEON_H
#define CXX_TEXT_NEON_H

#include "text/edits.h"

/* For any target but aarch64, clang crashes on naming a function that takes a NEON vector of
 * `long`. This makes those of `long long`. */
void cxx_retype_neon_vectors(const cxx_token *tokens, cxx_edits *edits);

#endif
