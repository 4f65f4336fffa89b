/* The device code that falx-c++ hands to the host pass, as string literals:
 *
 *   FALX_SYCL_BUNDLE_BYTES  the file's kernels, or nothing
 *   FALX_SYCL_MODULE        for the link, if the file imports or exports SYCL_EXTERNAL functions
 *   FALX_SYCL_SYMBOLS       assembly that names those functions
 *   FALX_SYCL_VARIABLES     FALX_SYCL_VARIABLE(number, symbol, key) for each device_global in use
 *   FALX_SYCL_LINKED        a symbol, if only the link can make the bundle
 *   FALX_SYCL_BUNDLE_FOLLOWS  if falx-c++ puts the bundle into the finished object
 *
 * It acts once, at the first inclusion that has those and follows embedded.hpp's declarations. */
#if defined(FALX_SYCL_BUNDLE_BYTES) && defined(FALX_SYCL_HAS_DEVICE_PASS) &&                       \
    !defined(FALX_SYCL_HAS_THIS_FILE) && !defined(__SYCL_DEVICE_ONLY__)
#define FALX_SYCL_HAS_THIS_FILE
#pragma clang system_header

#ifdef FALX_SYCL_MODULE
__asm__(FALX_SYCL_SYMBOLS);
[[gnu::used, gnu::retain, gnu::section("falx_modules")]] static const char falx_module[] =
    FALX_SYCL_MODULE;
#endif

/* After a link by another program it is null, and a launch says so. */
#ifdef FALX_SYCL_LINKED
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char FALX_SYCL_LINKED[];
#endif

#ifdef FALX_SYCL_BUNDLE_FOLLOWS
__asm__(".pushsection .rodata.falx_bundle, \"a\"\nfalx_own_bundle:\n.popsection");
extern "C" [[gnu::visibility("hidden")]] const char falx_own_bundle[];
#endif

/* By its symbol, a variable can be named before its declaration, also one that is static. */
#ifdef FALX_SYCL_VARIABLES
#define FALX_SYCL_VARIABLE(number, symbol, key)                                                    \
    extern char falx_variable_##number __asm__(symbol);                                            \
    static const sycl::detail::known_variable falx_known_##number(key, &falx_variable_##number);
FALX_SYCL_VARIABLES
#endif

namespace sycl::detail
{
namespace
{
#ifdef FALX_SYCL_LINKED
falx_embedded_bundle this_bundle = {FALX_SYCL_LINKED, ~size_t(), 0};
#elif defined(FALX_SYCL_BUNDLE_FOLLOWS)
falx_embedded_bundle this_bundle = {falx_own_bundle, ~size_t(), 0};
#else
falx_embedded_bundle this_bundle = {FALX_SYCL_BUNDLE_BYTES, sizeof FALX_SYCL_BUNDLE_BYTES - 1, 0};
#endif
} // namespace
} // namespace sycl::detail
#endif
