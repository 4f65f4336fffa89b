/* Ranges reach the profiler that the environment names, which is a stand-in. */
#include "fixture.h"

#include <dlfcn.h>

TEST(a_profiler_hears_of_each_range)
{
    falx_annotation *first, *second;
    OK(falx_annotation_begin(the.queue, "assemble", &first));
    OK(falx_annotation_begin(the.queue, "solve", &second));
    OK(falx_annotation_end(first));
    OK(falx_annotation_end(second));
    void *profiler = dlopen(beside_program("libstand_in_profiler.so"), RTLD_NOW | RTLD_NOLOAD);
    assert_non_null(profiler);
    assert_string_equal(dlsym(profiler, "heard"), "<assemble<solve a> s>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(a_profiler_hears_of_each_range)};
    return run_on_devices("native_cpu", tests, COUNT(tests));
}
