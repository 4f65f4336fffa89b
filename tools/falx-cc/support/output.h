/* Output files. */
#ifndef CC_SUPPORT_OUTPUT_H
#define CC_SUPPORT_OUTPUT_H

#include "base/data/buffer.h"

/* Writes the file whole or not at all. "-" is standard output. */
void cc_write_output(const char *path, const fx_buffer *bytes);

#endif
