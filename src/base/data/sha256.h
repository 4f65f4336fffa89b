/* SHA-256, as in FIPS 180-4. */
#ifndef FX_SHA256_H
#define FX_SHA256_H

#include "base/support/common.h"

#define FX_DIGEST_DIGITS 64

typedef struct fx_digest {
    char hex[FX_DIGEST_DIGITS + 1];
} fx_digest;

fx_digest fx_sha256(const void *bytes, size_t size);

#endif
