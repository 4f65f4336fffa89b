/* Specialisation constants. Kernels are compiled ahead of time, so they read the values that were
 * set from a table. */
#pragma once

#include "../../detail/internals.hpp"

#include <string>

namespace sycl
{

template <typename T>
class specialization_id
{
public:
    using value_type = T;

    template <typename... Args>
    explicit constexpr specialization_id(Args &&...args) : default_(std::forward<Args>(args)...)
    {
    }
    specialization_id(const specialization_id &) = delete;
    specialization_id(specialization_id &&) = delete;
    specialization_id &operator=(const specialization_id &) = delete;
    specialization_id &operator=(specialization_id &&) = delete;

private:
    friend detail::internals;
    constexpr const T &handle() const { return default_; }

    T default_;
};

namespace detail
{

template <auto &Id>
using constant_type = typename std::remove_reference_t<decltype(Id)>::value_type;

template <auto &Id>
struct constant_name;

constexpr uint64_t hash_of(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (; *text; text++)
        hash = (hash ^ static_cast<unsigned char>(*text)) * 0x100000001b3;
    return hash;
}

/* The same on the host and on a device, and not 0. */
template <auto &Id>
uint64_t key_of_constant()
{
#if defined(FALX_SYCL_COMPILER) || defined(__SYCL_DEVICE_ONLY__)
    constexpr uint64_t key = hash_of(__builtin_sycl_unique_stable_name(constant_name<Id>)) | 1;
    return key;
#else
    return reinterpret_cast<std::uintptr_t>(&Id);
#endif
}

/* A table is words. Each entry has a key, the number of its value's words and those; then 0. */
template <auto &Id>
const uint64_t *find_constant(const uint64_t *table)
{
    for (; table && table[0] != 0; table += 2 + table[1])
        if (table[0] == key_of_constant<Id>())
            return table + 2;
    return nullptr;
}

template <auto &Id>
constant_type<Id> read_constant(const uint64_t *table)
{
    constant_type<Id> value = internals::handle(Id);
    if (const uint64_t *const found = find_constant<Id>(table))
        __builtin_memcpy(static_cast<void *>(__builtin_addressof(value)), found, sizeof value);
    return value;
}

class constant_values
{
public:
    constant_values() = default;
    constant_values(const constant_values &) = delete;
    constant_values &operator=(const constant_values &) = delete;
    ~constant_values() { delete[] words_; }

    /* Null if there are none. */
    const uint64_t *table() const { return words_; }
    size_t bytes() const { return words_ ? (count_ + 1) * sizeof(uint64_t) : 0; }

    void set(uint64_t key, const void *value, size_t size)
    {
        const size_t length = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
        size_t at = 0;
        while (at < count_ && (words_[at] != key || words_[at + 1] != length))
            at += 2 + words_[at + 1];
        if (at == count_) {
            auto *const larger = new uint64_t[count_ + 2 + length + 1]();
            for (size_t i = 0; i < count_; i++)
                larger[i] = words_[i];
            delete[] words_;
            words_ = larger;
            words_[count_++] = key;
            words_[count_++] = length;
            count_ += length;
        }
        __builtin_memcpy(words_ + at + 2, value, size);
    }

    void add(const constant_values &other)
    {
        for (size_t at = 0; at < other.count_; at += 2 + other.words_[at + 1])
            set(other.words_[at], other.words_ + at + 2, other.words_[at + 1] * sizeof(uint64_t));
    }

private:
    uint64_t *words_ = nullptr;
    size_t count_ = 0;
};

/* Set before main if any kernel reads that constant. */
template <auto &Id>
inline bool is_constant_read = false;
template <auto &Id>
inline const bool reads_constant = (is_constant_read<Id> = true);

} // namespace detail

class kernel_handler
{
public:
    template <auto &Id>
    detail::constant_type<Id> get_specialization_constant() const
    {
#ifndef __SYCL_DEVICE_ONLY__
        static_cast<void>(&detail::reads_constant<Id>);
#endif
        return detail::read_constant<Id>(table_);
    }

private:
    friend detail::internals;
    explicit kernel_handler(const uint64_t *table) : table_(table) {}

    const uint64_t *table_;
};

} // namespace sycl
