#ifndef FX_IDENTIFY_H
#define FX_IDENTIFY_H

#include "image/image.h"

/* Tells a native image by its content. */
fx_image_kind fx_image_identify(const void *bytes, size_t size);

#endif
