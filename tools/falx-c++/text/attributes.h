/* Stock clang does not know SYCL's attributes. In the device's text, those that require something
 * become calls that falx-cc reads, and hints go. */
#ifndef CXX_TEXT_ATTRIBUTES_H
#define CXX_TEXT_ATTRIBUTES_H

#include "support/words.h"
#include "text/edits.h"

/* Adds to `host_flags` what lets the host pass accept those that it met. */
void cxx_rewrite_attributes(cxx_token *first, cxx_edits *edits, cc_words *host_flags);

#endif
