/* A source as the preprocessor leaves it for the device. */
#ifndef CXX_STEPS_DEVICE_TEXT_H
#define CXX_STEPS_DEVICE_TEXT_H

#include "support/words.h"

#include "base/data/buffer.h"

bool cxx_is_sycl(const fx_buffer *text);
bool cxx_host_code_has_avx512(const fx_buffer *text);
/* Whether anything but falx's headers could tell the passes apart. */
bool cxx_may_differ_from_host(const fx_buffer *text, cc_words job);

/* What -E writes has the device's text after the host's, where compilers pass over it. So it can
 * be compiled later, and a cache that hashes it sees a change to either. */
void cxx_append_device_text(const char *path, const fx_buffer *text);
/* Cuts `both` down to the host's text. What it gives is empty if there is none for the device. */
fx_buffer cxx_split_device_text(fx_buffer *both);

#endif
