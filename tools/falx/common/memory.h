/* Memory that is kept until the process ends. These die if there is none. */
#ifndef CLI_COMMON_MEMORY_H
#define CLI_COMMON_MEMORY_H

#include "common/macros.h"

#include <stddef.h>

/* Zeroed. */
void *cli_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
char *cli_format(const char *format, ...) CLI_PRINTF(1) __attribute__((returns_nonnull));

#endif
