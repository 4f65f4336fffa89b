/* A sub-group's built-ins, for values of any type. */
#pragma once

#include "../device/builtins.hpp"

#include <utility>

namespace sycl::detail
{

/* A lane is a work-item's id in its sub-group. */
inline unsigned lane()
{
    return builtin::sub_group_query(builtin::sub_group_local_id);
}

inline unsigned lane_count()
{
    return builtin::sub_group_query(builtin::sub_group_size);
}

inline unsigned sub_group_width()
{
    return builtin::sub_group_query(builtin::sub_group_width);
}

inline unsigned sub_group_id()
{
    return builtin::sub_group_query(builtin::sub_group_id);
}

inline unsigned sub_group_count()
{
    return builtin::sub_group_query(builtin::sub_group_count);
}

template <builtin::shuffle_mode Mode, typename T, size_t... Word>
T shuffle_words(T value, unsigned operand, std::index_sequence<Word...>)
{
    void *bytes = __builtin_addressof(value);
    unsigned words[sizeof...(Word)] = {};
    __builtin_memcpy(words, bytes, sizeof(T));
    ((words[Word] = builtin::shuffle(words[Word], operand, Mode)), ...);
    __builtin_memcpy(bytes, words, sizeof(T));
    return value;
}

template <builtin::shuffle_mode Mode, typename T>
T shuffle(const T &value, size_t operand)
{
    return shuffle_words<Mode, T>(value, static_cast<unsigned>(operand),
                                  std::make_index_sequence<(sizeof(T) + 3) / 4>());
}

} // namespace sycl::detail
