/* Which processor the host has. */
#ifndef FX_CPU_PROCESSOR_H
#define FX_CPU_PROCESSOR_H

#include "base/support/common.h"

/* Sets the name, and the vendor and the architecture where they are known. */
void fx_cpu_identify(falx_device_info *info);

#endif
