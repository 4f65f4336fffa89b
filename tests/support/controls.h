#ifndef TEST_CONTROLS_H
#define TEST_CONTROLS_H

#include "../drivers/common/control.h"

#include <falx/falx.h>

/* NULL unless the back end's driver is a stand-in. It may load the stand-in, but starts nothing. */
const stand_in_control *controls_of(falx_backend backend);

#endif
