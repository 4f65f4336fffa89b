/* What FALX_LOG=debug prints on standard error. */
#ifndef FX_LOG_H
#define FX_LOG_H

#include "base/support/common.h"

bool fx_logs(void);
/* One line. Not for the path of a launch. */
void fx_log(const char *format, ...) FX_PRINTF(1);

#endif
