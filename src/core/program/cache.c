/* An entry is a file named after its key, with the key, a checksum, what falx-cc wrote, and its
 * log. */
#include "core/program/cache.h"

#include "base/support/log.h"
#include "base/support/tuning.h"
#include "base/system/file.h"
#include "base/system/inputs.h"
#include "base/threads/lifecycle.h"
#include "image/bundle/bundle.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SUFFIX ".falx-cache"
#define CODE_NAME "falx-kernels-XXXXXX"

typedef struct header {
    char key[FX_DIGEST_DIGITS];
    uint32_t checksum, log_size;
} header;

static uint32_t checksum_of(const fx_buffer *built, const fx_buffer *log)
{
    return fx_crc32(built->data, built->size) ^ fx_crc32(log->data, log->size);
}

const char *falx_cache_folder(void)
{
    static _Thread_local char folder[PATH_MAX - 128]; /* leaves room for an entry's name */
    const char *own = secure_getenv("FALX_CACHE_DIR"), *caches = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    int length = -1;
    if (own && *own)
        length = snprintf(folder, sizeof folder, "%s", own);
    else if (caches && *caches == '/')
        length = snprintf(folder, sizeof folder, "%s/falx", caches);
    else if (home && *home)
        length = snprintf(folder, sizeof folder, "%s/.cache/falx", home);
    return length > 0 && (size_t)length < sizeof folder ? folder : "";
}

static uint64_t size_limit(void)
{
    const char *text = secure_getenv("FALX_CACHE_MIB");
    bool is_number = text && *text && text[strspn(text, "0123456789")] == '\0';
    return is_number ? fx_min(strtoull(text, NULL, 10), UINT32_MAX) * FX_MIB : FX_CACHE_BYTES;
}

static bool entry_path(const fx_digest *key, char *path)
{
    const char *folder = falx_cache_folder();
    snprintf(path, PATH_MAX, "%.*s/%s" SUFFIX, PATH_MAX - 128, folder, key->hex);
    return *folder && size_limit() > 0;
}

/* An entry is code that will run, so only one that nobody else could have written is read. */
static bool read_entry(int file, const fx_digest *key, fx_buffer *built, fx_buffer *log)
{
    struct stat about;
    header head;
    if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode) || about.st_uid != geteuid() ||
        (about.st_mode & (S_IWGRP | S_IWOTH)) || read(file, &head, sizeof head) != sizeof head ||
        memcmp(head.key, key->hex, sizeof head.key) != 0 ||
        fx_file_read_descriptor(file, "the cache", FX_MAX_IMAGE_BYTES, built) != FALX_OK ||
        head.log_size >= built->size)
        return false;
    built->size -= head.log_size;
    fx_buffer_append(log, built->data + built->size, head.log_size);
    built->data[built->size] = '\0';
    if (head.checksum != checksum_of(built, log))
        return false;
    size_t bundle = fx_bundle_stated_size(built->data, built->size);
    return bundle < built->size &&
           fx_inputs_are_unchanged(built->data + bundle, built->size - bundle);
}

bool fx_cache_load(const fx_digest *key, fx_buffer *built, fx_buffer *log)
{
    char path[PATH_MAX];
    int file =
        entry_path(key, path) ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
    if (file < 0) {
        fx_log("cache miss: %s", key->hex);
        return false;
    }
    bool is_sound = read_entry(file, key, built, log);
    fx_log(is_sound ? "cache hit: %s" : "cache entry outdated or unusable: %s", path);
    /* The least recently used go first. */
    if (is_sound) {
        futimens(file, NULL);
    } else {
        fx_buffer_free(built);
        fx_buffer_free(log);
    }
    close(file);
    return is_sound;
}

typedef struct listed {
    char name[FX_DIGEST_DIGITS + sizeof SUFFIX + sizeof ".XXXXXX"];
    struct timespec used;
    uint64_t bytes;
} listed;

typedef struct listing {
    DIR *folder;
    int descriptor; /* the folder's */
    fx_buffer entries;
    size_t count;
    uint64_t bytes;
} listing;

