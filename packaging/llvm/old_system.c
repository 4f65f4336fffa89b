/* The two functions that Debian 12's LLVM calls, and that glibc 2.34 and GCC 11's C++ library lack
 * in that version. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

#define WAIT "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE"

/* std::condition_variable::wait. The later version differs only for a thread that is cancelled. */
void earlier_wait(void *condition, void *lock);
__asm__(".symver earlier_wait, " WAIT "@GLIBCXX_3.4.11");
void wait_for_condition(void *condition, void *lock) __asm__("__wrap_" WAIT);

void wait_for_condition(void *condition, void *lock)
{
    earlier_wait(condition, lock);
}

uint32_t random_number(void) __asm__("__wrap_arc4random");

uint32_t random_number(void)
{
    uint32_t number;
    if (getentropy(&number, sizeof number) != 0)
        abort();
    return number;
}
