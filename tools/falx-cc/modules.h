/* The work on the bitcode of a SYCL device pass, which falx-c++ and the library ask for. */
#ifndef CC_MODULES_H
#define CC_MODULES_H

#include "request.h"

#include "image/bundle/bundle.h"

/* The bundle is empty if there are no kernels, or if they wait for a link. */
fx_bundle cc_compile_module(const cc_request *job);

#endif
