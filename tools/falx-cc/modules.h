/* From a source or a module to a bundle. A module is what clang made of OpenCL C or of a SYCL
 * device pass, which falx-c++ and the library hand over. */
#ifndef CC_MODULES_H
#define CC_MODULES_H

#include "request.h"

#include "image/bundle/bundle.h"

fx_bundle cc_compile_source(cc_request *job);
/* The bundle is empty if there are no kernels, or if they wait for a link. */
fx_bundle cc_compile_module(const cc_request *job);

#endif
