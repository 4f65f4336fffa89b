/* Whole files, in and out of memory. `name` is what messages call a descriptor. */
#ifndef FX_FILE_H
#define FX_FILE_H

#include "base/data/buffer.h"

/* Append to `contents`. More than `limit` bytes is FALX_ERROR_INVALID. */
falx_status fx_file_read(const char *path, size_t limit, fx_buffer *contents);
falx_status fx_file_read_descriptor(int descriptor, const char *name, size_t limit,
                                    fx_buffer *contents);
falx_status fx_file_write_descriptor(int descriptor, const char *name, const void *bytes,
                                     size_t size);

/* Moves a new descriptor that has the number of a closed standard stream. -1 stays -1. */
int fx_file_avoid_standard_streams(int descriptor);

/* A file without a path that holds `bytes`, positioned at its start and closed by exec. */
falx_status fx_file_in_memory(const char *name, const void *bytes, size_t size, int *descriptor);

/* Ignores case. `extension` includes the dot. */
bool fx_path_has_extension(const char *path, const char *extension);

#endif
