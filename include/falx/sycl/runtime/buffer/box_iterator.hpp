/* Walks a box of a larger array, row by row. */
#pragma once

#include "../../kernel/index/region.hpp"

#include <string> /* for the tags of iterators, without all of <iterator> */

namespace sycl::detail
{

template <typename T, int D>
class box_iterator
{
public:
    using value_type = std::remove_const_t<T>;
    using reference = T &;
    using pointer = T *;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::random_access_iterator_tag;

    box_iterator() = default;
    box_iterator(T *first, const range<D> &part, const range<D> &whole, size_t index)
        : first_(first), part_(part), whole_(whole), index_(static_cast<difference_type>(index))
    {
    }
    template <typename U, when<std::is_same_v<const U, T> && !std::is_const_v<U>> = 0>
    box_iterator(const box_iterator<U, D> &other)
        : first_(other.first_), part_(other.part_), whole_(other.whole_), index_(other.index_)
    {
    }

    T &operator*() const
    {
        const auto index = static_cast<size_t>(index_);
        return first_[is_contiguous(part_, whole_) ? index : linear(unravel(index, part_), whole_)];
    }
    T *operator->() const { return __builtin_addressof(**this); }
    T &operator[](difference_type n) const { return *(*this + n); }

    box_iterator &operator+=(difference_type n)
    {
        index_ += n;
        return *this;
    }
    box_iterator &operator-=(difference_type n) { return *this += -n; }
    box_iterator &operator++() { return *this += 1; }
    box_iterator &operator--() { return *this -= 1; }
    box_iterator operator++(int) { return ++*this - 1; }
    box_iterator operator--(int) { return --*this + 1; }

    friend box_iterator operator+(box_iterator at, difference_type n) { return at += n; }
    friend box_iterator operator+(difference_type n, box_iterator at) { return at += n; }
    friend box_iterator operator-(box_iterator at, difference_type n) { return at -= n; }
    friend difference_type operator-(const box_iterator &a, const box_iterator &b)
    {
        return a.index_ - b.index_;
    }

    friend bool operator==(const box_iterator &a, const box_iterator &b) { return a - b == 0; }
    friend bool operator!=(const box_iterator &a, const box_iterator &b) { return a - b != 0; }
    friend bool operator<(const box_iterator &a, const box_iterator &b) { return a - b < 0; }
    friend bool operator>(const box_iterator &a, const box_iterator &b) { return a - b > 0; }
    friend bool operator<=(const box_iterator &a, const box_iterator &b) { return a - b <= 0; }
    friend bool operator>=(const box_iterator &a, const box_iterator &b) { return a - b >= 0; }

private:
    template <typename, int>
    friend class box_iterator;

    T *first_ = nullptr;
    range<D> part_, whole_;
    difference_type index_ = 0;
};

} // namespace sycl::detail
