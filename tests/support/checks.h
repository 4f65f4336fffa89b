/* cmocka, and assertions about falx calls. */
#ifndef TEST_CHECKS_H
#define TEST_CHECKS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#include <falx/falx.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

_Noreturn void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void check_failure(const char *file, int line, falx_status got, falx_status expected,
                   const char *const *words);

#define OK(call)                                                                                   \
    do {                                                                                           \
        falx_status status_ = (call);                                                              \
        if (status_ != FALX_OK)                                                                    \
            fail_at(__FILE__, __LINE__, "%s: %s", falx_status_name(status_), falx_last_error());   \
    } while (0)

/* The call must give the status, and a message that has each of the texts. */
#define FAILS(call, status, ...)                                                                   \
    check_failure(__FILE__, __LINE__, call, status, (const char *const[]){__VA_ARGS__, NULL})

#define ASSERT_ORDERED(a, b)                                                                       \
    do {                                                                                           \
        long long a_ = (long long)(a), b_ = (long long)(b);                                        \
        if (a_ > b_)                                                                               \
            fail_at(__FILE__, __LINE__, "%s is %lld, above %s, %lld", #a, a_, #b, b_);             \
    } while (0)

#define SKIP(reason)                                                                               \
    do {                                                                                           \
        print_message("skipped: %s\n", reason);                                                    \
        skip();                                                                                    \
        return;                                                                                    \
    } while (0)

#define NEED_COMPILER()                                                                            \
    if (getenv("FALX_TEST_NO_COMPILER"))                                                           \
    SKIP("FALX_TEST_NO_COMPILER says that source cannot be built here")

/* Defines a cmocka test. */
#define TEST(name) static void name(void **state __attribute__((unused)))

uint64_t now_ns(void);
void sleep_ns(uint64_t ns);
/* Seeded, and the same on every machine. Gives a number below `bound`. */
uint32_t random_below(uint64_t *seed, uint32_t bound);
/* False where Linux's way to ask whether memory can be read always says yes, as under qemu. */
bool can_see_unreadable_memory(void);
/* A file in the folder of the running program. The text lasts until the next call. */
const char *beside_program(const char *name);

#endif
