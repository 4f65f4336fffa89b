/* A bundle is refused with a message, or it can be written and read again. */
#include "image/bundle/bundle.h"
#include "fuzz.h"

#include <string.h>

/* Otherwise nothing would get past the header. */
static void mend_header(uint8_t *bytes, uint64_t size)
{
    memcpy(bytes + FX_BUNDLE_CHECKED_FROM, &size, sizeof size);
    uint32_t checksum = fx_crc32(bytes + FX_BUNDLE_CHECKED_FROM, size - FX_BUNDLE_CHECKED_FROM);
    memcpy(bytes + FX_BUNDLE_CHECKED_FROM - sizeof checksum, &checksum, sizeof checksum);
}

static void read_and_write(const uint8_t *bytes, size_t size)
{
    fx_arena arena = {0};
    fx_buffer written = {0};
    fx_bundle bundle, again;
    MUST(fx_bundle_stated_size(bytes, size) <= size);
    if (fx_bundle_read(&arena, bytes, size, &bundle) == FALX_OK) {
        MUST(fx_bundle_write(&bundle, &written) == FALX_OK && written.size == size);
        MUST(fx_bundle_read(&arena, written.data, written.size, &again) == FALX_OK);
        MUST(again.image_count == bundle.image_count);
    } else {
        MUST(*falx_last_error());
    }
    fx_buffer_free(&written);
    fx_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_and_write(data, size);
    if (size < FX_BUNDLE_HEADER_BYTES)
        return 0;
    uint8_t *mended = malloc(size);
    MUST(mended);
    mend_header(memcpy(mended, data, size), size);
    read_and_write(mended, size);
    free(mended);
    return 0;
}
