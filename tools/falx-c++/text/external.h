/* SYCL_EXTERNAL is an annotation, which may stand anywhere in a declaration. What makes clang emit
 * the function is a standard attribute, which may stand only at its start. */
#ifndef CXX_TEXT_EXTERNAL_H
#define CXX_TEXT_EXTERNAL_H

#include "text/edits.h"

void cxx_mark_external_functions(cxx_token *first, cxx_edits *edits);

#endif
