#include "target/opencl.h"

#include "support/memory.h"

#include <string.h>

void cc_compile_opencl(const cc_source *source, fx_image *image)
{
    /* Without clang's own header its macros stay as they are, for the driver to expand. */
    static const char *const preprocess[] = {"-target", "nvptx64--", "-nogpulib", "-cl-no-stdinc",
                                             "-w",      "-E",        "-P",        NULL};
    fx_buffer text = cc_run_clang(source, preprocess), code = {0};
    fx_buffer_format(&code, "//");
    if (source->dialect.version >= 200)
        fx_buffer_format(&code, " %s", cc_version_option(source->dialect));
    for (size_t i = 0; i < source->options.count; i++)
        if (strncmp(source->options.words[i], "-cl-", strlen("-cl-")) == 0 &&
            (source->dialect.version < 200 || !strstr(source->options.words[i], "-cl-std=")))
            fx_buffer_format(&code, " %s", source->options.words[i]);
    fx_buffer_format(&code, " -w\n%s", fx_buffer_text(&text));
    image->kind = FX_IMAGE_OPENCL_C;
    image->code = cc_allocated(code.failed ? NULL : code.data);
    image->code_size = code.size;
}
