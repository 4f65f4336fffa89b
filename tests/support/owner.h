/* Calls CUDA's driver directly, as the owner of a stream does. It may be the stand-in. */
#ifndef TEST_OWNER_H
#define TEST_OWNER_H

#include "cuda_extras.h"
#include "fixture.h"

typedef struct owner_driver {
#define MEMBER(required, name, parameters) CUresult(*name) parameters;
    FX_CUDA_FUNCTIONS(MEMBER)
    TEST_CUDA_FUNCTIONS(MEMBER)
#undef MEMBER
} owner_driver;

extern owner_driver driver;
/* NULL for a real driver, or none. */
extern const stand_in_control *stand_in;

/* Sets both, if there is a libcuda. Does not initialise it. */
void find_driver(void);

#define CU(function, ...) assert_int_equal(driver.function(__VA_ARGS__), FX_CUDA_SUCCESS)
#define ADDRESS(pointer) ((CUdeviceptr)(uintptr_t)(pointer))

/* Makes the primary context of the test's device current, until pop_context. */
CUcontext push_primary(void);
void pop_context(void);
CUcontext current_context(void);

#define NEED_STAND_IN()                                                                            \
    if (!stand_in)                                                                                 \
    SKIP("it needs the stand-in driver")
#define NEED_REAL_DRIVER()                                                                         \
    if (stand_in)                                                                                  \
    SKIP("the stand-in driver cannot run this code")

#endif