/* Entries, their temporary files and kept code, and nothing else that the folder may hold. */
static bool is_own(const char *name)
{
    if (strlen(name) == strlen(CODE_NAME))
        return strncmp(name, CODE_NAME, strcspn(CODE_NAME, "X")) == 0;
    return strspn(name, "0123456789abcdef") == FX_DIGEST_DIGITS &&
           strncmp(name + FX_DIGEST_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

static falx_status list_entries(listing *all)
{
    const char *folder = falx_cache_folder();
    *all = (listing){opendir(folder)};
    if (!all->folder && errno != ENOENT)
        return FX_FAIL(FALX_ERROR_IO, "cannot read the cache '%s': %s", folder, strerror(errno));
    all->descriptor = all->folder ? dirfd(all->folder) : -1;
    for (const struct dirent *at; all->descriptor >= 0 && (at = readdir(all->folder));) {
        struct stat about;
        listed entry = {0};
        size_t length = strlen(at->d_name);
        if (!is_own(at->d_name) || length >= sizeof entry.name ||
            fstatat(all->descriptor, at->d_name, &about, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        memcpy(entry.name, at->d_name, length);
        entry.used = about.st_mtim;
        all->bytes += entry.bytes = (uint64_t)about.st_size;
        fx_buffer_append(&all->entries, &entry, sizeof entry);
    }
    all->count = all->entries.size / sizeof(listed);
    return all->entries.failed ? FX_NO_MEMORY("the cache's list") : FALX_OK;
}

static falx_status close_listing(listing *all, falx_status status)
{
    if (all->folder)
        closedir(all->folder);
    fx_buffer_free(&all->entries);
    return status;
}

static int oldest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const listed *)left)->used, *b = &((const listed *)right)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? -1 : 1;
    return (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

/* A limit of 0 removes everything. */
static falx_status shrink_to(uint64_t limit)
{
    listing all;
    falx_status status = list_entries(&all);
    if (status != FALX_OK || all.descriptor < 0 || all.count == 0)
        return close_listing(&all, status);
    listed *entries = (void *)all.entries.data;
    qsort(entries, all.count, sizeof *entries, oldest_first);
    for (size_t i = 0; i < all.count && (all.bytes > limit || limit == 0); i++) {
        if (unlinkat(all.descriptor, entries[i].name, 0) != 0 && errno != ENOENT)
            status = FX_FAIL(FALX_ERROR_IO, "cannot remove '%s/%s': %s", falx_cache_folder(),
                             entries[i].name, strerror(errno));
        all.bytes -= entries[i].bytes;
    }
    return close_listing(&all, status);
}

static void make_folders(char *file_path)
{
    for (char *slash = file_path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(file_path, S_IRWXU);
    }
}

/* Writing past the process's limit would end it with a signal. */
static bool has_room_for(size_t bytes)
{
    struct rlimit largest_file;
    return *falx_cache_folder() && bytes <= size_limit() &&
           (getrlimit(RLIMIT_FSIZE, &largest_file) != 0 || bytes <= largest_file.rlim_cur);
}

const char *fx_cache_keep_code(fx_arena *arena, const void *code, size_t size)
{
    char *path = fx_arena_format(arena, "%s/" CODE_NAME, falx_cache_folder());
    if (!path || !has_room_for(size))
        return NULL;
    fx_message saved;
    fx_error_save(&saved);
    shrink_to(size_limit());
    make_folders(path);
    int file = mkostemp(path, O_CLOEXEC);
    bool is_whole = file >= 0 && fx_file_write_descriptor(file, path, code, size) == FALX_OK;
    fx_error_restore(&saved, FALX_OK);
    return file >= 0 && close(file) == 0 && is_whole ? path : NULL;
}

/* Renaming makes it whole or absent for others. After a crash the checksum does. */
void fx_cache_store(const fx_digest *key, const fx_buffer *built, const fx_buffer *log)
{
    char path[PATH_MAX], temporary[PATH_MAX + sizeof ".XXXXXX"];
    header head = {.checksum = checksum_of(built, log), .log_size = (uint32_t)log->size};
    if (!entry_path(key, path) || !has_room_for(sizeof head + built->size + log->size))
        return;
    make_folders(path);
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return;
    memcpy(head.key, key->hex, sizeof head.key);
    bool is_whole = fx_file_write_descriptor(file, path, &head, sizeof head) == FALX_OK &&
                    fx_file_write_descriptor(file, path, built->data, built->size) == FALX_OK &&
                    fx_file_write_descriptor(file, path, log->data, log->size) == FALX_OK;
    if (close(file) != 0 || !is_whole || rename(temporary, path) != 0)
        unlink(temporary);
    else
        fx_log("cache entry stored: %s", path);
    shrink_to(size_limit());
}

falx_status falx_cache_measure(size_t *entries, uint64_t *bytes, uint64_t *limit_bytes)
{
    FX_ENTER();
    FX_REQUIRE(entries);
    FX_REQUIRE(bytes);
    FX_REQUIRE(limit_bytes);
    listing all;
    falx_status status = list_entries(&all);
    if (status == FALX_OK) {
        *entries = all.count;
        *bytes = all.bytes;
        *limit_bytes = size_limit();
    }
    return close_listing(&all, status);
}

falx_status falx_cache_clear(void)
{
    FX_ENTER();
    return shrink_to(0);
}
