/* The target opencl: the preprocessed source, for the driver's own compiler. */
#ifndef CC_TARGET_OPENCL_H
#define CC_TARGET_OPENCL_H

#include "frontend/frontend.h"

void cc_compile_opencl(const cc_source *source, fx_image *image);

#endif
