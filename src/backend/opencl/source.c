/* Prepares source text and build options for the driver's compiler. Drivers split options in their
 * own ways, so a macro that would need quotes goes into the text, and so do all after it. */
#include "backend/opencl/opencl_backend.h"

#include "base/data/words.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define NEED_QUOTES " \t\r\n\"'\\"

static bool is_for_debugger(const char *word)
{
    return strcmp(word, "-g") == 0 ||
           (strlen(word) == 3 && strncmp(word, "-O", 2) == 0 && strchr("0123", word[2]));
}

static bool starts_with(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

/* A descriptor for the folder, which stays open, as a program may be built again for its offsets.
 * Negative if there is no such folder. */
static int hold_folder(const char *path)
{
    static fx_mutex lock = FX_MUTEX(LEAF); /* guards `held` */
    static fx_buffer held;                 /* of descriptors */
    struct stat wanted, known;
    int descriptor = -1;
    if (stat(path, &wanted) != 0)
        return -1;
    fx_lock(&lock);
    bool is_held = false;
    for (size_t at = 0; at < held.size && !is_held; at += sizeof descriptor) {
        memcpy(&descriptor, held.data + at, sizeof descriptor);
        is_held = fstat(descriptor, &known) == 0 && known.st_dev == wanted.st_dev &&
                  known.st_ino == wanted.st_ino;
    }
    if (!is_held && (descriptor = open(path, O_PATH | O_CLOEXEC)) >= 0)
        fx_buffer_append(&held, &descriptor, sizeof descriptor);
    fx_unlock(&lock);
    return descriptor;
}

/* Drivers do not agree on quoting, so a folder that would need it goes by another name. */
static void add_folder(fx_buffer *options, const char *folder)
{
    int descriptor;
    if (!strpbrk(folder, NEED_QUOTES))
        fx_buffer_format(options, " -I %s", folder);
    else if ((descriptor = hold_folder(folder)) >= 0)
        fx_buffer_format(options, " -I /proc/self/fd/%d", descriptor);
}

static falx_status take_valued(char letter, const char *value, fx_buffer *options,
                               fx_buffer *macros)
{
    if (!value || !*value)
        return FX_FAIL(FALX_ERROR_BUILD, "the build option -%c needs a value", letter);
    /* As in compilers, a line end ends a macro. The blank line absorbs a last backslash. */
    size_t name = strcspn(value, "=\r\n");
    const char *body = value[name] == '=' ? value + name + 1 : "1";
    if (letter == 'I')
        add_folder(options, value);
    else if (letter == 'D' && macros->size == 0 && !strpbrk(value, NEED_QUOTES))
        fx_buffer_format(options, " -D %s", value);
    else if (letter == 'U')
        fx_buffer_format(macros, "#undef %.*s\n\n", (int)name, value);
    else
        fx_buffer_format(macros, "#define %.*s %.*s\n\n", (int)name, value,
                         (int)strcspn(body, "\r\n"), body);
    return FALX_OK;
}

static falx_status take_options(fx_arena *arena, const char *text, fx_buffer *options,
                                fx_buffer *macros)
{
    const char **words;
    size_t count;
    falx_status status = fx_split_words(arena, text, 0, &words, &count);
    if (status != FALX_OK)
        return status == FALX_ERROR_INVALID ? FALX_ERROR_BUILD : status;
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i];
        bool is_plain = !strpbrk(word, " \t\r\n\",");
        if (starts_with(word, "-D") || starts_with(word, "-U") || starts_with(word, "-I"))
            FX_TRY(take_valued(word[1], word[2] ? word + 2 : words[++i], options, macros));
        else if (is_plain && (starts_with(word, "-cl-") || strcmp(word, "-w") == 0 ||
                              strcmp(word, "-Werror") == 0))
            fx_buffer_format(options, " %s", word);
        /* falx-cc takes these too, but OpenCL does not have them. */
        else if (!is_plain || !(starts_with(word, "-W") || is_for_debugger(word)))
            return FX_FAIL(
                FALX_ERROR_BUILD,
                "'%s' is not an OpenCL build option; use -D, -U, -I, -cl-..., -w or -W...", word);
    }
    return FALX_OK;
}

/* So that the driver's messages have the user's file and lines. */
static void name_file(const char *path, fx_buffer *text)
{
    fx_buffer_format(text, "#line 1 \"");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        if (*at < ' ' || *at > '~' || strchr("\"\\?", *at))
            fx_buffer_format(text, "\\%03o", *at);
        else
            fx_buffer_append(text, at, 1);
    fx_buffer_format(text, "\"\n");
}

static falx_status compose(const fx_cl_device *device, fx_arena *arena, const fx_source *source,
                           fx_buffer *code, fx_buffer *macros)
{
    static const char byte_order_mark[] = "\357\273\277";
    fx_buffer_format(code, "//");
    if (source->path && strstr(source->text, "include")) {
        const char *slash = strrchr(source->path, '/');
        const char *folder =
            slash ? fx_arena_copy(arena, source->path, (size_t)(slash - source->path) + 1) : ".";
        if (!folder)
            return FX_NO_MEMORY("build options");
        add_folder(code, folder);
    }
    FX_TRY(take_options(arena, source->options, code, macros));
    fx_buffer_format(code, "\n%s", fx_buffer_text(macros));
    if (!device->platform->ignores_line_directives)
        name_file(source->path ? source->path : "<source>", code);
    size_t skipped = starts_with(source->text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    fx_buffer_append(code, source->text + skipped, strlen(source->text + skipped));
    return FALX_OK;
}

falx_status fx_cl_compile(const fx_device_desc *device, const fx_source *source, fx_arena *arena,
                          fx_image *image)
{
    fx_buffer code = {0}, macros = {0};
    falx_status status = compose(device->native, arena, source, &code, &macros);
    *image = (fx_image){FX_IMAGE_OPENCL_C, "", .code_size = code.size};
    if (status == FALX_OK && (code.failed || macros.failed ||
                              !(image->code = fx_arena_copy(arena, code.data, code.size))))
        status = FX_NO_MEMORY("a program's source");
    fx_buffer_free(&code);
    fx_buffer_free(&macros);
    return status;
}
