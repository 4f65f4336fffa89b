#include "image/cpu_features.h"

enum {
    IN_NO_LEVEL = 99
};

/* A feature's position is its bit: add only at the end. */
#define FEATURES(X)                                                                                \
    X("sse3", 2)                                                                                   \
    X("ssse3", 2)                                                                                  \
    X("sse4.1", 2)                                                                                 \
    X("sse4.2", 2)                                                                                 \
    X("popcnt", 2)                                                                                 \
    X("avx", 3)                                                                                    \
    X("avx2", 3)                                                                                   \
    X("fma", 3)                                                                                    \
    X("f16c", 3)                                                                                   \
    X("bmi", 3)                                                                                    \
    X("bmi2", 3)                                                                                   \
    X("lzcnt", 3)                                                                                  \
    X("avx512f", 4)                                                                                \
    X("avx512bw", 4)                                                                               \
    X("avx512cd", 4)                                                                               \
    X("avx512dq", 4)                                                                               \
    X("avx512vl", 4)                                                                               \
    X("avx512vbmi", IN_NO_LEVEL)                                                                   \
    X("avx512vbmi2", IN_NO_LEVEL)                                                                  \
    X("avx512vnni", IN_NO_LEVEL)                                                                   \
    X("avx512vpopcntdq", IN_NO_LEVEL)

static const struct {
    const char *name;
    int level;
} features[] = {
#define ROW(name, level) {name, level},
    FEATURES(ROW)
#undef ROW
};

uint64_t fx_cpu_features_of_host(void)
{
    uint64_t found = 0;
#if defined(__x86_64__)
    __builtin_cpu_init();
    const bool supported[] = {
#define ASK(name, level) __builtin_cpu_supports(name),
        FEATURES(ASK)
#undef ASK
    };
    for (size_t bit = 0; bit < FX_COUNT(supported); bit++)
        found |= (uint64_t)supported[bit] << bit;
#endif
    return found;
}

uint64_t fx_cpu_features_of_level(int level)
{
    uint64_t included = 0;
    for (size_t bit = 0; bit < FX_COUNT(features); bit++)
        included |= (uint64_t)(features[bit].level <= level) << bit;
    return included;
}

const char *fx_cpu_feature_name(size_t bit)
{
    return bit < FX_COUNT(features) ? features[bit].name : NULL;
}
