/* The .falx file: images for several targets, as docs/bundle.md specifies. */
#ifndef FX_BUNDLE_H
#define FX_BUNDLE_H

#include "base/data/buffer.h"
#include "image/image.h"

#define FX_BUNDLE_MAGIC "\211FALX\r\n\032"

enum {
    FX_BUNDLE_VERSION = 2,
    FX_BUNDLE_MAGIC_BYTES = 8,
    /* The magic, version, checksum and size. The checksum covers everything after itself. */
    FX_BUNDLE_HEADER_BYTES = 24,
    FX_BUNDLE_CHECKED_FROM = 16
};

typedef struct fx_bundle {
    fx_image *images;
    size_t image_count;
} fx_bundle;

/* True also for the start of a bundle, so that a truncated one is called that. */
bool fx_bundle_recognise(const void *bytes, size_t size);
/* Where a bundle that others follow ends; `size` if it does not say, or says more. */
size_t fx_bundle_stated_size(const void *bytes, size_t size);
/* Names go into the arena; each image's code points into `bytes`. */
falx_status fx_bundle_read(fx_arena *arena, const void *bytes, size_t size, fx_bundle *bundle);
falx_status fx_bundle_write(const fx_bundle *bundle, fx_buffer *bytes);

/* The CRC-32 of zlib and PNG. */
uint32_t fx_crc32(const void *bytes, size_t size);

#endif
