/* Work that a copy of this process does meanwhile. */
#ifndef CC_SUPPORT_ASIDE_H
#define CC_SUPPORT_ASIDE_H

#include "base/data/buffer.h"

#include <sys/types.h>

typedef struct cc_aside {
    pid_t process; /* 0 in the copy, and negative if none could be made */
    int result, log;
} cc_aside;

/* Returns in both processes. The copy ends with this one at the latest. */
cc_aside cc_start_aside(void);
_Noreturn void cc_end_aside(cc_aside self, const fx_buffer *result);
/* Only now do the copy's messages show. If it has failed, this process ends in the same way. */
fx_buffer cc_join_aside(cc_aside other);

#endif
