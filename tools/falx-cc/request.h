/* What the command line asks for. */
#ifndef CC_REQUEST_H
#define CC_REQUEST_H

#include "frontend/frontend.h"
#include "target/cpu/cpu.h"

typedef struct cc_request {
    cc_source source;
    const char *output, *array_name, *depfile;
    cc_words targets;
    cc_cpu_options cpu;
    bool is_module; /* the source is the bitcode of a SYCL device pass */
    /* For falx-c++: the host pass's bitcode, other files' modules, and where to write this one's
     * symbols and module for the link. */
    const char *host_module, *symbols, *for_link;
    cc_words linked;
    bool lists_inputs; /* after the bundle, for the library */
} cc_request;

/* Ends the process after --help, --version or bad usage. */
cc_request cc_parse_command_line(const char *const *words, size_t count);

#endif
