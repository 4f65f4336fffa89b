/* A list of the files that a build depended on, as falx-cc makes it and the cache checks it. Each
 * item is a kind, a digest, a path and a NUL. */
#ifndef FX_INPUTS_H
#define FX_INPUTS_H

#include "base/data/buffer.h"

typedef enum fx_input_kind {
    FX_INPUT_CONTENTS = 'C', /* known by its bytes, or by being absent */
    FX_INPUT_TOOL = 'T'      /* too large to read each time: known by its inode, size and times */
} fx_input_kind;

/* Records the file as it is now. May set the last error. */
void fx_inputs_add(fx_buffer *inputs, fx_input_kind kind, const char *path);
/* False also for a malformed list. May set the last error. */
bool fx_inputs_are_unchanged(const char *inputs, size_t size);

#endif
