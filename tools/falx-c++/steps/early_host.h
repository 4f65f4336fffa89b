/* The host pass, run beside the device's. Its object has an empty section for the bundle, and it
 * writes and prints nothing for the user until that is filled. */
#ifndef CXX_STEPS_EARLY_HOST_H
#define CXX_STEPS_EARLY_HOST_H

#include "system/run.h"

#include "base/data/buffer.h"

/* Whether the job makes an object of machine code, and beside it only dependencies. */
bool cxx_host_can_start_early(cc_words job);
cxx_process cxx_start_early_host(cc_words job, const char *input);
/* After the pass has succeeded. False if its object cannot take the bundle; then nothing is done.
 */
bool cxx_deliver_early_host(cc_words job, cxx_process host, const fx_buffer *bundle);

#endif
