/* A selector is refused with a message, or it never matches on a back end that it would not load.
 */
#include "core/device/selector.h"
#include "core/device/device.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fx_arena arena = {0};
    fx_selector selector;
    char *text = strndup((const char *)data, size);
    MUST(text);
    if (fx_selector_parse(&arena, "the selector", text, &selector) == FALX_OK) {
        for (int backend = 0; backend < FX_BACKEND_COUNT; backend++) {
            fx_candidate device = {backend, FALX_DEVICE_GPU, 0, FX_SELECT_ROOT};
            MUST(!fx_backend_may_have(backend, device.type) ||
                 !fx_selector_matches(&selector, device) ||
                 fx_selector_may_match(&selector, backend));
        }
    } else {
        MUST(strstr(falx_last_error(), "the selector"));
    }
    free(text);
    fx_arena_free(&arena);
    return 0;
}
