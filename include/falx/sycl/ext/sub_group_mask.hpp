/* sycl_ext_oneapi_sub_group_mask: a bit for each work-item of a full sub-group. */
#pragma once

#include "../kernel/groups/group_functions.hpp"

namespace sycl::ext::oneapi
{

/* The constructors are for kernels, as they ask for the sub-group's width. */
class sub_group_mask
{
    using word = unsigned long long;

public:
    static constexpr size_t max_bits = 64;

    class reference
    {
    public:
        reference(const reference &) = default;
        reference &operator=(bool value)
        {
            mask_.set(at_, value);
            return *this;
        }
        // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies a bit.
        reference &operator=(const reference &other) { return *this = static_cast<bool>(other); }
        operator bool() const { return mask_.test(at_); }
        bool operator~() const { return !mask_.test(at_); }
        reference &flip() { return *this = ~*this; }

    private:
        friend sub_group_mask;
        reference(sub_group_mask &mask, id<1> at) : mask_(mask), at_(at) {}

        sub_group_mask &mask_;
        id<1> at_;
    };

    sub_group_mask(word bits = 0) : size_(detail::sub_group_width()), bits_(bits & full()) {}
    template <typename T, size_t N>
    sub_group_mask(const marray<T, N> &bits) : sub_group_mask()
    {
        insert_bits(bits);
    }

    bool operator[](id<1> at) const { return test(at); }
    reference operator[](id<1> at) { return {*this, at}; }
    bool test(id<1> at) const { return (bits_ & bit(at)) != 0; }
    bool all() const { return bits_ == full(); }
    bool any() const { return bits_ != 0; }
    bool none() const { return bits_ == 0; }
    std::uint32_t count() const { return static_cast<std::uint32_t>(__builtin_popcountll(bits_)); }
    std::uint32_t size() const { return size_; }

    id<1> find_low() const { return any() ? static_cast<size_t>(__builtin_ctzll(bits_)) : size_; }
    id<1> find_high() const
    {
        return any() ? max_bits - 1 - static_cast<size_t>(__builtin_clzll(bits_)) : size_;
    }

    template <typename T, detail::when<std::is_integral_v<T>> = 0>
    void insert_bits(const T &bits, id<1> at = 0)
    {
        const word field = left(lowest(8 * sizeof(T)), at) & full();
        bits_ = (bits_ & ~field) | (left(static_cast<word>(bits), at) & field);
    }
    template <typename T, size_t N>
    void insert_bits(const marray<T, N> &bits, id<1> at = 0)
    {
        for (size_t i = 0; i < N; i++)
            insert_bits(bits[i], at[0] + i * 8 * sizeof(T));
    }
    template <typename T, detail::when<std::is_integral_v<T>> = 0>
    void extract_bits(T &bits, id<1> at = 0) const
    {
        bits = static_cast<T>(right(bits_, at));
    }
    template <typename T, size_t N>
    void extract_bits(marray<T, N> &bits, id<1> at = 0) const
    {
        for (size_t i = 0; i < N; i++)
            extract_bits(bits[i], at[0] + i * 8 * sizeof(T));
    }

    void set() { bits_ = full(); }
    void set(id<1> at, bool value = true) { bits_ = value ? bits_ | bit(at) : bits_ & ~bit(at); }
    void reset() { bits_ = 0; }
    void reset(id<1> at) { set(at, false); }
    void reset_low() { bits_ &= bits_ - 1; }
    void reset_high() { reset(find_high()); }
    void flip() { bits_ ^= full(); }
    void flip(id<1> at) { bits_ ^= bit(at); }

    bool operator==(const sub_group_mask &other) const { return bits_ == other.bits_; }
    bool operator!=(const sub_group_mask &other) const { return bits_ != other.bits_; }

    sub_group_mask operator~() const { return with(~bits_); }
    sub_group_mask operator<<(size_t shift) const { return with(left(bits_, shift)); }
    sub_group_mask operator>>(size_t shift) const { return with(right(bits_, shift)); }
    friend sub_group_mask operator&(const sub_group_mask &a, const sub_group_mask &b)
    {
        return a.with(a.bits_ & b.bits_);
    }
    friend sub_group_mask operator|(const sub_group_mask &a, const sub_group_mask &b)
    {
        return a.with(a.bits_ | b.bits_);
    }
    friend sub_group_mask operator^(const sub_group_mask &a, const sub_group_mask &b)
    {
        return a.with(a.bits_ ^ b.bits_);
    }

    sub_group_mask &operator&=(const sub_group_mask &other) { return *this = *this & other; }
    sub_group_mask &operator|=(const sub_group_mask &other) { return *this = *this | other; }
    sub_group_mask &operator^=(const sub_group_mask &other) { return *this = *this ^ other; }
    sub_group_mask &operator<<=(size_t shift) { return *this = *this << shift; }
    sub_group_mask &operator>>=(size_t shift) { return *this = *this >> shift; }

private:
    static word left(word bits, size_t shift) { return shift < max_bits ? bits << shift : 0; }
    static word right(word bits, size_t shift) { return shift < max_bits ? bits >> shift : 0; }
    static word lowest(size_t count) { return left(1, count) - 1; }

    word full() const { return lowest(size_); }
    word bit(size_t at) const { return left(1, at) & full(); }

    sub_group_mask with(word bits) const
    {
        sub_group_mask result = *this;
        result.bits_ = bits & full();
        return result;
    }

    std::uint32_t size_;
    word bits_;
};

template <typename Group, detail::if_lanes<Group> = 0>
sub_group_mask group_ballot([[maybe_unused]] Group g, bool condition = true)
{
    if constexpr (detail::is_part<Group>)
        return detail::internals::handle(g).ballot(condition);
    else
        return detail::builtin::ballot(condition);
}

} // namespace sycl::ext::oneapi
