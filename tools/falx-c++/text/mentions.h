/* Guesses from the words of a preprocessed program. A wrong one costs only time. */
#ifndef CXX_TEXT_MENTIONS_H
#define CXX_TEXT_MENTIONS_H

#include "base/data/buffer.h"

/* Whether it seems to use, without including it, a header that FALX_SYCL_FEWER_HEADERS leaves out.
 */
bool cxx_seems_to_lack_header(const fx_buffer *text);
/* Whether its host pass seems to need more of the device's than the bundle. */
bool cxx_seems_to_share_symbols(const fx_buffer *text);

#endif
