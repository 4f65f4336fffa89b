/* The checked mode's side in the compiler: adds checks to a kernel's accesses, barriers and group
 * functions. They are plain code, which the CPU target vectorises with the rest. image/cpu_checks.h
 * says what they share with the runtime. */
#ifndef CC_CHECK_H
#define CC_CHECK_H

#include "ir/program.h"

/* For a flattened program. Each kernel also gets its table, as an exported variable. */
void cc_add_checks(const cc_program *program);

#endif
