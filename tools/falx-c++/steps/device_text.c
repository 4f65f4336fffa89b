#include "steps/device_text.h"

#include "steps/passes.h"
#include "support/memory.h"
#include "system/files.h"
#include "system/installation.h"
#include "system/lists.h"

#include "base/system/file.h"

#include <stdlib.h>

#define OPENING "\n#if 0 /* for falx-c++, the device's text */\n"
#define CLOSING "\n#endif\n"

static bool contains(const fx_buffer *text, const char *part)
{
    return memmem(fx_buffer_text(text), text->size, part, strlen(part));
}

/* kernel/device/device_pass.hpp declares both. */
bool cxx_is_sycl(const fx_buffer *text)
{
    return contains(text, "struct falx_device_pass;");
}

bool cxx_host_code_has_avx512(const fx_buffer *text)
{
    return contains(text, "struct falx_device_pass_with_avx512;");
}

/* From the line markers that enter a file, which are as in: # 1 "a.hpp" 1 */
static cc_words list_included_files(const fx_buffer *text)
{
    static const char marker[] = "\n# 1 \"";
    cc_words files = {0};
    for (const char *at = text->data; (at = strstr(at, marker));) {
        at += strlen(marker);
        const char *quote = memrchr(at, '"', strcspn(at, "\n"));
        if (quote && *at != '<' && cxx_after(quote, "\" 1"))
            cxx_add_once(&files, CC_FORMAT("%.*s", (int)(quote - at), at));
    }
    return files;
}

static bool is_of_falx(const char *path)
{
    char *real = realpath(path, NULL);
    bool is_within = real && cxx_after(real, CC_FORMAT("%s/falx/", cxx_include_folder()));
    free(real);
    return is_within;
}

/* A file that cannot be read again may have had it. */
static bool may_mention_macro(const char *path)
{
    fx_buffer contents = {0};
    bool may = !cxx_is_regular(path) || fx_file_read(path, SIZE_MAX, &contents) != FALX_OK ||
               (contains(&contents, CXX_DEVICE_MACRO) && !is_of_falx(path));
    fx_buffer_free(&contents);
    return may;
}

bool cxx_may_differ_from_host(const fx_buffer *text, cc_words job)
{
    for (size_t i = 0; i < job.count; i++)
        if (strstr(job.words[i], CXX_DEVICE_MACRO))
            return true;
    cc_words files = list_included_files(text);
    for (size_t i = 0; i < files.count; i++)
        if (may_mention_macro(files.words[i]))
            return true;
    return may_mention_macro(job.words[job.count - 1]);
}

void cxx_append_device_text(const char *path, const fx_buffer *text)
{
    cxx_append(path, OPENING, strlen(OPENING));
    cxx_append(path, text->data, text->size);
    cxx_append(path, CLOSING, strlen(CLOSING));
}

fx_buffer cxx_split_device_text(fx_buffer *both)
{
    fx_buffer text = {0};
    char *opening = memmem(both->data, both->size, OPENING, strlen(OPENING));
    if (!opening)
        return text;
    const char *start = opening + strlen(OPENING), *end = both->data + both->size;
    const char *closing = memrchr(start, '#', (size_t)(end - start));
    fx_buffer_append(&text, start, (size_t)((closing ? closing : end) - start));
    cc_allocated(text.data);
    both->size = (size_t)(opening - both->data);
    *opening = '\0';
    return text;
}
