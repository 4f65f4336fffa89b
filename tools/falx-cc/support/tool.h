/* Running LLVM's programs. */
#ifndef CC_SUPPORT_TOOL_H
#define CC_SUPPORT_TOOL_H

#include "base/data/buffer.h"

typedef struct cc_tool {
    const char *name;
    bool reads_source; /* then an ordinary failure is the source's fault */
} cc_tool;

extern const cc_tool cc_clang, cc_lld;

/* Gives the tool's output; its log goes to standard error. argv[0] is set here. */
fx_buffer cc_run_tool(const cc_tool *tool, const char **argv, const void *input, size_t input_size);

/* The path, for a tool, of a file in memory with these contents. */
const char *cc_file_for_tool(const void *bytes, size_t size);

#endif
