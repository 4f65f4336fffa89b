/* Guesses from the words of a preprocessed program. A wrong one costs only time. */
#ifndef CXX_TEXT_MENTIONS_H
#define CXX_TEXT_MENTIONS_H

#include "support/words.h"

#include "base/data/buffer.h"

/* Those that FALX_SYCL_FEWER_HEADERS leaves out, and that it seems to use without including. */
cc_words cxx_guess_lacked_headers(const fx_buffer *text);
/* Whether its host pass seems to need more of the device's than the bundle. */
bool cxx_seems_to_share_symbols(const fx_buffer *text);

#endif
