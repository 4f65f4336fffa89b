/* A work-item's part of a reduction. */
#pragma once

#include "../../detail/internals.hpp"
#include "../groups/function_objects.hpp"

#include <new>

namespace sycl
{

namespace detail
{

/* What some of the values have come to. Without an identity there may be nothing yet. */
template <typename T, bool HasIdentity>
struct partial {
    T value;

    template <typename Op>
    void absorb(const Op &op, const T &other)
    {
        value = static_cast<T>(op(value, other));
    }
    template <typename Op>
    void merge(const Op &op, const partial &other)
    {
        absorb(op, other.value);
    }
};

template <typename T>
struct partial<T, false> {
    alignas(T) unsigned char bytes[sizeof(T)] = {};
    bool is_set = false;

    const T &get() const { return *reinterpret_cast<const T *>(bytes); }

    template <typename Op>
    void absorb(const Op &op, const T &other)
    {
        if (is_set)
            new (bytes) T(static_cast<T>(op(get(), other)));
        else
            new (bytes) T(other);
        is_set = true;
    }
    template <typename Op>
    void merge(const Op &op, const partial &other)
    {
        if (other.is_set)
            absorb(op, other.get());
    }
};

/* An operation with its identity. That is known, or given, or there is none. */
template <typename T, typename Op, bool IsGiven>
struct reduction_rule {
    static constexpr bool has_identity = has_known_identity_v<Op, T>;
    [[no_unique_address]] Op op;

    partial<T, has_identity> start() const
    {
        if constexpr (has_identity)
            return {known_identity_v<Op, T>};
        else
            return {};
    }
};

template <typename T, typename Op>
struct reduction_rule<T, Op, true> {
    static constexpr bool has_identity = true;
    [[no_unique_address]] Op op;
    T identity;

    partial<T, true> start() const { return {identity}; }
};

} // namespace detail

template <typename T, typename BinaryOperation, int Dimensions, size_t Extent = 1,
          bool IsIdentityGiven = false>
class reducer;

template <typename T, typename Op, bool IsIdentityGiven>
class reducer<T, Op, 0, 1, IsIdentityGiven>
{
    using rule = detail::reduction_rule<T, Op, IsIdentityGiven>;
    template <typename Given, template <typename> class Operator, bool Also = true>
    using if_is = detail::when<detail::is_operator<Given, Operator> && Also>;
    static constexpr bool is_integral = std::is_integral_v<detail::element_t<T>>;

public:
    using value_type = T;
    using binary_operation = Op;
    static constexpr int dimensions = 0;

    reducer(const reducer &) = delete;
    reducer &operator=(const reducer &) = delete;

    reducer &combine(const T &value)
    {
        partial_.absorb(rule_.op, value);
        return *this;
    }

    template <bool Has = rule::has_identity, detail::when<Has> = 0>
    T identity() const
    {
        return rule_.start().value;
    }

#define FALX_SYCL_SHORTHAND(symbol, ...)                                                           \
    template <typename O = Op, if_is<O, __VA_ARGS__> = 0>                                          \
    reducer &operator symbol(const T &value)                                                       \
    {                                                                                              \
        return combine(value);                                                                     \
    }
    FALX_SYCL_SHORTHAND(+=, plus)
    FALX_SYCL_SHORTHAND(*=, multiplies)
    FALX_SYCL_SHORTHAND(&=, bit_and, is_integral)
    FALX_SYCL_SHORTHAND(|=, bit_or, is_integral)
    FALX_SYCL_SHORTHAND(^=, bit_xor, is_integral)
#undef FALX_SYCL_SHORTHAND

    template <typename O = Op, if_is<O, plus, is_integral && !std::is_same_v<T, bool>> = 0>
    reducer &operator++()
    {
        return combine(T(1));
    }
    template <typename O = Op, if_is<O, plus, is_integral && !std::is_same_v<T, bool>> = 0>
    reducer &operator++(int)
    {
        return combine(T(1));
    }

private:
    friend detail::internals;
    template <typename, typename, int, size_t, bool>
    friend class reducer;

    explicit reducer(const rule &given) : rule_(given), partial_(given.start()) {}
    auto &part(size_t) { return partial_; }

    [[no_unique_address]] const rule rule_;
    detail::partial<T, rule::has_identity> partial_;
};

template <typename T, typename Op, size_t Extent, bool IsIdentityGiven>
class reducer<T, Op, 1, Extent, IsIdentityGiven>
{
    using single = reducer<T, Op, 0, 1, IsIdentityGiven>;
    using rule = typename single::rule;

public:
    using value_type = T;
    using binary_operation = Op;
    static constexpr int dimensions = 1;

    reducer(const reducer &) = delete;
    reducer &operator=(const reducer &) = delete;

    single &operator[](size_t index) { return singles_[index]; }

    template <bool Has = rule::has_identity, detail::when<Has> = 0>
    T identity() const
    {
        return singles_[0].identity();
    }

private:
    friend detail::internals;

    explicit reducer(const rule &given)
    {
        for (size_t i = 0; i < Extent; i++)
            new (singles_ + i) single(given);
    }
    auto &part(size_t index) { return singles_[index].partial_; }

    union {
        single singles_[Extent];
    };
};

} // namespace sycl
