/* --embed: the bundle as a header for C and C++. */
#ifndef CC_EMBED_H
#define CC_EMBED_H

#include "base/data/buffer.h"

bool cc_is_identifier(const char *name);
fx_buffer cc_embed(const char *name, const fx_buffer *bundle);

#endif
