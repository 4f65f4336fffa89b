/* Prints the code of a bundle's image, as a seed. Usage: fuzz_unpack BUNDLE TARGET */
#include "base/support/tuning.h"
#include "base/system/file.h"
#include "image/bundle/bundle.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    static fx_arena arena;
    static fx_buffer bytes;
    fx_bundle bundle;
    if (argc != 3)
        return 2;
    if (fx_file_read(argv[1], FX_MAX_IMAGE_BYTES, &bytes) != FALX_OK ||
        fx_bundle_read(&arena, bytes.data, bytes.size, &bundle) != FALX_OK) {
        fprintf(stderr, "%s\n", falx_last_error());
        return 1;
    }
    for (size_t i = 0; i < bundle.image_count; i++)
        if (strcmp(bundle.images[i].target, argv[2]) == 0)
            return fwrite(bundle.images[i].code, bundle.images[i].code_size, 1, stdout) != 1;
    fprintf(stderr, "%s has no image for %s\n", argv[1], argv[2]);
    return 1;
}
