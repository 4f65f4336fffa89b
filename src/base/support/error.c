#include "base/support/error.h"

#include "base/support/library.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local fx_message last;

static pthread_key_t cleanup_key;
static bool has_cleanup_key;

static void free_long_message(void *unused)
{
    (void)unused;
    free(last.whole);
    last.whole = NULL;
}

static void create_cleanup_key(void)
{
    fx_pin_library();
    has_cleanup_key = pthread_key_create(&cleanup_key, free_long_message) == 0;
}

static bool free_at_thread_exit(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_cleanup_key);
    return has_cleanup_key && pthread_setspecific(cleanup_key, &cleanup_key) == 0;
}

void fx_set_error(const char *format, ...)
{
    fx_message message = {0};
    va_list args;
    va_start(args, format);
    int length = vsnprintf(message.start, sizeof message.start, format, args);
    va_end(args);

    if (length >= (int)sizeof message.start && free_at_thread_exit())
        message.whole = malloc((size_t)length + 1);
    if (message.whole) {
        va_start(args, format);
        vsnprintf(message.whole, (size_t)length + 1, format, args);
        va_end(args);
    }
    free(last.whole);
    last = message;
}

const char *falx_last_error(void)
{
    return last.whole ? last.whole : last.start;
}

void fx_error_save(fx_message *saved)
{
    *saved = last;
    last.whole = NULL;
}

falx_status fx_error_restore(fx_message *saved, falx_status status)
{
    free(status == FALX_OK ? last.whole : saved->whole);
    if (status == FALX_OK)
        last = *saved;
    return status;
}

const char *falx_status_name(falx_status status)
{
#define NAME(status) [status] = #status
    static const char *const names[] = {
        NAME(FALX_OK),
        NAME(FALX_ERROR_INVALID),
        NAME(FALX_ERROR_FEATURE_NOT_SUPPORTED),
        NAME(FALX_ERROR_NOT_FOUND),
        NAME(FALX_ERROR_OUT_OF_MEMORY),
        NAME(FALX_ERROR_BUILD),
        NAME(FALX_ERROR_KERNEL_ARGUMENT),
        NAME(FALX_ERROR_ND_RANGE),
        NAME(FALX_ERROR_TIMEOUT),
        NAME(FALX_ERROR_HOST_TASK),
        NAME(FALX_ERROR_DEVICE_LOST),
        NAME(FALX_ERROR_DRIVER),
        NAME(FALX_ERROR_IO),
        NAME(FALX_ERROR_KERNEL_NOT_SUPPORTED),
        NAME(FALX_ERROR_PEER_LOST),
        NAME(FALX_ERROR_CHECK),
    };
#undef NAME
    return (size_t)status < FX_COUNT(names) ? names[status] : "an unknown falx_status";
}

void fx_failure_keep(fx_failure *failure, falx_status status)
{
    if (status == FALX_OK || failure->status != FALX_OK)
        return;
    failure->status = status;
    failure->message = strdup(falx_last_error());
}

falx_status fx_failure_raise(const fx_failure *failure)
{
    if (failure->status != FALX_OK)
        fx_set_error("%s", failure->message ? failure->message : falx_status_name(failure->status));
    return failure->status;
}

void fx_failure_clear(fx_failure *failure)
{
    free(failure->message);
    *failure = (fx_failure){0};
}
