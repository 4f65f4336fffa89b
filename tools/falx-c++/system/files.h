/* Whole files, and a folder for temporary ones. A failure ends the process. */
#ifndef CXX_SYSTEM_FILES_H
#define CXX_SYSTEM_FILES_H

#include "base/data/buffer.h"

/* Makes the folder, and returns in a child process. The parent stays behind to remove the folder
 * however the child ends, passes signals on to it, and then ends in the same way. */
void cxx_open_scratch(void);
const char *cxx_scratch(const char *name);

/* "-" is standard input or output. */
fx_buffer cxx_read(const char *path);
void cxx_append(const char *path, const void *bytes, size_t size);
/* Gives the path of a temporary file with these contents. */
const char *cxx_save(const char *name, const void *bytes, size_t size);

bool cxx_is_regular(const char *path);
/* Removes what a failed step leaves, but never a device such as /dev/null. */
void cxx_discard(const char *path);

#endif
