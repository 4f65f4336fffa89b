#include "text/mentions.h"

#include "support/memory.h"
#include "system/installation.h"
#include "system/lists.h"

// clang-format off
/* The commonest names of each, by the file of libstdc++ that has them. */
static const struct {
    const char *file, *names[8];
} headers[] = {
    {"bitset", {"bitset"}},
    {"fstream", {"fstream", "ifstream", "ofstream"}},
    {"functional", {"std::bind", "std::invoke", "placeholders", "mem_fn"}},
    {"iomanip", {"setw", "setprecision", "setfill", "setbase", "setiosflags", "put_time"}},
    {"unique_ptr.h", {"unique_ptr", "make_unique"}},
    {"shared_ptr.h", {"shared_ptr", "make_shared", "weak_ptr"}},
    {"mutex", {"std::mutex", "std::lock_guard", "unique_lock", "scoped_lock", "call_once"}},
    {"optional", {"std::optional", "nullopt"}},
    {"sstream", {"stringstream", "istringstream", "ostringstream"}},
    {"tuple", {"std::tuple", "make_tuple", "std::tie"}},
    {"unordered_map", {"unordered_map"}},
    {"variant", {"std::variant"}}};
// clang-format on

/* A marker is as in: # 12 "a.hpp" 2 3, where the 3 is for a system header. */
static bool starts_own_lines(const char *marker, const char *falx)
{
    size_t length = strcspn(marker, "\n");
    const char *flags = memrchr(marker, '"', length);
    return !flags || (!memchr(flags, '3', length - (size_t)(flags - marker)) &&
                      !memmem(marker, length, falx, strlen(falx)));
}

/* Those that are neither the system's nor falx's. */
static fx_buffer own_lines(const fx_buffer *text)
{
    const char *falx = CC_FORMAT("\"%s/falx/", cxx_include_folder());
    fx_buffer own = {0};
    for (const char *at = fx_buffer_text(text), *next; *at; at = next) {
        next = strstr(at, "\n# ");
        next = next ? next + 1 : strchr(at, '\0');
        if (starts_own_lines(at, falx))
            fx_buffer_append(&own, at, (size_t)(next - at));
    }
    return own;
}

bool cxx_seems_to_lack_header(const fx_buffer *text)
{
    fx_buffer own = own_lines(text);
    bool lacks = false;
    for (size_t i = 0; i < FX_COUNT(headers) && !lacks; i++) {
        const char *const *name = headers[i].names;
        while (*name && !strstr(fx_buffer_text(&own), *name))
            name++;
        lacks = *name && !strstr(text->data, CC_FORMAT("/%s\" 1", headers[i].file));
    }
    fx_buffer_free(&own);
    return lacks;
}

bool cxx_seems_to_share_symbols(const fx_buffer *text)
{
    fx_buffer own = own_lines(text);
    bool shares =
        strstr(text->data, "\"falx.external\"") || strstr(fx_buffer_text(&own), "device_global");
    fx_buffer_free(&own);
    return shares;
}
