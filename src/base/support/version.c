#include "base/support/common.h"

#define TEXT(number) #number
#define VERSION(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

const char *falx_version(void)
{
    return VERSION(FALX_VERSION_MAJOR, FALX_VERSION_MINOR, FALX_VERSION_PATCH);
}
